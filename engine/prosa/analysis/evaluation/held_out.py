"""A model's scores of rows that it has not seen: new ones, or its own while each was held out.

`prosa.training` is imported where it is used. It loads scikit-learn, which `--scores` has no need of.
"""

import functools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from prosa import progress
from prosa.analysis.evaluation.questions import Question
from prosa.analysis.evaluation.results import Evaluation, RatedLabel, Rows, evaluate_labels
from prosa.analysis.evaluation.scores import Part, Scores, Writers, against_people, ratings_of
from prosa.corpus import FLAGS
from prosa.errors import InputError
from prosa.labels.scale import Prediction
from prosa.metrics import resampled_together
from prosa.model.calibration import Uncertainty
from prosa.model.review import HeadKey
from prosa.model.score_columns import Scored
from prosa.model.scorer import Scorer
from prosa_kernels.jit import Array
from prosa_kernels.learn import copies

if TYPE_CHECKING:
    from prosa.training.cross_validation import Training
    from prosa.training.examples import Mapper


def out_of_fold(training: "Training", questions: list[Question], subgroups: Sequence[str]) -> Evaluation:
    """From the first repeat of the cross-validation, or from the test rows of a split."""
    from prosa.training.estimates import group_outcomes
    from prosa.training.targets import groups_across
    from prosa.training.uncertainty import held_out_uncertainty

    examples, labels = training.examples, []
    outcomes = {group[0].target.label.name: group for group in group_outcomes(training.outcomes)}
    for question in questions:
        group = outcomes[question.label]
        has_classes = bool(group[0].target.scale.classes)
        ratings = ratings_of(examples.frame, question, has_classes)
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
        shared = groups_across(examples, [outcome.target for outcome in group])
        labels.append(RatedLabel(parts, left_out, shared))
    known = Rows(examples.frame, examples.words, examples.flags)
    return evaluate_labels(labels, known, subgroups, out_of_fold=True)


class _ScoredBatch(NamedTuple):
    scores: dict[HeadKey, Scored]
    flags: pl.Series
    words: Array
    identities: Array
    shingles: copies.Rows


def _score(scorers: Sequence[Scorer], batch: pl.DataFrame) -> tuple[pl.DataFrame, list[_ScoredBatch]]:
    """The batch without its texts, and what each scorer makes of it."""
    done = []
    for scorer in scorers:
        measured = scorer.measure(batch)
        scores, flags = scorer.predict(measured)
        flags = batch[FLAGS].zip_with(batch[FLAGS] != "", flags).alias("flags")
        done.append(
            _ScoredBatch(scores, flags, measured.trimmed.words, measured.identities, measured.shingles)
        )
    return batch.drop("text"), done


def _wordings(scorer: Scorer, done: Sequence[_ScoredBatch], frame: pl.DataFrame) -> tuple[Array, Array]:
    """A number for each text, and one for each family of near-copies."""
    from prosa.training.copies import find_copies, source_shingles

    extractor = scorer.extractor
    quoted = source_shingles(extractor.annotator, extractor.spec.source, scorer.reads.sources(frame))
    shingles = copies.Rows.joined([batch.shingles for batch in done])
    families = find_copies(shingles, scorer.reads.questions(frame), quoted).families
    return np.concatenate([batch.identities for batch in done]), families


def _joined(done: Sequence[_ScoredBatch], key: HeadKey) -> Scored | None:
    """One head's scores from all batches, with the positions of their rows in the whole input."""
    starts = np.cumsum([0, *(len(batch.flags) for batch in done)])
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


def _by_label(scorer: Scorer, done: Sequence[_ScoredBatch], frame: pl.DataFrame) -> dict[str, Scores]:
    words, flags = np.concatenate([batch.words for batch in done]), pl.concat(batch.flags for batch in done)
    labels = {}
    for label, heads in scorer.model.labels.items():
        parts = [
            Part(head.by, head.scale, scored, scorer.cuts.get(head.key), head.label.class_names)
            for head in heads
            if (scored := _joined(done, head.key))
        ]
        labels[label] = Scores(label, bool(heads[0].scale.classes), parts, Rows(frame, words, flags))
    return labels


def score_rows(
    scorers: Sequence[Scorer], batches: Iterable[pl.DataFrame], group: str | None, mapper: "Mapper" = map
) -> tuple[list[dict[str, Scores]], Writers]:
    """Each scorer's scores by label, from one reading of `batches`, and the rows that belong together."""
    frames, done = [], []
    with progress.task("Scoring", None) as advance:
        for frame, scored in mapper(functools.partial(_score, scorers), batches):
            frames.append(frame)
            done.append(scored)
            advance(len(frame))
    if not sum(map(len, frames)):
        raise InputError("the input has no rows")
    frame, each = pl.concat(frames), list(zip(scorers, zip(*done, strict=True), strict=True))
    writers = Writers.of(frame, group, *_wordings(*each[0], frame))
    return [_by_label(scorer, own, frame) for scorer, own in each], writers


def on_new_rows(
    scorer: Scorer,
    batches: Iterable[pl.DataFrame],
    questions: list[Question],
    subgroups: Sequence[str],
    group: str | None,
    mapper: "Mapper" = map,
) -> Evaluation:
    """Score `batches` and evaluate the rows that the model was not trained on.

    Rows with one value in the column `group` are resampled together.
    """
    (labels,), writers = score_rows([scorer], batches, group, mapper)
    asked = []
    for question in questions:
        scores = labels[question.label]
        asked.append((scores, ratings_of(scores.rows.frame, question, scores.has_classes)))
    return against_people(asked, writers, subgroups)
