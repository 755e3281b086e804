"""Groups of rows that must stay together, and folds that keep them so."""

import numpy as np

from prosa_kernels.jit import Array

_STRATA = 10


def number(values: Array) -> Array:
    """Equal values get one number, counted from 0."""
    return np.unique(values, return_inverse=True)[1]


def stratify(values: Array, bins: int = _STRATA) -> Array:
    """Numbers as classes: themselves when they are few, else their quantiles."""
    if len(np.unique(values)) > bins:
        values = np.searchsorted(np.quantile(values, np.arange(1, bins) / bins), values)
    return number(values)


def assign(strata: Array, groups: Array, folds: int, seed: int) -> Array:
    """Each row's fold. From the largest down, a group joins the fold that has least of its strata."""
    groups, strata = number(groups), number(strata)
    counts = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(counts, (groups, strata), 1)
    sizes = counts.sum(axis=1)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    order = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    # A last column breaks ties in favour of the smallest fold.
    shares = np.column_stack([counts / counts.sum(axis=0), sizes / len(groups) * 1e-3])
    held, fold_of = np.zeros((folds, shares.shape[1])), np.empty(len(counts), np.int64)
    for group in order.tolist():
        fold_of[group] = fold = (held @ shares[group]).argmin()
        held[fold] += shares[group]
    return fold_of[groups]
