"""Whether a difference is more than chance."""

import math

import numpy as np

from prosa_kernels.jit import Array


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
