"""Every figure of one label and --by value, on the rows as they are and on bootstrap samples of them."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from prosa.analysis.evaluation.length import predict_from_length
from prosa.analysis.evaluation.ratings import Rated
from prosa.errors import InputError
from prosa.labels.scale import MAX_LEVELS
from prosa.metrics import agreement as metrics
from prosa.metrics.formulas import Samples
from prosa_kernels.jit import Array

#: For each figure, its value and then its bootstrap values.
Figures = dict[str, Array]
#: Among them, the number of rows.
ROWS = "rows"

_TOLERANCE = 1e-3  # Of a step.
_CELLS_AT_ONCE = 1 << 21


class Subgroup(NamedTuple):
    column: str
    value: str
    rows: Array  # Positions in a `Rated`.


def _levels(first: Array, second: Array, origin: float, step: float, always: Array) -> tuple[Array, Array]:
    """The levels that occur or are `always` listed, and each row's cell in their confusion table."""
    steps = np.floor((np.concatenate([first, second, always]) - origin) / step + 0.5)
    levels, positions = np.unique(steps, return_inverse=True)
    if len(levels) > 2 * MAX_LEVELS:
        raise InputError("the labels are not on the model's scale: name another column with --label")
    return origin + step * levels, positions[: len(first)] * len(levels) + positions[len(first) :][
        : len(first)
    ]


def _table(cells: Array, size: int, counts: Array | None = None) -> Array:
    return np.bincount(cells, counts, size * size).reshape(size, size)


def confusion(rated: Rated) -> dict[str, Any]:
    """The confusion table and each level's figures. Nothing on a continuous scale."""
    if not rated.step:
        return {}
    listed = np.arange(len(rated.classes)) if rated.classes else rated.scale.levels
    levels, cells = _levels(rated.human, rated.predicted, listed[0], rated.step, listed)
    names = rated.classes or [f"{level:g}" for level in rated.scale.rounded(levels)]
    table = _table(cells, len(names))
    figures = metrics.per_class(table)
    return {
        "confusion": {"levels": names, "counts": table},
        "per_class": {
            name: {figure: values[level] for figure, values in figures.items()}
            for level, name in enumerate(names)
        },
    }


def _agreement(
    samples: Samples, rated: Rated, human: Array, scores: Array, raw: Array, step: float
) -> Figures:
    figures = {"qwk": samples.qwk(human, scores)} if rated.is_ordered else {}
    if step:
        steps = np.abs(human - scores) / step
        figures["exact"] = samples.mean(steps < _TOLERANCE)
        if rated.is_ordered:
            figures["adjacent"] = samples.mean(steps < 1 + _TOLERANCE)
        levels, cells = _levels(human, scores, 0 if rated.classes else rated.scale.low, step, np.empty(0))
        tables, differs = (
            [_table(cells, len(levels), each) for each in samples.counts],
            1 - np.eye(len(levels)),
        )
        figures["kappa"] = np.array([metrics.kappa(table, differs) for table in tables])
        if rated.classes:
            each = np.array([metrics.per_class(table)["f1"] for table in tables])
            figures["f1_macro"] = np.nansum(each, axis=1) / np.isfinite(each).sum(axis=1)
    if rated.is_ordered:
        figures["r"] = samples.correlation(human, raw)
        figures["rmse"] = np.sqrt(samples.mean((human - raw) ** 2))
    return figures


def _prefixed(prefix: str, figures: Figures) -> Figures:
    return {f"{prefix}_{name}": values for name, values in figures.items()}


def _between_raters(samples: Samples, rated: Rated, raters: Array) -> Figures:
    """The first two raters against each other, and the model against all of the first one's marks."""
    first, second = raters.T[:2]
    once, twice = np.isfinite(first), np.isfinite(first + second)
    both = samples.of(twice)
    human = _agreement(both, rated, first[twice], second[twice], second[twice], rated.rater_step)
    machine = _agreement(
        samples.of(once), rated, first[once], rated.predicted[once], rated.raw[once], rated.step
    )
    compared = ("qwk", "r") if rated.is_ordered else ("kappa",)
    figures = {f"degradation_{name}": human[name] - machine[name] for name in compared}
    if rated.is_ordered:
        human["smd"] = both.smd(first[twice], second[twice], pooled=True)
        figures["prmse"] = samples.prmse(raters, rated.raw)
    return figures | _prefixed("human", human)


def _overall(samples: Samples, rated: Rated, by_length: tuple[Array, Array]) -> Figures:
    figures = {ROWS: samples.size}
    figures |= _agreement(samples, rated, rated.human, rated.predicted, rated.raw, rated.step)
    if rated.is_ordered:
        figures["smd"] = samples.smd(rated.human, rated.raw)
        if rated.step:
            figures["smd_rounded"] = samples.smd(rated.human, rated.predicted)
    if rated.interval is not None:
        human = rated.scale.rounded(rated.human)
        figures["coverage"] = samples.mean((rated.interval[0] <= human) & (human <= rated.interval[1]))
    if rated.raters is not None:
        figures |= _between_raters(samples, rated, rated.raters)
    return figures | _prefixed("length", _agreement(samples, rated, rated.human, *by_length, rated.step))


def _of_subgroups(samples: Samples, rated: Rated, subgroups: list[Subgroup]) -> Iterator[Figures]:
    """`difference` is the group's mean z-score from the model, less that from people."""
    standards = [(each, samples.mean(each), samples.deviation(each)) for each in (rated.raw, rated.human)]
    for *_, rows in subgroups:
        group, human, predicted = samples.of(rows), rated.human[rows], rated.predicted[rows]
        figures = {ROWS: group.size}
        if rated.is_ordered:
            machine, people = ((group.mean(each[rows]) - mean) / sd for each, mean, sd in standards)
            figures |= {"difference": machine - people, "qwk": group.qwk(human, predicted)}
        if rated.step:
            figures["exact"] = group.mean(np.abs(human - predicted) < _TOLERANCE * rated.step)
        yield figures


def measure(rated: Rated, words: Array, groups: Array, subgroups: list[Subgroup], seed: int) -> list[Figures]:
    """The figures of all rows, then of each subgroup. Rows of one of `groups` are resampled together."""
    by_length = predict_from_length(rated, words)
    counts = itertools.chain([np.ones(len(groups))], metrics.resample(groups, seed))
    at_once = 1 + _CELLS_AT_ONCE // max(len(groups), len(rated.scale.levels) ** 2)
    found = []
    with np.errstate(divide="ignore", invalid="ignore"):
        while some := [*itertools.islice(counts, at_once)]:
            samples = Samples(np.array(some))
            found.append([_overall(samples, rated, by_length), *_of_subgroups(samples, rated, subgroups)])
    return [
        {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
        for pieces in zip(*found, strict=True)
    ]
