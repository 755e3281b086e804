"""The sum of word vectors, kept in registers. A loop that numba vectorises would store it after each word."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from prosa_kernels.intrinsics import arguments, intrinsic, load, store
from prosa_kernels.model.word_data import VECTOR_SIZE

_BYTE, _SUM = ir.IntType(8), ir.VectorType(ir.IntType(32), VECTOR_SIZE)


@intrinsic
def sum_rows(_: Any, rows: Any, vectors: Any, total: Any) -> Any:
    """Set the int32 `total` to the sum of these `rows` of the int8 `vectors`. A negative row adds nothing."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rows, vectors, total = arguments(context, builder, signature, values)
        so_far = cgutils.alloca_once_value(builder, _SUM(None))
        with cgutils.for_range(builder, rows.size) as loop:
            row = builder.sext(builder.load(builder.gep(rows.data, [loop.index])), cgutils.intp_t)
            with builder.if_then(builder.icmp_signed(">=", row, row.type(0))):
                vector = builder.sext(load(builder, vectors.row(row, VECTOR_SIZE), _BYTE, VECTOR_SIZE), _SUM)
                builder.store(builder.add(builder.load(so_far), vector), so_far)
        store(builder, builder.load(so_far), total.row(0, VECTOR_SIZE))

    wanted = (rows, types.int32), (vectors, types.int8), (total, types.int32)
    if any(array.dtype != dtype or array.layout != "C" for array, dtype in wanted):
        return None
    return types.void(rows, vectors, total), generate
