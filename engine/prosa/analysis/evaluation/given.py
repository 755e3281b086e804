"""Scores that a table already holds, from any engine. No model is opened and no kernel is run."""

import dataclasses
import logging
from collections.abc import Sequence

import numpy as np
import polars as pl

from prosa.analysis.evaluation.judging import FEWEST_JUDGED
from prosa.analysis.evaluation.questions import Question
from prosa.analysis.evaluation.ratings import Ratings, positions_of
from prosa.analysis.evaluation.results import Rows
from prosa.analysis.evaluation.scores import Part, Scores, Writers
from prosa.corpus.messages import counted
from prosa.corpus.numbers import to_number
from prosa.errors import InputError
from prosa.labels.cells import Place, among, places, read_names, read_numbers, sample
from prosa.labels.groups import numbered, split_by, title_of
from prosa.labels.reading import (
    Labels,
    LabelSpec,
    common_step,
    given_scale,
    infer_scale,
    read_labels,
    refuse_wild,
)
from prosa.labels.scale import Prediction, Scale
from prosa.labels.strays import find_wild, name_rows
from prosa.model.calibration import Uncertainty
from prosa.model.score_columns import Scored
from prosa_kernels.jit import Array

_log = logging.getLogger("prosa")

_WORD = r"[\p{L}\p{N}]+(?:['’-][\p{L}\p{N}]+)*"
_OFF_STEP = 1e-3
_FEW = 0.05
#: Scores on at most so many equal steps have been rounded already.
_MOST_LEVELS = 21
_MOST_LABEL_LEVELS = 101
#: Scores are on another scale when most are outside the labels' range, or many are, and some by half of it.
_MOST, _MANY, _FAR = 0.75, 0.2, 0.5
#: Shorter texts are often equal by chance, as short answers are.
_FEWEST_COPIED_WORDS = 20


def without_texts(batch: pl.DataFrame) -> pl.DataFrame:
    """In place of each text, a struct of its number of `words` and its `hash`."""
    text = pl.col("text")
    return batch.with_columns(pl.struct(words=text.str.count_matches(_WORD), hash=text.hash()).alias("text"))


def read_rows(frame: pl.DataFrame, group: str | None) -> tuple[Rows, Writers]:
    """What is known of the rows of `without_texts`, whatever their scores."""
    if frame.is_empty():
        raise InputError("the input has no rows")
    words, hashes = frame["text"].struct.unnest().fill_null(0)
    copies = numbered(hashes.set(words < _FEWEST_COPIED_WORDS, None))
    flags = pl.repeat("", len(frame), eager=True).alias("flags")
    return Rows(frame, words.to_numpy() if words.sum() else None, flags), Writers.of(frame, group, copies)


def holds_classes(frame: pl.DataFrame, spec: LabelSpec, columns: Sequence[str]) -> bool:
    """Whether these columns hold names. A word among numbers is a slip, which reading them will name."""
    if spec.classes or spec.task != "auto":
        return bool(spec.classes) or spec.task == "class"
    cells = pl.concat(read_names(frame[column]) for column in columns).drop_nulls().unique()
    return bool(len(cells)) and all(to_number(cell) is None for cell in cells)


def _scored(rows: Array, prediction: Prediction) -> Scored:
    return Scored(rows, prediction, Uncertainty(*np.full((4, len(rows)), np.nan)))


def _on_steps(values: Array, origin: float, step: float) -> bool:
    steps = (values - origin) / step
    return bool(np.abs(steps - np.round(steps)).max() < _OFF_STEP)


def _step(values: Array, most: int) -> float:
    """The step on which `values` lie, or 0. Any two fractions lie on one, so it takes some that repeat."""
    distinct = np.unique(values)
    if not _on_steps(distinct, 0, 1) and 2 * len(distinct) > len(values):
        return 0.0
    return common_step(distinct, most) if len(distinct) > 1 else 1.0


def _without_strays(title: str, scale: Scale, labels: Labels, place: Place) -> Scale:
    """A few labels between the others' steps must not set the step to which all scores are rounded."""
    distinct, counts = np.unique(labels.values, return_counts=True)
    common = distinct[counts >= max(2, _FEW / 2 * len(labels.values))]
    if len(common) < 2 or (step := common_step(common, _MOST_LEVELS)) <= scale.step:
        return scale
    steps = (labels.values - common[0]) / step
    strays = np.abs(steps - np.round(steps)) >= _OFF_STEP
    if strays.mean() > _FEW or not strays.any():
        return scale
    _log.warning(
        f"{title}: {counted(int(strays.sum()), 'label')} between the others' steps counted as given: "
        f"{name_rows(strays, place, labels.values)}. Remove any row of averages."
    )
    low, high = common[0] + step * np.round([steps.min(), steps.max()])
    return Scale("ordinal", [], low, high, step)


