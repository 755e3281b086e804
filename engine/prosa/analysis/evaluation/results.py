"""An evaluation's results: the figures of each --by value and subgroup, and their means."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from prosa import metrics
from prosa.analysis.evaluation.length import scored_by_length
from prosa.analysis.evaluation.ratings import Rated, read_subgroups
from prosa.analysis.evaluation.review import review_curve
from prosa.flags import split_flags
from prosa.metrics import FIGURES, Figures, Paired, Use
from prosa.training.targets import title_of
from prosa_kernels.jit import Array

Result = dict[str, Any]
#: A --subgroup column and one of its values.
Subgroup = tuple[str, str]

_FEWEST_JUDGED = 10  # Fewer rows get no interval, which would be far too narrow, and raise no alarm.
_ROWS = "rows"  # Kept among the figures, since the number of rows differs from sample to sample.


@dataclass(frozen=True)
class Evaluation:
    """How well a model agrees with people, as `prosa.evaluate` and `Model.evaluation` give it."""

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


class RatedLabel(NamedTuple):
    """The evaluated rows of each --by value of one label, and how many others were left out, by cause."""

    parts: list[Rated]
    left_out: dict[str, int]


def _figures(paired: Paired, use: Use, prefix: str = "") -> Figures:
    return {prefix + key: values for key, values in metrics.measure(paired, use).items()}


def _measure(rated: Rated, words: Array, subgroups: list[Array], seed: int) -> list[Figures]:
    """Bootstrap the figures of all the rows, and then those of each subgroup's rows."""
    by_length = scored_by_length(rated.paired, words)

    def of_samples(counts: Array) -> list[Figures]:
        paired = replace(rated.paired, counts=counts)
        overall = {_ROWS: paired.samples.size} | _figures(paired, Use.MODEL)
        if paired.raters is not None:
            overall |= _figures(paired.between_raters, Use.RATERS, "human_")
        overall |= _figures(replace(by_length, counts=counts), Use.LENGTH, "length_")
        groups = map(paired.subgroup, subgroups)
        return [overall, *({_ROWS: group.samples.size} | _figures(group, Use.SUBGROUP) for group in groups)]

    return metrics.bootstrap(of_samples, rated.groups, seed)


def _mean(parts: list[Figures]) -> Figures:
    """Each part weighs by its rows, in the samples in which its figure is defined."""
    if len(parts) == 1:
        return parts[0]
    means = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        values, rows = (np.array([part[key] for part in parts if name in part]) for key in (name, _ROWS))
        known = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            means[name] = (np.where(known, values, 0) * rows).sum(axis=0) / (rows * known).sum(axis=0)
    return means | {_ROWS: np.sum([part[_ROWS] for part in parts], axis=0)}


def _judged(figures: Figures) -> Result:
    rows = int(figures[_ROWS][0])
    unjudged = {"low": np.nan, "high": np.nan, "past_limit": False} if rows < _FEWEST_JUDGED else {}
    entries = {key: metrics.judge(key, values) | unjudged for key, values in figures.items() if key != _ROWS}
    return {"rows": rows, "figures": entries}


def _entries(overall: Figures, subgroups: dict[Subgroup, Figures]) -> Result:
    """The `rows`, `figures` and `subgroups` of a label, or of one of its --by values."""
    listed: list[Result] = [
        {"column": column, "value": value} | _judged(own) for (column, value), own in subgroups.items()
    ]
    for group in listed:
        for key, entry in group["figures"].items():
            # A limit for all rows does not hold for a group, whose narrower range lowers its QWK.
            if Use.MODEL in FIGURES[key].uses:
                entry |= {"limit": None, "past_limit": False}
    return _judged(overall) | {"subgroups": listed}


def _notes(title: str, result: Result) -> list[str]:
    notes = metrics.limit_notes(title, result["figures"])
    for group in result["subgroups"]:
        subject = f"{title}, {group['column']} = {group['value']} (n = {group['rows']})"
        notes += metrics.limit_notes(subject, group["figures"])
    return notes


def _part(rated: Rated, overall: Figures, subgroups: dict[Subgroup, Figures]) -> Result:
    paired = rated.paired
    part: Result = {"by": rated.by, "task": paired.scale.task, "scale": str(paired.scale)}
    if paired.raters is not None:
        part["rated_twice"] = len(paired.between_raters.human)
    part |= _entries(overall, subgroups) | {"review": review_curve([rated])}
    return part | metrics.confusion([paired], rated.classes)


def _result(label: RatedLabel, rows: Rows, members: dict[Subgroup, Array]) -> Result:
    parts, overall = [], []
    of_subgroups: dict[Subgroup, list[Figures]] = {subgroup: [] for subgroup in members}
    for seed, rated in enumerate(label.parts):
        found = {subgroup: np.flatnonzero(is_in[rated.rows]) for subgroup, is_in in members.items()}
        found = {subgroup: own for subgroup, own in found.items() if len(own)}
        figures, *others = _measure(rated, rows.words[rated.rows], [*found.values()], seed)
        overall.append(figures)
        parts.append(_part(rated, figures, dict(zip(found, others, strict=True))))
        for subgroup, own in zip(found, others, strict=True):
            of_subgroups[subgroup].append(own)
    name, evaluated = label.parts[0].label, np.concatenate([rated.rows for rated in label.parts])
    result = {
        "label": name,
        "left_out": label.left_out,
        "flags": dict(Counter(flag for cell in rows.flags[evaluated] for flag in split_flags(cell))),
        **_entries(_mean(overall), {subgroup: _mean(own) for subgroup, own in of_subgroups.items() if own}),
    }
    notes = [warning for rated in label.parts for warning in rated.warnings] + _notes(name, result)
    if len(parts) > 1:
        notes += [note for part in parts for note in _notes(title_of(name, part["by"]), part)]
    return result | {"review": review_curve(label.parts), "notes": notes, "parts": parts}


def _scores(rated: Rated, rows: Rows) -> pl.DataFrame:
    paired = rated.paired
    lower, upper = np.full((2, len(rated.rows)), np.nan) if paired.bounds is None else paired.bounds
    numbers = {"human": paired.human, "predicted": paired.predicted, "raw": paired.raw}
    numbers |= {
        "lower": lower,
        "upper": upper,
        "doubt": rated.doubt,
        "words": rows.words[rated.rows].astype(np.int64),
    }
    return pl.DataFrame(numbers, nan_to_null=True).select(
        rows.frame["id"][rated.rows],
        pl.lit(rated.label).alias("label"),
        pl.lit(rated.by, pl.String).alias("by"),
        pl.all(),
        rows.flags[rated.rows],
    )


def evaluate_labels(
    labels: list[RatedLabel], rows: Rows, subgroups: Sequence[str], out_of_fold: bool
) -> Evaluation:
    """Measure scores against ratings, wherever the scores came from. `subgroups` are columns of `rows`."""
    members: dict[Subgroup, Array] = {}
    for column in subgroups:
        values, positions = read_subgroups(rows.frame[column])
        members |= {(column, value): positions == position for position, value in enumerate(values)}
    results = [_result(label, rows, members) | {"out_of_fold": out_of_fold} for label in labels]
    scores = pl.concat([_scores(rated, rows) for label in labels for rated in label.parts])
    return Evaluation(metrics.defined(results), scores)
