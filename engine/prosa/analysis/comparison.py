"""Candidates ranked, each tested against the best."""

import math
from typing import Any

import numpy as np

from prosa import metrics
from prosa.learners.folds import number
from prosa.training.cross_validation import Outcome, Training
from prosa.training.estimates import estimate, group_outcomes
from prosa.training.examples import Examples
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


def _rank_label(examples: Examples, candidates: list[list[Outcome]]) -> list[dict[str, Any]]:
    results = [estimate(examples, outcomes) for outcomes in candidates]
    key = metrics.ranking_figure(results[0])
    order = np.argsort([result[key] if key == "rmse" else -result[key] for result in results], kind="stable")
    p_values = np.array([math.nan, *(_p_value(candidates[at], candidates[order[0]]) for at in order[1:])])
    tests = zip(order, p_values, metrics.holm(p_values), strict=True)
    return [
        results[at] | metrics.defined({"rank": place, "p_value": p_value, "p_adjusted": adjusted})
        for place, (at, p_value, adjusted) in enumerate(tests, 1)
    ]


def rank(training: Training) -> list[dict[str, Any]]:
    """Estimates, best first within each label: by accuracy for classes and by RMSE for numbers."""
    by_label: dict[str, list[list[Outcome]]] = {}
    for group in group_outcomes(training.outcomes):
        by_label.setdefault(group[0].target.label.name, []).append(group)
    return [
        result for candidates in by_label.values() for result in _rank_label(training.examples, candidates)
    ]
