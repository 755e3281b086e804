"""What a rater may give a text, given its prediction: a distribution that was fitted to out-of-fold errors.

A numeric label has a `Spread`, and classes have a `Tempering`. `prosa.training.calibration` fits both.
"""

import math
from typing import NamedTuple

import numpy as np

from prosa.labels.scale import Prediction, Scale
from prosa.stored import Doubles, Stored, require
from prosa_kernels.jit import Array

#: With this bend, `bell` is close to a normal distribution whose SD is `_NORMAL_SD`.
_NORMAL_BEND, _NORMAL_SD = 0.33, 1.61
_NORMAL_90_PERCENT = 3.29  # The width of a normal distribution's central 90%, in SDs.
#: A rater disagrees from this share of the scale's range onwards.
_CLOSE_ENOUGH = 1 / 20
#: The shares of an interval's misses that may lie below it. The narrowest interval wins, and else the first.
_MISSES_BELOW = np.array([0.5, 0.4, 0.6, 0.25, 0.75])[:, None]
_HAIR = 1e-6  # Of a step or a scale's range: values that differ by less are equal.
_SURPRISE_WIDTH, _LEAST_BEND = 4, 1e-3
_LARGEST_LOG = 50
FARTHEST = 60  # In widths of the bell. Nothing is left of it there.


class Uncertainty(NamedTuple):
    """How far to trust some scores. Each array has an entry for each."""

    lower: Array  # The ends of the 90% interval, which are NaN for classes.
    upper: Array
    doubt: (
        Array  # The probability that a rater disagrees with the score or, given a cut, with its side of it.
    )
    above: Array  # The probability that a rater gives at least the cut, or NaN without one.

    @property
    def bounds(self) -> Array | None:
        """(2, rows), if there are intervals."""
        return None if np.isnan(self.lower).any() else np.array([self.lower, self.upper])

    def take(self, rows: Array) -> "Uncertainty":
        return Uncertainty(*(values[rows] for values in self))


def tolerance(scale: Scale) -> float:
    """How far a rater may be from a score and still agree with it. Under 20 steps, that is less than one.

    >>> tolerance(Scale("ordinal", [], 1, 5, 0.5)), tolerance(Scale("regression", [], 0, 100))
    (0.25, 5.0)
    """
    return 0.5 if scale.classes else max(_CLOSE_ENOUGH * (scale.high - scale.low), scale.step / 2)


def _hair(scale: Scale) -> float:
    return _HAIR * (scale.step or scale.high - scale.low)


def reaches(scale: Scale, values: Array, cut: float) -> Array:
    """Whether each value is at least `cut`, whatever its last bits."""
    return values >= cut - _hair(scale)


def disagree(scale: Scale, human: Array, predicted: Array, cut: float | None) -> Array:
    """Whether each rating disagrees with its score. A doubt is the probability of this."""
    if cut is None:
        return np.abs(human - predicted) > tolerance(scale) + _hair(scale)
    return reaches(scale, human, cut) != reaches(scale, predicted, cut)


def bell(distances: Array, bend: float) -> Array:
    """A symmetric distribution function. Its tails are logistic at a `bend` near 0, and thinner with more."""
    return (1 + np.tanh(np.sinh(bend * np.clip(distances, -FARTHEST, FARTHEST)) / (2 * bend))) / 2


def _bell_quantile(shares: Array, bend: float) -> Array:
    return np.arcsinh(bend * np.log(shares / (1 - shares))) / bend


class Calibration(Stored):
    """Turns predictions into probabilities of what a rater gives. A class counts as its position."""

    def at_least(self, scale: Scale, prediction: Prediction, words: Array, cut: float) -> Array:
        raise NotImplementedError

    def agreement(self, scale: Scale, prediction: Prediction, words: Array) -> Array:
        raise NotImplementedError

    def bounds(self, scale: Scale, prediction: Prediction, words: Array) -> tuple[Array, Array]:
        raise NotImplementedError

    def check(self, scale: Scale) -> None:
        """Raises Damage unless it suits `scale`."""
        raise NotImplementedError

    def assess(self, scale: Scale, prediction: Prediction, words: Array, cut: float | None) -> Uncertainty:
        """The uncertainty of the scores of texts that have so many `words`."""
        if cut is None:
            above, doubt = np.full(len(words), np.nan), 1 - self.agreement(scale, prediction, words)
        else:
            above = self.at_least(scale, prediction, words, cut)
            doubt = np.where(reaches(scale, prediction.predicted, cut), 1 - above, above)
        # Rounding hides the last bits, which depend on a batch's size.
        doubt, above = (np.round(np.clip(each, 0, 1), 6) for each in (doubt, above))
        return Uncertainty(*self.bounds(scale, prediction, words), doubt, above)


class Curve(Stored):
    """Straight lines between some points, and level beyond the first and the last."""

    across: Doubles
    up: Doubles

    def __call__(self, values: Array) -> Array:
        return np.interp(values, self.across, self.up)

    def check(self, largest: float = 1e30) -> None:
        is_sound = len(self.across) == len(self.up) > 0 and (np.diff(self.across) > 0).all()
        require(is_sound and np.abs(self.up).max() <= largest, "a wrong curve")


class Factor(Stored):
    """A positive number for each text. Its log is a curve of the raw estimate plus one of log length."""

    by_raw: Curve
    by_length: Curve

    @classmethod
    def constant(cls, value: float) -> "Factor":
        return cls(Curve(np.zeros(1), np.log([value])), Curve(np.zeros(1), np.zeros(1)))

    def __call__(self, raw: Array, words: Array) -> Array:
        return np.exp(self.by_raw(raw) + self.by_length(np.log1p(words)))

    def check(self) -> None:
        self.by_raw.check(_LARGEST_LOG)
        self.by_length.check(_LARGEST_LOG)


