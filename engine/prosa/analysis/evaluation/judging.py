"""From bootstrapped figures to a verdict: what is past its limit, and what could not be judged."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from prosa import metrics
from prosa.corpus.messages import counted
from prosa.labels.cells import sample
from prosa.labels.groups import title_of
from prosa.metrics import FIGURES, Figures, Use
from prosa_kernels.jit import Array

Result = dict[str, Any]
#: A --subgroup column and one of its values.
Subgroup = tuple[str, str]

FEWEST_JUDGED = 10  # Fewer rows get no interval, which would be far too narrow, and raise no alarm.
ROWS = "rows"  # Kept among the figures, since the number of rows differs from sample to sample.
#: With a larger share of the rows unscored, the figures of the others cannot vouch for a scorer.
_MOST_UNSCORED = 0.2
_UNJUDGED = {"low": np.nan, "high": np.nan, "past_limit": False}
_OF_TWO_RATERS = "degradation_"


class Measured(NamedTuple):
    """The bootstrapped figures of some rows, and those of each subgroup among them."""

    overall: Figures
    subgroups: dict[Subgroup, Figures]

    @classmethod
    def of(cls, figures: list[Figures], subgroups: Iterable[Subgroup]) -> "Measured":
        return cls(figures[0], dict(zip(subgroups, figures[1:], strict=True)))


class Verdict(NamedTuple):
    """Sentences about one label."""

    past: list[str]
    #: What had to be judged and could not be.
    lacking: list[str]
    #: The --by values and subgroups that were passed over.
    too_small: list[str]

    @property
    def failures(self) -> list[str]:
        return self.past + self.lacking


def subgroups_among(members: dict[Subgroup, Array], rows: Array) -> dict[Subgroup, Array]:
    """The positions in `rows` of each subgroup that has any of them."""
    found = {subgroup: np.flatnonzero(is_in[rows]) for subgroup, is_in in members.items()}
    return {subgroup: own for subgroup, own in found.items() if len(own)}


def mean_of(parts: list[Figures]) -> Figures:
    """Each part weighs by its rows, in the samples in which its figure is defined."""
    if len(parts) == 1:
        return parts[0]
    means = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        values, rows = (np.array([part[key] for part in parts if name in part]) for key in (name, ROWS))
        known = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            means[name] = (np.where(known, values, 0) * rows).sum(axis=0) / (rows * known).sum(axis=0)
    return means | {ROWS: np.sum([part[ROWS] for part in parts], axis=0)}


def _judged(figures: Figures) -> Result:
    rows = int(figures[ROWS][0])
    unjudged = _UNJUDGED if rows < FEWEST_JUDGED else {}
    entries = {
        key: metrics.judge(key, each, figures) | unjudged for key, each in figures.items() if key != ROWS
    }
    return {"rows": rows, "figures": entries}


def _chances(measured: Measured) -> int:
    """How many subgroups could stand out by chance. The two of a column mirror each other."""
    sizes = Counter(
        column for (column, _), own in measured.subgroups.items() if own[ROWS][0] >= FEWEST_JUDGED
    )
    return sum(1 if size == 2 else size for size in sizes.values())


def _entries(measured: Measured, chances: int) -> Result:
    """The `rows`, `figures` and `subgroups` of a label, or of one of its --by values."""
    listed = []
    for (column, value), own in measured.subgroups.items():
        group: Result = {"column": column, "value": value} | _judged(own)
        for key, entry in group["figures"].items():
            # A limit for all rows does not hold for a group, whose narrower range lowers its QWK.
            if Use.MODEL in FIGURES[key].uses:
                entry |= {"limit": None, "past_limit": False}
            elif entry["past_limit"] and chances > 1:
                # Bonferroni's correction. Without it, a fair model would fail on most sets of 20 schools.
                test = metrics.bootstrap_t_test(own[key], np.arange(group["rows"]))
                entry["past_limit"] = test.p * chances < metrics.LEVEL
        listed.append(group)
    return _judged(measured.overall) | {"subgroups": listed}


def judge_parts(parts: list[Measured], subgroups: Iterable[Subgroup]) -> tuple[Result, list[Result]]:
    """The entries of the mean over the --by values, and those of each value."""
    found = {key: [part.subgroups[key] for part in parts if key in part.subgroups] for key in subgroups}
    whole = Measured(
        mean_of([part.overall for part in parts]), {key: mean_of(own) for key, own in found.items() if own}
    )
    chances = sum(map(_chances, parts))
    return _entries(whole, _chances(whole)), [_entries(part, chances) for part in parts]


def _past(title: str, result: Result) -> list[str]:
    notes = metrics.limit_notes(title, result["figures"])
    for group in result["subgroups"]:
        subject = f"{title}, {group['column']} = {group['value']} (n = {group['rows']})"
        notes += metrics.limit_notes(subject, group["figures"])
    return notes


def _undefined(title: str, result: Result) -> list[str]:
    titles = [
        FIGURES[key].title
        for key, entry in result["figures"].items()
        if entry["limit"] is not None and np.isnan(entry["value"]) and not key.startswith(_OF_TWO_RATERS)
    ]
    return [f"{title}: {' and '.join(titles)} cannot be computed, for lack of variation."] * bool(titles)


def _second_rater(name: str, result: Result, parts: Sequence[Result]) -> list[str]:
    """A few double ratings raise no alarm, however many rows have one rating."""
    if "rated_twice" not in parts[0]:
        return []
    twice = sum(part["rated_twice"] for part in parts)
    for each, count in [(result, twice), *((part, part["rated_twice"]) for part in parts)]:
        for key, entry in each["figures"].items():
            if count < FEWEST_JUDGED and key.startswith((_OF_TWO_RATERS, "human_")):
                entry |= _UNJUDGED
    values = [entry["value"] for key, entry in result["figures"].items() if key.startswith(_OF_TWO_RATERS)]
    if twice >= FEWEST_JUDGED and np.isfinite(values).all():
        return []
    return [f"{name}: degradation cannot be judged on the {counted(twice, 'row')} with two ratings."]


def verdict(name: str, result: Result, parts: Sequence[Result], subgroups: Iterable[Subgroup]) -> Verdict:
    """Judge a label's entries and those of its --by values. Small parts and groups are passed over."""
    lacking = _second_rater(name, result, parts)
    if result["rows"] < FEWEST_JUDGED:
        few = f"{name}: nothing can be judged on {counted(result['rows'], 'row')}; it takes {FEWEST_JUDGED}."
        return Verdict([], [few], [])
    past, small = _past(name, result), []
    lacking += _undefined(name, result)
    for part in parts if len(parts) > 1 else ():
        title = title_of(name, part["by"])
        past += _past(title, part)
        if part["rows"] < FEWEST_JUDGED:
            small.append(part["by"])
        else:
            lacking += _undefined(title, part)
    for column in dict.fromkeys(column for column, _ in subgroups):
        groups = [group for group in result["subgroups"] if group["column"] == column]
        judged = [group for group in groups if group["rows"] >= FEWEST_JUDGED]
        small += [f"{column} = {group['value']}" for group in groups if group["rows"] < FEWEST_JUDGED]
        if len(groups) < 2 or not judged:
            lacking.append(
                f"{name}: --subgroup {column} cannot be judged, since it takes two groups, and "
                f"{FEWEST_JUDGED} rows in one."
            )
    passed_over = f"{name}: not judged, with fewer than {FEWEST_JUDGED} rows: {sample(small, 20)}."
    return Verdict(past, lacking, [passed_over] * bool(small))


def unscored(name: str, scored: int, missed: int) -> list[str]:
    """The failure of a scorer that left out too many of the rows, if it did."""
    if missed <= _MOST_UNSCORED * (scored + missed):
        return []
    return [f"{name}: {missed:,} of {scored + missed:,} rows have no score, over {_MOST_UNSCORED:.0%}."]
