"""Masks, their counts, and statistics over the stretches into which offsets divide an array."""

from collections.abc import Callable

import numpy as np

from prosa_kernels.indices.declare import COUNT, TREES, Batch, Bundle
from prosa_kernels.indices.marking import Marker, Place
from prosa_kernels.jit import Array, frozen, kernel, span
from prosa_kernels.profiles.nilcmetrix.lists import LISTS

#: From a batch to what each column of a bundle counts, as a mask over the positions of its marks.
Masks = Callable[[Batch], dict[str, Array]]


def before(mask: Array) -> Array:
    """The mask of each position's predecessor."""
    return np.concatenate([np.zeros(min(len(mask), 1), bool), mask[:-1]])


def after(mask: Array) -> Array:
    """The mask of each position's successor."""
    return before(mask[::-1])[::-1]


def flagged(size: int, positions: Array) -> Array:
    mask = np.zeros(size, bool)
    mask[positions] = True
    return mask


def with_dependent(batch: Batch, dependents: Array) -> Array:
    """Whether each token has one of `dependents`."""
    return flagged(len(dependents), batch.tokens.head[np.flatnonzero(dependents)])


def owners(offsets: Array) -> Array:
    """The stretch that each position lies in."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def reduced(operation: np.ufunc, values: Array, offsets: Array, empty: float = np.nan) -> Array:
    """Each stretch on its own, so that rounding does not depend on the rest of the batch."""
    out = np.full(len(offsets) - 1, empty, np.float64)
    filled = np.flatnonzero(offsets[1:] > offsets[:-1])
    if len(filled):
        out[filled] = operation.reduceat(values, offsets[filled], dtype=np.float64)
    return out


def sums(values: Array, offsets: Array) -> Array:
    return reduced(np.add, values, offsets, 0)


@kernel
def _count(mask: Array, offsets: Array, out: Array) -> None:
    for stretch in range(len(out)):
        total = 0
        for position in span(offsets, stretch):
            total += mask[position]
        out[stretch] = total


def counts(mask: Array, offsets: Array) -> Array:
    out = np.empty(len(offsets) - 1, np.int64)
    as_bytes = np.ascontiguousarray(mask, bool).view(np.uint8)
    _count(frozen(as_bytes), frozen(np.ascontiguousarray(offsets, np.int32)), out)
    return out


def means(values: Array, offsets: Array) -> Array:
    return sums(values, offsets) / np.diff(offsets)


def deviations(values: Array, offsets: Array) -> Array:
    """The population SD, which is the one that NILC-Metrix gives."""
    return np.sqrt(means((values - np.repeat(means(values, offsets), np.diff(offsets))) ** 2, offsets))


def counting(family: str, *groups: tuple[Place, dict[str, str]]) -> Bundle:
    """A bundle of counts. Each group has the place of its marks, and what each of its indices counts."""
    bundle = Bundle(family, TREES, pack=LISTS)
    for place, counted in groups:
        for name, what in counted.items():
            bundle.add(name, f"Number of {what}.", COUNT, marks=place)
    return bundle


def count_masks(bundle: Bundle, masks: Masks) -> None:
    """Give a bundle of counts its values and its marks."""

    @bundle.filled_by
    def fill(batch: Batch, out: Array) -> None:
        found = masks(batch)
        for index in bundle.indices:
            out[:, index.column] = counts(found[index.name], bundle.places[index.column].offsets(batch))

    @bundle.marked_by
    def find(batch: Batch, marker: Marker) -> None:
        found = masks(batch)
        for column in marker.wanted:
            marker.add(column, np.flatnonzero(found[bundle.indices[column].name]))
