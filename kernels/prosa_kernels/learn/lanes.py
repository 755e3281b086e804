"""Products of weighted counts with eight vectors at once, straight from the counts.

Most of the default scorer's time would otherwise go to these. numba does not turn a loop of eight into one
vector operation, so the few that are needed are written for LLVM, naming no instruction set.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from prosa_kernels.jit import Array, kernel, span, wide
from prosa_kernels.learn.sparse import Sparse
from prosa_kernels.learn.weighting import damp

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)

# Kernels call an intrinsic without its first parameter, which a type checker cannot know.
_intrinsic: Any = extending.intrinsic


class _LanesType(types.Type):
    """A row of LANES float32 values in a register."""


_lanes = _LanesType("lanes")


@extending.register_model(_LanesType)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, kind: Any, table: Any, row: Any) -> Any:
    array = context.make_array(kind)(context, builder, table)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.sdiv(array.nitems, row.type(LANES)))
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [row], inbounds=True)


@_intrinsic
def _load(_: Any, table: Any, row: Any) -> Any:
    """A row of a contiguous float32 table of LANES columns."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, table, *values), align=4)

    return _lanes(table, types.intp), generate


@_intrinsic
def _store(_: Any, table: Any, row: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, table, *values[:2]), align=4)

    return types.void(table, types.intp, _lanes), generate


@_intrinsic
def _add_scaled(_: Any, total: Any, factor: Any, added: Any) -> Any:
    """total + factor * added."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total, factor, added = values
        first = builder.insert_element(_VECTOR(None), factor, cgutils.int32_t(0))
        each = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))
        return builder.fadd(total, builder.fmul(each, added))

    return _lanes(_lanes, types.float32, _lanes), generate


@kernel
def add_products(
    counts: Sparse, rows: Array, slots: Array, damped: Array, of_slots: Array, out: Array
) -> None:
    """out[i] += the sum of (1 + ln count) * of_slots[slots[column]] over the entries of rows[i]."""
    for position in range(len(rows)):
        total = _load(out, position)
        for entry in span(counts.starts, rows[position]):
            factors = _load(of_slots, wide(slots[counts.columns[entry]]))
            total = _add_scaled(total, damp(counts.values[entry], damped), factors)
        _store(out, position, total)


@kernel
def add_transposed(
    counts: Sparse, rows: Array, slots: Array, damped: Array, of_rows: Array, out: Array
) -> None:
    """out[slots[column]] += (1 + ln count) * of_rows[i], for each entry of rows[i]."""
    for position in range(len(rows)):
        factors = _load(of_rows, position)
        for entry in span(counts.starts, rows[position]):
            slot = wide(slots[counts.columns[entry]])
            _store(out, slot, _add_scaled(_load(out, slot), damp(counts.values[entry], damped), factors))


@kernel
def add_squares(counts: Sparse, rows: Array, weights: Array, damped: Array, out: Array) -> None:
    """out[i] += the squared length of rows[i], with each count as weights[column] * (1 + ln count)."""
    for position in range(len(rows)):
        total = 0.0
        for entry in span(counts.starts, rows[position]):
            value = weights[counts.columns[entry]] * damp(counts.values[entry], damped)
            total += value * value
        out[position] += total
