"""Agreement between true and predicted labels, its uncertainty, and tests between learners.

An undefined figure is NaN here, and null once it has passed through `defined`.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from prosa.labels.scale import Prediction, Scale
from prosa.learners.folds import number
from prosa_kernels.jit import Array

RESAMPLES = 500
_FEWEST_GROUPS = 10  # With fewer, resampling whole groups says next to nothing: rows are resampled.


def _ratio(numerator: Any, denominator: Any) -> Any:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(denominator > 0, np.divide(numerator, denominator), np.nan)[()]


def defined(value: Any) -> Any:
    """`value` for JSON: Python's own numbers, and None for NaN."""
    if isinstance(value, dict):
        return {key: defined(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [defined(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def confusion(scale: Scale, truth: Array, predicted: Array, weights: Array | None = None) -> Array:
    """Counts by true level (rows) and predicted level (columns)."""
    size = len(scale.levels)
    cells = scale.level_of(truth) * size + scale.level_of(predicted)
    return np.bincount(cells, weights, size * size).reshape(size, size)


def kappa(table: Array, disagreement: Array) -> float:
    """Cohen's: 1 - observed / expected disagreement."""
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return 1 - _ratio((table * disagreement).sum(), (expected * disagreement).sum())


def per_class(table: Array) -> dict[str, Array]:
    hits, true, predicted = np.diag(table), table.sum(axis=1), table.sum(axis=0)
    return {
        "precision": _ratio(hits, predicted),
        "recall": _ratio(hits, true),
        "f1": _ratio(2 * hits, true + predicted),
    }


def correlation(first: Array, second: Array, weights: Array) -> float:
    if first.min() == first.max() or second.min() == second.max():
        return math.nan
    first, second = (values - weights @ values / weights.sum() for values in (first, second))
    return _ratio(weights @ (first * second), math.sqrt((weights @ first**2) * (weights @ second**2)))


def measure(
    scale: Scale, truth: Array, prediction: Prediction, weights: Array | None = None
) -> dict[str, float]:
    """The figures that suit the scale. RMSE and r are of the raw estimate, the others of the score."""
    weights = np.ones(len(truth)) if weights is None else weights
    figures = {}
    if len(levels := scale.levels):
        table = confusion(scale, truth, prediction.predicted, weights)
        distance = np.abs(np.subtract.outer(np.arange(len(levels)), np.arange(len(levels))))
        f1 = per_class(table)["f1"]
        figures["accuracy"] = np.trace(table) / table.sum()
        figures["f1_macro"] = np.nanmean(f1)
        figures["f1_weighted"] = np.nansum(f1 * table.sum(axis=1)) / table.sum()
        figures["kappa"] = kappa(table, distance > 0)
        if scale.task == "ordinal":
            figures["qwk"] = kappa(table, distance**2)
            figures["adjacent"] = table[distance <= 1].sum() / table.sum()
    if not scale.classes:
        figures["rmse"] = math.sqrt(weights @ (truth - prediction.raw) ** 2 / weights.sum())
        figures["r"] = correlation(truth, prediction.raw, weights)
    return figures


def resampled_together(groups: Array, writers: Array) -> Array:
    """The groups; or if they are few, the smaller ones that hold each text with its copies."""
    return groups if len(np.unique(groups)) >= _FEWEST_GROUPS else writers


def resample(groups: Array, seed: int, resamples: int = RESAMPLES) -> Iterator[Array]:
    """Bootstrap samples of whole groups, as a weight for each row."""
    groups = number(groups)
    if groups.max() + 1 < _FEWEST_GROUPS:
        groups = np.arange(len(groups))
    size, generator = groups.max() + 1, np.random.default_rng(seed)
    for _ in range(resamples):
        yield np.bincount(generator.integers(size, size=size), minlength=size)[groups].astype(np.float64)


def interval(replicates: Array) -> list[float]:
    """The central 95% of a figure's bootstrap values."""
    replicates = replicates[np.isfinite(replicates)]
    return np.quantile(replicates, [0.025, 0.975]).tolist() if len(replicates) else [math.nan, math.nan]


def corrected_t_test(samples: list[tuple[Array, float]]) -> float:
    """Two-sided p for paired differences from overlapping training sets (Nadeau & Bengio 2003).

    Each sample is (differences, test rows / training rows). Its mean has the variance s² (1/n + that ratio)
    rather than s² / n. Several samples are independent, and their means are averaged.
    """
    from scipy.special import stdtr

    if any(len(differences) < 2 for differences, _ in samples):
        return math.nan
    total = sum(differences.mean() for differences, _ in samples)
    variances = np.array([each.var(ddof=1) * (1 / len(each) + ratio) for each, ratio in samples])
    if not variances.any():
        return float(total == 0)
    freedom = variances.sum() ** 2 / (variances**2 / [len(each) - 1 for each, _ in samples]).sum()
    return 2 * stdtr(freedom, -abs(total) / math.sqrt(variances.sum()))


def holm(p_values: Array) -> Array:
    """Adjusted so that the chance of any false finding is bounded. NaNs are no tests."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
