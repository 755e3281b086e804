"""Supervised discretisation by minimum description length (Fayyad & Irani 1993), as Weka does it."""

import math
from typing import NamedTuple

import numpy as np

from prosa_kernels.jit import Array, frozen, helper, kernel, subroutine

MAX_BINS = 64
_BELOW, _ABOVE, _ALL = range(3)


class Bins(NamedTuple):
    codes: Array  # uint8 (columns, rows): each value's bin
    sizes: Array  # int32: each column's number of bins; 1 when no cut pays for itself
    cuts: Array  # float64 (columns, MAX_BINS): bin b holds values up to cuts[column, b]


def information_table(rows: int) -> Array:
    """n log2 n for each count, from which every entropy here is summed."""
    counts = np.arange(rows + 1)
    return frozen(counts * np.log2(np.maximum(counts, 1)))


@helper
def _bits(counts: Array, side: int, total: int, information: Array) -> float:
    """total x the entropy of counts[side]."""
    bits = information[total]
    for label in range(counts.shape[1]):
        bits -= information[counts[side, label]]
    return bits


@helper
def _classes(counts: Array, side: int) -> int:
    present = 0
    for label in range(counts.shape[1]):
        present += counts[side, label] > 0
    return present


@helper
def _split_counts(labels: Array, first: int, cut: int, end: int, counts: Array) -> None:
    for label in range(counts.shape[1]):
        counts[_BELOW, label] = counts[_ABOVE, label] = counts[_ALL, label] = 0
    for row in range(first, end):
        counts[_BELOW if row < cut else _ABOVE, labels[row]] += 1
        counts[_ALL, labels[row]] += 1


@subroutine
def _best_cut(values: Array, labels: Array, first: int, end: int, counts: Array, information: Array) -> int:
    """The first row above the cut of least entropy, or `first` when its gain does not pay for it."""
    _split_counts(labels, first, first, end, counts)
    rows = end - first
    prior = least = _bits(counts, _ALL, rows, information)
    best, candidates = first, 0
    for cut in range(first + 1, end):
        counts[_BELOW, labels[cut - 1]] += 1
        counts[_ABOVE, labels[cut - 1]] -= 1
        if values[cut - 1] < values[cut]:
            candidates += 1
            bits = _bits(counts, _BELOW, cut - first, information) + _bits(
                counts, _ABOVE, end - cut, information
            )
            if bits < least - 1e-9:
                best, least = cut, bits
    if best == first:
        return first
    _split_counts(labels, first, best, end, counts)
    classes = _classes(counts, _ALL)
    cost = math.log2(candidates) + math.log2(3.0**classes - 2) - classes * prior / rows
    cost += _classes(counts, _BELOW) * _bits(counts, _BELOW, best - first, information) / (best - first)
    cost += _classes(counts, _ABOVE) * _bits(counts, _ABOVE, end - best, information) / (end - best)
    return best if prior - least > cost else first


@kernel
def _cut_column(
    values: Array, labels: Array, counts: Array, information: Array, ends: Array, cuts: Array
) -> int:
    """Cut sorted values from left to right. `ends` stacks the right ends of the ranges still to be cut."""
    first, pending, found = 0, 1, 0
    ends[0] = len(values)
    while pending:
        end = ends[pending - 1]
        cut = _best_cut(values, labels, first, end, counts, information)
        if cut > first and found + pending < MAX_BINS:
            ends[pending] = cut
            pending += 1
        else:
            if end < len(values):
                cuts[found] = (np.float64(values[end - 1]) + values[end]) / 2
                found += 1
            first = end
            pending -= 1
    return found


def discretise(table: Array, labels: Array) -> Bins:
    """Bin each column of a table without nulls. `labels` are class numbers from 0."""
    rows, columns = table.shape
    bins = Bins(
        np.zeros((columns, rows), np.uint8), np.ones(columns, np.int32), np.zeros((columns, MAX_BINS))
    )
    labels, information = labels.astype(np.int32), information_table(rows)
    counts, ends = np.empty((3, labels.max() + 1), np.int64), np.empty(MAX_BINS, np.int64)
    for column in range(columns):
        values = table[:, column].astype(np.float64)
        order = np.argsort(values)
        cuts = bins.cuts[column]
        if found := _cut_column(
            frozen(values[order]), frozen(labels[order]), counts, information, ends, cuts
        ):
            bins.sizes[column] = found + 1
            bins.codes[column] = np.searchsorted(cuts[:found], values)
    return Bins(*map(frozen, bins))
