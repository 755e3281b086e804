"""The page of `evaluate --against`: how two models agree, who moves, and which is closer to people."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from prosa.analysis.evaluation import Evaluation
from prosa.labels.groups import title_of
from prosa.report import change_tables, plots
from prosa.report.agreement import MOST_PLOTTED, agreement_blocks, figure_tiles
from prosa.report.evaluation import alerts, describe_limits, evaluation_sections, subgroup_sections
from prosa.report.methods import methods_section, name_inputs
from prosa.report.page import Block, Page, Plot, Section
from prosa.report.tables import Result, glossary
from prosa.report.wording import joined

_HEADLINE = ("qwk", "exact", "r", "smd", "mean_distance")
_METHODS = (
    "Two sets of scores were compared on the rows that have both, leaving out any that a model of Prosa's "
    "was trained on. Intervals are from bootstrap samples of whole writers."
)
_TEST = (
    "The paired test divides the difference in agreement with people by its bootstrap standard error, and "
    "refers it to Student's t, with Holm's correction over labels."
)


def _moves(part: Result, changes: pl.Series) -> list[Block]:
    blocks: list[Block] = []
    if "percentiles" in part:
        svg = plots.histograms({"new minus old": changes.to_numpy()}, wide=False)
        blocks.append(Plot(svg, f"{title_of('The changes of the unrounded scores', part['by'])}."))
    return [*blocks, *change_tables.moves_tables(part)]


def _sections(result: Result, scores: pl.DataFrame) -> list[Section]:
    label, parts = result["label"], result["parts"]
    headline = {key: entry for key, entry in result["figures"].items() if key in _HEADLINE}
    blocks: list[Block] = [
        f"This compares {change_tables.summary(result)}.",
        figure_tiles({"figures": headline}),
    ]
    blocks += [*alerts(result["notes"]), change_tables.agreement_table(result)]
    blocks += change_tables.by_value_tables(result, "part", intervals=True)
    blocks.append(
        replace(glossary([result]), caption="Here the old scores stand in the place of the human's.")
    )
    sections = [Section(f"New against old: {label}", blocks)]
    if test := result["paired_test"]:
        table = change_tables.paired_table(test)
        blocks = [f"{table.caption}.", replace(table, caption="")]
        sections.append(Section(f"Which is closer to people: {label}", blocks))
    moves: list[Block] = [*change_tables.largest_tables(result)]
    for part in parts[:MOST_PLOTTED]:
        moves += _moves(part, scores.filter(pl.col("by").eq_missing(part["by"]))["change"])
    sections.append(Section(f"Who moves: {label}", moves))
    caption = "To the right, the new scores favour a group more than the old. The band is the usual limit."
    sections += subgroup_sections(result, "new minus old", caption)
    if people := result["people"]:
        own = evaluation_sections({**people, "notes": []}, lambda part: agreement_blocks(label, part, None))
        sections += [replace(each, title=f"New against people. {each.title}") for each in own]
    return sections


def changes_page(evaluation: Evaluation, names: Sequence[str], inputs: Sequence[str]) -> Page:
    """`names` are those of the new model or column, and of the old."""
    results, scores = evaluation.results, evaluation.scores
    sections = [
        each for result in results for each in _sections(result, scores.filter(label=result["label"]))
    ]
    methods = [_METHODS, _TEST * any(result["paired_test"] for result in results), describe_limits(results)]
    new, old = (name_inputs([name]) for name in names)
    return Page(
        f"Change of model: {joined(result['label'] for result in results)}",
        f"{new} (new) against {old} (old) on {name_inputs(inputs)}",
        [*sections, methods_section(methods, {})],
    )
