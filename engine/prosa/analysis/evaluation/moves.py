"""How the scores of single texts move from one model to the other."""

import numpy as np
import polars as pl

from prosa.analysis.evaluation.alignment import Aligned, Side
from prosa.analysis.evaluation.judging import Result
from prosa.analysis.evaluation.scores import Scores
from prosa.labels.scale import Scale
from prosa.model.calibration import reaches
from prosa_kernels.jit import Array

_PERCENTILES = (0, 5, 25, 50, 75, 95, 100)
_MOST_LISTED = 10


def _transitions(new: Side, old: Side) -> list[Result]:
    pairs, counts = np.unique(np.column_stack([old.predicted, new.predicted]), axis=0, return_counts=True)
    return [
        {"from": old.named(before), "to": new.named(after), "rows": count}
        for (before, after), count in zip(pairs, counts, strict=True)
    ]


def _levels(side: Side) -> list[str | float]:
    return [*map(side.named, np.unique(side.predicted))]


def describe_moves(part: Aligned) -> Result:
    """The entries of one --by value that are plain counts, and so have no interval."""
    new, old, scale = part.new, part.old, part.new.scale
    moves: Result = {"by": part.by, "scale": str(part.scales[0]), "against_scale": str(part.scales[1])}
    moves["one_scale"] = part.is_one_scale
    if part.is_ordered:
        changes = np.percentile(part.change, _PERCENTILES)
        moves["percentiles"] = dict(zip(map(str, _PERCENTILES), changes, strict=True))
    if all(side.scale.classes or side.scale.step for side in (new, old)):
        both = new._replace(predicted=np.append(new.predicted, old.predicted))
        levels = [_levels(both if part.is_one_scale else side) for side in (old, new)]
        moves["transitions"] = {"from": levels[0], "to": levels[1], "cells": _transitions(new, old)}
        if part.is_ordered and part.is_one_scale:
            steps, counts = np.unique(scale.rounded(new.predicted - old.predicted), return_counts=True)
            moves["points"] = [{"change": step, "rows": n} for step, n in zip(steps, counts, strict=True)]
    if part.cut is not None and np.isfinite(part.cut):
        now, before = (reaches(scale, side.predicted, part.cut) for side in (new, old))
        moves["cut"] = {
            "value": new.named(part.cut),
            "passed_before": before.sum(),
            "pass_now": now.sum(),
            "gained": (now & ~before).sum(),
            "lost": (before & ~now).sum(),
        }
    return moves


def _as_written(scale: Scale, values: Array) -> pl.Series:
    numbers = pl.Series(values, dtype=pl.Float64, nan_to_null=True)
    return pl.Series(scale.classes).gather(numbers.cast(pl.Int64)) if scale.classes else numbers


def moves_frame(scores: Scores, part: Aligned, scale: Scale, human: Array) -> pl.DataFrame:
    """A row for each compared text, with classes by name. `human` is on `scale`."""
    columns = {
        "against": _as_written(part.old.scale, part.old.predicted),
        "predicted": _as_written(part.new.scale, part.new.predicted),
        "change": part.change,
        "human": _as_written(scale, human),
    }
    return pl.DataFrame(columns).select(
        scores.rows.frame["id"][part.rows],
        pl.lit(scores.name).alias("label"),
        pl.lit(part.by, pl.String).alias("by"),
        pl.all(),
        scores.rows.flags[part.rows],
    )


def largest_moves(parts: list[Aligned], frames: list[pl.DataFrame]) -> list[Result]:
    """The texts that move most. Each change counts in the SDs of its own --by value."""
    sizes = []
    for part in parts:
        if part.is_ordered:
            own = part.new.scale
            # A few rows say little of their SD, for which a sixth of the scale's range then stands in.
            least = (len(own.classes) - 1 if own.classes else own.high - own.low) / 6
            sizes.append(np.abs(part.change) / (max(part.old.raw.std(), least) or 1))
        else:
            sizes.append(part.change + (part.new.predicted != part.old.predicted))
    size = np.concatenate(sizes)
    chosen = np.argsort(-size, kind="stable")[:_MOST_LISTED]
    return pl.concat(frames, how="vertical_relaxed")[chosen[size[chosen] > 1e-9]].drop("label").to_dicts()