class Spread(Calibration):
    """The distribution of a numeric label: a bell on a warped scale, cut off at the scale's ends.

    The warp gives more room to the scores that raters favour. A level gets all within half a step of it.
    """

    step: float  # The scale's, or 0 if the labels do not keep to it.
    warp: Curve
    centre: Curve  # From the raw estimate to the bell's place on the warped scale.
    width: Factor
    bend: float
    #: The share of the bell that an interval leaves out, before it is narrowed to the levels within it.
    misses: Factor
    #: The weight of a second and much wider bell, for the errors that the training rows were too few to show.
    surprises: float = 0.0

    @classmethod
    def of_margins(cls, scale: Scale, below: float, above: float) -> "Spread":
        """A normal distribution with these 5th and 95th percentiles of the errors."""
        span, ends = scale.high - scale.low, np.array([scale.low - scale.step, scale.high + scale.step])
        variance = ((above - below) / _NORMAL_90_PERCENT) ** 2
        # Rounding to levels adds its own variance, which the errors include already.
        deviation = math.sqrt(max(variance - scale.step**2 / 12, variance / 4, (_HAIR * span) ** 2))
        warp, centre = Curve(ends, ends / span), Curve(ends, (ends + (below + above) / 2) / span)
        width = Factor.constant(deviation / _NORMAL_SD / span)
        return cls(scale.step, warp, centre, width, _NORMAL_BEND, Factor.constant(0.1), surprises=0.005)

    def _at_least(self, scale: Scale, raw: Array, words: Array, values: Array) -> Array:
        edges = values
        if self.step:
            edges = scale.low + self.step * (np.ceil((values - scale.low) / self.step) - 0.5)
        distances = (self.centre(raw) - self.warp(edges)) / self.width(raw, words)
        usual, surprising = bell(distances, self.bend), bell(distances / _SURPRISE_WIDTH, _LEAST_BEND)
        share = usual + self.surprises * (surprising - usual)
        return np.where(values <= scale.low, 1.0, np.where(values > scale.high, 0.0, share))

    def between(self, scale: Scale, raw: Array, words: Array, lower: Array, upper: Array) -> Array:
        """The probability of a label from `lower` to `upper`, both included."""
        ends = np.array([lower - _hair(scale), upper + _hair(scale)])
        return np.subtract(*self._at_least(scale, raw, words, ends))

    def at_least(self, scale: Scale, prediction: Prediction, words: Array, cut: float) -> Array:
        return self._at_least(scale, prediction.raw, words, np.array(cut - _hair(scale)))

    def agreement(self, scale: Scale, prediction: Prediction, words: Array) -> Array:
        predicted, near = prediction.predicted, tolerance(scale)
        return self.between(scale, prediction.raw, words, predicted - near, predicted + near)

    def bounds(self, scale: Scale, prediction: Prediction, words: Array) -> tuple[Array, Array]:
        raw, predicted, rows = prediction.raw, prediction.predicted, np.arange(len(words))
        misses = np.clip(self.misses(raw, words), _HAIR, 0.5)
        shares = np.array([_MISSES_BELOW * misses, 1 - (1 - _MISSES_BELOW) * misses])
        warped = self.centre(raw) + self.width(raw, words) * _bell_quantile(shares, self.bend)
        ends = np.clip(np.interp(warped, self.warp.up, self.warp.across), scale.low, scale.high)
        lower, upper = ends[:, scale.rounded(ends[1] - ends[0]).argmin(axis=0), rows]
        if self.step:
            lower = scale.low + self.step * np.ceil((lower - scale.low) / self.step - _HAIR)
            upper = scale.low + self.step * np.floor((upper - scale.low) / self.step + _HAIR)
        lower, upper = np.min([lower, raw, predicted], axis=0), np.max([upper, raw, predicted], axis=0)
        return scale.rounded(lower), scale.rounded(upper)

    def check(self, scale: Scale) -> None:
        for part in (self.warp, self.centre, self.width, self.misses):
            part.check()
        is_sound = (
            self.step in (0, scale.step) and _LEAST_BEND <= self.bend <= 10 and 0 <= self.surprises <= 1
        )
        require(is_sound and not scale.classes and (np.diff(self.warp.up) >= 0).all(), "a wrong spread")


class Tempering(Calibration):
    """Corrects probabilities that are too sure or too shy: weight * (probability + floor) ** power."""

    power: float
    floor: float
    log_weights: Doubles

    @classmethod
    def none(cls, scale: Scale) -> "Tempering":
        return cls(1.0, 0.0, np.zeros(len(scale.classes)))

    def probabilities(self, prediction: Prediction) -> Array:
        """(rows, classes)."""
        assert prediction.probabilities is not None
        tempered = (np.abs(prediction.probabilities) + self.floor) ** self.power * np.exp(self.log_weights)
        return tempered / tempered.sum(axis=1, keepdims=True)

    def at_least(self, scale: Scale, prediction: Prediction, words: Array, cut: float) -> Array:
        return self.probabilities(prediction)[:, scale.levels >= cut].sum(axis=1)

    def agreement(self, scale: Scale, prediction: Prediction, words: Array) -> Array:
        return self.probabilities(prediction)[np.arange(len(words)), prediction.predicted]

    def bounds(self, scale: Scale, prediction: Prediction, words: Array) -> tuple[Array, Array]:
        return np.full(len(words), np.nan), np.full(len(words), np.nan)

    def check(self, scale: Scale) -> None:
        is_sound = 0 < self.power <= _LARGEST_LOG and 0 <= self.floor <= 1
        fits = len(self.log_weights) == len(scale.classes) > 0
        require(is_sound and fits and np.abs(self.log_weights).max() <= _LARGEST_LOG, "a wrong tempering")
