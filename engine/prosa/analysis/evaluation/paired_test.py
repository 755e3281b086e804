"""Which of two models agrees better with people, on the same rows."""

import functools
from collections.abc import Container
from dataclasses import replace

import numpy as np

from prosa import metrics
from prosa.analysis.evaluation.alignment import Aligned, with_classes
from prosa.analysis.evaluation.judging import ROWS, Result, mean_of
from prosa.analysis.evaluation.ratings import Rated, positions_of
from prosa.analysis.evaluation.scores import Writers
from prosa.corpus.numbers import to_number
from prosa.labels.scale import Scale
from prosa.metrics import FIGURES, Figures, Paired
from prosa.metrics.resampling import FEWEST_GROUPS
from prosa_kernels.jit import Array

_TESTED = ("qwk", "exact", "r", "rmse", "f1_macro", "kappa")
#: The first of these that all parts have decides. One figure, fixed beforehand, keeps the error rate at 5%.
_DECIDING = ("qwk", "kappa", "r")
#: On very many rows, even a loss this small is more than chance. It fails no model.
_NEGLIGIBLE = 0.01


def _human(rated: list[Rated], size: int, classes: list[str]) -> Array:
    """Each input row's label, with a class as its position in `classes`."""
    human = np.full(size, np.nan)
    for each in rated:
        values = each.paired.human
        if each.classes:
            places = positions_of(each.classes, classes) if classes else [*map(to_number, each.classes)]
            values = np.array(places, np.float64)[values.astype(int)]
        human[each.rows] = values
    return human


def labels_of(part: Aligned, rated: list[Rated], size: int) -> tuple[Scale, Array]:
    """The part's scale with any classes that only people used, and its rows' labels on that."""
    scale = part.new.scale
    for each in rated if scale.classes else ():
        scale = replace(scale, classes=with_classes(scale.classes, each.classes))
    return scale, _human(rated, size, scale.classes)[part.rows]


def _of_samples(pair: list[Paired], keys: Container[str], counts: Array) -> list[Figures]:
    new, old = (metrics.measure_only(replace(each, counts=counts), keys) for each in pair)
    # A sample in which a figure is undefined for one model counts for neither.
    known = {key: np.isfinite(new[key] + old[key]) for key in new}
    return [
        {key: np.where(known[key], own[key], np.nan) for key in own} | {ROWS: counts.sum(axis=1)}
        for own in (new, old)
    ]


def paired_test(parts: list[Aligned], rated: list[Rated], writers: Writers) -> Result:
    """Both models' agreement with the labels, and the difference, on the same samples of whole groups.

    A writer's rows are drawn together even where they have different --by values.
    """
    rows, pairs = [], []
    for part in parts:
        scale, human = labels_of(part, rated, len(writers.groups))
        if len(known := np.flatnonzero(np.isfinite(human))):
            sides = part.new.take(known), part.old.take(known)
            pairs.append([Paired(scale, human[known], side.predicted, side.raw) for side in sides])
            rows.append(part.rows[known])
    keys = _TESTED if all(part.is_one_scale for part in parts) else ("r",)
    groups = writers.groups[np.concatenate(rows)]
    measures = [functools.partial(_of_samples, pair, keys) for pair in pairs]
    measured = metrics.bootstrap_parts(measures, [*map(len, rows)], groups)
    new, old = (mean_of(list(side)) for side in zip(*measured, strict=True))
    figures = {}
    for key in (key for key in keys if key in new):
        difference, low, high, p = metrics.bootstrap_t_test(new[key] - old[key], groups)
        figures[key] = {"model": new[key][0], "against": old[key][0], "difference": difference}
        figures[key] |= {"low": low, "high": high, "p": p}
    deciding = next(key for key in _DECIDING if key in figures)
    return {"rows": len(groups), "groups": len(np.unique(groups)), "deciding": deciding, "figures": figures}


def decide(tests: list[Result]) -> None:
    """Give each label's test its `verdict`, with Holm's correction for the number of labels."""
    deciding = [test["figures"][test["deciding"]] for test in tests]
    adjusted = metrics.holm(np.array([figure["p"] for figure in deciding]))
    for test, figure, p in zip(tests, deciding, adjusted, strict=True):
        found = "better" if figure["difference"] > 0 else "worse"
        verdict = "untested" if np.isnan(p) else found if p < metrics.LEVEL else "no clear difference"
        test |= {"p_adjusted": p, "verdict": verdict}
        test["past_limit"] = verdict == "worse" and figure["difference"] < -_NEGLIGIBLE


def describe_failure(name: str, test: Result) -> str | None:
    """Why the new model does not pass its test, if it does not."""
    figure, title = test["figures"][test["deciding"]], FIGURES[test["deciding"]].title
    if test["past_limit"]:
        p = "< 0.001" if test["p_adjusted"] < 0.001 else f"= {test['p_adjusted']:.3f}"
        fall = f"from {figure['against']:.3f} to {figure['model']:.3f}"
        return f"{name}: {title} with people falls {fall} (p {p})."
    if test["verdict"] != "untested":
        return None
    if test["groups"] < FEWEST_GROUPS:
        return f"{name}: the paired test takes {FEWEST_GROUPS} independent writers, and has {test['groups']}."
    return f"{name}: the paired test cannot be made, since {title} is undefined."
