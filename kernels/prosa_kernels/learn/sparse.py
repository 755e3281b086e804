"""Compressed sparse rows, and the few operations that scoring needs, so that it need not import SciPy."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.jit import Array, frozen, kernel


class Sparse(NamedTuple):
    """Row r has `values[starts[r] : starts[r + 1]]` in those `columns`, each at most once, in any order."""

    starts: Array  # int64
    columns: Array  # int32
    values: Array  # float32


def allocate(rows: int, entries: int) -> Sparse:
    return Sparse(np.zeros(rows + 1, np.int64), np.empty(entries, np.int32), np.empty(entries, np.float32))


def sealed(matrix: Sparse) -> Sparse:
    """The filled part, read-only."""
    end = matrix.starts[-1]
    return Sparse(frozen(matrix.starts), frozen(matrix.columns[:end]), frozen(matrix.values[:end]))


def positions(numbers: Array) -> Array:
    """Rows or columns as every kernel takes them."""
    return frozen(np.ascontiguousarray(numbers, np.int32))


@kernel
def _take(matrix: Sparse, rows: Array, new_columns: Array, out: Sparse) -> None:
    end = 0
    for position in range(len(rows)):
        for entry in range(matrix.starts[rows[position]], matrix.starts[rows[position] + 1]):
            column = new_columns[matrix.columns[entry]]
            out.columns[end] = column
            out.values[end] = matrix.values[entry]
            end += column >= 0
        out.starts[position + 1] = end


def take(matrix: Sparse, rows: Array, new_columns: Array) -> Sparse:
    """These rows, with column c moved to `new_columns[c]`, or dropped where that is negative."""
    out = allocate(len(rows), int((matrix.starts[rows + 1] - matrix.starts[rows]).sum()))
    _take(sealed(matrix), positions(rows), positions(new_columns), out)
    return sealed(out)


def drop_columns(matrix: Sparse, new_columns: Array) -> Sparse:
    """`take` of every row, written over `matrix`'s own entries."""
    out = matrix._replace(starts=np.zeros_like(matrix.starts))
    _take(sealed(matrix), positions(np.arange(len(out.starts) - 1)), positions(new_columns), out)
    return sealed(out)


def renumbering(kept: Array, width: int) -> Array:
    """The `new_columns` that keep these columns, in this order."""
    new_columns = np.full(width, -1, np.int32)
    new_columns[kept] = np.arange(len(kept))
    return new_columns


@kernel
def _multiply(matrix: Sparse, weights: Array, out: Array) -> None:
    for row in range(len(out)):
        if weights.shape[1] == 1:
            total = 0.0
            for entry in range(matrix.starts[row], matrix.starts[row + 1]):
                total += np.float64(matrix.values[entry]) * weights[matrix.columns[entry], 0]
            out[row, 0] += total
        else:
            for entry in range(matrix.starts[row], matrix.starts[row + 1]):
                value, column = np.float64(matrix.values[entry]), matrix.columns[entry]
                for output in range(weights.shape[1]):
                    out[row, output] += value * weights[column, output]


def add_product(matrix: Sparse, weights: Array, out: Array) -> None:
    """out += matrix @ weights, for float64 `out`."""
    _multiply(sealed(matrix), frozen(np.ascontiguousarray(weights, np.float32)), out)


@kernel
def _scatter(matrix: Sparse, new_columns: Array, out: Array) -> None:
    for row in range(len(out)):
        for entry in range(matrix.starts[row], matrix.starts[row + 1]):
            column = new_columns[matrix.columns[entry]]
            if column >= 0:
                out[row, column] = matrix.values[entry]


def scatter(matrix: Sparse, new_columns: Array, out: Array) -> None:
    """Write column c into column `new_columns[c]` of the dense float32 `out`, unless that is negative."""
    _scatter(sealed(matrix), positions(new_columns), out)
