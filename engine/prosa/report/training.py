"""The pages of `train` and `compare`: how well each model does on rows that it has not seen."""

import functools
import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from prosa.analysis.evaluation.summary import Evaluation
from prosa.extraction import catalogue
from prosa.model.trained import TrainedModel
from prosa.report import plots
from prosa.report.drivers import driver_sections
from prosa.report.evaluation import describe_limits, evaluation_sections
from prosa.report.figures import (
    FIGURES,
    MOST_PLOTTED,
    Result,
    agreement_plots,
    class_table,
    describe_recipe,
    describe_validation,
    figure_cell,
    figure_tiles,
    figures_of,
    glossary,
    parts_table,
)
from prosa.report.methods import describe_processing, joined, methods_section, name_inputs
from prosa.report.page import Block, Cell, Page, Plot, Section, Table, show, show_share
from prosa.training.assemble import Training
from prosa.training.cross_validation import Outcome
from prosa.training.estimates import group_outcomes

_MOST_FEATURES = 30
_SIGNIFICANT = 0.05


def _methods(training: Training, results: Sequence[Result], sentences: Sequence[str]) -> Section:
    examples, first = training.examples, results[0]
    part = first.get("per_value", [first])[0]
    tested = {row for outcome in training.outcomes for row in outcome.target.rows.tolist()}
    left_out = len(examples.frame) - len(tested)
    seed = training.outcomes[0].candidate.seed
    paragraph = [
        describe_processing(examples.options, examples.versions),
        f"Rows without a usable text or label ({left_out:,} of {len(examples.frame):,}) were left out."
        * bool(left_out),
        f"Accuracy was estimated by {describe_validation(first)} (seed {seed}).",
        "Related rows, such as those of one writer or with the same text, were held out together."
        * (part["groups"] < part["rows"]),
        f"{first['near_copies']:,} rows were near-copies of another, such as its drafts."
        * bool(first["near_copies"]),
        "Vocabulary, scaling and feature selection were fitted on the training rows alone.",
        f"Each value of {examples.columns.by} had its own model, and figures are weighted means."
        * bool(examples.columns.by),
        "Intervals are 95% percentile bootstrap intervals of the held-out predictions.",
        "QWK is the quadratic weighted kappa (Cohen 1968)." * any("qwk" in result for result in results),
        *sentences,
    ]
    used = set(examples.features.names)
    return methods_section(
        paragraph, examples.versions, [index for index in catalogue() if index.name in used]
    )


def _details(label: str, part: Result, outcome: Outcome) -> list[Block]:
    truth = outcome.target.values[outcome.target.tested]
    blocks = [*agreement_plots(label, part, (truth, outcome.predictions[0])), *class_table(part)]
    if len(part.get("per_split", ())) > 1:
        blocks.append(parts_table("split", part["per_split"]))
    if selection := part.get("selection"):
        shares = list(selection["share_of_folds"].items())
        caption = (
            f"{selection['mean_size']:.1f} features a fold, {len(shares):,} in all. The choices of two folds "
            f"overlap by {show(selection['stability'])} (Jaccard)."
        )
        rows = [[name, show_share(share, 1)] for name, share in shares[:_MOST_FEATURES]]
        blocks.append(Table(["feature", "folds that chose it"], rows, caption, folded="Selected features"))
    if trees := part.get("trees"):
        blocks.append(Table(["hierarchy", "folds that chose it"], list(trees["folds"].items())))
    return blocks


def _result_sections(title: str, result: Result, outcomes: list[Outcome]) -> list[Section]:
    label = result["label"]
    scale = f" The scale is {result['scale']}." if "scale" in result else ""
    coverage = result.get("coverage")
    covered = f" The 90% intervals held {show_share(coverage, 1)} of the human scores." if coverage else ""
    blocks: list[Block] = [
        f"Agreement with human labels on held-out rows, with 95% intervals.{scale}{covered}",
        figure_tiles(result),
    ]
    if "per_value" not in result:
        return [
            Section(title, [*blocks, *_details(label, result, outcomes[0]), glossary(figures_of(result))])
        ]
    parts = {part["by"]: part for part in result["per_value"]}
    table = parts_table("value", parts, "The figures above are the means of these, weighted by their rows.")
    return [
        Section(title, [*blocks, table, glossary(figures_of(result))]),
        *(
            Section(f"{label}: {name}", _details(label, part, outcome))
            for (name, part), outcome in itertools.islice(
                zip(parts.items(), outcomes, strict=True), MOST_PLOTTED
            )
        ),
    ]


