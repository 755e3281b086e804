"""What intrinsics share. An intrinsic is a step of a kernel that is written as LLVM code.

Its vector operations name no instruction set: LLVM maps them to SSE, AVX or NEON.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

# Kernels call an intrinsic without its first parameter, which a type checker cannot know.
intrinsic: Any = extending.intrinsic


class Flat:
    """A contiguous array argument, whose items are counted as if it had one axis."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self._context, self._builder = context, builder
        array = context.make_array(kind)(context, builder, value)
        self.data, self.size, self.shape = array.data, array.nitems, array.shape

    def run(self, start: Any, count: int) -> Any:
        """The address of `count` items from `start` on, with a bounds check when those are on."""
        builder = self._builder
        if self._context.enable_boundscheck:
            for position in (start, builder.add(start, start.type(count - 1))):
                cgutils.do_boundscheck(self._context, builder, position, self.size)
        return builder.gep(self.data, [start], inbounds=True)

    def row(self, row: Any, width: int) -> Any:
        row = cgutils.intp_t(row) if isinstance(row, int) else row
        return self.run(self._builder.mul(row, row.type(width)), width)


def arguments(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """An intrinsic's arguments, with each array as a `Flat`."""
    return [
        Flat(context, builder, kind, value) if isinstance(kind, types.Array) else value
        for kind, value in zip(signature.args, values, strict=True)
    ]


def load(builder: Any, pointer: Any, element: Any, count: int) -> Any:
    """A vector from an address that need not be aligned."""
    return builder.load(builder.bitcast(pointer, ir.VectorType(element, count).as_pointer()), align=1)


def store(builder: Any, vector: Any, pointer: Any) -> None:
    builder.store(vector, builder.bitcast(pointer, vector.type.as_pointer()), align=1)


def broadcast(builder: Any, value: Any, count: int) -> Any:
    """A vector with `value` in each of its lanes."""
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, count)(None))


def call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    """Call one of LLVM's own functions."""
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)
