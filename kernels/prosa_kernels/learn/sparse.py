"""Compressed sparse rows, and the few operations that scoring needs, so that it need not import SciPy."""

import math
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


def _positions(positions: Array) -> Array:
    return frozen(np.ascontiguousarray(positions, np.int32))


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
    _take(sealed(matrix), _positions(rows), _positions(new_columns), out)
    return sealed(out)


def drop_columns(matrix: Sparse, new_columns: Array) -> Sparse:
    """`take` of every row, written over `matrix`'s own entries."""
    out = matrix._replace(starts=np.zeros_like(matrix.starts))
    _take(sealed(matrix), _positions(np.arange(len(out.starts) - 1)), _positions(new_columns), out)
    return sealed(out)


def renumbering(kept: Array, width: int) -> Array:
    """The `new_columns` that keep these columns, in this order."""
    new_columns = np.full(width, -1, np.int32)
    new_columns[kept] = np.arange(len(kept))
    return new_columns


@kernel
def _append_weighted(
    counts: Sparse, rows: Array, new_columns: Array, weights: Array, unit_length: bool, damped: Array,
    ends: Array, out: Sparse,
) -> None:  # fmt: skip
    for position in range(len(rows)):
        first = end = ends[position]
        squares = 0.0
        for entry in range(counts.starts[rows[position]], counts.starts[rows[position] + 1]):
            column = new_columns[counts.columns[entry]]
            if column >= 0:
                count = int(counts.values[entry])
                value = weights[column] * (damped[count] if count < len(damped) else 1 + math.log(count))
                out.columns[end] = column
                out.values[end] = value
                squares += value * value
                end += 1
        if unit_length:
            factor = 1 / math.sqrt(squares)
            for entry in range(first, end):
                out.values[entry] *= factor
        ends[position] = end


@kernel
def _count_kept(counts: Sparse, rows: Array, new_columns: Array, sizes: Array) -> None:
    for position in range(len(rows)):
        for entry in range(counts.starts[rows[position]], counts.starts[rows[position] + 1]):
            sizes[position] += new_columns[counts.columns[entry]] >= 0


_DAMPED = frozen(1 + np.log(np.maximum(np.arange(256), 1)))


def join_weighted(blocks: list[tuple[Sparse, Array, bool]], rows: Array, weights: Array) -> Sparse:
    """Blocks of (counts, new columns, unit length) side by side, each count c as weight * (1 + ln c).

    Where `unit length` is set, that block's part of each row is scaled to Euclidean length 1.
    """
    rows = _positions(rows)
    sizes = np.zeros(len(rows), np.int64)
    for counts, new_columns, _ in blocks:
        _count_kept(sealed(counts), rows, _positions(new_columns), sizes)
    out = allocate(len(rows), int(sizes.sum()))
    np.cumsum(sizes, out=out.starts[1:])
    ends, weights = out.starts[:-1].copy(), frozen(np.ascontiguousarray(weights, np.float32))
    for counts, new_columns, unit_length in blocks:
        _append_weighted(
            sealed(counts), rows, _positions(new_columns), weights, unit_length, _DAMPED, ends, out
        )
    return sealed(out)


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
    _scatter(sealed(matrix), _positions(new_columns), out)


@kernel
def _count_users(matrix: Sparse, rows: Array, users: Array, last: Array, counts: Array, sums: Array) -> None:
    for position in range(len(rows)):
        for entry in range(matrix.starts[rows[position]], matrix.starts[rows[position] + 1]):
            column = matrix.columns[entry]
            counts[column] += last[column] != users[position]
            last[column] = users[position]
            sums[column] += matrix.values[entry]


def count_users(matrix: Sparse, width: int, rows: Array, users: Array) -> tuple[Array, Array]:
    """For each column, over `rows`: how many distinct `users` (one id a row) have it, and its sum."""
    order = np.argsort(users, kind="stable")
    counts, sums, last = np.zeros(width, np.int32), np.zeros(width), np.full(width, -1, np.int32)
    _count_users(sealed(matrix), _positions(rows[order]), _positions(users[order]), last, counts, sums)
    return counts, sums