def _inferred_scale(title: str, scores: Array, labels: Labels | None, spec: LabelSpec, place: Place) -> Scale:
    """The labels' scale. Scores that are rounded already can add levels which no label happens to have."""
    known = scores if labels is None else np.append(labels.values, scores)
    if labels is not None and np.ptp(labels.values) > 0:
        scale = infer_scale(title, labels, spec, place)[0]
        if spec.task == "auto" and not spec.raters:
            scale = _without_strays(title, scale, labels, place)
    else:
        step = 0.0 if spec.task == "regression" else _step(known, _MOST_LEVELS)
        scale = Scale("regression", [], known.min(), max(known.max(), known.min() + (step or 1e-6)), step)
    step = scale.step
    if step > 1 and _on_steps(known, 0, 1):
        step = _step(known, _MOST_LEVELS) or step
    # The labels 2 and 4 alone are no sign of a scale in twos.
    if step == scale.high - scale.low < _MOST_LEVELS and scale.whole_numbers:
        step = 1.0
    return dataclasses.replace(scale, task="ordinal" if step else "regression", step=step)


def _check_range(title: str, column: str, scores: Array, scale: Scale, place: Place) -> None:
    """Refuse scores that are plainly not on the labels' scale, and codes such as 99."""
    beyond = np.maximum(scale.low - scores, scores - scale.high)
    outside, span = beyond > scale.step / 2, scale.high - scale.low
    is_wider = (
        outside.mean() > _MANY and beyond.max() > max(_FAR * span, scale.step) and np.ptp(scores[outside])
    )
    is_apart = (beyond > 0).mean() > _MOST
    if is_wider or is_apart:
        low, high = np.floor(min(scale.low, scores.min())), np.ceil(max(scale.high, scores.max()))
        raise InputError(
            f"{title}: '{column}' runs from {scores.min():g} to {scores.max():g}, and the labels from "
            f"{scale.low:g} to {scale.high:g}: convert the scores, or pass --scale {low:g}:{high:g} to count "
            "them as they are"
        )
    levels = np.linspace(scale.low, scale.high, 10)
    wild = find_wild(np.concatenate([scores, levels, levels]))[: len(scores)]
    is_code = (scores == -1) & (scale.low >= 0)
    refuse_wild(scores, (wild | is_code) & outside, column, place)


def _stated_scale(column: str, scores: Array, labels: Labels | None, spec: LabelSpec, place: Place) -> Scale:
    """That of --scale. An unrounded score may overshoot it a little, as a regression's does."""
    scale = given_scale(np.empty(0), spec, place)
    if str(spec.scale).count(":") == 1 and spec.task != "regression":
        values, most = (scores, _MOST_LEVELS) if labels is None else (labels.values, _MOST_LABEL_LEVELS)
        values = np.append(values.clip(scale.low, scale.high), [scale.low, scale.high])
        if step := _step(values, most):
            is_whole = step > 1 and _on_steps(np.append(values, scores), 0, 1)
            step = (is_whole and _step(np.append(values, scores), _MOST_LEVELS)) or step
            scale = dataclasses.replace(scale, task="ordinal", step=step)
    beyond = np.maximum(scale.low - scores, scores - scale.high)
    is_level = np.abs(scores - np.round(scores)) < 1e-9
    if (outside := beyond > np.where(is_level, 0, _FAR * (scale.high - scale.low))).any():
        raise InputError(
            f"{name_rows(outside, place, scores)}: in '{column}', outside --scale {spec.scale}: correct the "
            "cells, or empty those that only mark a missing score"
        )
    return scale


