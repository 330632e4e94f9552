"""Declares loops for numba, which is not loaded until one of them is called."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from types import FunctionType
from typing import Any

import numpy as np

from evenly.core.arrays import Array

_compiling = threading.RLock()
_OPTIONS = {"nogil": True, "error_model": "numpy"}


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
        import numba

        with _compiling:
            if self.compiled and not afresh:
                return self.compiled
            self._jit_is_off = numba.config.DISABLE_JIT
            with _jit_enabled():
                try:
                    compiled = numba.njit(self._copy(), cache=cache, **_OPTIONS)
                except RuntimeError:  # No folder is writable.
                    compiled = numba.njit(self._copy(), **_OPTIONS)
            if afresh:
                with suppress(OSError):
                    compiled.recompile()  # This only empties the cache.
            self.compiled = compiled
            return compiled

    def _copy(self) -> FunctionType:
        """The function, with the kernels that it calls in a form that numba can call."""
        code, scope = self._function.__code__, dict(self._function.__globals__)
        for name in code.co_names:
            if isinstance(called := scope.get(name), Kernel):
                scope[name] = called._inner
        return FunctionType(code, scope)

    @cached_property
    def _inner(self) -> Any:
        """With no wrapper for Python and no cache of its own, it compiles in half the time."""
        from numba.extending import register_jitable

        return register_jitable(**_OPTIONS)(self._copy())


class _Instruction(Kernel):
    """The function gives LLVM's code for it, as `numba.extending.intrinsic` asks."""

    @cached_property
    def _inner(self) -> Any:
        from numba.extending import intrinsic

        return intrinsic(self._function)


kernel = Kernel


@_Instruction
def count_ones(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, words: builder.ctpop(words[0])


@_Instruction
def prefetch(context: Any, array: Any, index: Any) -> Any:
    """Starts to load an item, and goes on. An index past the end does no harm."""
    import numba
    from llvmlite import ir  # type: ignore[import-untyped]

    def generate(target: Any, builder: Any, _: Any, arguments: Any) -> None:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        form = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        load = builder.module.declare_intrinsic("llvm.prefetch", [pointer], form)
        item = builder.gep(
            target.make_array(array)(target, builder, arguments[0]).data, arguments[1:]
        )
        builder.call(load, [builder.bitcast(item, pointer), word(0), word(3), word(1)])

    return numba.void(array, numba.int64), generate


def aligned(shape: tuple[int, ...], dtype: type) -> Array:
    """Room for a kernel to work in. A vector across two cache lines takes twice as long."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.empty(size + 64, np.uint8)
    return spare[-spare.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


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
