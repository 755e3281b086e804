"""Intervals and doubts from cross-validation: those that a model keeps, and those of the held-out rows."""

import math
from dataclasses import replace

import numpy as np

from prosa.learners.folds import number
from prosa.model.calibration import Uncertainty
from prosa.model.trained import Head, HeldOut
from prosa.training.calibration import fit_calibration
from prosa.training.cross_validation import Outcome, Training
from prosa.training.examples import Examples
from prosa_kernels.jit import Array

_TAIL = 0.05
_PARTS = 5
#: The share of texts that --review flags is then right to within about a point.
_MOST_KEPT = 2000
_FEWEST_SHARED = 30


def margins(errors: Array) -> tuple[float, float]:
    """The 5th and 95th percentiles. Ranks are among n + 1, so that few rows give a wider interval."""
    ordered = np.sort(errors)
    rank = max(math.floor(_TAIL * (len(ordered) + 1)) - 1, 0)
    return float(ordered[rank]), float(ordered[-1 - rank])


def _tested_rows(outcome: Outcome) -> Array:
    return outcome.target.rows[outcome.target.tested]


def _kept(training: Training, outcome: Outcome) -> HeldOut:
    """The same texts for every label of a --by value, unless too few have them all."""
    rows, examples = _tested_rows(outcome), training.examples
    others = [_tested_rows(other) for other in training.outcomes if other.target.by == outcome.target.by]
    shared = np.flatnonzero(np.all([np.isin(rows, each) for each in others], axis=0))
    kept = shared if len(shared) >= _FEWEST_SHARED else np.arange(len(rows))
    # The order of their hashes tells nothing of the order of the rows.
    kept = kept[np.argsort(examples.identities[rows[kept]], kind="stable")[:_MOST_KEPT]]
    return HeldOut(outcome.outputs[0][outcome.target.tested[kept]], examples.signals.words[rows[kept]])


def calibrated_head(training: Training, outcome: Outcome) -> Head:
    """The outcome's final head, with all that its intervals and doubts need."""
    assert outcome.head is not None
    scale, labels = outcome.target.scale, outcome.target.values[outcome.target.tested]
    prediction, words = outcome.predictions[0], training.examples.signals.words[_tested_rows(outcome)]
    below, above = (0.0, 0.0) if scale.classes else margins(labels - prediction.raw)
    calibration = fit_calibration(scale, labels, prediction, words)
    return replace(
        outcome.head, below=below, above=above, calibration=calibration, held_out=_kept(training, outcome)
    )


def held_out_uncertainty(
    examples: Examples, outcome: Outcome, repeat: int = 0, cut: float | None = None
) -> Uncertainty:
    """Of each tested row, from the errors of other groups than its own. With only one group, all is NaN."""
    target, prediction = outcome.target, outcome.predictions[repeat]
    labels, words = target.values[target.tested], examples.signals.words[_tested_rows(outcome)]
    parts = number(target.groups[target.tested]) % _PARTS
    found = np.full((len(Uncertainty._fields), len(parts)), np.nan)
    for part in np.unique(parts) if parts.any() else ():
        own = parts == part
        calibration = fit_calibration(target.scale, labels[~own], prediction.take(~own), words[~own])
        found[:, own] = calibration.assess(target.scale, prediction.take(own), words[own], cut)
    return Uncertainty(*found)
