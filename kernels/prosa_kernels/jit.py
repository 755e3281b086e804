"""The decorators that compile kernels, and the array type that they take."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from prosa_kernels.cache import KernelCache
from prosa_kernels.linking import HelperCompiler, KernelCompiler

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

#: A cast to int64. numba compiles a helper again for each narrower type and each literal that it is passed.
wide = cast(Callable[[Any], int], np.int64)

# With NumPy's error model 0.0 / 0 is NaN, which the index frame turns into null. Without numba's runtime
# nothing can allocate, so nothing counts references, which otherwise dominates short helpers.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_HELPER_OPTIONS: dict[str, Any] = {"no_cpython_wrapper": True, "pipeline_class": HelperCompiler}


def _compile(function: Function, **options: Any) -> Function:
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def _refuse_call(*_: Any) -> NoReturn:
    raise TypeError("compiled code cannot call a kernel: make it a subroutine")


def kernel(function: Function) -> Function:
    """A loop that Python calls. The caller allocates its output and scratch arrays."""
    dispatcher: Any = _compile(function, pipeline_class=KernelCompiler)
    dispatcher._cache = KernelCache(function)
    dispatcher.get_call_template = _refuse_call
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """A small step of a kernel, inlined into it. Python cannot call it."""
    return _compile(function, forceinline=True, **_HELPER_OPTIONS)


def subroutine(function: Function) -> Function:
    """A `helper` that is too long to copy into each caller."""
    return _compile(function, forceinline=False, **_HELPER_OPTIONS)


@helper
def span(offsets: Array, row: int) -> range:
    """The positions offsets[row] : offsets[row + 1]."""
    return range(wide(offsets[row]), wide(offsets[row + 1]))


def frozen(array: Array) -> Array:
    """A read-only view. numba compiles once per kind of array, so kernel inputs are always read-only."""
    view = array.view()
    view.setflags(write=False)
    return view
