"""The few strengths and things to work on that each writer is given.

An aspect is named only if three things agree: where the text stands among the training texts, what the aspect
did to its scores, and the evidence in the text itself.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prosa.analysis.feedback.aspects import ASPECTS
from prosa.analysis.feedback.evidence import Evidence
from prosa.analysis.feedback.writing import Writing
from prosa.features import Features, Matrix
from prosa.model.contributions import attribute
from prosa.model.profile import percentiles
from prosa.model.trained import Head, TrainedModel
from prosa_kernels.jit import Array

#: In SDs of the training texts: how far from their mean a text must stand to be clearly better or worse.
_LEAST_STANDING = 0.2
#: In SDs of the model's estimates: the least effect that is clear, and the most that an aspect may
#: have had the other way on any one label.
_LEAST_EFFECT, _MOST_AGAINST = 0.01, 0.02
#: In the same: how much higher a text that is better in every aspect must score.
_LEAST_RESPONSE = 0.2
#: Under each percentile of the training texts' scores: the most strengths, and the most things to work on.
_QUOTAS = ((30, 1, 3), (70, 2, 2), (np.inf, 3, 1))
_GRAMMAR, _DEVELOPMENT = map([aspect.name for aspect in ASPECTS].index, ("grammar", "development"))
_CLEAN_SENTENCES = "error_free_sentence_ratio"
#: Texts with so many of those are taken for edited ones. A shared topic suggests a task, so it takes more.
_EDITED, _EDITED_ON_ONE_TOPIC = 0.82, 0.9


class Point(NamedTuple):
    aspect: str
    evidence: Evidence
    #: What the aspect did to the scores, in SDs of the model's estimates. Higher is better.
    effect: float


class Weighed(NamedTuple):
    """What one label says of one text, turned so that higher is better."""

    standings: Array  # One for each of ASPECTS.
    effects: Array  # The same shape.
    percentile: float  # Of its score.
    estimate: float  # In SDs of the model's estimates.


def judges_writers(model: TrainedModel) -> bool:
    """Whether the model learnt from answers to a task. One of difficulty learns from edited texts."""
    cuts_padding = any(screen.padding for screen in model.screens)
    clean = [
        head.design.centre[head.design.dense_names.index(_CLEAN_SENTENCES)]
        for head in model.heads
        if _CLEAN_SENTENCES in head.design.dense_names
    ]
    if model.spec.has_source or not clean:
        return model.spec.has_source or cuts_padding
    return bool(np.mean(clean) < (_EDITED_ON_ONE_TOPIC if cuts_padding else _EDITED))


def _expected(head: Head, outputs: Array) -> Array:
    return outputs @ head.scale.levels if head.scale.classes else outputs[:, 0]


class Judge:
    """One head, as a judge of the aspects."""

    def __init__(self, head: Head) -> None:
        assert head.profile
        self._head, self._profile, names = head, head.profile, head.design.dense_names
        self._spread = float(head.profile.estimates.std()) or 1.0
        shape = (len(ASPECTS), len(names))
        signs = np.reshape([[aspect.gauges.get(name, 0) for name in names] for aspect in ASPECTS], shape)
        related = [[bool(re.fullmatch(aspect.related, name)) for name in names] for aspect in ASPECTS]
        self._members = (signs != 0) | np.reshape(related, shape).astype(bool)
        self._gauges = signs / np.sqrt(np.maximum(np.abs(signs).sum(axis=1, keepdims=True), 1))
        #: 1 if a higher score is better, -1 if a lower one is, and 0 if the label is not about quality.
        self.direction = 0 if head.scale.task == "class" else self._find_direction()

    def _response(self, change: Array) -> float:
        table = np.tile(self._profile.reference.astype(np.float64), (2, 1))
        table[:, : len(change)] += [change, -change]
        better, worse = _expected(self._head, self._head.predictor(Matrix.of(table)))
        return (better - worse) / self._spread

    def _find_direction(self) -> int:
        """Where 1 is the best mark, a better text scores lower, as does one that just has fewer errors."""
        change = self._gauges.sum(axis=0)
        # The counts rise together, and a model may have put the weight of length on any of them.
        change[self._members[_DEVELOPMENT]] = 1
        if (response := self._response(change)) >= _LEAST_RESPONSE:
            return 1
        of_errors = self._gauges[[bool(aspect.kinds) for aspect in ASPECTS]].sum(axis=0)
        return -1 if response <= -_LEAST_RESPONSE and self._response(of_errors) < 0 else 0

    def weigh(self, features: Features, rows: Array) -> list[Weighed]:
        profile, edge = self._profile, self._members.shape[1]
        parts = []
        for part in attribute(self._head, features, profile.reference, rows, edge):
            table, shares = part.on(np.arange(edge))
            parts.append((table @ self._gauges.T, shares @ self._members.T, part.value))
        standings, effects, values = map(np.concatenate, zip(*parts, strict=True))
        ranks = 50 + self.direction * (percentiles(profile.estimates[:, None], values) - 50)
        return list(map(Weighed, standings, effects * self._unit, ranks, values * self._unit))

    def estimate(self, features: Features, rows: Array) -> Array:
        """As `Weighed.estimate`."""
        return _expected(self._head, self._head.outputs(features, rows)) * self._unit

    @property
    def _unit(self) -> float:
        return self.direction / self._spread


def _points(writing: Writing, standings: Array, effects: Array, side: int, most: int) -> list[Point]:
    """Strengths if `side` is 1, and things to work on if it is -1. `effects` has a row for each label.

    If no aspect is clearly on that side, the one that is most nearly so is given.
    """
    clear: list[Point] = []
    slight: list[Point] = []
    means, on_errors = effects.mean(axis=0), 0
    for at in np.argsort(-side * means, kind="stable"):
        aspect, standing, effect = ASPECTS[at], side * standings[at], side * means[at]
        find = aspect.praise if side > 0 else aspect.advice
        is_disputed = (side * effects[:, at] < -_MOST_AGAINST).any()
        # The page lists the errors anyway, so they do not take every place.
        has_room = len(clear) < most and not (aspect.kinds and on_errors == max(1, most - 1))
        if (
            find
            and min(standing, effect) > 0
            and not is_disputed
            and has_room
            and (evidence := find(writing))
        ):
            is_clear = standing >= _LEAST_STANDING and effect >= _LEAST_EFFECT
            (clear if is_clear else slight).append(Point(aspect.name, evidence, float(means[at])))
            on_errors += is_clear and bool(aspect.kinds)
    return clear or slight[:1]


def choose_points(
    writing: Writing, labels: Sequence[Weighed], is_padded: bool
) -> tuple[list[Point], list[Point]]:
    """The strengths and the things to work on of a text, the weightiest first."""
    standings = np.mean([label.standings for label in labels], axis=0)
    effects = np.array([label.effects for label in labels])
    percentile = np.mean([label.percentile for label in labels])
    strengths, faults = next(quota for limit, *quota in _QUOTAS if percentile < limit)
    sure = [mark for mark in writing.padding if is_padded and mark.kind != "doubtful"]
    padding = [Point("padding", Evidence(sure[:1]), 0.0)] if sure else []
    to_work_on = padding + _points(writing, standings, effects, -1, faults - len(padding))
    if strengths < faults and not to_work_on:  # Praise alone would belie a low score.
        return [], []
    if strengths <= faults:  # Too many slips of grammar go unfound to praise it in any but a good text.
        standings[_GRAMMAR] = 0
    return _points(writing, standings, effects, 1, strengths), to_work_on
