"""From the sums of a run to what moved.

A measure has moved if it differs from the training texts by enough to matter, and by more than two samples of
these sizes would by chance. Each text is held against its own baseline, so the mix of prompts is no drift.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from prosa.flags import FAILED
from prosa.model.drift.measures import CLASS, FLAG, INDEX, LONG, SCORE, SEEN, SHAPE, Measure
from prosa.model.drift.watch import DEVIATIONS, SQUARES, STEPS, TEXTS, UNITS, WHOLE_DEVIATIONS, Sums, Watch
from prosa_kernels.jit import Array

FEWEST_TEXTS = 20
#: The kind of a comparison of the scores' SD. The other kinds are those of the measures.
SPREAD = "spread"
#: The smallest shift that matters, in SDs of the training texts. That of a share is Cohen's h.
LIMITS = {SCORE: 0.25, CLASS: 0.25, SPREAD: 0.5, INDEX: 0.5, SHAPE: 0.4, FLAG: 0.4}
#: The chance of a false alarm, which is shared out among all the comparisons of its family: the scores of
#: the whole run, the scores of each --by value, and all the rest.
_CHANCES = {"scores": 0.01, "groups": 0.002, "others": 0.002}
#: Fewer texts tend to come from one class, and so are no random sample. Their evidence has to be stronger.
_AMPLE_TEXTS = 100
#: The limits of flags were fitted to the training texts, so new texts pass them a little more often.
_LEAST_FLAGGED = 0.01
#: A model's scores of its own training texts spread more widely than those of new texts.
_MOST_SEEN = 0.1


@dataclass
class Comparison:
    kind: str
    name: str
    level: str | None
    #: None for the whole run.
    by: str | None
    texts: int
    #: The mean, share or SD. Both are None where the --by values' scales differ.
    run: float | None
    training: float | None
    #: Positive if the run's is the higher.
    shift: float
    #: The two-sided chance of so large a shift without drift.
    p: float
    moved: bool = False

    @property
    def is_of_scores(self) -> bool:
        return self.kind in (SCORE, CLASS)


class Group(NamedTuple):
    """The whole run, or its texts of one --by value."""

    by: str | None
    texts: int
    comparisons: list[Comparison]


@dataclass
class Verdict:
    whole: Group
    #: Each --by value that the run had.
    groups: list[Group] = field(default_factory=list)

    @property
    def distinct(self) -> list[Group]:
        """A run of one --by value is the same as that value."""
        return [self.whole, *(each for each in self.groups if each.comparisons is not self.whole.comparisons)]

    @property
    def moved(self) -> list[Comparison]:
        """Scores first, and then the largest shift first."""
        moved = (each for group in self.distinct for each in group.comparisons if each.moved)
        return sorted(moved, key=lambda each: (not each.is_of_scores, -abs(each.shift)))


def _chance(statistic: float, freedom: float = math.inf) -> float:
    """Two-sided, of a normal statistic, or by Wallace's approximation of one that follows Student's t."""
    if freedom < math.inf:
        statistic = math.sqrt(freedom * math.log1p(statistic**2 / freedom)) * (1 - 2 / (8 * freedom + 3))
    return math.erfc(abs(statistic) / math.sqrt(2))


class _Figures(NamedTuple):
    run: float
    training: float
    shift: float
    p: float


class _Sample:
    """One measure over some baselines, each of which weighs as much as it has units in the run."""

    def __init__(self, sums: Array, usual: dict[str, Array]) -> None:
        self.sums, self.usual = sums.astype(np.float64), usual
        self.units = self.sums[UNITS].sum()
        self.weights = self.sums[UNITS] / self.units
        # The units of a text are so alike that they count as one.
        self._of_run = self.weights**2 / np.maximum(self.sums[TEXTS], 1)
        self._of_training = self.weights**2 / usual["count"]
        # What deviations gain in variance from an SD that is itself estimated.
        self._excess = (usual["count"] - 1) / np.maximum(usual["count"] - 3, 1)

    def mean(self) -> _Figures:
        shift = self.sums[DEVIATIONS].sum() / self.units / STEPS
        error = math.sqrt((self._of_run + self._of_training) @ self._excess)
        training = self.weights @ self.usual["mean"]
        run = training + self.sums[WHOLE_DEVIATIONS] @ self.usual["spread"] / self.units / STEPS
        return _Figures(run, training, shift, _chance(shift / error, 1 / self._of_training.sum()))

    def spread(self) -> _Figures | None:
        """Within each baseline."""
        if (freedom := (self.sums[TEXTS] - 1).sum()) < FEWEST_TEXTS - 1:
            return None
        squares = (self.sums[SQUARES] - self.sums[DEVIATIONS] ** 2 / self.sums[UNITS]) / self._excess
        ratio = math.sqrt(max(squares.sum(), 1) / (self.units - len(squares))) / STEPS
        kurtosis = max(self.weights @ self.usual["kurtosis"], 3)
        error = math.sqrt((kurtosis - 1) * (1 / freedom + self._of_training.sum()))
        # The cube root of a variance is nearly normal (Wilson and Hilferty).
        statistic = 3 * (min(ratio, 1 / ratio) ** (2 / 3) - 1) / error
        training = self.weights @ self.usual["spread"]
        return _Figures(ratio * training, training, ratio - 1, _chance(statistic))

    def share(self, least: float) -> _Figures:
        """The lesser of two tests, since each is too bold at one end of the range."""
        run, training = self.sums[DEVIATIONS].sum() / self.units, self.weights @ self.usual["mean"]
        expected = min(max(training, least), 1)
        shift = 2 * (math.asin(math.sqrt(run)) - math.asin(math.sqrt(expected)))
        of_run, of_training = self._of_run.sum(), self._of_training.sum()
        error = math.sqrt(of_run + of_training)
        pooled = (run * of_training + expected * of_run) / error**2
        gap = abs(run - expected) / math.sqrt(max(pooled * (1 - pooled), 1e-12))
        # Where the run has fewer flags than the least that is expected, nothing has shifted.
        shift = 0.0 if training <= run < expected else shift
        return _Figures(run, training, shift, _chance(min(abs(shift), gap) / error))


def _compare(watch: Watch, sums: Sums, by: str | None) -> Iterator[Comparison]:
    places = np.array(sorted(sums))
    stacked, model = np.stack([sums[place] for place in places], axis=1), watch.scorer.model
    seen = stacked[:, :, watch.measures.index(SEEN)].sum(axis=1)
    for column, measure in enumerate(watch.measures):
        if (texts := int(stacked[TEXTS, :, column].sum())) < FEWEST_TEXTS or measure == SEEN:
            continue
        if measure.kind == FLAG and not stacked[DEVIATIONS, :, column].any():
            continue
        own = stacked[UNITS, :, column] > 0
        usual = {name: values[places[own], column] for name, values in watch.usual.items()}
        sample = _Sample(stacked[:, own, column], usual)
        least = _LEAST_FLAGGED * (measure.kind == FLAG)
        found = {measure.kind: sample.share(least) if measure.is_share else sample.mean()}
        is_one_scale = True
        if measure.kind == SCORE:
            values = {watch.baselines[place].by for place in places[own]}
            is_one_scale = len({str(h.scale) for h in model.labels[measure.name] if h.by in values}) == 1
            if seen[DEVIATIONS] <= _MOST_SEEN * seen[UNITS] and (spread := sample.spread()):
                found[SPREAD] = spread
        for kind, (run, training, shift, p) in found.items():
            now, before = (float(run), float(training)) if is_one_scale else (None, None)
            yield Comparison(kind, measure.name, measure.level, by, texts, now, before, float(shift), p)


def _group(watch: Watch, sums: Sums, by: str | None) -> Group:
    texts = sum(int(each[TEXTS].max()) for each in sums.values())
    return Group(by, texts, list(_compare(watch, sums, by)) if texts >= FEWEST_TEXTS else [])


def _matters(comparison: Comparison) -> bool:
    """Fewer flags are no cause for alarm. Long texts are counted only to notice a limit on length."""
    if comparison.kind == FLAG:
        return comparison.shift >= LIMITS[FLAG]
    if (comparison.kind, comparison.name) == LONG[:2]:
        return -comparison.shift >= LIMITS[SHAPE]
    return abs(comparison.shift) >= LIMITS[comparison.kind]


def _without_failures(watch: Watch, sums: Sums, count: int) -> Sums:
    """The sums as if this many of the texts that failed had not been in the run."""
    failed, kept = watch.measures.index(Measure(FLAG, FAILED)), {}
    of_flags = np.array([measure.kind == FLAG for measure in watch.measures])
    for place in sorted(sums):
        kept[place] = own = sums[place].copy()
        dropped = min(count, own[DEVIATIONS, failed])
        own[DEVIATIONS, failed] -= dropped
        own[UNITS : TEXTS + 1] -= dropped * (of_flags & (own[UNITS] > 0))
        count -= dropped
    return kept


def judge(watch: Watch, sums: Sums, failed_again: int = 0) -> Verdict:
    """Texts that have `failed_again` were judged in the run that first met them."""
    sums = _without_failures(watch, sums, failed_again) if failed_again else sums
    by_value: dict[str | None, dict[int, Array]] = {}
    for place in sorted(sums):
        by_value.setdefault(watch.baselines[place].by, {})[place] = sums[place]
    groups = [_group(watch, own, by) for by, own in by_value.items() if by is not None]
    is_one_group = len(groups) == len(by_value) == 1
    verdict = Verdict(groups[0] if is_one_group else _group(watch, sums, None), groups)
    tests = [
        (each, "others" if not each.is_of_scores else "scores" if group is verdict.whole else "groups")
        for group in verdict.distinct
        for each in group.comparisons
    ]
    sizes = Counter(family for _, family in tests)
    for each, family in tests:
        chance = _CHANCES[family] / sizes[family] * min(each.texts / _AMPLE_TEXTS, 1) ** 4
        each.moved = _matters(each) and each.p < chance
    return verdict


class Gap(NamedTuple):
    """Why something was not compared."""

    cause: str
    #: The labels or --by values that it concerns.
    names: tuple[str, ...] = ()


def find_gaps(watch: Watch, verdict: Verdict) -> list[Gap]:
    model, whole = watch.scorer.model, verdict.whole
    if whole.texts < FEWEST_TEXTS:
        return [Gap("few_texts", (str(FEWEST_TEXTS),))]
    if watch.has_other_units:
        return [Gap("units")]
    compared = {each.name for each in whole.comparisons if each.is_of_scores}
    named = {
        "scores": tuple(label for label in model.labels if label not in compared),
        "small_groups": tuple(str(group.by) for group in verdict.groups if group.texts < FEWEST_TEXTS),
    }
    gaps = [Gap(cause, names) for cause, names in named.items() if names]
    gaps += [Gap("indices")] * all(each.kind != INDEX for each in whole.comparisons)
    return gaps + [Gap("old_model")] * (not model.baselines)
