"""The decorators that compile kernels, and the array type that they take."""

import sys
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray

from prosa_kernels.cache import KernelCache, compile_listeners
from prosa_kernels.compiler.functions import Helper, compile_kernel
from prosa_kernels.compiler.linking import load

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

#: A cast to int64. A helper is compiled again for each kind of unsigned integer that it is passed.
wide = cast(Callable[[Any], int], np.int64)


class Kernel(CPUDispatcher):
    """numba picks the version for a call's types. A missing one is read from the cache, or compiled."""

    targetctx: Any
    _insert: Any

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, targetoptions={"nopython": True})
        self.cache = KernelCache(function, self.targetctx.codegen())
        self.versions: dict[tuple[Any, ...], Callable[..., Any]] = {}

    @global_compiler_lock
    def compile(self, sig: tuple[Any, ...]) -> Callable[..., Any]:
        if sig not in self.versions:
            name = self.cache.name_for(sig)
            code = self.cache.load(name) or self.build(sig, name)
            version = load(self.targetctx.codegen(), code, name, sys.modules[self.py_func.__module__])
            self._insert([kind._code for kind in sig], version, False)
            self.versions[sig] = version
        return self.versions[sig]

    def build(self, signature: tuple[Any, ...], name: str) -> bytes:
        for listener in compile_listeners:
            listener(self.cache.kernel)
        code = compile_kernel(self.py_func, signature, name)
        self.cache.save(name, code)
        return code

    def get_call_template(self, *_: Any) -> NoReturn:
        raise TypeError("compiled code cannot call a kernel: make it a subroutine")


def kernel(function: Function) -> Function:
    """A loop that Python calls. The caller allocates its output and scratch arrays."""
    return cast(Function, Kernel(function))


def helper(function: Function) -> Function:
    """A small step of a kernel, inlined into it. Python cannot call it."""
    return cast(Function, Helper(function, inlined=True))


def subroutine(function: Function) -> Function:
    """A `helper` that is too long to copy into each caller."""
    return cast(Function, Helper(function, inlined=False))


@helper
def span(offsets: Array, row: int) -> range:
    """The positions offsets[row] : offsets[row + 1]."""
    return range(wide(offsets[row]), wide(offsets[row + 1]))


def frozen(array: Array) -> Array:
    """A read-only view. numba compiles once per kind of array, so kernel inputs are always read-only."""
    view = array.view()
    view.setflags(write=False)
    return view
