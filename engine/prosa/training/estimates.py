"""The results of cross-validation: figures with their intervals, and out-of-fold predictions."""

import functools
import itertools
import math
from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from prosa import metrics
from prosa.labels.scale import Prediction, Scale
from prosa.metrics import Figures, Paired, Use
from prosa.model.score_columns import ScoreColumns, Scored, joined_schema
from prosa.training.cross_validation import Outcome
from prosa.training.examples import Examples
from prosa.training.targets import groups_across
from prosa.training.uncertainty import held_out_uncertainty
from prosa_kernels.jit import Array

_MOST_RESAMPLED_ROWS = 10_000_000  # In all resamples of one outcome.
_MOST_COMPARED_FOLDS = 30


def group_outcomes(outcomes: list[Outcome]) -> list[list[Outcome]]:
    """For each label and candidate, the outcomes of its --by values."""
    grouped: dict[Any, list[Outcome]] = {}
    for outcome in outcomes:
        grouped.setdefault((outcome.target.label.name, outcome.candidate), []).append(outcome)
    return list(grouped.values())


def _mean(parts: list[Figures], weights: list[int] | None = None) -> Figures:
    """Average the figures that all parts have."""
    keys = [key for key in parts[0] if all(key in part for part in parts)]
    return {key: np.average([part[key] for part in parts], 0, weights) for key in keys}


def measure(scale: Scale, truth: Array, prediction: Prediction, counts: Array | None = None) -> Figures:
    """The figures of an estimate, for each sample in `counts`, which is (samples, rows)."""
    figures: Figures = {}
    if len(scale.levels):
        figures |= metrics.measure(Paired.on_levels(scale, truth, prediction, counts), Use.ESTIMATE_OF_LEVELS)
    if not scale.classes:
        paired = Paired(scale, truth, prediction.predicted, prediction.raw, counts=counts)
        figures |= metrics.measure(paired, Use.ESTIMATE_OF_NUMBERS)
    return figures


def _of_repeats(outcome: Outcome, counts: Array) -> list[Figures]:
    target = outcome.target
    return [measure(target.scale, target.values[target.tested], each, counts) for each in outcome.predictions]


def _resampled(examples: Examples, outcomes: list[Outcome], resamples: int) -> list[Figures]:
    """For each --by value, each figure's value and bootstrap values, averaged over the repeats."""
    targets, seed = [outcome.target for outcome in outcomes], outcomes[0].candidate.seed
    measures = [functools.partial(_of_repeats, outcome) for outcome in outcomes]
    if (shared := groups_across(examples, targets)) is not None:
        sizes = [len(target.tested) for target in targets]
        return [*map(_mean, metrics.bootstrap_parts(measures, sizes, shared, seed, resamples))]
    together = (
        metrics.resampled_together(own.groups[own.tested], own.writers[own.tested]) for own in targets
    )
    return [
        _mean(metrics.bootstrap(each, groups, seed, resamples))
        for each, groups in zip(measures, together, strict=True)
    ]


def _values(figures: Figures) -> dict[str, Any]:
    return {key: values[0] for key, values in figures.items()}


def _with_intervals(figures: Figures) -> dict[str, Any]:
    return _values(figures) | {"intervals": {key: metrics.interval(each) for key, each in figures.items()}}


def _coverage(examples: Examples, outcome: Outcome) -> float:
    """The share of true labels inside intervals that were set without them."""
    if (bounds := held_out_uncertainty(examples, outcome).bounds) is None:
        return math.nan
    target, first = outcome.target, outcome.predictions[0]
    paired = Paired(target.scale, target.values[outcome.target.tested], first.predicted, first.raw, bounds)
    return metrics.FIGURES["coverage"].formula(paired)[0]


def _selection(outcome: Outcome) -> dict[str, Any]:
    """How many folds chose each feature, and the mean Jaccard index of two folds' choices."""
    folds = [set(names) for names in outcome.selections]
    counts = Counter(name for names in outcome.selections for name in names)
    pairs = itertools.combinations(folds[:_MOST_COMPARED_FOLDS], 2)
    overlaps = [len(first & second) / len(first | second) if first | second else 1 for first, second in pairs]
    return {
        "mean_size": counts.total() / len(folds),
        "stability": np.mean(overlaps) if overlaps else math.nan,
        "share_of_folds": {name: count / len(folds) for name, count in counts.most_common()},
        "final": outcome.selected,
    }


