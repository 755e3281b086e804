"""Two models' scores of the same rows, put on one scale."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prosa.analysis.evaluation.ratings import positions_of
from prosa.analysis.evaluation.scores import Part
from prosa.corpus.numbers import class_key, to_number
from prosa.errors import InputError
from prosa.labels.cells import sample
from prosa.labels.scale import Prediction, Scale
from prosa.metrics import Paired
from prosa_kernels.jit import Array

#: Two ranges are one scale if they share so much of their joint range. Training may not have seen the ends.
_SHARED_RANGE = 0.6


class Side(NamedTuple):
    """One model's scores. A class is its position among the classes of both."""

    scale: Scale
    predicted: Array
    raw: Array

    def take(self, rows: Array) -> "Side":
        return Side(self.scale, self.predicted[rows], self.raw[rows])

    def named(self, value: float) -> str | float:
        return self.scale.classes[int(value)] if self.scale.classes else value


class Aligned(NamedTuple):
    """The rows of one --by value that both models scored."""

    by: str | None
    rows: Array
    new: Side
    old: Side
    #: The two models' own scales.
    scales: tuple[Scale, Scale]
    #: Whether a point or class means the same to both. If not, `old.raw` has the mean and SD of `new.raw`.
    is_one_scale: bool
    cut: float | None
    #: For classes without an order: the share of the probability that moved to other classes.
    moved: Array | None = None

    def pairs(self, counts: Array | None = None) -> tuple[Paired, Paired]:
        """The reported scores and the unrounded ones, with the old model in the place of the human."""
        new, old = self.new, self.old
        return (
            Paired(new.scale, old.predicted, new.predicted, new.predicted, counts=counts),
            Paired(new.scale, old.raw, new.raw, new.raw, counts=counts),
        )

    @property
    def is_ordered(self) -> bool:
        return self.moved is None

    @property
    def change(self) -> Array:
        return self.new.raw - self.old.raw if self.moved is None else self.moved


def with_classes(first: Sequence[str], second: Sequence[str]) -> list[str]:
    """`first`, and then those of `second` that it lacks."""
    known = set(map(class_key, first))
    return [*first, *(name for name in second if class_key(name) not in known)]


def _shared_classes(new: Part, old: Part) -> Scale | None:
    """An order that holds the classes of both. Ordered classes have no other kind of common scale."""
    lists = [[*part.order] or part.scale.classes for part in (new, old)]
    ordered = [names for names, part in zip(lists, (new, old), strict=True) if part.scale.task == "ordinal"]
    for order in ordered:
        holds_all = all(np.isfinite(positions_of(names, order)).all() for names in lists)
        if holds_all and all((np.diff(positions_of(names, order)) > 0).all() for names in ordered):
            return Scale("ordinal", order)
    classes = with_classes(*lists)
    return Scale("class", classes) if len(ordered) < 2 and len(classes) < sum(map(len, lists)) else None


def _shared_range(new: Scale, old: Scale, is_given: bool) -> Scale | None:
    low, high = min(new.low, old.low), max(new.high, old.high)
    if min(new.high, old.high) - max(new.low, old.low) < _SHARED_RANGE * (high - low) and not is_given:
        return None
    step = min(new.step, old.step)
    return Scale("ordinal" if step else "regression", [], low, high, step)


def _side(own: Scale, prediction: Prediction, scale: Scale) -> Side:
    if prediction.probabilities is None:
        return Side(scale, prediction.predicted, prediction.raw)
    places = positions_of(own.classes, scale.classes)
    predicted = places[prediction.predicted]
    return Side(scale, predicted, predicted if scale.task == "class" else prediction.probabilities @ places)


def _as_numbers(part: Part, prediction: Prediction, other: Scale) -> tuple[Scale, Prediction]:
    """Classes such as 0 and 1 are numbers beside a model of numbers."""
    if not part.scale.classes or other.classes or prediction.probabilities is None:
        return part.scale, prediction
    numbers = np.array([*map(to_number, part.scale.classes)], np.float64)
    if len(numbers) < 2 or not (np.diff(numbers) > 0).all():
        return part.scale, prediction
    scale = Scale("ordinal", [], numbers[0], numbers[-1], np.diff(numbers).min())
    return scale, Prediction(numbers[prediction.predicted], prediction.probabilities @ numbers, None)


def align(title: str, new: Part, old: Part, usable: Array, scale_is_given: bool) -> Aligned | None:
    """The `usable` rows that both parts hold, if there are any."""
    rows, *places = np.intersect1d(new.scored.rows, old.scored.rows, True, return_indices=True)
    if not (kept := usable[rows]).any():
        return None
    (own, ours), (other, theirs) = (
        _as_numbers(part, part.scored.prediction.take(at[kept]), beside.scale)
        for part, beside, at in zip((new, old), (old, new), places, strict=True)
    )
    if own.classes and other.classes:
        scale = _shared_classes(new, old)
    elif own.classes or other.classes:
        scale = None
    else:
        # One model for all prompts has the range of them all, within which each prompt's own lies.
        pooled, single = (own, other) if new.by is None else (other, own)
        is_within = pooled.low <= single.low and single.high <= pooled.high
        is_pooled = (new.by is None) != (old.by is None) and is_within and pooled.step == single.step
        scale = _shared_range(own, other, scale_is_given or is_pooled)
    if scale is None and "class" in (own.task, other.task):
        described = [sample(each.classes) or str(each).partition(", ")[2] for each in (own, other)]
        raise InputError(
            f"{title}: one gives {described[0]} and the other {described[1]}, which cannot be compared: "
            "evaluate each against people"
        )
    sides, moved = [_side(own, ours, scale or own), _side(other, theirs, scale or other)], None
    if scale is None:
        raw, target = sides[1].raw, sides[0].raw
        standard = (raw - raw.mean()) / (raw.std() or 1)
        sides[1] = sides[1]._replace(raw=target.mean() + target.std() * standard)
    elif scale.task == "class":
        shift = np.zeros((kept.sum(), len(scale.classes)))
        shift[:, positions_of(own.classes, scale.classes).astype(int)] += ours.probabilities
        shift[:, positions_of(other.classes, scale.classes).astype(int)] -= theirs.probabilities
        moved = np.abs(shift).sum(axis=1) / 2
    cut = new.cut if scale else None
    if scale and cut is not None and new.scale.classes:
        levels = positions_of(new.scale.classes, scale.classes) if own.classes else own.levels
        cut = float(np.append(levels, np.inf)[int(cut)])
    by = " / ".join(with_classes(*([part.by] if part.by else [] for part in (new, old)))) or None
    return Aligned(by, rows[kept], sides[0], sides[1], (new.scale, old.scale), bool(scale), cut, moved)
