"""Whether a difference is more than chance."""

import math
from typing import NamedTuple

import numpy as np

from prosa.metrics.resampling import FEWEST_GROUPS
from prosa_kernels.jit import Array

#: A p-value under this is more than chance.
LEVEL = 0.05
_NOISE = 1e-12


class Test(NamedTuple):
    """A value with its 95% interval, and the two-sided p of its being 0."""

    value: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan


def bootstrap_t_test(values: Array, groups: Array) -> Test:
    """Test a figure from `bootstrap`, whose samples give its standard error.

    `groups` are those that were drawn. The degrees of freedom follow their effective number, which is
    smaller when a few hold most of the rows. Too few groups allow no test.
    """
    from scipy.special import stdtr, stdtrit

    value, resampled = float(values[0]), values[1:][np.isfinite(values[1:])]
    sizes = np.unique(groups, return_counts=True)[1].astype(np.float64)
    if len(sizes) < FEWEST_GROUPS or not math.isfinite(value) or len(resampled) < 2:
        return Test(value)
    freedom = max(1.0, sizes.sum() ** 2 / (sizes**2).sum() - 1)
    error = resampled.std(ddof=1) * math.sqrt((freedom + 1) / freedom)
    if error < _NOISE:
        return Test(value, value, value, float(abs(value) < _NOISE))
    margin = stdtrit(freedom, 1 - LEVEL / 2) * error
    return Test(value, value - margin, value + margin, 2 * stdtr(freedom, -abs(value) / error))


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
    """Adjust p-values so that they bound the chance of any false finding. A NaN counts as no test."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
