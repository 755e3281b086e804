"""Measures of agreement, as every page that has them shows them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from prosa.corpus.messages import counted
from prosa.labels.scale import Prediction
from prosa.report import plots
from prosa.report.methods import joined
from prosa.report.page import Block, Cell, Plot, Table, Tiles, show_interval
from prosa_kernels.jit import Array

Result = Mapping[str, Any]

_EXACT = ("Exact agreement", "The share of rows to which the model gives the human's label.")
_DEGRADATION = "How much lower the model's agreement with a rater is than a second rater's."
#: Each figure's name and meaning, the most telling first.
FIGURES = {
    "difference": ("Difference", "A group's mean z-score from the model, less that from people."),
    "qwk": ("QWK", "Quadratic weighted kappa: 1 is perfect agreement, 0 is chance; large misses weigh most."),
    "accuracy": _EXACT,
    "exact": _EXACT,
    "adjacent": ("Adjacent agreement", "The share of rows within one step of the human's label."),
    "r": ("r", "Pearson's correlation of the unrounded scores with the human's."),
    "rmse": ("RMSE", "The typical error of the unrounded score, in the label's own points."),
    "f1_macro": ("Macro F", "The mean over classes of F, which balances precision and recall."),
    "kappa": ("Kappa", "Cohen's kappa: exact agreement beyond chance."),
    "smd": ("SMD", "Standardised mean difference: by how many SDs the model is the more lenient."),
    "smd_rounded": ("SMD, rounded scores", "The same for the scores as they are reported."),
    "coverage": ("Coverage", "The share of human scores within the model's 90% intervals."),
    "degradation_qwk": ("Degradation of QWK", _DEGRADATION),
    "degradation_r": ("Degradation of r", _DEGRADATION),
    "degradation_kappa": ("Degradation of kappa", _DEGRADATION),
    "prmse": ("PRMSE", "How well the model predicts the true score, free of the raters' own error."),
}
#: Further --by values get figures, but no plots.
MOST_PLOTTED = 12
_MOST_TILES = 5
_MOST_LEVELS = 30


def figures_of(result: Result) -> list[str]:
    return [figure for figure in FIGURES if result.get(figure) is not None and figure != "coverage"]


def figure_cell(result: Result, figure: str, alert: bool = False) -> Cell:
    return Cell(result.get(figure), show_interval(result.get("intervals", {}).get(figure)), alert)


def figure_tiles(result: Result) -> Tiles:
    return Tiles(
        {FIGURES[figure][0]: figure_cell(result, figure) for figure in figures_of(result)[:_MOST_TILES]}
    )


def glossary(figures: Iterable[str]) -> Table:
    return Table(["figure", "meaning"], [FIGURES[name] for name in figures], folded="What the figures mean")


def parts_table(heading: str, parts: Mapping[str, Result], caption: str = "") -> Table:
    figures = [figure for figure in FIGURES if any(figure in figures_of(part) for part in parts.values())]
    rows = [[name, part["rows"], *(figure_cell(part, f) for f in figures)] for name, part in parts.items()]
    return Table([heading, "rows", *(FIGURES[figure][0] for figure in figures)], rows, caption)


def describe_recipe(result: Result) -> str:
    features = joined(result["features"].split(",")) if result["features"] else "no"
    steps = [f'"{result["label"]}" was predicted by the {result["learner"]} learner from {features} features']
    if result.get("select") not in (None, "none"):
        steps.append(f"selected by {result['select']}")
    if result.get("hierarchy"):
        steps.append(f"in the hierarchy {result['hierarchy']}")
    if result.get("balance"):
        steps.append("with the classes balanced")
    return ", ".join(steps) + "."


def describe_validation(result: Result) -> str:
    first = result.get("per_value", [result])[0]
    if "per_split" in first:
        return f"{counted(result['rows'], 'test row')} of a given split"
    repeats = f"{first['repeats']} repeats of " if first["repeats"] > 1 else ""
    return f"{repeats}{first['folds']}-fold cross-validation on {counted(result['rows'], 'row')}"


def agreement_plots(label: str, part: Result, scores: tuple[Array, Prediction] | None) -> list[Block]:
    """Confusion and distributions; with `scores` (the true and the predicted), calibration too."""
    blocks: list[Block] = []
    if "confusion" in part:
        levels, counts = part["confusion"]["levels"], np.array(part["confusion"]["counts"], float)
        counts /= part.get("repeats", 1)
        series = {"human": counts.sum(axis=1), "model": counts.sum(axis=0)}
        totals = {name: np.rint(sums).astype(int).tolist() for name, sums in series.items()}
        blocks += [
            Plot(
                plots.confusion(levels, counts),
                "Rows by human and model label. In the outlined cells they agree.",
            ),
            Plot(plots.distribution(levels, totals, label), "How often each label was given."),
        ]
    if scores is None:
        return blocks
    truth, prediction = scores
    if prediction.probabilities is None:
        svg = plots.calibration(prediction.raw, truth, ("model's raw estimate", "mean human score"))
        caption = "Calibration: on the dashed line, a score means what it says. Bars are 95% intervals."
        errors = plots.histograms({"model minus human": prediction.raw - truth}, wide=False)
        return [*blocks, Plot(svg, caption), Plot(errors, "The errors of the unrounded scores.")]
    right = (prediction.predicted == truth).astype(float)
    svg = plots.calibration(
        prediction.probabilities.max(axis=1), right, ("model's probability", "share right")
    )
    return [*blocks, Plot(svg, "Calibration: on the dashed line, the model is as sure as it should be.")]


def class_table(part: Result) -> list[Block]:
    if not 0 < len(classes := part.get("per_class", {})) <= _MOST_LEVELS:
        return []
    rows = [[name, each["precision"], each["recall"], each["f1"]] for name, each in classes.items()]
    caption = (
        "Precision: how often the model is right when it gives this label. Recall: how many of them it finds."
    )
    return [Table(["label", "precision", "recall", "F"], rows, caption, folded="Each label")]
