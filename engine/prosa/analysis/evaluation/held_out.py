"""Evaluation on rows that a model has not seen: new ones, or its own while each was held out."""

import functools
import logging
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from prosa import progress
from prosa.analysis.evaluation.questions import Question
from prosa.analysis.evaluation.ratings import Ratings, read_ratings
from prosa.analysis.evaluation.results import Evaluation, RatedLabel, Rows, evaluate_labels
from prosa.corpus import FLAGS
from prosa.corpus.messages import counted
from prosa.errors import InputError
from prosa.flags import IN_TRAINING, split_flags
from prosa.labels.cells import Place, places, read_keys
from prosa.labels.scale import Prediction
from prosa.learners import folds
from prosa.metrics import resampled_together
from prosa.model.calibration import Uncertainty
from prosa.model.review import HeadKey
from prosa.model.score_columns import Scored
from prosa.model.scorer import Scorer
from prosa.training import Training
from prosa.training.copies import find_copies, source_shingles
from prosa.training.estimates import group_outcomes
from prosa.training.examples import Mapper
from prosa.training.targets import numbered
from prosa.training.uncertainty import held_out_uncertainty
from prosa_kernels.jit import Array
from prosa_kernels.learn import copies

_log = logging.getLogger("prosa")


def _ratings(frame: pl.DataFrame, question: Question, has_classes: bool, place: Place) -> Ratings:
    ratings = read_ratings(frame, question.options, has_classes, question.second_rater, place)
    last = [*ratings.raters.values()][-1:]
    if question.second_rater and not any(np.isfinite(rater.values).any() for rater in last):
        raise InputError(
            f"--second-rater {question.second_rater} has no rating to compare: name another column"
        )
    return ratings


def out_of_fold(training: Training, questions: list[Question], subgroups: Sequence[str]) -> Evaluation:
    """From the first repeat of the cross-validation, or from the test rows of a split."""
    examples, labels = training.examples, []
    outcomes = {group[0].target.label.name: group for group in group_outcomes(training.outcomes)}
    for question in questions:
        group = outcomes[question.label]
        has_classes = bool(group[0].target.scale.classes)
        ratings = _ratings(examples.frame, question, has_classes, places(examples.frame))
        parts = []
        for outcome in group:
            target, tested, prediction = outcome.target, outcome.target.tested, outcome.predictions[0]
            groups = resampled_together(target.groups[tested], target.writers[tested])
            scored = Scored(target.rows[tested], prediction, held_out_uncertainty(examples, outcome))
            parts.append(ratings.beside(target.by, target.scale, scored, groups))
        labelled = int(np.isfinite(ratings.labels.values).sum())
        used = sum(len(outcome.target.rows) for outcome in group)
        left_out = {
            "in_training": used - sum(len(rated.rows) for rated in parts),
            "unlabelled": len(examples.frame) - labelled,
            "not_scored": labelled - used,
        }
        labels.append(RatedLabel(parts, left_out))
    known = Rows(examples.frame, examples.words, examples.flags)
    return evaluate_labels(labels, known, subgroups, out_of_fold=True)


class _ScoredBatch(NamedTuple):
    frame: pl.DataFrame  # Without the texts.
    scores: dict[HeadKey, Scored]
    flags: pl.Series
    words: Array
    identities: Array
    shingles: copies.Rows


def _score(scorer: Scorer, batch: pl.DataFrame) -> _ScoredBatch:
    measured = scorer.measure(batch)
    scores, flags = scorer.predict(measured)
    flags = batch[FLAGS].zip_with(batch[FLAGS] != "", flags).alias("flags")
    return _ScoredBatch(
        batch.drop("text"), scores, flags, measured.trimmed.words, measured.identities, measured.shingles
    )


