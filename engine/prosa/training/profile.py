"""A head's profile, from its training texts."""

import numpy as np

from prosa.features import Features
from prosa.model.contributions import Groups, attribute, explained_names
from prosa.model.profile import QUANTILES, Drivers, Profile
from prosa.model.trained import Head
from prosa_kernels.jit import Array

_SAMPLED_ROWS = 200  # Shared among the classes of a label without an order.
_FEWEST_SAMPLED_ROWS = 30
_MOST_AVERAGED_ROWS = 5000
_KEPT = 50  # Indices, and as many of each kind of n-gram.


def _spread(rows: Array, most: int) -> Array:
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def _drivers(head: Head, reference: Array, features: Features, rows: Array, explained: int) -> Drivers:
    groups = Groups(head.design)
    sizes, shares, values, squares, spreads, products = np.zeros((6, len(reference)))
    of_groups = np.zeros(len(groups.names))
    for part in attribute(head, features, reference, rows, len(reference), explained):
        table, own = part.on(part.inputs.columns)
        sizes += np.abs(own).sum(axis=0)
        shares += own.sum(axis=0)
        values += table.sum(axis=0)
        squares += np.einsum("ij,ij->j", own, own)
        spreads += np.einsum("ij,ij->j", table, table)
        products += np.einsum("ij,ij->j", own, table)
        of_groups += np.abs(groups.sums(own)).sum(axis=0)
    count, design = len(rows), head.design
    variances = (squares - shares**2 / count) * (spreads - values**2 / count)
    ranked = np.argsort(-sizes, kind="stable")
    ranked = ranked[(design.nameable & (sizes > 0) & (variances > 0))[ranked]]
    ends = np.cumsum([len(design.dense_names), *(len(each.keys) for each in design.vocabularies)])
    kinds = np.searchsorted(ends, ranked, "right")
    kept = ranked[
        np.sort(np.concatenate([np.flatnonzero(kinds == kind)[:_KEPT] for kind in range(len(ends))]))
    ]
    direction = np.clip((products - shares * values / count)[kept] / np.sqrt(variances[kept]), -1, 1)
    # In single precision, which hides the last bits that depend on the number of threads.
    totals = (of_groups / count).astype(np.float32).tolist()
    return Drivers(kept, sizes[kept] / count, direction, dict(zip(groups.names, totals, strict=True)))


def fit_profile(head: Head, features: Features, rows: Array, estimates: Array) -> Profile:
    """`rows` are those that `head` was trained on, and `estimates` are raw scores of held-out texts."""
    rows, design = _spread(rows, _MOST_AVERAGED_ROWS), head.design
    matrix = design.matrix(features, rows)
    totals = np.ones(len(rows), np.float32) @ matrix.sparse_part()
    means = np.concatenate([matrix.dense.mean(axis=0, dtype=np.float64), totals / len(rows)])
    # Any point near the mean serves, and one of few digits takes less room in the file.
    reference = means.astype(np.float16).astype(np.float32)
    ordered = np.sort(design.raw(features, rows), axis=0)
    known = np.isfinite(ordered).sum(axis=0)
    quantiles = np.take_along_axis(ordered, (QUANTILES[:, None] * known).astype(int), axis=0)
    count = len(explained_names(head.scale))
    sample = _spread(rows, max(_SAMPLED_ROWS // count, _FEWEST_SAMPLED_ROWS))
    drivers = [_drivers(head, reference, features, sample, explained) for explained in range(count)]
    return Profile(
        reference, np.where(known, quantiles, design.fill), np.quantile(estimates, QUANTILES), drivers
    )