def _details(examples: Examples, outcome: Outcome) -> dict[str, Any]:
    target, predictions = outcome.target, outcome.predictions
    scale, truth = target.scale, target.values[target.tested]
    details: dict[str, Any] = {"task": scale.task, "scale": str(scale), "rows": len(truth)}
    details |= {"groups": len(np.unique(target.groups[target.tested]))}
    details |= {"near_copies": target.near_copies}
    details |= {"folds": target.folds.max() + 1, "repeats": len(target.folds)}
    if not scale.classes:
        details["coverage"] = _coverage(examples, outcome)
    if names := scale.level_names:
        details |= metrics.confusion([Paired.on_levels(scale, truth, each) for each in predictions], names)
    if target.splits is not None:
        parts = {
            part: np.flatnonzero(target.splits[target.tested] == part)
            for part in np.unique(target.splits[target.tested])
        }
        details["per_split"] = {
            part: {"rows": len(rows), **_values(measure(scale, truth[rows], predictions[0].take(rows)))}
            for part, rows in parts.items()
        }
    if outcome.selections:
        details["selection"] = _selection(outcome)
    if outcome.hierarchies:
        details["trees"] = {
            "folds": dict(Counter(outcome.hierarchies).most_common()),
            "final": outcome.hierarchy,
        }
    return details


def estimate(examples: Examples, outcomes: list[Outcome]) -> dict[str, Any]:
    """The result of one label and candidate, ready for JSON. --by values weigh by their rows."""
    size = sum(outcome.target.folds.size for outcome in outcomes)
    resamples = int(np.clip(_MOST_RESAMPLED_ROWS // size, 100, metrics.RESAMPLES))
    parts = _resampled(examples, outcomes, resamples)
    result: dict[str, Any] = {"label": outcomes[0].target.label.name, **outcomes[0].candidate.describe()}
    if outcomes[0].target.by is None:
        return metrics.defined(result | _with_intervals(parts[0]) | _details(examples, outcomes[0]))
    rows = [len(outcome.target.tested) for outcome in outcomes]
    result |= _with_intervals(_mean(parts, rows)) | {"rows": sum(rows)}
    result["near_copies"] = sum(outcome.target.near_copies for outcome in outcomes)
    result["per_value"] = [
        {"by": outcome.target.by, **_with_intervals(figures), **_details(examples, outcome)}
        for outcome, figures in zip(outcomes, parts, strict=True)
    ]
    return metrics.defined(result)


def _label_predictions(
    examples: Examples, outcomes: list[Outcome], repeat: int, fold_name: str
) -> list[pl.Series]:
    label, size = outcomes[0].target.label.name, len(examples.frame)
    columns = ScoreColumns(label, [outcome.target.scale for outcome in outcomes])
    table, (truth, folds) = columns.blank(size), np.full((2, size), np.nan)
    for outcome in outcomes:
        target, tested = outcome.target, outcome.target.tested
        rows, places = target.rows[tested], np.array([*map(columns.classes.index, target.scale.classes)])
        uncertainty = held_out_uncertainty(examples, outcome, repeat)
        columns.fill(table, target.scale, Scored(rows, outcome.predictions[repeat], uncertainty))
        truth[rows] = places[target.values[tested].astype(int)] if columns.classes else target.values[tested]
        folds[rows] = outcome.target.folds[repeat, tested] + 1
    fold = pl.Series(fold_name, folds, nan_to_null=True).cast(pl.Int64)
    return [fold, columns.as_label(truth, label), *columns.series(table)]


def prediction_frame(examples: Examples, outcomes: list[Outcome], keep: list[str]) -> pl.DataFrame:
    """Every input row, for each candidate and repeat, with any score that it got while held out."""
    by_candidate: dict[Any, list[list[Outcome]]] = {}
    for group in group_outcomes(outcomes):
        by_candidate.setdefault(group[0].candidate, []).append(group)
    labels = {outcome.target.label.name for outcome in outcomes}
    kept = [name for name in dict.fromkeys(["id", *keep, examples.columns.by or "id"]) if name not in labels]
    repeats, size, frames = len(outcomes[0].target.folds), len(examples.frame), []
    for (candidate, groups), repeat in itertools.product(by_candidate.items(), range(repeats)):
        settings = {
            name: value
            for name, value in candidate.describe().items()
            if name != "balance" and len(by_candidate) > 1
        }
        columns = [*examples.frame.select(kept)]
        columns += [
            pl.repeat(value, size, dtype=pl.String, eager=True).alias(name)
            for name, value in settings.items()
        ]
        columns += [pl.Series("repeat", np.full(size, repeat + 1))] if repeats > 1 else []
        for group in groups:
            fold_name = "fold" if len(groups) == 1 else f"fold_{group[0].target.label.name}"
            columns += _label_predictions(examples, group, repeat, fold_name)
        columns.append(examples.flags)
        joined_schema(*({column.name: column.dtype} for column in columns))
        frames.append(pl.DataFrame(columns))
    return pl.concat(frames)
