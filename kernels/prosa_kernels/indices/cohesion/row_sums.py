"""The sum of word vectors, kept in registers. A loop that numba vectorises would store it after each word."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from prosa_kernels.hints import intrinsic
from prosa_kernels.model.word_data import VECTOR_SIZE

_ROW, _SUM = (ir.VectorType(ir.IntType(bits), VECTOR_SIZE) for bits in (8, 32))


@intrinsic
def sum_rows(_: Any, rows: Any, vectors: Any, total: Any) -> Any:
    """Set the int32 `total` to the sum of these `rows` of the int8 `vectors`. A negative row adds nothing."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rows, vectors, total = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )

        def pointer(array: Any, row: Any, kind: Any) -> Any:
            start = builder.mul(row, row.type(VECTOR_SIZE))
            if context.enable_boundscheck:
                cgutils.do_boundscheck(
                    context, builder, builder.add(start, row.type(VECTOR_SIZE - 1)), array.nitems
                )
            return builder.bitcast(builder.gep(array.data, [start]), kind.as_pointer())

        so_far = cgutils.alloca_once_value(builder, _SUM(None))
        with cgutils.for_range(builder, rows.nitems) as loop:
            row = builder.sext(builder.load(builder.gep(rows.data, [loop.index])), cgutils.intp_t)
            with builder.if_then(builder.icmp_signed(">=", row, row.type(0))):
                vector = builder.sext(builder.load(pointer(vectors, row, _ROW), align=1), _SUM)
                builder.store(builder.add(builder.load(so_far), vector), so_far)
        builder.store(builder.load(so_far), pointer(total, cgutils.intp_t(0), _SUM), align=1)

    wanted = (rows, types.int32), (vectors, types.int8), (total, types.int32)
    if any(array.dtype != dtype or array.layout != "C" for array, dtype in wanted):
        return None
    return types.void(rows, vectors, total), generate
