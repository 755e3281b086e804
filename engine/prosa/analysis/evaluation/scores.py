"""Scores that are to be judged, whether a model gave them or a table holds them, and their ratings."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.analysis.evaluation.questions import Question
from prosa.analysis.evaluation.ratings import Ratings, read_ratings
from prosa.analysis.evaluation.results import Evaluation, RatedLabel, Rows, evaluate_labels
from prosa.corpus.messages import counted
from prosa.errors import InputError
from prosa.flags import IN_TRAINING, split_flags
from prosa.labels.cells import places, read_keys
from prosa.labels.groups import link, numbered
from prosa.labels.scale import Scale
from prosa.metrics import resampled_together
from prosa.metrics.resampling import if_spanning
from prosa.model.score_columns import Scored
from prosa_kernels.jit import Array

_log = logging.getLogger("prosa")


class Part(NamedTuple):
    """The scores of one label and --by value."""

    by: str | None
    scale: Scale
    scored: Scored
    cut: float | None = None
    #: All the label's classes, if they have an order. A --by value may lack some.
    order: Sequence[str] = ()


class Scores(NamedTuple):
    """What one model or column says of one label."""

    name: str
    has_classes: bool
    parts: list[Part]
    rows: Rows
    #: Why a row that has no flag has no score.
    unscored_cause: str = "no model of their own"

    @property
    def is_scored(self) -> Array:
        scored = np.zeros(len(self.rows.frame), bool)
        for part in self.parts:
            scored[part.scored.rows] = True
        return scored

    @property
    def is_seen(self) -> Array:
        return self.rows.flags.str.contains(IN_TRAINING).to_numpy()

    def why_unscored(self, rows: Array) -> str:
        names = sorted({flag for cell in self.rows.flags.filter(rows).unique() for flag in split_flags(cell)})
        return ", ".join(names) or self.unscored_cause


class Writers(NamedTuple):
    """Which rows are no independent evidence. Each array has a number for each row."""

    #: Rows that share an id or their wording.
    alike: Array
    #: Those, and the rows that share a --group value.
    groups: Array

    @classmethod
    def of(cls, frame: pl.DataFrame, group: str | None, *wordings: Array) -> "Writers":
        alike = link(numbered(frame["id"].replace("", None)), *wordings)
        return cls(alike, link(alike, numbered(read_keys(frame[group]))) if group else alike)

    def resampled(self, rows: Array) -> Array:
        return resampled_together(self.groups[rows], self.alike[rows])


def ratings_of(frame: pl.DataFrame, question: Question, has_classes: bool) -> Ratings:
    ratings = read_ratings(frame, question.options, has_classes, question.second_rater, places(frame))
    last = [*ratings.raters.values()][-1:]
    if question.second_rater and not any(np.isfinite(rater.values).any() for rater in last):
        raise InputError(
            f"--second-rater {question.second_rater} has no rating to compare: name another column"
        )
    return ratings


def rate(scores: Scores, ratings: Ratings, writers: Writers, seen: Array) -> RatedLabel:
    """Pair the scores with the ratings, on the rows that have both and are not `seen`."""
    labelled, scored, parts = np.isfinite(ratings.labels.values), scores.is_scored, []
    for part in scores.parts:
        if len((kept := part.scored.take((labelled & ~seen)[part.scored.rows])).rows):
            parts.append(ratings.beside(part.by, part.scale, kept, writers.resampled(kept.rows), part.cut))
    left_out = {
        "in_training": int((labelled & scored & seen).sum()),
        "unlabelled": int((~labelled).sum()),
        "not_scored": int((labelled & ~scored).sum()),
    }
    shared = None
    if len(parts) > 1:
        groups = writers.resampled(np.concatenate([rated.rows for rated in parts]))
        shared = if_spanning(groups, [len(rated.rows) for rated in parts])
    return RatedLabel(parts, left_out, shared)


def account_for(label: str, causes: list[str], any_left: bool, were_seen: bool) -> None:
    """Say which rows were left out, or refuse if those were all."""
    if not any_left and not causes:
        raise InputError(f"{label}: no row has a label that can be used, so there is nothing to evaluate")
    if not any_left:
        remedy = ": give other texts, or see `prosa train --report` for out-of-fold figures" * were_seen
        raise InputError(f"{label}: nothing is left to evaluate without {' and '.join(causes)}{remedy}")
    if causes:
        _log.warning(f"{label}: left out {' and '.join(causes)}.")


def against_people(
    asked: list[tuple[Scores, Ratings]], writers: Writers, subgroups: Sequence[str]
) -> Evaluation:
    """Evaluate each label on the rows that its model was not trained on."""
    labels = []
    for scores, ratings in asked:
        labels.append(label := rate(scores, ratings, writers, scores.is_seen))
        causes = []
        if seen := label.left_out["in_training"]:
            causes.append(f"{counted(seen, 'row')} that the model was trained on, word for word or nearly")
        if unscored := label.left_out["not_scored"]:
            why = scores.why_unscored(np.isfinite(ratings.labels.values) & ~scores.is_scored)
            causes.append(f"{counted(unscored, 'row')} that got no score ({why})")
        account_for(ratings.options.name, causes, bool(label.parts), bool(seen))
    return evaluate_labels(labels, asked[0][0].rows, subgroups, out_of_fold=False)
