"""Candidates ranked, each tested against the best."""

import math
from typing import Any

import numpy as np

from prosa.learners.folds import number
from prosa.metrics import agreement as metrics
from prosa.training.cross_validation import Outcome
from prosa.training.estimates import estimate, group_outcomes
from prosa_kernels.jit import Array


def _losses(outcome: Outcome) -> tuple[Array, float]:
    """The error rate, or mean squared error, of each fold; and the ratio of test to training rows.

    A given split has one training set, so its test groups are independent and need no correction.
    """
    target = outcome.target
    truth, losses = target.values[target.tested], []
    for folds, prediction in zip(target.folds, outcome.predictions, strict=True):
        parts = number((folds if target.splits is None else target.groups)[target.tested])
        errors = prediction.predicted != truth if target.scale.classes else (prediction.raw - truth) ** 2
        losses.append(np.bincount(parts, errors) / np.bincount(parts))
    return np.concatenate(losses), 1 / target.folds.max() if target.splits is None else 0


def _p_value(outcomes: list[Outcome], best: list[Outcome]) -> float:
    """--by values are independent samples whose mean differences are averaged by their rows."""
    samples = []
    for outcome, rival in zip(outcomes, best, strict=True):
        (own, ratio), (other, _) = _losses(outcome), _losses(rival)
        samples.append(((own - other) * len(outcome.target.tested), ratio))
    return metrics.corrected_t_test(samples)


def rank(outcomes: list[Outcome]) -> list[dict[str, Any]]:
    """Estimates, best first within each label: by accuracy for classes and by RMSE for numbers."""
    by_label: dict[str, list[tuple[dict[str, Any], list[Outcome]]]] = {}
    for group in group_outcomes(outcomes):
        by_label.setdefault(group[0].target.label.name, []).append((estimate(group), group))
    ranked = []
    for cells in by_label.values():
        cells.sort(key=lambda cell: cell[0]["rmse"] if "rmse" in cell[0] else -cell[0]["accuracy"])
        p_values = np.array([math.nan, *(_p_value(group, cells[0][1]) for _, group in cells[1:])])
        for place, ((result, _), p_value, adjusted) in enumerate(
            zip(cells, p_values, metrics.holm(p_values), strict=True)
        ):
            ranked.append(
                result | metrics.defined({"rank": place + 1, "p_value": p_value, "p_adjusted": adjusted})
            )
    return ranked
