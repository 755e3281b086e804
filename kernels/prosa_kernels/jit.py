"""The decorators that compile kernels, and the array type that they take."""

import sys
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray

from prosa_kernels import usual
from prosa_kernels.cache import KernelCache, claim
from prosa_kernels.compiler.functions import Helper, compile_kernel
from prosa_kernels.compiler.linking import load

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

#: A cast to int64. A helper is compiled again for each kind of unsigned integer that it is passed.
wide = cast(Callable[[Any], int], np.int64)

#: Each is called when a version of a kernel is not in the cache, before the wait for it.
compile_listeners: list[Callable[["Kernel", tuple[Any, ...]], None]] = []
#: A process that holds a claim for longer may have been suspended.
_PATIENCE_SECONDS = 10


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
            code = self.cache.load(name) or self._share_compiling(sig, name)
            version = load(self.targetctx.codegen(), code, name, sys.modules[self.py_func.__module__])
            self._insert([kind._code for kind in sig], version, False)
            self.versions[sig] = version
        return self.versions[sig]

    def _build(self, signature: tuple[Any, ...], name: str) -> bytes:
        """The stored code, if another process has made it by now, or else new code."""
        code = self.cache.load(name)
        if code is None:
            code = compile_kernel(self.py_func, signature, name)
            self.cache.save(name, code)
        return code

    def _share_compiling(self, signature: tuple[Any, ...], name: str) -> bytes:
        """Compile this version. While another process is at it, compile others for both."""
        for listener in compile_listeners:
            listener(self, signature)
        others = iter(usual.entries() if usual.entry(self, signature) in usual.entries() else ())
        while True:
            with claim(name) as is_ours:
                if is_ours:
                    return self._build(signature, name)
            if not usual.compile_unclaimed(others):
                with claim(name, _PATIENCE_SECONDS):
                    return self._build(signature, name)

    @global_compiler_lock
    def compile_ahead(self, signature: tuple[Any, ...]) -> bool:
        """Compile and store a version, unless it is stored or claimed. Return whether this was done."""
        name = self.cache.name_for(signature)
        if self.cache.load(name):
            return False
        with claim(name) as is_ours:
            return is_ours and bool(self._build(signature, name))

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
