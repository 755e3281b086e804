"""People's labels beside a model's scores, and their confusion table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from prosa.errors import InputError
from prosa.labels.scale import MAX_LEVELS, Prediction, Scale
from prosa.metrics.samples import Samples
from prosa_kernels.jit import Array


class Totals(NamedTuple):
    """The diagonal and the margins of confusion tables. The last axis is the levels."""

    hits: Array
    human: Array
    predicted: Array

    @classmethod
    def of(cls, table: Array) -> "Totals":
        return cls(table.diagonal().copy(), table.sum(axis=1), table.sum(axis=0))

    @property
    def f1(self) -> Array:
        return 2 * self.hits / (self.human + self.predicted)


@dataclass(frozen=True, eq=False)
class Paired:
    """All that a figure's formula may read. Arrays have an entry for each row, and classes are numbers."""

    scale: Scale
    human: Array
    predicted: Array
    raw: Array
    #: (2, rows): the ends of each score's 90% interval.
    bounds: Array | None = None
    #: (rows, raters), if there are two or more, with NaN where a rater gave no rating.
    raters: Array | None = None
    #: The step of the raters' own ratings, if their mean or sum is on finer steps.
    rater_step: float | None = None
    #: Whether `predicted` and `raw` are the ratings of a second person.
    is_between_raters: bool = False
    #: (samples, rows): how often each bootstrap sample holds each row. By default each row counts once.
    counts: Array | None = None
    #: All the rows, if these are a subgroup of them.
    whole: "Paired | None" = None

    @classmethod
    def on_levels(
        cls, scale: Scale, human: Array, prediction: Prediction, counts: Array | None = None
    ) -> "Paired":
        """Treat the levels of `scale` as classes, and each value as the level that is nearest to it."""
        levels = Scale("ordinal" if scale.task == "ordinal" else "class", scale.level_names)
        predicted = scale.level_of(prediction.predicted)
        return cls(levels, scale.level_of(human), predicted, predicted, counts=counts)

    @property
    def is_ordered(self) -> bool:
        return self.scale.task != "class"

    @property
    def origin(self) -> float:
        return 0.0 if self.scale.classes else self.scale.low

    @property
    def step(self) -> float:
        """The distance between neighbouring levels, which is 0 on a continuous scale."""
        own = 1.0 if self.scale.classes else self.scale.step
        return self.rater_step if self.is_between_raters and self.rater_step else own

    @cached_property
    def samples(self) -> Samples:
        return Samples(np.ones((1, len(self.human))) if self.counts is None else self.counts)

    @cached_property
    def totals(self) -> Totals:
        """Each is (samples, levels)."""
        levels, cells = _cells(self, np.empty(0))
        each = [Totals.of(_table(cells, len(levels), counts)) for counts in self.samples.counts]
        return Totals(*map(np.array, zip(*each, strict=True)))

    @cached_property
    def standards(self) -> list[tuple[Array, Array]]:
        """The mean and the deviation of the raw estimates, and those of the labels."""
        return [(self.samples.mean(each), self.samples.deviation(each)) for each in (self.raw, self.human)]

    def subgroup(self, rows: Array) -> "Paired":
        values = self.human[rows], self.predicted[rows], self.raw[rows]
        return Paired(self.scale, *values, counts=self.samples.counts[:, rows], whole=self)

    @cached_property
    def against_first_rater(self) -> "Paired":
        """The model beside the first rater, on the rows that this rater rated."""
        assert self.raters is not None
        rows = np.isfinite(self.raters[:, 0])
        return replace(self.subgroup(rows), human=self.raters[rows, 0], whole=None)

    @cached_property
    def between_raters(self) -> "Paired":
        """The second rater in the place of the model, on the rows that the first two both rated."""
        assert self.raters is not None
        rows = np.isfinite(self.raters[:, :2]).all(axis=1)
        first, second = self.raters[rows].T[:2]
        both = Paired(self.scale, first, second, second, counts=self.samples.counts[:, rows])
        return replace(both, rater_step=self.rater_step, is_between_raters=True)


def _cells(paired: Paired, listed: Array) -> tuple[Array, Array]:
    """Return the levels that occur or are `listed`, and each row's cell in their confusion table."""
    values, rows = np.concatenate([paired.human, paired.predicted, listed]), len(paired.human)
    steps, positions = np.unique(np.floor((values - paired.origin) / paired.step + 0.5), return_inverse=True)
    if len(steps) > 2 * MAX_LEVELS:
        raise InputError("the labels are not on the model's scale: name another column with --label")
    return paired.origin + paired.step * steps, positions[:rows] * len(steps) + positions[rows : 2 * rows]


def _table(cells: Array, size: int, counts: Array | None = None) -> Array:
    return np.bincount(cells, counts, size * size).reshape(size, size)


def confusion(pairs: list[Paired], classes: list[str]) -> dict[str, Any]:
    """Return the `confusion` and `per_class` entries of a result, or nothing on a continuous scale.

    The counts are summed over `pairs`, which are repeats with the same labels. Their rows are the human
    levels and their columns the predicted ones. `classes` names the levels, unless those are numbers.
    """
    scale = pairs[0].scale
    if not pairs[0].step:
        return {}
    found = [_cells(paired, np.arange(len(classes)) if classes else scale.levels) for paired in pairs]
    names = classes or [f"{level:g}" for level in scale.rounded(found[0][0])]
    table = _table(np.concatenate([cells for _, cells in found]), len(names))
    totals = Totals.of(table)
    with np.errstate(invalid="ignore"):
        each = zip(names, totals.hits / totals.predicted, totals.hits / totals.human, totals.f1, strict=True)
    return {
        "confusion": {"levels": names, "counts": table},
        "per_class": {name: {"precision": p, "recall": r, "f1": f1} for name, p, r, f1 in each},
    }
