"""The bootstrap, which gives every figure its interval."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from prosa.metrics.figures import Figures
from prosa_kernels.jit import Array

RESAMPLES = 500
FEWEST_GROUPS = 10  # With fewer, resampling whole groups says next to nothing, so rows are resampled.
_CELLS_AT_ONCE = 1 << 21


def resampled_together(groups: Array, writers: Array) -> Array:
    """Return `groups` or, if they are few, `writers`: smaller groups that hold a text with its copies."""
    return groups if len(np.unique(groups)) >= FEWEST_GROUPS else writers


def if_spanning(groups: Array, sizes: Sequence[int]) -> Array | None:
    """Return `groups` if one of them has rows in several of the consecutive parts that have these `sizes`."""
    each = np.split(groups, np.cumsum(sizes)[:-1])
    return groups if sum(len(np.unique(own)) for own in each) > len(np.unique(groups)) else None


def resample(groups: Array, seed: int, resamples: int) -> Iterator[Array]:
    """Draw samples of whole groups. Each says how often it holds each row."""
    distinct, groups = np.unique(groups, return_inverse=True)
    if len(distinct) < FEWEST_GROUPS:
        groups = np.arange(len(groups))
    size, generator = groups.max() + 1, np.random.default_rng(seed)
    for _ in range(resamples):
        yield np.bincount(generator.integers(size, size=size), minlength=size)[groups]


def bootstrap(
    measure: Callable[[Array], list[Figures]], groups: Array, seed: int, resamples: int = RESAMPLES
) -> list[Figures]:
    """Measure the rows as they are, and then samples of them.

    `measure` is given (samples, rows) counts, a few samples at a time, and returns one or more sets of
    figures. Rows with one value of `groups` are drawn together. In the result each figure has
    1 + `resamples` entries, of which the first is its value.
    """
    counts = itertools.chain([np.ones(len(groups))], resample(groups, seed, resamples))
    found = []
    while some := [*itertools.islice(counts, 1 + _CELLS_AT_ONCE // len(groups))]:
        found.append(measure(np.array(some, np.float64)))
    return [
        {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}
        for pieces in zip(*found, strict=True)
    ]


def bootstrap_parts(
    measures: Sequence[Callable[[Array], list[Figures]]],
    sizes: Sequence[int],
    groups: Array,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> list[list[Figures]]:
    """As `bootstrap`, for consecutive parts of the rows. They share samples, since a group may span them."""
    ends, lengths = np.cumsum(sizes)[:-1], [0] * len(measures)

    def of_samples(counts: Array) -> list[Figures]:
        found = [measure(own) for measure, own in zip(measures, np.split(counts, ends, axis=1), strict=True)]
        lengths[:] = map(len, found)
        return [*itertools.chain(*found)]

    measured = iter(bootstrap(of_samples, groups, seed, resamples))
    return [[*itertools.islice(measured, length)] for length in lengths]


def interval(values: Array) -> list[float]:
    """Return the 95% interval of a figure from `bootstrap`, leaving out samples where it is undefined."""
    resampled = values[1:][np.isfinite(values[1:])]
    return np.quantile(resampled, [0.025, 0.975]).tolist() if len(resampled) else [math.nan, math.nan]
