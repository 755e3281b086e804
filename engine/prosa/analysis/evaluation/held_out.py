"""Evaluation on rows that a model has not seen: new ones, or its own while each was held out."""

import functools
import logging
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa import progress
from prosa.analysis.evaluation.ratings import Ratings, read_ratings
from prosa.analysis.evaluation.summary import Evaluation, Judged, Rows, summarise
from prosa.corpus import FLAGS
from prosa.corpus.messages import counted
from prosa.errors import InputError
from prosa.labels.cells import Place, places, read_keys
from prosa.labels.reading import LabelOptions
from prosa.labels.scale import Prediction
from prosa.learners import folds
from prosa.metrics.agreement import resampled_together
from prosa.model.score_columns import bounds
from prosa.model.scorer import Scorer
from prosa.model.trained import Head
from prosa.training import intervals
from prosa.training.assemble import Training
from prosa.training.copies import find_copies, source_shingles
from prosa.training.estimates import group_outcomes
from prosa.training.examples import Mapper, numbered
from prosa_kernels.jit import Array
from prosa_kernels.learn import copies

_log = logging.getLogger("prosa")


class Question(NamedTuple):
    """Where people's ratings of one of the model's labels are."""

    label: str
    options: LabelOptions
    second_rater: str | None


def _ratings(frame: pl.DataFrame, question: Question, has_classes: bool, place: Place) -> Ratings:
    ratings = read_ratings(frame, question.options, has_classes, question.second_rater, place)
    last = [*ratings.raters.values()][-1:]
    if question.second_rater and not any(np.isfinite(rater.values).any() for rater in last):
        raise InputError(
            f"--second-rater {question.second_rater} has no rating to compare: name another column"
        )
    return ratings


def out_of_fold(training: Training, questions: list[Question], subgroups: list[str]) -> Evaluation:
    """From the first repeat of the cross-validation, or from the test rows of a split."""
    examples, labels = training.examples, []
    outcomes = {group[0].target.label.name: group for group in group_outcomes(training.outcomes)}
    for question in questions:
        group = outcomes[question.label]
        has_classes = bool(group[0].target.scale.classes)
        ratings = _ratings(examples.frame, question, has_classes, places(examples.frame))
        parts, groups = [], []
        for outcome in group:
            target, tested, prediction = outcome.target, outcome.target.tested, outcome.predictions[0]
            interval = None
            if not has_classes and np.isfinite(margins := intervals.held_out_margins(outcome, 0)).all():
                interval = np.array(bounds(target.scale, prediction, *margins))
            parts.append(ratings.beside(target.by, target.scale, target.rows[tested], prediction, interval))
            groups.append(resampled_together(target.groups[tested], target.writers[tested]))
        labelled = int(np.isfinite(ratings.labels.values).sum())
        used = sum(len(outcome.target.rows) for outcome in group)
        left_out = {
            "in_training": used - sum(len(rated.rows) for rated in parts),
            "unlabelled": len(examples.frame) - labelled,
            "not_scored": labelled - used,
        }
        labels.append(Judged(parts, groups, left_out))
    rows = Rows(examples.frame, examples.signals.words, examples.flags)
    return summarise(labels, rows, subgroups, out_of_fold=True)


class _Scored(NamedTuple):
    frame: pl.DataFrame  # Without the texts.
    scores: pl.DataFrame
    words: Array
    identities: Array
    shingles: copies.Rows


def _score(scorer: Scorer, batch: pl.DataFrame) -> _Scored:
    measured = scorer.measure(batch)
    scores = scorer.to_frame(scorer.predict(measured))
    return _Scored(batch.drop("text"), scores, measured.signals.words, measured.identities, measured.shingles)


