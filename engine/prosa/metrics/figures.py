"""Every figure, declared once. A new one is a formula here, under `@figure`.

A formula returns a value for each bootstrap sample, and NaN where it is undefined. Results and tables list
the figures in the order of this file, which has the most telling first.
"""

import enum
from collections.abc import Callable, Container
from typing import Literal, NamedTuple

import numpy as np

from prosa.metrics.paired import Paired
from prosa_kernels.jit import Array

#: For each figure's key, its value in each sample.
Figures = dict[str, Array]
Formula = Callable[[Paired], Array]

_TOLERANCE = 1e-3  # Values this share of a step apart are equal.


class Use(enum.Flag):
    """Where a figure is given."""

    #: In the estimates of `train` and `compare`, for a scale with levels, which then count as classes.
    ESTIMATE_OF_LEVELS = enum.auto()
    #: In those estimates, for a label that is a number.
    ESTIMATE_OF_NUMBERS = enum.auto()
    #: In an evaluation: of the model, two raters (`human_`), length alone (`length_`) or a subgroup.
    MODEL = enum.auto()
    RATERS = enum.auto()
    LENGTH = enum.auto()
    SUBGROUP = enum.auto()
    #: Only between two models, of which the earlier stands in the place of the human.
    CHANGE = enum.auto()
    EVERY_SCORER = MODEL | RATERS | LENGTH


class Limit(NamedTuple):
    """The value that a figure usually has to reach, or to stay within."""

    side: Literal["at least", "at most", "within"]
    value: float
    #: Whether only a figure whose interval excludes 0 can be past the limit.
    beyond_chance: bool = False
    #: A figure that is judged in place of this one, wherever both are given.
    yields_to: str | None = None


class Figure(NamedTuple):
    """`title` is as it stands within a sentence. `meaning` is for the glossary of a report."""

    title: str
    meaning: str
    formula: Formula
    uses: Use
    suits: Callable[[Paired], object]
    limit: Limit | None


#: Every figure, by its key in JSON.
FIGURES: dict[str, Figure] = {}


def figure(
    title: str, uses: Use, suits: Callable[[Paired], object], limit: Limit | None = None
) -> Callable[[Formula], Formula]:
    """Declare a figure. The formula's name is its key, and the formula's docstring is its meaning."""

    def declare(formula: Formula) -> Formula:
        FIGURES[formula.__name__] = Figure(title, formula.__doc__ or "", formula, uses, suits, limit)
        return formula

    return declare


def measure(paired: Paired, use: Use) -> Figures:
    """Compute the figures that have this use and suit `paired`. Each has a value for each of its samples.

    >>> from prosa.labels.scale import Scale
    >>> human, model = np.array([1.0, 2, 3, 4]), np.array([1.0, 2, 4, 4])
    >>> measure(Paired(Scale("ordinal", [], 1, 4, 1), human, model, model), Use.MODEL)["exact"]
    array([0.75])
    """
    return measure_only(paired, {key for key, each in FIGURES.items() if use & each.uses})


def measure_only(paired: Paired, keys: Container[str]) -> Figures:
    """Compute those of the named figures that suit `paired`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            key: each.formula(paired) for key, each in FIGURES.items() if key in keys and each.suits(paired)
        }


def _has_no_order(paired: Paired) -> bool:
    return not paired.is_ordered


def _has_order(paired: Paired) -> bool:
    return paired.is_ordered


def _has_steps(paired: Paired) -> bool:
    return bool(paired.step)


def _has_ordered_steps(paired: Paired) -> bool:
    return paired.is_ordered and bool(paired.step)


def _has_classes(paired: Paired) -> bool:
    return bool(paired.scale.classes)


def _has_bounds(paired: Paired) -> bool:
    return paired.bounds is not None


def _has_raters_of_order(paired: Paired) -> bool:
    return paired.raters is not None and paired.is_ordered


def _has_raters_of_classes(paired: Paired) -> bool:
    return paired.raters is not None and not paired.is_ordered


def _within(paired: Paired, steps: int) -> Array:
    return paired.samples.mean(np.abs(paired.human - paired.predicted) / paired.step < steps + _TOLERANCE)


def _degradation(paired: Paired, formula: Formula) -> Array:
    return formula(paired.between_raters) - formula(paired.against_first_rater)


# Some of many subgroups always differ by chance.
@figure("standardised difference", Use.SUBGROUP, _has_order, Limit("within", 0.10, beyond_chance=True))
def difference(paired: Paired) -> Array:
    """A group's mean z-score from the model, less that from people."""
    assert paired.whole is not None
    standards = zip((paired.raw, paired.human), paired.whole.standards, strict=True)
    model, people = (
        (paired.samples.mean(values) - mean) / deviation for values, (mean, deviation) in standards
    )
    return model - people


@figure("gap in agreement", Use.SUBGROUP, _has_no_order, Limit("at least", -0.10, beyond_chance=True))
def exact_gap(paired: Paired) -> Array:
    """A group's exact agreement, less that of all the rows."""
    assert paired.whole is not None
    return _within(paired, 0) - _within(paired.whole, 0)


@figure("QWK", Use.ESTIMATE_OF_LEVELS | Use.EVERY_SCORER | Use.SUBGROUP, _has_order, Limit("at least", 0.70))
def qwk(paired: Paired) -> Array:
    """Quadratic weighted kappa: 1 is perfect agreement, 0 is chance; large misses weigh most."""
    return paired.samples.qwk(paired.human, paired.predicted)


@figure("exact agreement", Use.EVERY_SCORER | Use.SUBGROUP, _has_steps)
def exact(paired: Paired) -> Array:
    """The share of rows to which the model gives the human's label."""
    return _within(paired, 0)


