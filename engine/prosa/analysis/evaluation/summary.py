"""Figures as results: for each --by value, and averaged over them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from prosa.analysis.evaluation import agreement
from prosa.analysis.evaluation.agreement import ROWS, Figures, Subgroup
from prosa.analysis.evaluation.ratings import Rated, read_subgroups
from prosa.metrics.agreement import defined
from prosa.metrics.figures import limit_notes, report_figure
from prosa.training.examples import title_of
from prosa_kernels.jit import Array

_FEWEST_JUDGED = 10  # Fewer rows get no interval, which would be far too narrow, and raise no alarm.


@dataclass(frozen=True)
class Evaluation:
    #: What `prosa evaluate --json` prints: one entry for each label.
    results: list[dict[str, Any]]
    #: The evaluated rows. Classes are their positions in the result's `confusion["levels"]`.
    scores: pl.DataFrame = field(repr=False)

    @property
    def table(self) -> pl.DataFrame:
        """A row for each label and figure. With --by, the figures are means over its values."""
        rows = [
            {"label": result["label"], "figure": name, **figure}
            for result in self.results
            for name, figure in result["figures"].items()
        ]
        return pl.DataFrame(rows, infer_schema_length=None)

    def __repr__(self) -> str:
        return repr(self.table)


class Rows(NamedTuple):
    """What is known of every input row, whatever the label."""

    frame: pl.DataFrame  # With `id` and the --subgroup columns.
    words: Array
    flags: pl.Series


class Judged(NamedTuple):
    """One label."""

    parts: list[Rated]
    groups: list[Array]  # For each part: its rows of one group are resampled together.
    left_out: dict[str, int]


def _mean(parts: list[Figures]) -> Figures:
    """Each part weighs by its rows, in the samples in which its figure is defined."""
    if len(parts) == 1:
        return parts[0]
    means = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        values, rows = (np.array([part[key] for part in parts if name in part]) for key in (name, ROWS))
        known = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            means[name] = (np.where(known, values, 0) * rows).sum(axis=0) / (rows * known).sum(axis=0)
    return means


def _reported(figures: Figures, rows: int) -> dict[str, Any]:
    unjudged = {"low": np.nan, "high": np.nan, "past_limit": False} if rows < _FEWEST_JUDGED else {}
    return {name: report_figure(name, values) | unjudged for name, values in figures.items() if name != ROWS}


def _subgroup(column: str, value: str, rows: int, figures: Figures) -> dict[str, Any]:
    reported = _reported(figures, rows)
    if "qwk" in reported:  # A group's narrower range lowers its QWK, so the limit is for all rows only.
        reported["qwk"] |= {"limit": None, "past_limit": False}
    return {"column": column, "value": value, "rows": rows, "figures": reported}


def _notes(title: str, result: dict[str, Any]) -> list[str]:
    notes = limit_notes(title, result["figures"])
    for group in result["subgroups"]:
        notes += limit_notes(
            f"{title}, {group['column']} = {group['value']} (n = {group['rows']})", group["figures"]
        )
    return notes


def _result(judged: Judged, rows: Rows, categories: dict[str, tuple[list[str], Array]]) -> dict[str, Any]:
    parts, overall = list[dict[str, Any]](), []
    of_groups: dict[tuple[str, str], list[tuple[int, Figures]]] = {
        (column, value): [] for column, (values, _) in categories.items() for value in values
    }
    for seed, (rated, groups) in enumerate(zip(judged.parts, judged.groups, strict=True)):
        subgroups = [
            Subgroup(column, values[position], np.flatnonzero(positions[rated.rows] == position))
            for column, (values, positions) in categories.items()
            for position in np.unique(positions[rated.rows])
            if position >= 0
        ]
        figures, *others = agreement.measure(rated, rows.words[rated.rows], groups, subgroups, seed)
        overall.append(figures)
        part = {"by": rated.by, "task": rated.scale.task, "scale": str(rated.scale), "rows": len(rated.rows)}
        if rated.raters is not None:
            part["rated_twice"] = np.isfinite(rated.raters[:, :2]).all(axis=1).sum()
        listed = []
        for (column, value, members), own in zip(subgroups, others, strict=True):
            of_groups[column, value].append((len(members), own))
            listed.append(_subgroup(column, value, len(members), own))
        parts.append(
            part
            | {"figures": _reported(figures, len(rated.rows)), "subgroups": listed}
            | agreement.confusion(rated)
        )
    label, evaluated = judged.parts[0].label, np.concatenate([rated.rows for rated in judged.parts])
    result: dict[str, Any] = {
        "label": label,
        "rows": len(evaluated),
        "left_out": judged.left_out,
        "flags": dict(Counter(flag for row in rows.flags[evaluated] if row for flag in row.split(";"))),
        "figures": _reported(_mean(overall), len(evaluated)),
        "subgroups": [
            _subgroup(*key, sum(size for size, _ in found), _mean([figures for _, figures in found]))
            for key, found in of_groups.items()
            if found
        ],
    }
    notes = [doubt for rated in judged.parts for doubt in rated.doubts] + _notes(label, result)
    if len(parts) > 1:
        notes += [note for part in parts for note in _notes(title_of(label, part["by"]), part)]
    return result | {"notes": notes, "parts": parts}


def _scores(rated: Rated, rows: Rows) -> pl.DataFrame:
    lower, upper = np.full((2, len(rated.rows)), np.nan) if rated.interval is None else rated.interval
    numbers = {"human": rated.human, "predicted": rated.predicted, "raw": rated.raw}
    numbers |= {"lower": lower, "upper": upper, "words": rows.words[rated.rows].astype(np.int64)}
    return pl.DataFrame(numbers, nan_to_null=True).select(
        rows.frame["id"][rated.rows],
        pl.lit(rated.label).alias("label"),
        pl.lit(rated.by, pl.String).alias("by"),
        pl.all(),
        rows.flags[rated.rows],
    )


def summarise(labels: list[Judged], rows: Rows, subgroups: list[str], out_of_fold: bool) -> Evaluation:
    categories = {name: read_subgroups(rows.frame[name]) for name in subgroups}
    results = [_result(judged, rows, categories) | {"out_of_fold": out_of_fold} for judged in labels]
    scores = pl.concat([_scores(rated, rows) for judged in labels for rated in judged.parts])
    return Evaluation(defined(results), scores)
