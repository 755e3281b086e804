"""`--total`: a label that is not learnt, but is the sum of those that are."""

import functools
import logging
from dataclasses import replace

import numpy as np
import polars as pl

from prosa.corpus.messages import counted
from prosa.errors import InputError
from prosa.labels.groups import title_of
from prosa.labels.reading import LabelSpec
from prosa.labels.scale import MAX_LEVELS, Scale
from prosa.model.totals import add_up, total_predictor
from prosa.model.trained import Head
from prosa.options.commands import TrainOptions
from prosa.training.candidates import Candidate
from prosa.training.cross_validation import Outcome, Training, cross_validate
from prosa.training.examples import Examples, Mapper
from prosa.training.targets import Target
from prosa.training.validation import assign_folds

_log = logging.getLogger("prosa")

_FEWEST_ROWS = 4


def _scale(title: str, parts: list[Target]) -> Scale:
    if named := [part.label.name for part in parts if part.scale.classes]:
        raise InputError(
            f"--total adds up numbers, and '{named[0]}' has classes: give --scale MIN:MAX:STEP if they are "
            "numbers, or drop --total"
        )
    low, high, steps = np.array([[part.scale.low, part.scale.high, part.scale.step] for part in parts]).T
    low, high, step = round(float(low.sum()), 9), round(float(high.sum()), 9), float(steps.min())
    if not steps.any():
        return Scale("regression", [], low, high)
    if not step or not np.allclose(steps / step, np.round(steps / step)) or high - low >= MAX_LEVELS * step:
        raise InputError(
            f"{title}: the labels' steps add up to no scale of at most {MAX_LEVELS} equal steps: give them "
            "one with --scale MIN:MAX:STEP, or none with --task regression"
        )
    return Scale("ordinal", [], low, high, step)


def _complete(name: str, parts: list[Target], labels: int) -> tuple[Target, list[Target]]:
    """The total of one --by value and its parts, on the rows that have them all."""
    title, rows = title_of(name, parts[0].by), functools.reduce(np.intersect1d, (part.rows for part in parts))
    if len(parts) < labels or len(rows) < _FEWEST_ROWS:
        raise InputError(f"{title}: too few rows have every label that --total adds up: add more rows")
    if partial := len(np.unique(np.concatenate([part.rows for part in parts]))) - len(rows):
        _log.warning(f"{title}: left out {counted(partial, 'row')} with only some of its labels.")
    kept = np.isin(parts[0].rows, rows)
    shared = replace(parts[0], rows=rows, writers=parts[0].writers[kept], groups=parts[0].groups[kept])
    parts = [
        replace(shared, label=part.label, scale=part.scale, values=part.values[np.isin(part.rows, rows)])
        for part in parts
    ]
    scale = _scale(title, parts)
    values = scale.rounded(np.sum([part.values for part in parts], axis=0))
    return replace(shared, label=LabelSpec(name), scale=scale, values=values), parts


def _outcome(total: Target, parts: list[Outcome]) -> Outcome:
    outputs = {
        repeat: add_up([part.target.scale.predict(part.outputs[repeat]) for part in parts])
        for repeat in parts[0].outputs
    }
    heads = [part.head for part in parts if part.head]
    names = [head.label.name for head in heads]
    head = Head(total.label, total.by, total.scale, heads[0].design, total_predictor(heads), parts=names)
    return Outcome(total, parts[0].candidate, outputs, head=head)


def cross_validate_with_total(
    examples: Examples,
    targets: list[Target],
    candidate: Candidate,
    options: TrainOptions,
    usual_folds: int,
    mapper: Mapper,
) -> Training:
    """The total's outcomes come first, and its labels become a column of the examples.

    Its parts learn from the same rows in the same folds, so no part has seen a row whose total is tested.
    """
    name, by_value = str(options.total), dict[str | None, list[Target]]()
    if name.casefold() in map(str.casefold, examples.frame.columns):
        raise InputError(f"--total {name}: that column has another use here, so give the sum another name")
    for target in targets:
        by_value.setdefault(target.by, []).append(target)
    completed = [_complete(name, parts, len(options.label)) for parts in by_value.values()]
    totals = assign_folds(examples, [total for total, _ in completed], options, usual_folds)
    targets = [
        replace(part, folds=total.folds, splits=total.splits)
        for total, (_, parts) in zip(totals, completed, strict=True)
        for part in parts
    ]
    outcomes = cross_validate(examples, targets, [candidate], mapper, final=True).outcomes
    sums = np.full(len(examples.frame), np.nan)
    for total in totals:
        sums[total.rows] = total.values
    frame = examples.frame.with_columns(pl.Series(name, sums, nan_to_null=True))
    of_totals = [
        _outcome(total, [each for each in outcomes if each.target.by == total.by]) for total in totals
    ]
    return Training(replace(examples, frame=frame), [*of_totals, *outcomes])
