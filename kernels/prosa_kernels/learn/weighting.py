"""From counts of n-grams to their weighted values, and to the totals that weights are made from."""

import math
from typing import NamedTuple

import numpy as np

from prosa_kernels.jit import Array, frozen, helper, kernel
from prosa_kernels.learn.packing import Counts, in_portions
from prosa_kernels.learn.sparse import Sparse, allocate, positions, sealed

_LISTED = 256
#: 1 + ln c for small counts.
DAMPED = frozen(1 + np.log(np.maximum(np.arange(_LISTED), 1)))


class CountBlock(NamedTuple):
    counts: Counts
    #: Where each column of `counts` goes. It is dropped where that is negative.
    new_columns: Array
    #: Whether this block's part of each row is scaled to Euclidean length 1.
    unit_length: bool


@helper
def damp(value: float, damped: Array) -> float:
    count = int(value)
    return damped[count] if count < _LISTED else damped.dtype.type(1 + math.log(count))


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
                value = weights[column] * damp(counts.values[entry], damped)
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


def join_weighted(blocks: list[CountBlock], rows: Array, weights: Array) -> Sparse:
    """These rows of the blocks side by side, each count c as weight * (1 + ln c)."""
    sizes = np.zeros(len(rows), np.int64)
    blocks = [CountBlock(counts, positions(new_columns), unit) for counts, new_columns, unit in blocks]
    for counts, new_columns, _ in blocks:
        for run, portion, own in in_portions(counts, rows):
            _count_kept(portion, own, new_columns, sizes[run])
    out = allocate(len(rows), int(sizes.sum()))
    np.cumsum(sizes, out=out.starts[1:])
    ends, weights = out.starts[:-1].copy(), frozen(np.ascontiguousarray(weights, np.float32))
    for counts, new_columns, unit_length in blocks:
        for run, portion, own in in_portions(counts, rows):
            _append_weighted(portion, own, new_columns, weights, unit_length, DAMPED, ends[run], out)
    return sealed(out)


@kernel
def _add_weighted(
    counts: Sparse, rows: Array, factors: Array, unit_length: bool, damped: Array, out: Array
) -> None:
    for position in range(len(rows)):
        total = squares = 0.0
        for entry in range(counts.starts[rows[position]], counts.starts[rows[position] + 1]):
            column, damping = counts.columns[entry], damp(counts.values[entry], damped)
            value = factors[column, 0] * damping
            total += value * factors[column, 1]
            squares += value * value
        out[position] += total / math.sqrt(squares) if unit_length and squares else total


def add_weighted_product(
    blocks: list[CountBlock], rows: Array, weights: Array, coefficients: Array, out: Array
) -> None:
    """out += join_weighted(blocks, rows, weights) @ coefficients, without writing that matrix out."""
    factors = np.zeros((len(weights) + 1, 2), np.float32)  # A dropped column takes the last.
    factors[:-1, 0], factors[:-1, 1] = weights, coefficients
    for counts, new_columns, unit_length in blocks:
        own_factors = frozen(factors.take(new_columns, axis=0))
        for run, portion, own in in_portions(counts, rows):
            _add_weighted(portion, own, own_factors, unit_length, DAMPED, out[run])


@kernel
def _count_users(matrix: Sparse, rows: Array, users: Array, last: Array, counts: Array, sums: Array) -> None:
    for position in range(len(rows)):
        for entry in range(matrix.starts[rows[position]], matrix.starts[rows[position] + 1]):
            column = matrix.columns[entry]
            counts[column] += last[column] != users[position]
            last[column] = users[position]
            sums[column] += matrix.values[entry]


def count_users(matrix: Counts, width: int, rows: Array, users: Array) -> tuple[Array, Array]:
    """For each column, over `rows`: how many distinct `users` (one id a row) have it, and its sum."""
    order = np.argsort(users, kind="stable")
    counts, sums, last = np.zeros(width, np.int32), np.zeros(width), np.full(width, -1, np.int32)
    users = positions(users[order])
    for run, portion, own in in_portions(matrix, rows[order]):
        _count_users(portion, own, users[run], last, counts, sums)
    return counts, sums
