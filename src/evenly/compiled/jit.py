"""Declares loops for numba, which is not loaded until one of them is called."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from types import FunctionType
from typing import Any

import numpy as np

from evenly.core.arrays import Array

_compiling = threading.RLock()


class Kernel:
    """Compiles on first use. It releases the GIL, and is cached if a folder is writable."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._jit_is_off = False
        self.compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self._run(arguments)
        except MemoryError:  # The only error of a loop that has begun.
            raise
        except Exception:  # Unpickling a damaged cache can raise anything.
            self._declare(afresh=True)
        try:
            return self._run(arguments)
        except OSError:
            self._declare(afresh=True, cache=False)
        return self._run(arguments)

    def _run(self, arguments: tuple[Any, ...]) -> Any:
        compiled = self.compiled or self._declare()
        with _jit_enabled() if self._jit_is_off else nullcontext():
            return compiled(*arguments)

    def _declare(self, *, afresh: bool = False, cache: bool = True) -> Any:
        """Give numba a copy of the function in which the kernels that it calls are numba's too."""
        import numba

        with _compiling:
            if self.compiled and not afresh:
                return self.compiled
            code, scope = self._function.__code__, dict(self._function.__globals__)
            for name in code.co_names:
                if isinstance(called := scope.get(name), Kernel):
                    scope[name] = called._declare(afresh=afresh, cache=cache)
            function, options = FunctionType(code, scope), {"nogil": True, "error_model": "numpy"}
            self._jit_is_off = numba.config.DISABLE_JIT
            with _jit_enabled():
                try:
                    compiled = numba.njit(function, cache=cache, **options)
                except RuntimeError:  # No folder is writable.
                    compiled = numba.njit(function, **options)
            if afresh:
                with suppress(OSError):
                    compiled.recompile()  # This only empties the cache.
            self.compiled = compiled
            return compiled


class _Instruction(Kernel):
    """The function gives LLVM's code for it, as `numba.extending.intrinsic` asks."""

    def _declare(self, *, afresh: bool = False, cache: bool = True) -> Any:
        from numba.extending import intrinsic

        self.compiled = self.compiled or intrinsic(self._function)
        return self.compiled


kernel = Kernel


@_Instruction
def count_ones(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, words: builder.ctpop(words[0])


@kernel
def aligned_zeros(length: int, dtype: Any) -> Array:
    """numba aligns to 32 bytes, and a vector across two cache lines takes twice as long."""
    zeros: Array = np.zeros(length + 64, dtype)
    start = np.int64(64 - zeros.ctypes.data % 64) // zeros.itemsize
    return zeros[start : start + length]


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for debugging the user's own code. Kernels cannot run as Python."""
    import numba

    with _compiling:
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = disabled
