"""The arithmetic on a model's dense columns."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from prosa_kernels.annotate.vectors import aligned
from prosa_kernels.hints import intrinsic
from prosa_kernels.jit import Array, frozen, kernel

#: The part of a product that is summed in registers.
_TILE_ROWS, PANEL = 6, 16
_BLOCK_ROWS = 16 * _TILE_ROWS  # They stay in the cache while every panel passes.


@kernel
def _standardise(table: Array, rows: Array, columns: Array, scaling: Array, most: float, out: Array) -> None:
    for position in range(len(rows)):
        for at in range(len(columns)):
            out[position, at] = table[rows[position], columns[at]]
        for at in range(len(columns)):
            value = np.float64(out[position, at])
            known = value if value == value else scaling[0, at]
            out[position, at] = min(max((known - scaling[1, at]) / scaling[2, at], -most), most)


def standardise(table: Array, rows: Array, columns: Array, scaling: Array, most: float) -> Array:
    """These cells as z-scores within ±`most`. `scaling` has each column's fill for NaN, centre and spread."""
    out = np.empty((len(rows), len(columns)), np.float32)
    rows, columns = frozen(rows.astype(np.int64)), frozen(columns.astype(np.int32))
    _standardise(frozen(np.ascontiguousarray(table, np.float32)), rows, columns, frozen(scaling), most, out)
    return out


@intrinsic
def _multiply_tile(_: Any, left: Any, row: Any, panel: Any, tile: Any) -> Any:
    """tile = left[row : row + _TILE_ROWS] @ panel, as portable vector operations."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rows, weights, out = (
            context.make_array(signature.args[at])(context, builder, values[at]) for at in (0, 2, 3)
        )
        # Without the widest registers a tile's sums would not fit, so it is done in two halves.
        lanes = PANEL if "+avx512f" in context.codegen().magic_tuple()[-1] else PANEL // 2
        vector, depth = ir.VectorType(ir.DoubleType(), lanes), builder.extract_value(weights.shape, 0)
        every_lane, number = ir.Constant(ir.VectorType(ir.IntType(32), lanes), None), depth.type
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{lanes}f64"
        )

        def place(array: Any, line: Any, lane: int) -> Any:
            first = builder.add(builder.mul(line, number(PANEL)), number(lane))
            return builder.bitcast(builder.gep(array.data, [first]), vector.as_pointer())

        starts = [builder.mul(builder.add(values[1], number(at)), depth) for at in range(_TILE_ROWS)]
        for lane in range(0, PANEL, lanes):
            sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in starts]
            with cgutils.for_range(builder, depth) as loop:
                factors = builder.load(place(weights, loop.index, lane), align=1)
                for start, total in zip(starts, sums, strict=True):
                    value = builder.load(builder.gep(rows.data, [builder.add(start, loop.index)]))
                    spread = builder.insert_element(vector(None), value, ir.IntType(32)(0))
                    spread = builder.shuffle_vector(spread, spread, every_lane)
                    builder.store(builder.call(multiply_add, [spread, factors, builder.load(total)]), total)
            for at, total in enumerate(sums):
                builder.store(builder.load(total), place(out, number(at), lane), align=1)

    return types.void(left, types.intp, panel, tile), generate


@kernel
def _multiply(left: Array, right: Array, panels: Array, tile: Array, out: Array) -> None:
    last = right.shape[1] - PANEL  # The last panel overlaps the one before it.
    for depth in range(len(right)):
        for number in range(len(panels)):
            for lane in range(PANEL):
                panels[number, depth, lane] = right[depth, min(number * PANEL, last) + lane]
    for block in range(0, len(out), _BLOCK_ROWS):
        for number in range(len(panels)):
            panel, first = panels[number], min(number * PANEL, last)
            for row in range(block, min(block + _BLOCK_ROWS, len(out)), _TILE_ROWS):
                _multiply_tile(left, row, panel, tile)
                for at in range(min(_TILE_ROWS, len(out) - row)):
                    for lane in range(PANEL):
                        out[row + at, first + lane] = tile[at, lane]


def multiply(left: Array, right: Array) -> Array:
    """left @ right in float64. BLAS would take nearly twice as long on a processor that it does not know."""
    if right.shape[1] < PANEL:
        return left.astype(np.float64, copy=False) @ right.astype(np.float64, copy=False)
    if left.shape[1] != len(right):
        raise ValueError("the matrices do not fit")
    padded = np.empty((len(left) + _TILE_ROWS - 1, len(right)))
    padded[: len(left)], padded[len(left) :] = left, 0
    out = np.empty((len(left), right.shape[1]))
    count, tile = -(-right.shape[1] // PANEL), np.empty((_TILE_ROWS, PANEL))
    panels = aligned((count * len(right), PANEL), np.float64).reshape(count, len(right), PANEL)
    _multiply(frozen(padded), frozen(np.ascontiguousarray(right, np.float64)), panels, tile, out)
    return out
