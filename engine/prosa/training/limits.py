"""Limits that nearly all new texts keep, estimated from the training texts."""

import math

import numpy as np

from prosa_kernels.jit import Array

RARELY = 0.005  # The share of texts that a limit may flag, unless another is given.


def upper_limit(values: Array, share: float = RARELY, otherwise: float = 0.0) -> float:
    """What about `share` of new texts exceed. It lies past the extremes of a few texts."""
    values = values[np.isfinite(values)]
    if not len(values):
        return otherwise
    median, high = np.quantile(values, [0.5, 1 - share])
    unseen = max(0.0, -math.log(len(values) * share))
    return float(high + (high - median) * unseen / math.log(len(values) + 1))


def lower_limit(values: Array, share: float = RARELY, otherwise: float = 0.0) -> float:
    return -upper_limit(-values, share, -otherwise)
