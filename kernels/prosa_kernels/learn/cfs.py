"""Correlation-based feature selection (Hall 1999), with the defaults of Weka's CfsSubsetEval and BestFirst.

The merit of k columns is Σ r(column, class) / √(k + 2 Σ r(column, column)), where r is symmetric uncertainty:
2 I(a; b) / (H(a) + H(b)).
"""

import functools
from collections.abc import Callable

import numpy as np

from prosa_kernels.jit import Array, frozen, kernel
from prosa_kernels.learn.discretise import Bins, information_table

_PATIENCE = 5  # Expansions without improvement that end the search, and the length of its open list.
_IMPROVEMENT = 1e-5


@kernel
def _entropies(bins: Bins, other: Array, size: int, information: Array, table: Array, out: Array) -> None:
    rows = len(other)
    for column in range(len(out)):
        cells = bins.sizes[column] * size
        for cell in range(cells):
            table[cell] = 0
        for row in range(rows):
            table[bins.codes[column, row] * size + other[row]] += 1
        bits = information[rows]
        for cell in range(cells):
            bits -= information[table[cell]]
        out[column] = bits / rows


def _joint_entropies(bins: Bins, other: Array) -> Array:
    """H(column, other) in bits, for each column."""
    size, out = int(other.max()) + 1, np.empty(len(bins.sizes))
    table = np.empty(int(bins.sizes.max(initial=1)) * size, np.int32)
    _entropies(bins, frozen(other.astype(np.int32)), size, information_table(len(other)), table, out)
    return out


def _entropy(codes: Array) -> float:
    shares = np.unique_counts(codes).counts / len(codes)
    return float(-(shares * np.log2(shares)).sum())


def information_gain(bins: Bins, labels: Array) -> Array:
    """I(column; class) in bits."""
    gains = _joint_entropies(bins, np.zeros_like(labels)) + _entropy(labels) - _joint_entropies(bins, labels)
    return np.where(bins.sizes > 1, gains, 0)


def select_subset(bins: Bins, labels: Array) -> Array:
    """The chosen columns in ascending order; none when no column tells the classes apart."""
    # A column of one bin only ever lowers the merit.
    useful = np.flatnonzero(bins.sizes > 1)
    bins = Bins(*(frozen(array[useful]) for array in bins))
    entropies = _joint_entropies(bins, np.zeros_like(labels))

    def uncertainty(other: Array) -> Array:
        separate = entropies + _entropy(other)
        return 2 * (separate - _joint_entropies(bins, other)) / separate

    @functools.cache
    def redundancy(column: int) -> Array:
        # Weka counts a pair without shared information as wholly redundant.
        found = uncertainty(bins.codes[column])
        return np.where(found < 1e-6, 1, found)

    relevance = uncertainty(labels)
    subset = _search_best_first(relevance, redundancy)
    # The locally predictive step: add columns that say more of the class than of any chosen column.
    for column in np.argsort(-relevance, kind="stable").tolist():
        if column not in subset and all(redundancy(chosen)[column] <= relevance[column] for chosen in subset):
            subset |= {column}
    return useful[sorted(subset)]


def _search_best_first(relevance: Array, redundancy: Callable[[int], Array]) -> frozenset[int]:
    best: frozenset[int] = frozenset()
    best_merit, stale = 0.0, 0
    open_list = [(best_merit, best)]
    while open_list and stale < _PATIENCE:
        _, subset = open_list.pop(0)
        members = sorted(subset)
        shared = sum((redundancy(column) for column in members), np.zeros(len(relevance)))
        # Each member's share of `shared` counts itself once and every pair twice.
        merits = (relevance[members].sum() + relevance) / np.sqrt(shared[members].sum() + 1 + 2 * shared)
        merits[members] = -np.inf
        stale += 1
        for column in np.flatnonzero(merits > best_merit + _IMPROVEMENT).tolist():
            if merits[column] > best_merit + _IMPROVEMENT:
                best, best_merit, stale = subset | {column}, merits[column], 0
        children = np.argsort(-merits, kind="stable")[: min(_PATIENCE, len(merits) - len(members))]
        open_list += [(merits[column], subset | {column}) for column in children.tolist()]
        open_list = sorted(open_list, key=lambda entry: -entry[0])[:_PATIENCE]
    return best