def _writers(scorer: Scorer, done: list[_Scored], frame: pl.DataFrame) -> Array:
    """Rows that share an id or their wording are no independent evidence."""
    extractor = scorer.extractor
    quoted = source_shingles(extractor.annotator, extractor.spec.source, scorer.reads.sources(frame))
    shingles = copies.Rows.joined([batch.shingles for batch in done])
    return folds.link(
        numbered(frame["id"].replace("", None)),
        np.concatenate([batch.identities for batch in done]),
        find_copies(shingles, scorer.reads.questions(frame), quoted).families,
    )


def _prediction(scores: pl.DataFrame, head: Head) -> tuple[Prediction, Array | None]:
    """What `score` wrote, and its intervals."""
    label = head.label.name
    if head.scale.classes:
        return head.scale.predict(
            scores.select(f"p_{label}_{name}" for name in head.scale.classes).to_numpy()
        ), None
    columns = (scores[f"{kind}_{label}"].cast(pl.Float64) for kind in ("predicted", "raw", "lower", "upper"))
    predicted, raw, *interval = (column.to_numpy() for column in columns)
    return Prediction(predicted, raw, None), np.array(interval)


def on_new_rows(
    scorer: Scorer,
    batches: Iterable[pl.DataFrame],
    questions: list[Question],
    subgroups: list[str],
    group: str | None,
    mapper: Mapper = map,
) -> Evaluation:
    done = []
    with progress.task("Scoring", None) as advance:
        for result in mapper(functools.partial(_score, scorer), batches):
            done.append(result)
            advance(len(result.frame))
    if not sum(len(batch.frame) for batch in done):
        raise InputError("the input has no rows")
    frame, scores = pl.concat(batch.frame for batch in done), pl.concat(batch.scores for batch in done)
    flags = frame[FLAGS].zip_with(frame[FLAGS] != "", scores["flags"]).alias("flags")
    seen = flags.str.contains("in_training").to_numpy()
    writers = _writers(scorer, done, frame)
    groups = folds.link(writers, numbered(read_keys(frame[group]))) if group else writers
    by = scorer.model.columns.by
    keys = scorer.model.match_by(frame[by]) if by else None
    labels = []
    for question in questions:
        heads = scorer.model.labels[question.label]
        ratings = _ratings(frame, question, bool(heads[0].scale.classes), places(frame))
        labelled = np.isfinite(ratings.labels.values)
        scored = scores[f"predicted_{question.label}"].is_not_null().to_numpy()
        parts = []
        for head in heads:
            own = True if keys is None else keys.eq_missing(head.by).to_numpy()
            if len(rows := np.flatnonzero(labelled & scored & ~seen & own)):
                parts.append(ratings.beside(head.by, head.scale, rows, *_prediction(scores[rows], head)))
        left_out = {
            "in_training": int((labelled & scored & seen).sum()),
            "unlabelled": int((~labelled).sum()),
            "not_scored": int((labelled & ~scored).sum()),
        }
        _account_for(question.options.name, left_out, flags.filter(labelled & ~scored), bool(parts))
        together = [resampled_together(groups[rated.rows], writers[rated.rows]) for rated in parts]
        labels.append(Judged(parts, together, left_out))
    rows_read = Rows(frame, np.concatenate([batch.words for batch in done]), flags)
    return summarise(labels, rows_read, subgroups, out_of_fold=False)


def _account_for(label: str, left_out: dict[str, int], unscored: pl.Series, any_left: bool) -> None:
    causes = []
    if seen := left_out["in_training"]:
        causes.append(f"{counted(seen, 'row')} that the model was trained on, word for word or nearly")
    if len(unscored):
        names = unscored.str.extract_all("[^;]+").explode().drop_nulls().unique().sort()
        why = ", ".join(names) or "no model of their own"
        causes.append(f"{counted(len(unscored), 'row')} that got no score ({why})")
    if not any_left:
        remedy = "give other texts, or see `prosa train --report` for out-of-fold figures"
        raise InputError(f"{label}: nothing is left to evaluate without {' and '.join(causes)}: {remedy}")
    if causes:
        _log.warning(f"{label}: left out {' and '.join(causes)}.")
