"""How each index varies with a label."""

import numpy as np
import polars as pl
from scipy import special

from prosa import metrics
from prosa.learners.folds import number
from prosa.training.examples import Examples
from prosa.training.targets import Target
from prosa_kernels.jit import Array

_MOST_LISTED_LEVELS = 13


def _residuals(values: Array, *predictors: Array) -> Array:
    table = np.column_stack([np.ones(len(values)), *predictors])
    return values - table @ np.linalg.lstsq(table, values)[0]


def _test(index: Array, label: Array, controls: list[Array], groups: Array) -> tuple[float, float]:
    """r, or for unordered classes η, and its p; both with `controls` partialled out.

    `label` has one column, or one for each class but the first. Where rows share groups the test is
    cluster-robust, because copies and units of one essay are not independent evidence.
    """
    own = _residuals(index, *controls)
    if (
        len(index) <= label.shape[1] + len(controls) + 1
        or own @ own <= 1e-10 * len(index) * index.var()
        or not np.ptp(index)
    ):
        return np.nan, np.nan
    label = _residuals(label, *controls)
    slopes, _, rank, _ = np.linalg.lstsq(label, own, rcond=1e-9)
    errors = own - label @ slopes
    if not rank or np.abs(label).max() < 1e-9:
        return np.nan, np.nan
    explained = min(max(1 - (errors @ errors) / (own @ own), 0), 1 - 1e-15)
    strength = np.sqrt(explained) * (np.sign(slopes[0]) if label.shape[1] == 1 else 1)
    freedom = len(index) - rank - len(controls) - 1
    statistic = explained / (1 - explained) * freedom / rank
    if (clusters := groups.max() + 1) < len(index):
        # The score test: under no relation, each group's sum has mean zero.
        sums = np.column_stack([np.bincount(groups, column * own) for column in label.T])
        total, freedom = sums.sum(axis=0), clusters - rank
        if freedom < 1:
            return strength, np.nan
        spread = np.atleast_2d(np.cov(sums.T))
        statistic = total @ np.linalg.pinv(spread) @ total / clusters * freedom / (rank * (clusters - 1))
    return strength, special.fdtrc(rank, freedom, statistic)


def describe_target(examples: Examples, target: Target) -> pl.DataFrame:
    """One row per index, the most strongly related first."""
    features, scale = examples.features, target.scale
    table = features.dense[target.rows].astype(np.float64)
    words = table[:, features.names.index("words")]
    unordered = scale.task == "class" and len(scale.classes) > 2
    label = np.eye(len(scale.classes))[target.values.astype(int), 1:] if unordered else target.values[:, None]
    tests = []
    for values in table.T:
        rows = np.flatnonzero(~np.isnan(values))
        arguments = values[rows], label[rows]
        groups = number(target.groups[rows])
        # Indices such as TTR follow the logarithm of length; counts follow length itself.
        lengths = [words[rows], np.log(words[rows])]
        tests.append(
            [*_test(*arguments, [], groups), *_test(*arguments, lengths, groups)]
            if len(rows)
            else [np.nan] * 4
        )
    strength, p_value, controlled, p_controlled = np.array(tests).T
    columns = {"rows": (~np.isnan(table)).sum(axis=0), **_moments(table, "")}
    if len(scale.levels) <= _MOST_LISTED_LEVELS or scale.classes:
        for level, name in enumerate(scale.level_names):
            columns |= _moments(table[scale.level_of(target.values) == level], f"_{name}")
    columns |= {"r": strength, "p": p_value, "p_adjusted": metrics.holm(p_value)}
    columns |= {
        "r_controlled": controlled,
        "p_controlled": p_controlled,
        "p_controlled_adjusted": metrics.holm(p_controlled),
    }
    named = {"label": target.label.name} | ({} if target.by is None else {"by": target.by})
    frame = pl.DataFrame(
        {**named, "index": features.names, "statistic": "eta" if unordered else "r", **columns},
        nan_to_null=True,
    )
    return frame.sort(pl.col("r").abs(), descending=True, nulls_last=True, maintain_order=True)


def _moments(table: Array, suffix: str) -> dict[str, Array]:
    known = (~np.isnan(table)).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(table, axis=0) / known
        variance = np.nansum((table - mean) ** 2, axis=0) / np.maximum(known - 1, 0)
    return {f"mean{suffix}": mean, f"sd{suffix}": np.sqrt(variance)}