def _writers(scorer: Scorer, done: list[_ScoredBatch], frame: pl.DataFrame) -> Array:
    """Rows that share an id or their wording are no independent evidence."""
    extractor = scorer.extractor
    quoted = source_shingles(extractor.annotator, extractor.spec.source, scorer.reads.sources(frame))
    shingles = copies.Rows.joined([batch.shingles for batch in done])
    return folds.link(
        numbered(frame["id"].replace("", None)),
        np.concatenate([batch.identities for batch in done]),
        find_copies(shingles, scorer.reads.questions(frame), quoted).families,
    )


def _joined(done: list[_ScoredBatch], key: HeadKey) -> Scored | None:
    """One head's scores from all batches, with the positions of their rows in the whole input."""
    starts = np.cumsum([0, *(len(batch.frame) for batch in done)])
    found = [
        (start, batch.scores[key]) for start, batch in zip(starts, done, strict=False) if key in batch.scores
    ]
    if not found:
        return None

    def fields(parts: Iterable[tuple[Any, ...]]) -> list[Any]:
        return [None if field[0] is None else np.concatenate(field) for field in zip(*parts, strict=True)]

    return Scored(
        np.concatenate([start + scored.rows for start, scored in found]),
        Prediction(*fields(scored.prediction for _, scored in found)),
        Uncertainty(*fields(scored.uncertainty for _, scored in found)),
    )


def on_new_rows(
    scorer: Scorer,
    batches: Iterable[pl.DataFrame],
    questions: list[Question],
    subgroups: Sequence[str],
    group: str | None,
    mapper: Mapper = map,
) -> Evaluation:
    """Score `batches` and evaluate the rows that the model was not trained on.

    Rows with one value in the column `group` are resampled together.
    """
    done = []
    with progress.task("Scoring", None) as advance:
        for result in mapper(functools.partial(_score, scorer), batches):
            done.append(result)
            advance(len(result.frame))
    if not sum(len(batch.frame) for batch in done):
        raise InputError("the input has no rows")
    frame, flags = pl.concat(batch.frame for batch in done), pl.concat(batch.flags for batch in done)
    seen = flags.str.contains(IN_TRAINING).to_numpy()
    writers = _writers(scorer, done, frame)
    groups = folds.link(writers, numbered(read_keys(frame[group]))) if group else writers
    labels = []
    for question in questions:
        heads = scorer.model.labels[question.label]
        ratings = _ratings(frame, question, bool(heads[0].scale.classes), places(frame))
        labelled = np.isfinite(ratings.labels.values)
        scored, parts = np.zeros(len(frame), bool), []
        for head in heads:
            if not (found := _joined(done, head.key)):
                continue
            scored[found.rows] = True
            if len((kept := found.take((labelled & ~seen)[found.rows])).rows):
                together = resampled_together(groups[kept.rows], writers[kept.rows])
                parts.append(ratings.beside(head.by, head.scale, kept, together, scorer.cuts.get(head.key)))
        left_out = {
            "in_training": int((labelled & scored & seen).sum()),
            "unlabelled": int((~labelled).sum()),
            "not_scored": int((labelled & ~scored).sum()),
        }
        _account_for(question.options.name, left_out, flags.filter(labelled & ~scored), bool(parts))
        labels.append(RatedLabel(parts, left_out))
    known = Rows(frame, np.concatenate([batch.words for batch in done]), flags)
    return evaluate_labels(labels, known, subgroups, out_of_fold=False)


def _account_for(label: str, left_out: dict[str, int], unscored: pl.Series, any_left: bool) -> None:
    causes = []
    if seen := left_out["in_training"]:
        causes.append(f"{counted(seen, 'row')} that the model was trained on, word for word or nearly")
    if len(unscored):
        names = sorted({flag for cell in unscored.unique() for flag in split_flags(cell)})
        why = ", ".join(names) or "no model of their own"
        causes.append(f"{counted(len(unscored), 'row')} that got no score ({why})")
    if not any_left:
        remedy = "give other texts, or see `prosa train --report` for out-of-fold figures"
        raise InputError(f"{label}: nothing is left to evaluate without {' and '.join(causes)}: {remedy}")
    if causes:
        _log.warning(f"{label}: left out {' and '.join(causes)}.")
