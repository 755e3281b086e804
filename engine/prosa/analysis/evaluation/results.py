"""An evaluation's results: the figures of each --by value and subgroup, and their means."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from prosa import metrics
from prosa.analysis.evaluation import judging
from prosa.analysis.evaluation.judging import ROWS, Measured, Result, Subgroup
from prosa.analysis.evaluation.length import scored_by_length
from prosa.analysis.evaluation.ratings import Rated, read_subgroups
from prosa.analysis.evaluation.review import review_curve
from prosa.errors import LimitError
from prosa.flags import split_flags
from prosa.metrics import Figures, Paired, Use
from prosa_kernels.jit import Array

_MOST_NAMED = 12


@dataclass(frozen=True)
class Evaluation:
    """How well scores agree with people's or another model's, from `prosa.evaluate` or `Model.evaluation`."""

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

    @property
    def failures(self) -> list[str]:
        """A sentence for each figure that is past its limit, and for what had to be judged and was not."""
        return [failure for result in self.results for failure in result["failures"]]

    def check(self) -> None:
        """Raise `prosa.LimitError` if there are `failures`, as `strict=True` does."""
        if failures := self.failures:
            more = len(failures) - _MOST_NAMED
            named = [*failures[:_MOST_NAMED], *[f"The results have {more:,} more."] * (more > 0)]
            raise LimitError(f"--strict: {' '.join(named)}", self)

    def __repr__(self) -> str:
        return repr(self.table)


class Rows(NamedTuple):
    """What is known of every input row, whatever the label."""

    frame: pl.DataFrame  # With `id` and the --subgroup columns.
    words: Array | None  # None if there are no texts.
    flags: pl.Series


class RatedLabel(NamedTuple):
    """The evaluated rows of each --by value of one label, and how many others were left out, by cause."""

    parts: list[Rated]
    left_out: dict[str, int]
    #: The group of each row of the parts in turn, if some group has rows in several parts.
    shared_groups: Array | None = None


def _figures(paired: Paired, use: Use, prefix: str = "") -> Figures:
    return {prefix + key: values for key, values in metrics.measure(paired, use).items()}


def _measurer(rated: Rated, words: Array | None, subgroups: list[Array]) -> Callable[[Array], list[Figures]]:
    """From samples to the figures of all the rows, and then those of each subgroup's rows."""
    by_length = None if words is None else scored_by_length(rated.paired, np.maximum(words[rated.rows], 1))

    def of_samples(counts: Array) -> list[Figures]:
        paired = replace(rated.paired, counts=counts)
        overall = {ROWS: paired.samples.size} | _figures(paired, Use.MODEL)
        if paired.raters is not None:
            overall |= _figures(paired.between_raters, Use.RATERS, "human_")
        if by_length:
            overall |= _figures(replace(by_length, counts=counts), Use.LENGTH, "length_")
        groups = map(paired.subgroup, subgroups)
        return [overall, *({ROWS: group.samples.size} | _figures(group, Use.SUBGROUP) for group in groups)]

    return of_samples


def _measure(label: RatedLabel, words: Array | None, members: dict[Subgroup, Array]) -> list[Measured]:
    found = [judging.subgroups_among(members, rated.rows) for rated in label.parts]
    each = [_measurer(rated, words, [*own.values()]) for rated, own in zip(label.parts, found, strict=True)]
    if label.shared_groups is None:
        measured = [
            metrics.bootstrap(each[seed], rated.groups, seed) for seed, rated in enumerate(label.parts)
        ]
    else:
        measured = metrics.bootstrap_parts(
            each, [len(rated.rows) for rated in label.parts], label.shared_groups
        )
    return [*map(Measured.of, measured, found)]


def _part(rated: Rated, entries: Result) -> Result:
    paired = rated.paired
    part: Result = {"by": rated.by, "task": paired.scale.task, "scale": str(paired.scale)}
    if paired.raters is not None:
        part["rated_twice"] = len(paired.between_raters.human)
    part |= entries | {"review": review_curve([rated])}
    return part | metrics.confusion([paired], rated.classes)


def label_result(label: RatedLabel, rows: Rows, members: dict[Subgroup, Array], about: str = "") -> Result:
    """One label's entry in the results.

    `members` says which input rows are in each subgroup. In notes, `about` follows the label's name.
    """
    whole, each = judging.judge_parts(_measure(label, rows.words, members), members)
    parts = [_part(rated, entries) for rated, entries in zip(label.parts, each, strict=True)]
    name, evaluated = label.parts[0].label, np.concatenate([rated.rows for rated in label.parts])
    result = {
        "label": name,
        "left_out": label.left_out,
        "flags": dict(Counter(flag for cell in rows.flags[evaluated] for flag in split_flags(cell))),
        **whole,
    }
    verdict = judging.verdict(name + about, result, parts, members)
    return result | {
        "review": review_curve(label.parts),
        "notes": [warning for rated in label.parts for warning in rated.warnings] + verdict.past,
        "failures": verdict.failures + judging.unscored(name, result["rows"], label.left_out["not_scored"]),
        "not_judged": verdict.too_small,
        "parts": parts,
    }


def _scores(rated: Rated, rows: Rows) -> pl.DataFrame:
    paired = rated.paired
    lower, upper = np.full((2, len(rated.rows)), np.nan) if paired.bounds is None else paired.bounds
    numbers = {"human": paired.human, "predicted": paired.predicted, "raw": paired.raw}
    numbers |= {
        "lower": lower,
        "upper": upper,
        "doubt": rated.doubt,
        "words": np.full(len(rated.rows), np.nan) if rows.words is None else rows.words[rated.rows],
    }
    return (
        pl.DataFrame(numbers, nan_to_null=True)
        .cast({"words": pl.Int64})
        .select(
            rows.frame["id"][rated.rows],
            pl.lit(rated.label).alias("label"),
            pl.lit(rated.by, pl.String).alias("by"),
            pl.all(),
            rows.flags[rated.rows],
        )
    )


def subgroup_members(frame: pl.DataFrame, columns: Sequence[str]) -> dict[Subgroup, Array]:
    """For each value of each --subgroup column, whether each row has it."""
    members: dict[Subgroup, Array] = {}
    for column in columns:
        values, positions = read_subgroups(frame[column])
        members |= {(column, value): positions == position for position, value in enumerate(values)}
    return members


def evaluate_labels(
    labels: list[RatedLabel], rows: Rows, subgroups: Sequence[str], out_of_fold: bool
) -> Evaluation:
    """Measure scores against ratings, wherever the scores came from. `subgroups` are columns of `rows`."""
    members = subgroup_members(rows.frame, subgroups)
    results = [label_result(label, rows, members) | {"out_of_fold": out_of_fold} for label in labels]
    scores = pl.concat([_scores(rated, rows) for label in labels for rated in label.parts])
    return Evaluation(metrics.defined(results), scores)
