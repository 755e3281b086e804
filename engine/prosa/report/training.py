"""The pages of `train` and `compare`: how well each model does on rows that it has not seen."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from prosa.analysis.evaluation import Evaluation
from prosa.extraction import catalogue
from prosa.extraction.profiles import prefixed_columns
from prosa.metrics import FIGURES, ranking_figure
from prosa.model.trained import TrainedModel
from prosa.report import plots
from prosa.report.agreement import (
    MOST_PLOTTED,
    agreement_blocks,
    describe_candidate,
    describe_validation,
    figure_tiles,
)
from prosa.report.drivers import driver_sections
from prosa.report.evaluation import describe_limits, evaluation_sections
from prosa.report.methods import describe_processing, methods_section, name_inputs
from prosa.report.page import Block, Cell, Page, Plot, Section, Table, show_share
from prosa.report.tables import (
    Result,
    breakdown_table,
    glossary,
    hierarchy_table,
    ranking_columns,
    selection_table,
)
from prosa.report.wording import joined
from prosa.training.cross_validation import Outcome, Training
from prosa.training.estimates import group_outcomes

_MOST_CANDIDATES = 30
_SIGNIFICANT = 0.05


def _methods(training: Training, results: Sequence[Result], sentences: Sequence[str]) -> Section:
    examples, first = training.examples, results[0]
    part = first.get("per_value", [first])[0]
    tested = {row for outcome in training.outcomes for row in outcome.target.rows.tolist()}
    left_out = len(examples.frame) - len(tested)
    seed = training.outcomes[0].candidate.seed
    paragraph = [
        describe_processing(examples.spec, examples.versions),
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
    indices = [index for index in catalogue() if index.name in used] + prefixed_columns(sorted(used))
    return methods_section(paragraph, examples.versions, indices)


def _details(label: str, part: Result, outcome: Outcome) -> list[Block]:
    truth = outcome.target.values[outcome.target.tested]
    blocks = agreement_blocks(label, part, (truth, outcome.predictions[0]))
    if len(splits := part.get("per_split", {})) > 1:
        blocks.append(breakdown_table(["split"], [([name], split) for name, split in splits.items()]))
    if selection := part.get("selection"):
        blocks.append(selection_table(selection))
    if trees := part.get("trees"):
        blocks.append(hierarchy_table(trees))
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
        return [Section(title, [*blocks, *_details(label, result, outcomes[0]), glossary([result])])]
    parts = result["per_value"]
    table = breakdown_table(["value", "scale"], [([part["by"], part["scale"]], part) for part in parts])
    caption = "The figures above are the means of these, weighted by their rows."
    return [
        Section(title, [*blocks, replace(table, caption=caption), glossary([result])]),
        *(
            Section(f"{label}: {part['by']}", _details(label, part, outcome))
            for part, outcome in zip(parts[:MOST_PLOTTED], outcomes, strict=False)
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
        *map(describe_candidate, results),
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
    main = ranking_figure(cells[0])
    heading = f"{FIGURES[main].title} ({'lower' if main == 'rmse' else 'higher'} is better)"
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
    shown = cells if len(cells) <= _MOST_CANDIDATES else [*cells[: _MOST_CANDIDATES - 1], cells[-1]]
    names = [
        f"{method(cell)} · {features(cell)}" if cell["features"] else "majority baseline" for cell in shown
    ]
    svg = plots.intervals(names, [(cell[main], *cell["intervals"][main]) for cell in shown], heading)
    blocks.append(Plot(svg, "Estimates with their 95% intervals, best first.", wide=True))
    table = {
        "rank": [cell["rank"] for cell in cells],
        "learner": [*map(method, cells)],
        "features": [*map(features, cells)],
        **ranking_columns(cells, ("qwk", "accuracy", "f1_macro")),
        "against the best": [*map(_against_best, cells)],
    }
    return [*blocks, Table.of(table, "p is adjusted for the number of comparisons.")]


def _against_best(cell: Result) -> Cell:
    if (p := cell["p_adjusted"]) is None:
        return Cell("best" if cell["rank"] == 1 else None)
    return Cell(
        "worse" if p < _SIGNIFICANT else "no clear difference", "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    )
