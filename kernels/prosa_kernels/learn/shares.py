"""The loops that share a score out among features. Scoring does not import them."""

import math
from typing import NamedTuple

from prosa_kernels.jit import Array, helper, kernel, span, wide
from prosa_kernels.learn.sparse import Sparse
from prosa_kernels.learn.trees import Nodes


@kernel
def credit_tests(
    features: Array, nodes: Nodes, roots: Array, changes: Array, wanted: Array, out: Array
) -> None:
    """out[row, column] += `changes[test, side]` . `wanted[row]`, for each test that the row meets."""
    for tree in range(len(roots)):
        for row in range(len(features)):
            node = roots[tree]
            while node >= 0:
                column = nodes.column[node]
                side = int(features[row, column] > nodes.threshold[node])
                change = 0.0
                for output in range(wanted.shape[1]):
                    change += changes[node, side, output] * wanted[row, output]
                out[row, column] += change
                node = nodes.links[node, side]


class LinearColumns(NamedTuple):
    """Sparse columns whose share of a row is (its value - `reference`) x (`weights` . the row's factors)."""

    reference: Array
    weights: Array  # (columns, factors)
    #: The columns that may be listed, by falling `reach`: the share of one that a row lacks is at most its
    #: reach times the length of the row's factors.
    order: Array
    reach: Array
    is_listed: Array


class Largest(NamedTuple):
    """For each row, a heap of its largest shares with the smallest on top. It starts as zeros."""

    shares: Array
    columns: Array
    values: Array


@helper
def _is_smaller(share: float, column: int, other: float, other_column: int) -> bool:
    return abs(share) < abs(other) or (abs(share) == abs(other) and column > other_column)


@helper
def _offer(largest: Largest, row: int, share: float, column: int, value: float) -> None:
    shares, columns, values = largest
    if not _is_smaller(shares[row, 0], columns[row, 0], share, column):
        return
    at, size = 0, shares.shape[1]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _is_smaller(
                shares[row, child + 1], columns[row, child + 1], shares[row, child], columns[row, child]
            )
        if not _is_smaller(shares[row, child], columns[row, child], share, column):
            break
        shares[row, at], columns[row, at], values[row, at] = (
            shares[row, child],
            columns[row, child],
            values[row, child],
        )
        at = child
    shares[row, at], columns[row, at], values[row, at] = share, column, value


@helper
def _slope(linear: LinearColumns, column: int, factors: Array, row: int) -> float:
    slope = 0.0
    for factor in range(factors.shape[1]):
        slope += linear.weights[column, factor] * factors[row, factor]
    return slope


@kernel
def find_largest(
    shares: Array, values: Array, columns: Array, matrix: Sparse, first_column: int, linear: LinearColumns,
    factors: Array, last_row: Array, largest: Largest,
) -> None:  # fmt: skip
    """Choose among the given `shares` of `columns`, and those of `matrix`, which starts at `first_column`.

    Of the columns that a row lacks, only the few that could still be among the largest are looked at.
    """
    for row in range(len(shares)):
        for at in range(len(columns)):
            _offer(largest, row, shares[row, at], columns[at], values[row, at])
        for entry in span(matrix.starts, row):
            column, value = wide(matrix.columns[entry]), float(matrix.values[entry])
            if linear.is_listed[column]:
                last_row[column] = row
                share = (value - linear.reference[column]) * _slope(linear, column, factors, row)
                _offer(largest, row, share, first_column + column, value + 0.0)
        square = 0.0
        for factor in range(factors.shape[1]):
            square += factors[row, factor] ** 2
        for column in linear.order:
            if linear.reach[column] * math.sqrt(square) <= abs(largest.shares[row, 0]):
                break
            if last_row[column] != row:
                share = -linear.reference[column] * _slope(linear, column, factors, row)
                _offer(largest, row, share, first_column + column, 0.0)


@kernel
def sum_groups(matrix: Sparse, groups: Array, linear: LinearColumns, factors: Array, sums: Array) -> None:
    """sums[row, group] += value x slope, over the entries of the row whose columns are in that group."""
    for row in range(len(sums)):
        group, total = 0, 0.0
        for entry in span(matrix.starts, row):
            column = wide(matrix.columns[entry])
            if groups[column] != group:
                sums[row, group] += total
                group, total = groups[column], 0.0
            total += matrix.values[entry] * _slope(linear, column, factors, row)
        if total:
            sums[row, group] += total
