"""Each text's score, with its largest contributions in plain words."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from prosa.analysis.explanation.overview import profile_of
from prosa.analysis.explanation.rounding import explain_rounding
from prosa.analysis.explanation.sentences import Listed, Wording, or_none
from prosa.corpus import FLAGS
from prosa.features import Features
from prosa.model.contributions import Attributed, attribute, explained_names, level_names
from prosa.model.main_contributions import Ranker
from prosa.model.profile import percentiles
from prosa.model.scorer import Measured, Predictions, Scorer
from prosa.model.trained import Head
from prosa_kernels.jit import Array

Entry = dict[str, Any]

_UNSCORED = dict.fromkeys(
    ("by", "predicted", "target", "levels", "value", "baseline", "percentile", "rest", "rounding")
)


def _by_row(items: list[Any], counts: Array) -> list[list[Any]]:
    return [items[start:end] for start, end in itertools.pairwise([0, *np.cumsum(counts).tolist()])]


def _groups(names: list[str], sums: Array) -> list[list[Entry]]:
    """Those of each row that are not 0, the largest first."""
    order = np.argsort(-np.abs(sums), axis=1, kind="stable")
    sums = np.take_along_axis(sums, order, axis=1)
    pairs = zip(np.array(names, object)[order[sums != 0]].tolist(), sums[sums != 0].tolist(), strict=True)
    return _by_row([{"name": name, "contribution": share} for name, share in pairs], (sums != 0).sum(axis=1))


class _HeadExplainer:
    def __init__(self, head: Head, top: int, features: Features, rows: Array) -> None:
        self.head, self._profile = head, profile_of(head)
        self._wording = Wording(head.design, self._profile)
        self._targets = np.array(explained_names(head.scale), object)
        self._ranker = Ranker(head, features, self._profile.reference, rows[:1], top)

    def parts(self, features: Features, rows: Array) -> Iterator[Attributed]:
        return attribute(self.head, features, self._profile.reference, rows, self._ranker.width)

    def fields(self, part: Attributed, features: Features, in_full: bool) -> dict[str, list[Any]]:
        """What each of the part's rows gains. A table needs only the contributions."""
        head, profile, targets = self.head, self._profile, self._targets
        largest, sums = self._ranker(part)
        prediction, raw = head.scale.predict(part.outputs), head.design.raw(features, part.rows)
        explained = targets[prediction.predicted] if len(targets) > 1 else targets.repeat(len(part.rows))
        kept = largest.shares != 0
        rows, columns = np.nonzero(kept)[0], largest.columns[kept]
        measures, dense = np.full(len(rows), np.nan, raw.dtype), columns < raw.shape[1]
        measures[dense] = raw[rows[dense], columns[dense]]
        listed = Listed(columns, largest.shares[kept], largest.values[kept], measures, explained[rows])
        found = {"contributions": _by_row(self._wording(listed), kept.sum(axis=1))}
        if not in_full:
            return found
        standings = percentiles(profile.estimates[:, None], prediction.raw)
        levels = level_names(head.scale)
        return found | {
            "by": [head.by] * len(raw),
            "target": explained.tolist(),
            "levels": [levels and levels.copy() for _ in part.rows],
            "value": or_none(part.value),
            "baseline": or_none(part.baseline),
            "percentile": or_none(standings) if len(targets) == 1 else [None] * len(raw),
            "rest": or_none(sums.sum(axis=1) - largest.shares.sum(axis=1)),
            "rounding": explain_rounding(head, part.outputs),
            "groups": _groups(self._ranker.groups.names, sums),
        }


class Explainer:
    """Explains batches. Threads can share it. Unless `in_full`, entries have only what a table shows."""

    def __init__(self, scorer: Scorer, labels: list[str], top: int, in_full: bool) -> None:
        self.scorer, self._labels, self._top, self._in_full = scorer, labels, top, in_full
        self._explainers: dict[Head, _HeadExplainer] = {}

    def _of(self, head: Head, features: Features, rows: Array) -> _HeadExplainer:
        if head not in self._explainers:
            self._explainers[head] = _HeadExplainer(head, self._top, features, rows)
        return self._explainers[head]

    def __call__(self, batch: pl.DataFrame, measured: Measured) -> tuple[list[Entry], Predictions]:
        """An entry for each unit and label, in the order of the units; and the scores that they explain."""
        scorer, features, extraction = self.scorer, measured.features, measured.extraction
        known, gained = {}, []
        for label in dict.fromkeys(self._labels):
            for head in scorer.model.labels[label]:
                if len(rows := measured.rows_of(head.by)):
                    explainer, outputs = self._of(head, features, rows), []
                    for part in explainer.parts(features, rows):
                        outputs.append(part.outputs)
                        gained.append((label, part.rows, explainer.fields(part, features, self._in_full)))
                    if not head.parts:
                        known[head.key] = head.scale.predict(np.concatenate(outputs))
        predictions = scorer.predict(measured, known)
        scores, unread = scorer.to_frame(predictions), batch[FLAGS][extraction.rows]
        leading = batch.select("id")[extraction.rows]
        leading = leading if extraction.units is None else leading.hstack(extraction.units)
        units = leading.with_columns(flags=unread.zip_with(unread != "", scores["flags"])).to_dicts()
        entries = {
            label: [
                {**unit, "label": label, **_UNSCORED, "predicted": score, "groups": [], "contributions": []}
                for unit, score in zip(units, scores[f"predicted_{label}"].to_list(), strict=True)
            ]
            for label in self._labels
        }
        for label, rows, fields in gained:
            own = [entries[label][row] for row in rows.tolist()]
            for name, values in fields.items():
                for entry, value in zip(own, values, strict=True):
                    entry[name] = value
        by_unit = zip(*(entries[label] for label in self._labels), strict=True)
        return list(itertools.chain.from_iterable(by_unit)), predictions