def _number_part(
    by: str | None,
    rows: Array,
    column: str,
    scores: Array,
    question: Question,
    ratings: Ratings | None,
    place: Place,
) -> Part | None:
    spec, title = question.options.within(by), title_of(question.label, by)
    labelled = rows[np.isfinite(ratings.labels.values[rows])] if ratings else rows[:0]
    labels = ratings.labels.take(labelled) if ratings and len(labelled) else None
    if not len(rows := rows[np.isfinite(scores[rows])]):
        return None
    raw = scores[rows]
    if spec.scale:
        scale = _stated_scale(column, raw, labels, spec, among(place, rows))
    else:
        scale = _inferred_scale(title, raw, labels, spec, among(place, labelled))
        if labels is None:
            refuse_wild(raw, find_wild(raw), column, among(place, rows))
        elif len(labelled) >= FEWEST_JUDGED:
            _check_range(title, column, raw, scale, among(place, rows))
    if scale.step and not _on_steps(raw, scale.low, scale.step):
        predicted = scale.levels[scale.level_of(raw)]
        held = int((np.abs(predicted - raw) > scale.step * (0.5 + _OFF_STEP)).sum())
        ends = f", which holds {counted(held, 'score')} at its ends" * bool(held)
        hint = " Give --scale MIN:MAX:STEP if that is not the scale." * (not spec.scale)
        _log.info(f"{title}: '{column}' is rounded to the scale {str(scale).partition(', ')[2]}{ends}.{hint}")
    else:
        predicted = raw
        if (outside := (raw < scale.low) | (raw > scale.high)).any() and scale.step and not spec.scale:
            _log.warning(
                f"{title}: {counted(int(outside.sum()), 'score')} outside the labels' range counted as "
                f"given: {name_rows(outside, among(place, rows), raw)}. Empty any cell that only marks a "
                "missing score."
            )
        if not spec.scale:
            scale = dataclasses.replace(scale, low=min(scale.low, raw.min()), high=max(scale.high, raw.max()))
    return Part(by, scale, _scored(rows, Prediction(predicted, raw, None)))


def _read_classes(frame: pl.DataFrame, column: str, spec: LabelSpec, needed: Array, place: Place) -> Labels:
    """The scores as classes. Under --classes they may be its names, or the values that it merges."""
    names = read_names(frame[column])
    values, distinct = np.full(len(frame), np.nan), names.drop_nulls().unique().to_list()
    filled, classes = np.flatnonzero(names.is_not_null()), spec.class_names
    if classes and np.isfinite(numbers := positions_of(distinct, classes)).all():
        return Labels(names.replace_strict(distinct, numbers, default=None).to_numpy(), classes)
    alone = LabelSpec(column, spec.task if spec.classes else "class", spec.classes)
    values[filled], classes, _ = read_labels(frame[filled], alone, among(place, filled))
    # Leaving out a score that is in no class would hide an error.
    if (lost := names.is_not_null().to_numpy() & np.isnan(values) & needed).any():
        shown = sample(names.filter(lost).unique().sort().to_list())
        raise InputError(
            f"{name_rows(lost, place)}: '{column}' has {shown}, in none of --classes: give each a class"
        )
    return Labels(values, classes)


def _class_part(by: str | None, rows: Array, scores: Labels, spec: LabelSpec) -> Part | None:
    if not len(rows := rows[np.isfinite(scores.values[rows])]):
        return None
    scale = Scale("ordinal" if spec.classes and spec.task != "class" else "class", scores.classes)
    predicted = scores.values[rows].astype(int)
    prediction = Prediction(predicted, scores.values[rows], np.eye(len(scores.classes))[predicted])
    return Part(by, scale, _scored(rows, prediction))


def read_scores(
    known: Rows, column: str, question: Question, ratings: Ratings | None, has_classes: bool, by: str | None
) -> Scores:
    """The scores in `column`. Each value of the column `by` has its own scale."""
    frame, place, spec = known.frame, places(known.frame), question.options
    if read_names(frame[column]).is_null().all():
        raise InputError(f"no row has a score in '{column}': name another column")
    groups = split_by(frame, by).items()
    if has_classes:
        if spec.has_scale:
            raise InputError(
                f"--scale is for numbers, and '{spec.name}' holds classes: order them with --classes"
            )
        if not holds_classes(frame, spec, [column]):
            raise InputError(
                f"'{spec.name}' holds names and '{column}' numbers: say which numbers each name stands for, "
                'as in --classes "low=low|..2.499,high=high|2.5.."'
            )
        needed = np.isfinite(ratings.labels.values) if ratings else np.ones(len(frame), bool)
        classes = _read_classes(frame, column, spec, needed, place)
        parts = [_class_part(value, rows, classes, spec) for value, rows in groups]
    else:
        numbers = read_numbers(frame[column], place, "correct or empty the cell")
        parts = [
            _number_part(value, rows, column, numbers, question, ratings, place) for value, rows in groups
        ]
    cause = f"no value in '{column}'" + f" or '{by}'" * bool(by)
    return Scores(question.label, has_classes, [part for part in parts if part], known, cause)
