"""Hints that spare the processor a wait. They change no result."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from prosa_kernels.intrinsics import arguments, call, intrinsic
from prosa_kernels.jit import Array

CACHE_LINE = 64


def aligned(shape: tuple[int, int], dtype: type) -> Array:
    """Zeros whose rows touch no more cache lines than they must."""
    size = shape[0] * shape[1] * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


@intrinsic
def either(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true if condition else if_false` for integers, where the processor could not guess the condition.

    A wrong guess costs as much as fifty instructions, and LLVM makes a plain choice into a guess at will.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choice = builder.select(*values)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.intp(types.boolean, types.intp, types.intp), generate


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Start loading an item of a contiguous array, counted as if it were flat. Any position is safe."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        items, at = arguments(context, builder, signature, values)
        pointer = builder.bitcast(builder.gep(items.data, [at]), cgutils.voidptr_t)
        to_read, into_nearest_cache, as_data = map(cgutils.int32_t, (0, 3, 1))
        call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, to_read, into_nearest_cache, as_data)

    return types.void(array, types.intp), generate
