"""The one compile policy. Only modules named *kernels.py import this, as it loads numba."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba

_compiling = threading.RLock()


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use. The result releases the GIL, and is cached if a folder is writable."""
    compiled = _dispatcher(function)
    load_or_compile = compiled.compile

    def compile_despite_cache(signature: Any) -> Any:
        with _jit_enabled():
            try:
                return load_or_compile(signature)
            except numba.NumbaError:
                raise
            except Exception:  # Unpickling a damaged cache can raise anything.
                with suppress(OSError):
                    _dispatcher(function).recompile()  # This only starts a new index.
                return load_or_compile(signature)

    compiled.compile = compile_despite_cache
    return compiled  # type: ignore[no-any-return]


def _dispatcher(function: Callable[..., Any]) -> Any:
    with _jit_enabled():
        compiled = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for debugging the user's own code. Kernels cannot run as Python."""
    with _compiling:
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = disabled
