"""The page of `evaluate`: agreement with people, beside the usual limits, a second rater and length."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from prosa.analysis.evaluation import Evaluation
from prosa.corpus.messages import counted
from prosa.labels.scale import Prediction
from prosa.model.scorer import Scorer
from prosa.report import plots
from prosa.report.agreement import (
    MOST_PLOTTED,
    MOST_TILES,
    agreement_blocks,
    describe_candidate,
    figure_tiles,
)
from prosa.report.drivers import driver_sections
from prosa.report.methods import describe_processing, methods_section, name_inputs
from prosa.report.page import Alert, Block, Page, Plot, Section, Table
from prosa.report.tables import (
    Result,
    breakdown_table,
    figure_cells,
    figures_in,
    glossary,
    review_table,
    scorers_table,
)
from prosa.report.wording import joined

_MOST_NOTES = 8
_MOST_SUBGROUPS = 40
_LEFT_OUT = {
    "in_training": "that the model was trained on",
    "unlabelled": "without a label",
    "not_scored": "that got no score",
}
_SCORERS_CAPTION = "Small figures are 95% intervals, and ▲ marks one past its usual limit."
_LENGTH_CAPTION = ' "Length alone" is what the number of words would achieve by itself.'
_FAVOURS = "To the right, the model favours a group more than people do. The band is the usual limit."


def _rows_table(
    heading: Sequence[str], entries: Sequence[tuple[Sequence[str], Result]], caption: str
) -> Table:
    table = breakdown_table(heading, entries, figures_in(entry for _, entry in entries)[:MOST_TILES])
    return replace(
        table, caption=caption, folded=f"All {len(entries):,}" if len(entries) > _MOST_SUBGROUPS else ""
    )


def alerts(notes: Sequence[str]) -> list[Block]:
    more = [f"{len(notes) - _MOST_NOTES} more are marked in the tables."] * (len(notes) > _MOST_NOTES)
    return [Alert([*notes[:_MOST_NOTES], *more])] if notes else []


def subgroup_sections(
    result: Result, direction: str = "model minus human", caption: str = _FAVOURS
) -> list[Section]:
    if not (groups := result["subgroups"]):
        return []
    blocks: list[Block] = []
    measured = [group for group in groups if "difference" in group["figures"]]
    if largest := sorted(measured, key=lambda group: -group["rows"])[:_MOST_SUBGROUPS]:
        shown = [group for group in measured if group in largest]
        differences = [group["figures"]["difference"] for group in shown]
        svg = plots.intervals(
            [f"{group['column']}: {group['value']} ({group['rows']:,})" for group in shown],
            [(figure["value"], figure["low"], figure["high"]) for figure in differences],
            f"standardised difference, {direction}",
            differences[0]["limit"],
        )
        blocks.append(Plot(svg, caption, wide=True))
    entries = [((group["column"], group["value"]), group) for group in groups]
    blocks.append(_rows_table(["column", "group"], entries, "Small groups have wide intervals, or none."))
    return [Section(f"Subgroups: {result['label']}", blocks)]


def _review(result: Result) -> list[Section]:
    if not (review := result["review"]):
        return []
    svg = plots.review(*([point[key] for point in review["curve"]] for key in ("share", "agreement")))
    blocks: list[Block] = [
        "What people would gain by reviewing the rows with the most doubt. A reviewed row gets their label.",
        Plot(svg, "The further the line is above the dashed one, the better doubt finds the disagreements."),
        review_table(review),
    ]
    return [Section(f"Review: {result['label']}", blocks)]


def evaluation_sections(result: Result, details: Callable[[Result], list[Block]]) -> list[Section]:
    """One label. `details` gives the plots of each of its parts."""
    label, parts, notes = result["label"], result["parts"], result["notes"]
    left_out = [f"{count:,} {_LEFT_OUT[why]}" for why, count in result["left_out"].items() if count]
    blocks: list[Block] = [
        f"Agreement with human labels on {counted(result['rows'], 'row')}"
        + (
            f", of the scores in '{result['scores']}'."
            if "scores" in result
            else " that the model had not seen."
        )
        + (
            f" The scale is {parts[0]['scale']}."
            if parts[0]["by"] is None
            else " Figures are means over the parts below, weighted by their rows."
        )
        + (f" Left out: {joined(left_out)}." if left_out else ""),
        figure_tiles(result),
    ]
    blocks += alerts(notes)
    caption = _SCORERS_CAPTION + _LENGTH_CAPTION * bool(figure_cells(result, "length_"))
    table = [replace(scorers_table(result), caption=caption), glossary([result])]
    if parts[0]["by"] is None:
        return [
            Section(f"Agreement: {label}", [*blocks, *details(parts[0]), *table]),
            *_review(result),
            *subgroup_sections(result),
        ]
    each = _rows_table(["part", "scale"], [((part["by"], part["scale"]), part) for part in parts], "")
    return [
        Section(f"Agreement: {label}", [*blocks, each, *table]),
        *_review(result),
        *subgroup_sections(result),
        *(Section(f"{label}: {part['by']}", details(part)) for part in parts[:MOST_PLOTTED]),
    ]


def describe_limits(results: Sequence[Result]) -> str:
    names = {name for result in results for name in result["figures"]}
    sentences = {
        "qwk": "The usual limits are those of Williamson, Xi & Breyer (2012).",
        "prmse": "PRMSE follows Loukina et al. (2020).",
    }
    return " ".join(sentence for name, sentence in sentences.items() if name in names)


def _label_sections(evaluation: Evaluation) -> list[Section]:
    sections = []
    for result in evaluation.results:

        def details(part: Result, label: str = result["label"]) -> list[Block]:
            rows = evaluation.scores.filter(pl.col("label") == label, pl.col("by").eq_missing(part["by"]))
            truth, predicted, raw = (rows[column].to_numpy() for column in ("human", "predicted", "raw"))
            scores = None if "f1_macro" in part["figures"] else (truth, Prediction(predicted, raw, None))
            return agreement_blocks(label, part, scores)

        sections += evaluation_sections(result, details)
    return sections


def given_scores_page(evaluation: Evaluation, inputs: Sequence[str]) -> Page:
    """Of scores that the input held."""
    results = evaluation.results
    methods = ["Given scores were compared with people's labels, with 95% bootstrap intervals."]
    return Page(
        f"Evaluation: {joined(result['label'] for result in results)}",
        f"{joined(result['scores'] for result in results)} in {name_inputs(inputs)}",
        [*_label_sections(evaluation), methods_section([*methods, describe_limits(results)], {})],
    )


def evaluation_page(evaluation: Evaluation, scorer: Scorer, name: str | None, inputs: Sequence[str]) -> Page:
    labels = [result["label"] for result in evaluation.results]
    methods = [
        describe_processing(scorer.extractor.spec, scorer.versions),
        *(describe_candidate(result) for result in scorer.model.estimates if result["label"] in labels),
        "The model was evaluated on rows that it had not been trained on, with 95% bootstrap intervals.",
        "QWK is the quadratic weighted kappa (Cohen 1968)."
        * any("qwk" in r["figures"] for r in evaluation.results),
        describe_limits(evaluation.results),
    ]
    return Page(
        f"Evaluation: {joined(labels)}",
        f"{name_inputs([name]) if name else 'A model'} on {name_inputs(inputs)}",
        [
            *_label_sections(evaluation),
            *driver_sections(head for head in scorer.model.heads if head.label.name in labels),
            methods_section(methods, scorer.versions, scorer.extractor.indices),
        ],
    )