def training_page(
    training: Training, model: TrainedModel, evaluation: Evaluation, inputs: Sequence[str]
) -> Page:
    """`evaluation` is of the out-of-fold scores."""
    results = model.estimates
    sections = []
    for result, judged, outcomes in zip(
        results, evaluation.results, group_outcomes(training.outcomes), strict=True
    ):
        parts = zip(result.get("per_value", [result]), outcomes, strict=True)
        found = {outcome.target.by: (result["label"], part, outcome) for part, outcome in parts}
        sections += evaluation_sections(judged, functools.partial(_details_by_value, found))
    is_repeated = len(training.outcomes[0].target.folds) > 1
    sentences = [
        *map(describe_recipe, results),
        "The figures here are of the first repeat." * is_repeated,
        describe_limits(evaluation.results),
    ]
    return Page(
        f"Model: {joined(result['label'] for result in results)}",
        f"Trained on {name_inputs(inputs)}; {describe_validation(results[0])}",
        [*sections, *driver_sections(model.heads), _methods(training, results, sentences)],
    )


def _details_by_value(found: Mapping[str | None, tuple[str, Result, Outcome]], judged: Result) -> list[Block]:
    label, part, outcome = found[judged["by"]]
    return _details(label, {**part, **judged, "repeats": 1}, outcome)


def comparison_page(training: Training, results: Sequence[Result], inputs: Sequence[str]) -> Page:
    sections = []
    for label, group in itertools.groupby(results, lambda result: result["label"]):
        cells = list(group)
        best = next(
            outcomes
            for outcomes in group_outcomes(training.outcomes)
            if outcomes[0].target.label.name == label
            and outcomes[0].candidate.describe().items() <= cells[0].items()
        )
        sections.append(Section(f"Ranking: {label}", _ranking(cells)))
        sections += _result_sections(f"The best for {label}: {cells[0]['learner']}", cells[0], best)
    tests = (
        "Every combination had the same folds, and was compared with the best by a paired t-test, corrected "
        "for overlapping training sets (Nadeau & Bengio 2003) and for multiple comparisons (Holm 1979). "
        "The best of many estimates is somewhat optimistic."
    )
    return Page(
        f"Learners compared: {joined(dict.fromkeys(result['label'] for result in results))}",
        f"{name_inputs(inputs)}; {describe_validation(results[0])}",
        [*sections, _methods(training, results, [tests])],
    )


def _ranking(cells: list[Result]) -> list[Block]:
    main = "rmse" if "rmse" in cells[0] else "accuracy"
    heading = f"{FIGURES[main][0]} ({'lower' if main == 'rmse' else 'higher'} is better)"
    varied = [name for name in ("select", "hierarchy") if len({c[name] for c in cells if c["features"]}) > 1]

    def features(cell: Result) -> str:
        return (cell["features"] or "none").replace(",", " + ")

    def method(cell: Result) -> str:
        return ", ".join(
            [cell["learner"], *(cell[name] for name in varied if cell[name] not in (None, "none"))]
        )

    blocks: list[Block] = []
    fitted = [cell for cell in cells if cell["features"]]
    rows, columns = (list(dict.fromkeys(map(name, fitted))) for name in (method, features))
    if len(rows) > 1 and len(columns) > 1:
        values = np.full((len(rows), len(columns)), np.nan)
        for cell in fitted:
            values[rows.index(method(cell)), columns.index(features(cell))] = cell[main]
        svg = plots.grid(rows, [name.replace(" + ", " +\n") for name in columns], values, main != "rmse")
        blocks.append(Plot(svg, f"{heading} of each learner with each set of features.", wide=True))
    shown = cells if len(cells) <= _MOST_FEATURES else [*cells[: _MOST_FEATURES - 1], cells[-1]]
    names = [
        f"{method(cell)} · {features(cell)}" if cell["features"] else "majority baseline" for cell in shown
    ]
    svg = plots.intervals(names, [(cell[main], *cell["intervals"][main]) for cell in shown], heading)
    blocks.append(Plot(svg, "Estimates with their 95% intervals, best first.", wide=True))
    others = [figure for figure in ("qwk", "accuracy", "f1_macro") if figure in cells[0] and figure != main]
    table = [
        [c["rank"], method(c), features(c), figure_cell(c, main), *map(c.get, others), _against_best(c)]
        for c in cells
    ]
    header = [
        "rank",
        "learner",
        "features",
        *(FIGURES[figure][0] for figure in (main, *others)),
        "against the best",
    ]
    return [*blocks, Table(header, table, "p is adjusted for the number of comparisons.")]


def _against_best(cell: Result) -> Cell:
    if (p := cell["p_adjusted"]) is None:
        return Cell("best" if cell["rank"] == 1 else None)
    return Cell(
        "worse" if p < _SIGNIFICANT else "no clear difference", "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    )
