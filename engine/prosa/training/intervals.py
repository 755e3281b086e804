"""90% prediction intervals from out-of-fold residuals."""

import math

import numpy as np

from prosa.learners.folds import number
from prosa.model.score_columns import bounds
from prosa.training.cross_validation import Outcome
from prosa_kernels.jit import Array

_TAIL = 0.05
_PARTS = 5


def _margins(residuals: Array) -> tuple[float, float]:
    """Conformal quantiles: ranks among n + 1, so that few rows give a wider interval."""
    ordered = np.sort(residuals)
    rank = max(math.floor(_TAIL * (len(ordered) + 1)) - 1, 0)
    return float(ordered[rank]), float(ordered[-1 - rank])


def _residuals(outcome: Outcome, repeat: int) -> Array:
    return outcome.target.values[outcome.target.tested] - outcome.predictions[repeat].raw


def margins(outcome: Outcome) -> tuple[float, float]:
    """What to add to a new text's raw estimate for its lower and its upper bound."""
    return (0.0, 0.0) if outcome.target.scale.classes else _margins(_residuals(outcome, 0))


def held_out_margins(outcome: Outcome, repeat: int) -> Array:
    """(2, tested rows): each row's margins from the residuals of other groups than its own."""
    residuals = _residuals(outcome, repeat)
    parts = number(outcome.target.groups[outcome.target.tested]) % _PARTS
    found = np.full((len(parts), 2), np.nan)
    for part in np.unique(parts) if parts.any() else ():
        found[parts == part] = _margins(residuals[parts != part])
    return found.T


def held_out_bounds(outcome: Outcome) -> Array | None:
    """(2, tested rows): the first repeat's intervals. There are none for classes, or within one group."""
    scale = outcome.target.scale
    if scale.classes or np.isnan(margins := held_out_margins(outcome, 0)).any():
        return None
    return np.array(bounds(scale, outcome.predictions[0], *margins))
