"""The arithmetic on a model's dense columns."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from prosa_kernels.hints import aligned
from prosa_kernels.intrinsics import arguments, broadcast, call, intrinsic, load, store
from prosa_kernels.jit import Array, frozen, kernel

#: The part of a product that is summed in registers.
_TILE_ROWS, _PANEL = 6, 16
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
        left, row, panel, tile = arguments(context, builder, signature, values)
        # Without the widest registers a tile's sums would not fit, so it is done in two halves.
        lanes = _PANEL if "+avx512f" in context.codegen().magic_tuple()[-1] else _PANEL // 2
        vector, depth = ir.VectorType(ir.DoubleType(), lanes), builder.extract_value(panel.shape, 0)
        multiply_add, number = f"llvm.fmuladd.v{lanes}f64", depth.type
        starts = [builder.mul(builder.add(row, number(at)), depth) for at in range(_TILE_ROWS)]
        for lane in map(number, range(0, _PANEL, lanes)):
            sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in starts]
            with cgutils.for_range(builder, depth) as loop:
                line = builder.gep(panel.row(loop.index, _PANEL), [lane])
                factors = load(builder, line, vector.element, lanes)
                for start, total in zip(starts, sums, strict=True):
                    value = builder.load(left.run(builder.add(start, loop.index), 1))
                    operands = broadcast(builder, value, lanes), factors, builder.load(total)
                    builder.store(call(builder, multiply_add, vector, *operands), total)
            for at, total in enumerate(sums):
                store(builder, builder.load(total), builder.gep(tile.row(at, _PANEL), [lane]))

    return types.void(left, types.intp, panel, tile), generate


@kernel
def _multiply(left: Array, right: Array, panels: Array, tile: Array, out: Array) -> None:
    last = right.shape[1] - _PANEL  # The last panel overlaps the one before it.
    for depth in range(len(right)):
        for number in range(len(panels)):
            for lane in range(_PANEL):
                panels[number, depth, lane] = right[depth, min(number * _PANEL, last) + lane]
    for block in range(0, len(out), _BLOCK_ROWS):
        for number in range(len(panels)):
            panel, first = panels[number], min(number * _PANEL, last)
            for row in range(block, min(block + _BLOCK_ROWS, len(out)), _TILE_ROWS):
                _multiply_tile(left, row, panel, tile)
                for at in range(min(_TILE_ROWS, len(out) - row)):
                    for lane in range(_PANEL):
                        out[row + at, first + lane] = tile[at, lane]


def multiply(left: Array, right: Array) -> Array:
    """left @ right in float64. BLAS would take nearly twice as long on a processor that it does not know."""
    if right.shape[1] < _PANEL:
        return left.astype(np.float64, copy=False) @ right.astype(np.float64, copy=False)
    if left.shape[1] != len(right):
        raise ValueError("the matrices do not fit")
    padded = np.empty((len(left) + _TILE_ROWS - 1, len(right)))
    padded[: len(left)], padded[len(left) :] = left, 0
    out = np.empty((len(left), right.shape[1]))
    count, tile = -(-right.shape[1] // _PANEL), np.empty((_TILE_ROWS, _PANEL))
    panels = aligned((count * len(right), _PANEL), np.float64).reshape(count, len(right), _PANEL)
    _multiply(frozen(padded), frozen(np.ascontiguousarray(right, np.float64)), panels, tile, out)
    return out
