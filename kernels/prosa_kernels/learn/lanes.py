"""Products of weighted counts with eight vectors at once, straight from the counts.

Most of the default scorer's time would otherwise go to these. numba does not turn a loop of eight into one
vector operation, so the few that are needed are intrinsics.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types

from prosa_kernels.intrinsics import arguments, broadcast, intrinsic, load, store
from prosa_kernels.jit import Array, kernel, span, wide
from prosa_kernels.learn.sparse import Sparse
from prosa_kernels.learn.weighting import damp

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    """A row of LANES float32 values in a register."""


_lanes = _LanesType("lanes")


@extending.register_model(_LanesType)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


@intrinsic
def _load(_: Any, table: Any, row: Any) -> Any:
    """A row of a contiguous float32 table of LANES columns."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, row = arguments(context, builder, signature, values)
        return load(builder, table.row(row, LANES), _VECTOR.element, LANES)

    return _lanes(table, types.intp), generate


@intrinsic
def _store(_: Any, table: Any, row: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        table, row, lanes = arguments(context, builder, signature, values)
        store(builder, lanes, table.row(row, LANES))

    return types.void(table, types.intp, _lanes), generate


@intrinsic
def _add_scaled(_: Any, total: Any, factor: Any, added: Any) -> Any:
    """total + factor * added."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total, factor, added = values
        return builder.fadd(total, builder.fmul(broadcast(builder, factor, LANES), added))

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
