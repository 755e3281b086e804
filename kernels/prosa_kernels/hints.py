"""Hints that spare the processor a wait. They change no result."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

# Kernels call an intrinsic without its first parameter, which a type checker cannot know.
intrinsic: Any = extending.intrinsic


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
    """Start loading an item of a contiguous array, counted as if it were flat. No position is an error."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        pointer, number = builder.bitcast(pointer, cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(
            function, [pointer, number(0), number(3), number(1)]
        )  # to read, into the nearest cache, data

    return types.void(array, types.intp), generate
