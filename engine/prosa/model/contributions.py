"""Each feature's contribution to a text's score."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prosa.features import Design, Features, block_of
from prosa.labels.scale import Scale
from prosa.model.attribution import Inputs, Term, slopes_on, trace
from prosa.model.trained import Head
from prosa_kernels.jit import Array

_CELLS_AT_ONCE = 1 << 21
_MOST_ROWS_AT_ONCE = 256


class Attributed(NamedTuple):
    """For each row, `baseline` + the sum of its shares = `value`."""

    rows: Array
    inputs: Inputs
    terms: list[Term]  # The slopes of `value`.
    outputs: Array  # The predictor's.
    value: Array
    baseline: Array  # The value of the reference.

    def on(self, columns: Array) -> tuple[Array, Array]:
        """The values of these ascending columns as the predictor read them, and their shares."""
        table = self.inputs.take(columns).table()
        shares = slopes_on(self.terms, columns, len(self.rows))
        shares *= table[1:] - table[0]
        return table[1:], shares


def explained_names(scale: Scale) -> list[str]:
    """What is explained: one number where there is an order, else each class's probability."""
    if scale.task == "class":
        return [f"the probability of {name}" for name in scale.classes]
    return ["the level" if scale.classes else "the score"]


def level_names(scale: Scale) -> list[str] | None:
    """The ordered classes that "the level" counts from 0."""
    return scale.classes if scale.classes and scale.task == "ordinal" else None


def _wanted(scale: Scale, outputs: Array, explained: int | None) -> Array:
    """The weight of each output in what is explained of each row."""
    if scale.task == "class":
        chosen = scale.predict(outputs).predicted if explained is None else np.full(len(outputs), explained)
        return np.eye(outputs.shape[1])[chosen]
    weights = scale.levels if scale.classes else np.eye(outputs.shape[1])[0]
    return np.tile(weights, (len(outputs), 1))


def attribute(
    head: Head, features: Features, reference: Array, rows: Array, width: int, explained: int | None = None
) -> Iterator[Attributed]:
    """So few rows at a time that `width` values for each take little room.

    `explained` is a position in `explained_names`, or the predicted class.
    """
    at_once = min(1 + _CELLS_AT_ONCE // (width + 1), _MOST_ROWS_AT_ONCE)
    for first in range(0, len(rows), at_once):
        some = rows[first : first + at_once]
        inputs = Inputs(reference[None].astype(np.float64), head.design.matrix(features, some))
        table, slopes = trace(head.predictor, inputs)
        wanted = _wanted(head.scale, table[1:], explained)
        value = (wanted * table[1:]).sum(axis=1)
        yield Attributed(some, inputs, slopes(wanted), table[1:], value, wanted @ table[0])


class Groups:
    """A design's columns by index family and kind of n-gram. Neighbours mostly share a group."""

    def __init__(self, design: Design) -> None:
        runs = design.runs
        names, members = np.unique([block_of(name).group(name) for name, _ in runs], return_inverse=True)
        sizes = [length for _, length in runs]
        self.names: list[str] = names.tolist()
        self.of_columns = members.repeat(sizes)
        self._starts, self._members = np.cumsum([0, *sizes])[:-1], np.eye(len(names))[members]

    def sums(self, shares: Array) -> Array:
        """(rows, names)."""
        return np.add.reduceat(shares, self._starts, axis=1) @ self._members if self.names else shares
