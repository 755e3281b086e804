"""What `train`, `compare` and `evaluate` print for people."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from prosa.cli.printing import print_paragraph, print_titled_table
from prosa.metrics import FIGURES, ranking_figure
from prosa.report import tables
from prosa.report.page import Cell, Table
from prosa.report.tables import Result

_MOST_LEVELS = 13
_OF_BY_VALUES = ("qwk", "exact", "r", "smd", "degradation_qwk", "prmse")
_OF_CANDIDATES = ("qwk", "accuracy", "f1_macro", "kappa")
_LEFT_OUT = {"in_training": "trained on", "unlabelled": "without a label", "not_scored": "without a score"}


def _method(result: Result) -> str:
    first = result.get("per_value", [result])[0]
    copies = f" ({result['near_copies']} near-copies kept together)" * bool(result["near_copies"])
    if "per_split" in first:
        return f"{result['rows']} test rows{copies}"
    repeats = f"{first['repeats']} x " if first["repeats"] > 1 else ""
    return f"{result['rows']} rows, {repeats}{first['folds']}-fold cross-validation{copies}"


def _of(part: Result) -> str:
    return f" of {part['by']}" if part.get("by") else ""


def _print_confusion(part: Result, per_class: bool) -> None:
    if "confusion" not in part or len(levels := part["confusion"]["levels"]) > _MOST_LEVELS:
        return
    figures, end = tables.class_table(part), None if per_class else 1
    counted = zip(figures.rows, part["confusion"]["counts"], strict=True)
    rows = [[row[0], *counts, *row[1:end]] for row, counts in counted]
    print_titled_table(Table(["true", *levels, *figures.header[1:end]], rows), f"Predictions{_of(part)}")


def _print_estimate(result: Result) -> None:
    rows = [[FIGURES[key].title, cell] for key, cell in tables.figure_cells(result).items()]
    if result.get("coverage") is not None:
        rows.append([FIGURES["coverage"].title, Cell(result["coverage"])])
    averaged = "weighted mean over --by values" if "per_value" in result else "estimate"
    candidate = f"{result['learner']} on {result['features'] or 'no features'}"
    title = f"{result['label']}: {candidate}; {_method(result)}"
    print_titled_table(Table(["", f"{averaged} (95% interval)"], rows), title)
    parts = {part["by"]: part for part in result.get("per_value", [])} or result.get("per_split", {})
    if len(parts) > 1 or "per_value" in result:
        named = [([name], part) for name, part in parts.items()]
        print_titled_table(tables.breakdown_table([""], named, intervals=False), "Each part")


def print_estimates(results: Sequence[Result]) -> None:
    for result in results:
        _print_estimate(result)
        for part in result.get("per_value", [result]):
            _print_confusion(part, per_class=True)
            if selection := part.get("selection"):
                table = tables.selection_table(selection)
                print_titled_table(table, f"{table.folded}{_of(part)}: {table.caption}")
            if trees := part.get("trees"):
                final = f": {trees['final']}" if trees["final"] else ""
                print_titled_table(tables.hierarchy_table(trees), f"Hierarchy{_of(part)}{final}")


def print_comparison(results: Sequence[Result]) -> None:
    for label, group in itertools.groupby(results, lambda result: result["label"]):
        ranked = list(group)
        settings = ["learner", "features"]
        settings += [name for name in ("select", "hierarchy") if len({each[name] for each in ranked}) > 1]
        columns = {name: [each[name] for each in ranked] for name in settings}
        columns |= tables.ranking_columns(ranked, _OF_CANDIDATES)
        columns |= {
            "p": [each["p_value"] for each in ranked],
            "Holm p": [each["p_adjusted"] for each in ranked],
        }
        title = f"{label}: {_method(ranked[0])}; p is of a corrected paired t-test against the best"
        print_titled_table(_with_interval(Table.of(columns), FIGURES[ranking_figure(ranked[0])].title), title)
        print_estimates(ranked[:1])


def _with_interval(table: Table, column: str) -> Table:
    """Say in the heading of `column` what its brackets hold."""
    return replace(
        table, header=[f"{name} (95% interval)" if name == column else name for name in table.header]
    )


def _evaluation_title(result: Result) -> str:
    title = f"{result['label']}: {result['rows']} " + ("held-out rows" if result["out_of_fold"] else "rows")
    if "scores" in result:
        title += f", with the scores in '{result['scores']}'"
    if len(result["parts"]) > 1:
        title += f", mean over {len(result['parts'])} --by values, by their rows"
    if "rated_twice" in result["parts"][0]:
        title += f"; {sum(part['rated_twice'] for part in result['parts'])} rated twice"
    if left_out := [f"{rows} {_LEFT_OUT[cause]}" for cause, rows in result["left_out"].items() if rows]:
        title += f"; left out {', '.join(left_out)}"
    if result["flags"]:
        title += "; flagged but counted: " + ", ".join(f"{n} {flag}" for flag, n in result["flags"].items())
    return title


def print_evaluation(results: Sequence[Result], with_confusion: bool = True) -> None:
    for result in results:
        table = _with_interval(tables.scorers_table(result, brief=True), "model")
        print_titled_table(table, _evaluation_title(result))
        if result["parts"][0]["by"] is not None:
            parts = [([part["by"]], part) for part in result["parts"]]
            table = tables.breakdown_table([""], parts, _OF_BY_VALUES, intervals=False)
            print_titled_table(table, "Each --by value")
        if groups := [([f"{group['column']} = {group['value']}"], group) for group in result["subgroups"]]:
            print_titled_table(tables.breakdown_table([""], groups), "Subgroups")
        for part in result["parts"] if with_confusion else ():
            _print_confusion(part, per_class=False)
        if result["review"]:
            table = tables.review_table(result["review"])
            print_titled_table(table, f"If people review the most doubtful rows. {table.caption}")
        for note in result["notes"]:
            print_paragraph(f"! {note}")
