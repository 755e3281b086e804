"""The curves of a `Spread` as functions of parameters, for `calibration` to fit."""

import numpy as np

from prosa.labels.scale import Scale
from prosa.model.calibration import Curve, Factor
from prosa_kernels.jit import Array

#: The SDs of the priors of a warp's log rises: of its smooth part, of each level and of each favourite value.
_WARP, _LEVEL_ROOM, _FAVOURITE_ROOM = 0.3, 0.25, 0.5
_ROWS_FOR_A_LEVEL = 5  # With fewer, which levels raters favour is mostly chance.
_FEWEST_UNEVEN = 10  # On fewer levels, the bell itself makes neighbours differ.
_FEWEST_TIES, _MOST_FAVOURITES = 5, 200
_JUMP = 1e-10  # Of the scale's range, which `Scale.rounded` hides.
_ROOM_OF_ALL = 3  # In SDs of the labels: how wide they would lie at their usual density.


def times(table: Array, vector: Array) -> Array:
    """Unlike a matrix product, this gives the same last bits on any number of threads."""
    return np.einsum("ij,j->i", table, vector)


def _knots(values: Array, shares: list[float]) -> Array:
    return np.unique(np.quantile(values, shares))


def nearness(values: Array, knots: Array) -> Array:
    """(values, knots): how much each knot's height counts in a `Curve` at each value."""
    return np.column_stack([np.interp(values, knots, alone) for alone in np.eye(len(knots))])


class FactorTerms:
    """The logarithm of a `Factor` as a linear function of its heights, which lie at these quantiles."""

    def __init__(self, raw: Array, words: Array, shares: list[float]) -> None:
        self.raws, self.lengths = _knots(raw, shares), _knots(np.log1p(words), shares)
        self.table = np.c_[nearness(raw, self.raws), nearness(np.log1p(words), self.lengths)]

    def factor(self, log_usual: float, heights: Array) -> Factor:
        by_raw, by_length = np.split(heights, [len(self.raws)])
        return Factor(Curve(self.raws, log_usual + by_raw), Curve(self.lengths, by_length))


def _unevenness(scale: Scale, labels: Array) -> float:
    """How much raters favour some levels over their neighbours: the SD of log counts, beyond chance."""
    counts = np.bincount(scale.level_of(labels), minlength=len(scale.levels)) + 0.5
    least = _LEVEL_ROOM * min(1, len(labels) / len(counts) / _ROWS_FOR_A_LEVEL)
    if len(counts) < _FEWEST_UNEVEN:
        return least
    # A second difference has six times the variance of its terms, and a log count has 1 / count by chance.
    excess = np.diff(np.log(counts), 2) ** 2 - np.convolve(1 / counts, [1, 4, 1], "valid")
    return np.sqrt(max(np.average(excess, weights=np.convolve(counts, [1, 1, 1], "valid")) / 6, least**2))


def _favourites(scale: Scale, labels: Array) -> tuple[Array, Array]:
    """The values within a continuous scale that many rows have exactly, and their shares of the rows."""
    values, counts = np.unique(labels, return_counts=True)
    low, high = scale.rounded(np.array([scale.low, scale.high]))
    kept = (counts >= max(_FEWEST_TIES, len(labels) / _MOST_FAVOURITES)) & (low < values) & (values < high)
    return values[kept], counts[kept] / len(labels)


class Warp:
    """A rising curve that is 0 at `origin`. Its parameters set the log of its rise from knot to knot."""

    def __init__(self, scale: Scale, labels: Array, step: float, margin: float, origin: float) -> None:
        #: How far each label reaches on either side.
        self.margins, self._origin = np.full(len(labels), margin), origin
        if step:
            self.knots = np.r_[scale.levels - margin, scale.high + margin]
            self._rises = np.diff(self.knots)
            own = _unevenness(scale, labels) * np.eye(len(self._rises))
        else:
            # The curve jumps at a favourite value, which so gets a probability of its own.
            (favourites, shares), jump = _favourites(scale, labels), _JUMP * (scale.high - scale.low)
            inner = np.setdiff1d(np.quantile(labels, np.arange(1, 12) / 12, method="nearest"), favourites)
            ends = [scale.low - margin, scale.high + margin]
            self.knots = np.unique(np.r_[ends, inner, favourites - jump, favourites + jump])
            self._rises = np.diff(self.knots) * max(1 - shares.sum(), 0.01)
            jumps = np.searchsorted(self.knots, favourites) - 1
            self._rises[jumps] = shares * _ROOM_OF_ALL * labels.std()
            own = _FAVOURITE_ROOM * np.eye(len(self._rises))[:, jumps]
            self.margins[np.isin(labels, favourites)] = jump
        middles = (self.knots[:-1] + self.knots[1:]) / 2
        self._terms = np.c_[_WARP * nearness(middles, _knots(labels, [0.01, 0.25, 0.5, 0.75, 0.99])), own]
        self.size = self._terms.shape[1]

    def _tried_rises(self, parameters: Array) -> Array:
        return self._rises * np.exp(times(self._terms, parameters))

    def curve(self, parameters: Array) -> Curve:
        heights = np.cumsum(np.r_[0, self._tried_rises(parameters)])
        return Curve(self.knots, heights - np.interp(self._origin, self.knots, heights))

    def gradient(self, parameters: Array, values: Array, weights: Array) -> Array:
        """Of the weighted sum of the curve at `values`."""
        values, weights, size = np.r_[values, self._origin], np.r_[weights, -weights.sum()], len(self._rises)
        gaps = np.searchsorted(self.knots[1:-1], values)
        beyond = weights.sum() - np.cumsum(np.bincount(gaps, weights, size))
        within = np.bincount(gaps, weights * (values - self.knots[gaps]), size) / np.diff(self.knots)
        return times(self._terms.T, (beyond + within) * self._tried_rises(parameters))