# Estimates give the same figure under the name that it has in machine learning.
FIGURES["accuracy"] = FIGURES["exact"]._replace(title="accuracy", uses=Use.ESTIMATE_OF_LEVELS)


@figure("adjacent agreement", Use.ESTIMATE_OF_LEVELS | Use.EVERY_SCORER, _has_ordered_steps)
def adjacent(paired: Paired) -> Array:
    """The share of rows within one step of the human's label."""
    return _within(paired, 1)


@figure("r", Use.ESTIMATE_OF_NUMBERS | Use.EVERY_SCORER, _has_order)
def r(paired: Paired) -> Array:
    """Pearson's correlation of the unrounded scores with the human's."""
    return paired.samples.correlation(paired.human, paired.raw)


@figure("RMSE", Use.ESTIMATE_OF_NUMBERS | Use.EVERY_SCORER, _has_order)
def rmse(paired: Paired) -> Array:
    """The typical error of the unrounded score, in the label's own points."""
    return np.sqrt(paired.samples.mean((paired.human - paired.raw) ** 2))


@figure("macro F", Use.ESTIMATE_OF_LEVELS | Use.EVERY_SCORER, _has_classes)
def f1_macro(paired: Paired) -> Array:
    """The mean over classes of F, which balances precision and recall."""
    each = paired.totals.f1
    return np.nansum(each, axis=1) / np.isfinite(each).sum(axis=1)


@figure("weighted F", Use.ESTIMATE_OF_LEVELS, _has_classes)
def f1_weighted(paired: Paired) -> Array:
    """The mean over classes of F, in which each class weighs by its rows."""
    return np.nansum(paired.totals.f1 * paired.totals.human, axis=1) / paired.samples.size


# With two classes it equals QWK, whose limit it therefore takes where classes have no order.
@figure(
    "kappa", Use.ESTIMATE_OF_LEVELS | Use.EVERY_SCORER, _has_steps, Limit("at least", 0.70, yields_to="qwk")
)
def kappa(paired: Paired) -> Array:
    """Cohen's kappa: exact agreement beyond chance."""
    totals, rows = paired.totals, paired.samples.size
    by_chance = (totals.human * totals.predicted).sum(axis=1) / rows
    return (totals.hits.sum(axis=1) - by_chance) / (rows - by_chance)


@figure("SMD", Use.MODEL | Use.RATERS, _has_order, Limit("within", 0.15))
def smd(paired: Paired) -> Array:
    """Standardised mean difference: by how many SDs the model is the more lenient."""
    return paired.samples.smd(paired.human, paired.raw, pooled=paired.is_between_raters)


@figure("SMD of rounded scores", Use.MODEL, _has_ordered_steps, Limit("within", 0.15))
def smd_rounded(paired: Paired) -> Array:
    """The same for the scores as they are reported."""
    return paired.samples.smd(paired.human, paired.predicted)


@figure("90% intervals cover", Use.MODEL, _has_bounds)
def coverage(paired: Paired) -> Array:
    """The share of human scores within the model's 90% intervals."""
    assert paired.bounds is not None
    human = paired.scale.rounded(paired.human)
    return paired.samples.mean((paired.bounds[0] <= human) & (human <= paired.bounds[1]))


@figure("degradation of QWK", Use.MODEL, _has_raters_of_order, Limit("at most", 0.10))
def degradation_qwk(paired: Paired) -> Array:
    """How much lower the model's agreement with a rater is than a second rater's."""
    return _degradation(paired, qwk)


@figure("degradation of r", Use.MODEL, _has_raters_of_order, Limit("at most", 0.10))
def degradation_r(paired: Paired) -> Array:
    """How much lower the model's agreement with a rater is than a second rater's."""
    return _degradation(paired, r)


@figure("degradation of kappa", Use.MODEL, _has_raters_of_classes, Limit("at most", 0.10))
def degradation_kappa(paired: Paired) -> Array:
    """How much lower the model's agreement with a rater is than a second rater's."""
    return _degradation(paired, kappa)


@figure("PRMSE", Use.MODEL, _has_raters_of_order)
def prmse(paired: Paired) -> Array:
    """How well the model predicts the true score, free of the raters' own error."""
    assert paired.raters is not None
    return paired.samples.prmse(paired.raters, paired.raw)


@figure("mean change", Use.CHANGE, _has_order)
def mean_change(paired: Paired) -> Array:
    """By how many points the unrounded scores rise, on average."""
    return paired.samples.mean(paired.raw - paired.human)


@figure("mean size of change", Use.CHANGE, _has_order)
def mean_distance(paired: Paired) -> Array:
    """By how many points an unrounded score moves, up or down, on average."""
    return paired.samples.mean(np.abs(paired.raw - paired.human))


@figure("ratio of SDs", Use.CHANGE, _has_order)
def sd_ratio(paired: Paired) -> Array:
    """Under 1, the new scores lie closer together, so that fewer texts get the top and bottom ones."""
    return paired.samples.deviation(paired.raw) / paired.samples.deviation(paired.human)


@figure("share higher", Use.CHANGE, _has_ordered_steps)
def higher(paired: Paired) -> Array:
    """The share of rows whose reported score goes up."""
    return paired.samples.mean(paired.predicted - paired.human > _TOLERANCE * paired.step)


@figure("share lower", Use.CHANGE, _has_ordered_steps)
def lower(paired: Paired) -> Array:
    """The share of rows whose reported score goes down."""
    return paired.samples.mean(paired.human - paired.predicted > _TOLERANCE * paired.step)
