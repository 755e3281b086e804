"""Adding up, while texts are scored, what their drift is judged by."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from prosa.corpus import FLAGS
from prosa.flags import ALL_FLAGS, REVIEW
from prosa.model.drift import measures
from prosa.model.drift.baseline import Baseline, Usual
from prosa.model.drift.measures import CUT_OFF, FLAG, OF_FLAGS, OF_TEXTS, Measure
from prosa.model.drift.profiled import profiled_baselines
from prosa.model.scorer import Measured, Predictions, Scorer, Scores
from prosa_kernels.jit import Array

#: For the place of each baseline that had texts: int64 (the five sums below, measures).
Sums = Mapping[int, Array]
#: The batch row of each output row, the output, and its sums.
Watched = tuple[Array, pl.DataFrame, Sums]
#: The units with a value, and their texts; their deviations from the usual, within its ends, and the squares
#: of those; and their whole deviations. For a share, a deviation is whether the unit counts.
UNITS, TEXTS, DEVIATIONS, SQUARES, WHOLE_DEVIATIONS = range(5)
#: Deviations are counted in this many steps to an SD. Whole numbers add up to the same in any order.
STEPS = 1024
_FARTHEST = 1e6  # SDs. No sum overflows.


class Observed(NamedTuple):
    """An entry for each unit."""

    places: Array  # Of its baseline.
    values: Array  # (units, measures), with NaN for none.
    is_first: Array  # Whether it opens its text.


class Watch:
    """A scorer that also gives the `Sums` of each batch. Threads can share it."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer, model = scorer, scorer.model
        #: Units of another size than the training rows are like them in nothing but being readable.
        self.has_other_units = scorer.unit not in ("text", model.spec.unit)
        kept = model.baselines or profiled_baselines(model)
        #: The last is for texts whose --by value the model does not know.
        self.baselines = [*kept, Baseline(None, None, {})]
        scores = (each for head in model.heads for each in measures.of_scale(head.label.name, head.scale))
        self.measures = [*dict.fromkeys(scores), *OF_TEXTS, *OF_FLAGS]
        self.is_share = np.array([measure.is_share for measure in self.measures])
        self._columns = {measure: column for column, measure in enumerate(self.measures)}
        table = [[self._usual(baseline, measure) for measure in self.measures] for baseline in self.baselines]
        #: Each field of `Usual` as an array (baselines, measures), with NaN for what is not compared.
        self.usual = {
            name: np.array([[getattr(each, name, np.nan) for each in row] for row in table], np.float64)
            for name in ("count", "mean", "low", "high", "centre", "spread", "kurtosis")
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Watch, (self.scorer,)

    def _usual(self, baseline: Baseline, measure: Measure) -> Usual | None:
        usual = baseline.usual.get(measure.key)
        if measure.kind == FLAG and not ALL_FLAGS[measure.name].has_values:
            # No text that was trained on has such a flag.
            return usual or Usual(max(len(self.scorer.model.fingerprints), 1), 0.0)
        if self.has_other_units:
            return None
        if measure == CUT_OFF and self.scorer.unit != "text":
            return None
        if measure == (FLAG, REVIEW, None):
            share = self.scorer.review
            return Usual(usual.count, share) if usual and share is not None else None
        return usual

    def _places(self, measured: Measured) -> Array:
        """A source's own baseline comes after that of its --by value, and so takes its place."""
        places = np.full(len(measured.extraction.rows), len(self.baselines) - 1)
        by = None if measured.by is None else np.array(measured.by.to_list(), object)
        present = {None} if by is None else set(by)
        for place, baseline in enumerate(self.baselines[:-1]):
            if baseline.by in present and (baseline.source is None or measured.sources is not None):
                own = np.ones(len(places), bool) if by is None else by == baseline.by
                if baseline.source is not None:
                    own &= measured.sources == np.uint64(baseline.source)
                places[own] = place
        return places

    def observe(self, batch: pl.DataFrame, measured: Measured, predictions: Predictions) -> Observed:
        rows, flags = measured.extraction.rows, predictions.flags.to_list()
        if FLAGS in batch.columns and any(unread := batch[FLAGS].to_list()):
            flags = [unread[row] or own for row, own in zip(rows.tolist(), flags, strict=True)]
        values = np.full((len(rows), len(self.measures)), np.nan, order="F")
        is_scored = np.zeros(len(rows), bool)
        for head in self.scorer.model.heads:
            if scored := predictions.scores.get(head.key):
                is_scored[scored.rows] = True
                for measure, own in measures.score_values(head.key[0], head.scale, scored.prediction).items():
                    values[scored.rows, self._columns[measure]] = own
        for measure, own in measures.text_values(measured, batch["text"]).items():
            values[:, self._columns[measure]] = own
        values[~is_scored] = np.nan
        for measure, own in measures.flag_values(flags).items():
            values[:, self._columns[measure]] = own
        is_first = np.append(not measured.extraction.earlier_units, rows[1:] != rows[:-1])[: len(rows)]
        return Observed(self._places(measured), values, is_first)

    def add_up(self, observed: Observed) -> Sums:
        sums = {}
        for place in set(observed.places.tolist()):
            own = observed.places == place
            values, usual = observed.values[own], {name: each[place] for name, each in self.usual.items()}
            known = np.isfinite(values) & np.isfinite(usual["mean"])
            steps = STEPS / usual["spread"]
            within = (np.minimum(np.maximum(values, usual["low"]), usual["high"]) - usual["centre"]) * steps
            within = np.where(self.is_share, values > usual["high"], within)
            within, whole = _whole(within, known), _whole((values - usual["mean"]) * steps, known)
            parts = (known, known[observed.is_first[own]], within, within * within, whole)
            sums[place] = np.array([part.sum(axis=0) for part in parts], np.int64)
        return sums

    def portions(self, batch: pl.DataFrame) -> Sequence[tuple[slice, Callable[[], Watched]]]:
        """A call in steps, so that the rows of each can be written before the next are scored."""
        if self.scorer.per_text:
            return [(slice(0, len(batch)), functools.partial(self, batch))]
        steps = self.scorer.portions(batch)
        return [(texts, functools.partial(self._score, batch, measure)) for texts, measure in steps]

    def __call__(self, batch: pl.DataFrame) -> Watched:
        scored = [self._score(batch, measure) for _, measure in self.scorer.portions(batch)]
        sums: dict[int, Array] = {}
        for place, own in (entry for *_, each in scored for entry in each.items()):
            sums[place] = sums.get(place, 0) + own
        return *self.scorer.finish([Scores(rows, frame) for rows, frame, _ in scored]), sums

    def _score(self, batch: pl.DataFrame, measure: Callable[[], Measured]) -> Watched:
        predictions = self.scorer.predict(measured := measure())
        return *self.scorer.score(measured, predictions), self.add_up(
            self.observe(batch, measured, predictions)
        )


def _whole(values: Array, known: Array) -> Array:
    farthest = _FARTHEST * STEPS
    return np.rint(np.where(known, values, 0).clip(-farthest, farthest)).astype(np.int64)


#: Like scorers, the last few are kept for the next call.
open_watch = functools.lru_cache(maxsize=4)(Watch)
