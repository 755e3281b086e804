"""Fitting a `Calibration` to out-of-fold predictions.

Every parameter has a normal prior, and is counted in that prior's SDs. A few dozen rows therefore give little
more than one bell around the raw estimate, or the learner's own probabilities, and more rows add detail.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from prosa.labels.scale import Prediction, Scale
from prosa.model.calibration import FARTHEST, Calibration, Curve, Factor, Spread, Tempering, bell
from prosa.training.curves import FactorTerms, Warp, nearness, times
from prosa_kernels.jit import Array

_MOST_ROWS = 20_000  # More would not move the fit.
_COVERAGE = 0.9
_UNLIKELIEST = 1e-5  # Added to each label's probability, so that a wild one cannot bend the fit.
#: How far a parameter may go, which keeps every power finite. Powers, floors and bends have the lower limit.
_LIMIT, _NARROW_LIMIT = 20, 4

# The priors' SDs. Those of the centre are in widths of the bell, and the others are of logarithms.
_SHIFT, _SLOPE, _CURVATURE = 0.5, 0.5, 0.2
_WIDTH, _WIDTH_CHANGE = 1.0, 0.12
_USUAL_BEND, _BEND = 0.2, 0.5
_POWER, _USUAL_FLOOR, _FLOOR, _CLASS_WEIGHT = 0.8, 1e-3, 0.8, 0.4
_BELL_SD = 1.75  # In widths, at the usual bend.

#: A learner's probabilities stand, unless tempering raises the log of their posterior by this much.
_CLEAR_GAIN = 3.0
#: In a third with so many rows, the coverage that was seen counts as much as the one that the fit expects.
_TRUSTED_ROWS = 200
#: Where 90% is out of reach, covering too little is so many times worse than covering too much.
_SHORTFALL_WEIGHT = 4
_COVERAGE_ROUNDS, _COVERAGE_PACE, _COVERAGE_PULL = 20, 4.0, 0.001


def fit_calibration(scale: Scale, labels: Array, prediction: Prediction, words: Array) -> Calibration:
    """From the labels, out-of-fold predictions and lengths of one or more texts."""
    if len(labels) > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(len(labels), _MOST_ROWS, replace=False)
        labels, prediction, words = labels[rows], prediction.take(rows), words[rows]
    if prediction.probabilities is not None:
        return _fit_tempering(scale, labels.astype(np.int64), prediction.probabilities)
    return _fit_misses(_fit_spread(scale, labels, prediction.raw, words), scale, labels, prediction, words)


def _likeliest(
    log_likelihood: Callable[[Array], tuple[float, Array]], limits: list[int]
) -> tuple[Array, float]:
    """The mode of the posterior, and the log of its height. The function gives its gradient too."""
    from scipy.optimize import minimize

    def loss(parameters: Array) -> tuple[float, Array]:
        value, gradient = log_likelihood(parameters)
        return np.square(parameters).sum() / 2 - value, parameters - gradient

    bounds, options = [(-limit, limit) for limit in limits], {"ftol": 1e-7, "maxiter": 200}
    found = minimize(loss, np.zeros(len(limits)), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return found.x, -found.fun


def _fit_tempering(scale: Scale, labels: Array, probabilities: Array) -> Tempering:
    own = np.arange(len(labels)), labels

    def tempering(parameters: Array) -> Tempering:
        power, floor = np.exp(_POWER * parameters[0]), _USUAL_FLOOR * np.exp(_FLOOR * parameters[1])
        return Tempering(float(power), float(floor), _CLASS_WEIGHT * parameters[2:])

    def log_likelihood(parameters: Array) -> tuple[float, Array]:
        tried = tempering(parameters)
        tempered, floored = (
            tried.probabilities(Prediction(labels, labels, probabilities)),
            probabilities + tried.floor,
        )
        surprises = -tempered
        surprises[own] += 1
        by_power = _POWER * tried.power * (surprises * np.log(floored)).sum()
        by_floor = _FLOOR * tried.power * tried.floor * (surprises / floored).sum()
        return np.log(tempered[own]).sum(), np.r_[by_power, by_floor, _CLASS_WEIGHT * surprises.sum(axis=0)]

    parameters, height = _likeliest(log_likelihood, [_NARROW_LIMIT] * 2 + [_LIMIT] * len(scale.classes))
    gain = height - np.log(probabilities[own] + _UNLIKELIEST).sum()
    return tempering(parameters) if gain > _CLEAR_GAIN else Tempering.none(scale)


def _fit_spread(scale: Scale, labels: Array, raw: Array, words: Array) -> Spread:
    """Ordinal regression with a spread of its own for each text. A continuous scale counts as a fine one."""
    span, mean = scale.high - scale.low, labels.mean()
    on_steps = scale.step and np.allclose(scale.levels[scale.level_of(labels)], labels, 0, scale.step / 100)
    step = scale.step if on_steps else 0.0
    # One more error, as large as is plausible, keeps a few lucky rows from claiming certainty.
    squares = np.square(labels - raw).sum() + max(step, span / 20) ** 2
    unit = np.sqrt(squares / (len(labels) + 1)) / _BELL_SD
    labels = scale.rounded(labels)
    warp = Warp(scale, labels, step, step / 2 or unit / 20, mean)
    # Each label stands for the values between two edges, and those at the scale's ends for all beyond.
    edges, signs = np.array([labels - warp.margins, labels + warp.margins]), np.array([[-1], [1]])
    is_open = np.array([edges[0] < scale.low, edges[1] > scale.high])

    widths = FactorTerms(raw, words, [0.03, 0.5, 0.97])
    width_terms = np.c_[np.full(len(raw), _WIDTH), _WIDTH_CHANGE * widths.table]
    places = np.unique(np.r_[scale.low, widths.raws, scale.high])
    slope = _SLOPE * (places - mean) / max(labels.std(), unit)
    centre_terms = np.c_[np.full(len(places), _SHIFT), slope, _CURVATURE * nearness(places, widths.raws)]
    near_places = nearness(raw, places)
    sizes = np.cumsum([centre_terms.shape[1], width_terms.shape[1], warp.size])

    def spread(parameters: Array) -> Spread:
        of_centre, of_width, of_warp, (of_bend,) = np.split(parameters, sizes)
        centre = Curve(places, (places - mean) / unit + times(centre_terms, of_centre))
        width = widths.factor(_WIDTH * of_width[0], _WIDTH_CHANGE * of_width[1:])
        warped, bend = warp.curve(of_warp), float(_USUAL_BEND * np.exp(_BEND * of_bend))
        return Spread(step, replace(warped, up=warped.up / unit), centre, width, bend, Factor.constant(0.1))

    def log_likelihood(parameters: Array) -> tuple[float, Array]:
        tried = spread(parameters)
        width, bend = tried.width(raw, words), tried.bend
        distances = np.clip((tried.warp(edges) - tried.centre(raw)) / width, -FARTHEST, FARTHEST)
        below = np.where(is_open, signs > 0, bell(distances, bend))
        likelihoods = below[1] - below[0] + _UNLIKELIEST
        by_logit = signs * below * (1 - below) / likelihoods
        by_distance = by_logit * np.cosh(bend * distances)
        by_log_width = -by_distance * distances
        gradient = np.r_[
            times(centre_terms.T, times(near_places.T, -by_distance.sum(axis=0) / width)),
            times(width_terms.T, by_log_width.sum(axis=0)),
            warp.gradient(parameters[sizes[1] : -1], edges.ravel(), (by_distance / width / unit).ravel()),
            -_BEND * (by_log_width + by_logit * np.sinh(bend * distances) / bend).sum(),
        ]
        return np.log(likelihoods).sum(), gradient

    parameters, _ = _likeliest(log_likelihood, [_LIMIT] * sizes[2] + [_NARROW_LIMIT])
    return replace(spread(parameters), surprises=2 / (len(labels) + 20))


def thirds(values: Array) -> Array:
    """(3, values): which are in the lowest, middle and highest third. Equal values stay together."""
    return np.searchsorted(np.quantile(values, [1 / 3, 2 / 3]), values) == np.arange(3)[:, None]


def _fit_misses(spread: Spread, scale: Scale, labels: Array, prediction: Prediction, words: Array) -> Spread:
    """Widen or narrow the intervals until they cover 90% in each third of the estimates and of the lengths.

    On a coarse scale no single interval can do that, since one level more or less may be 30 points.
    """
    raw, labels = prediction.raw, scale.rounded(labels)
    parts = np.array([part for part in (*thirds(raw), *thirds(words)) if part.any()])
    rows, terms = parts.sum(axis=1), FactorTerms(raw, words, [1 / 6, 1 / 2, 5 / 6])
    # Each height answers for the thirds that it reaches.
    reach = np.einsum("ij,ki->jk", terms.table, parts) ** 4
    reach /= np.maximum(reach.sum(axis=1, keepdims=True), 1e-12)
    # A fit flatters the rows that it was made from, the more so the fewer they are.
    wanted, heights = _COVERAGE + 1 / (len(labels) + 20), np.zeros(len(reach))
    trust, tried = rows / (rows + _TRUSTED_ROWS), []
    pace, push = np.full(len(reach), _COVERAGE_PACE), np.zeros(len(reach))
    for _ in range(_COVERAGE_ROUNDS):
        lower, upper = spread.bounds(scale, prediction, words)
        seen = (parts & (lower <= labels) & (labels <= upper)).sum(axis=1)
        expected = times(parts, spread.between(scale, raw, words, lower, upper))
        excess = (trust * seen + (1 - trust) * expected) / rows - wanted
        tried.append((np.square(np.where(excess < 0, _SHORTFALL_WEIGHT * excess, excess)).sum(), spread))
        previous, push = push, times(reach, excess) - _COVERAGE_PULL * heights
        pace = np.where(push * previous < 0, pace / 2, pace)  # It has overshot.
        heights = heights + pace * push
        spread = replace(spread, misses=terms.factor(np.log(1 - _COVERAGE), heights))
    return min(tried, key=lambda each: each[0])[1]
