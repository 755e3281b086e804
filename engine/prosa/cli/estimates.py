"""Cross-validated results as tables for people."""

import itertools
from typing import Any

from prosa.cli.printing import print_titled_table

Result = dict[str, Any]

_FIGURES = {
    "qwk": "QWK",
    "rmse": "RMSE",
    "r": "r",
    "accuracy": "accuracy",
    "adjacent": "adjacent",
    "f1_macro": "macro F",
    "kappa": "kappa",
}
_MOST_LEVELS = 13
_MOST_FEATURES = 25


def _with_interval(result: Result, figure: str) -> str:
    if result.get(figure) is None:
        return ""
    low, high = result.get("intervals", {}).get(figure, (None, None))
    return f"{result[figure]:.3f}" + ("" if low is None else f" ({low:.3f} to {high:.3f})")


def _method(result: Result) -> str:
    first = result.get("per_value", [result])[0]
    copies = f" ({result['near_copies']} near-copies kept together)" * bool(result["near_copies"])
    if "per_split" in first:
        return f"{result['rows']} test rows{copies}"
    repeats = f"{first['repeats']} x " if first["repeats"] > 1 else ""
    return f"{result['rows']} rows, {repeats}{first['folds']}-fold cross-validation{copies}"


def _print_figures(result: Result) -> None:
    title = (
        f"{result['label']}: {result['learner']} on {result['features'] or 'no features'}; {_method(result)}"
    )
    figures = [figure for figure in _FIGURES if figure in result]
    rows = [[_FIGURES[figure], _with_interval(result, figure)] for figure in figures]
    if result.get("coverage") is not None:
        rows.append(["90% intervals cover", f"{result['coverage']:.3f}"])
    averaged = "weighted mean over --by values" if "per_value" in result else "estimate"
    print_titled_table(["", f"{averaged} (95% interval)"], rows, title)
    parts = {part["by"]: part for part in result.get("per_value", [])} or result.get("per_split", {})
    if len(parts) > 1 or "per_value" in result:
        rows = [
            [name, part["rows"], *(part.get(figure) for figure in figures)] for name, part in parts.items()
        ]
        print_titled_table(["", "rows", *map(_FIGURES.__getitem__, figures)], rows, "Each part")


def _print_details(result: Result) -> None:
    for part in result.get("per_value", [result]):
        of = f" of {part['by']}" if "by" in part else ""
        if "confusion" in part and len(levels := part["confusion"]["levels"]) <= _MOST_LEVELS:
            rows = [
                [level, *counts, *part["per_class"][level].values()]
                for level, counts in zip(levels, part["confusion"]["counts"], strict=True)
            ]
            print_titled_table(["true", *levels, "precision", "recall", "F"], rows, f"Predictions{of}")
        if selection := part.get("selection"):
            shares = selection["share_of_folds"]
            title = f"Selected features{of}: {selection['mean_size']:.1f} a fold, {len(shares)} in all"
            if selection["stability"] is not None:
                title += f"; two folds' choices overlap by {selection['stability']:.2f} (Jaccard)"
            print_titled_table(
                ["feature", "share of folds"], [*map(list, shares.items())][:_MOST_FEATURES], title
            )
        if trees := part.get("trees"):
            title = f"Hierarchy{of}" + (f": {trees['final']}" if trees["final"] else "")
            print_titled_table(["tree", "folds"], [*map(list, trees["folds"].items())], title)


def print_estimates(results: list[Result]) -> None:
    for result in results:
        _print_figures(result)
        _print_details(result)


def print_comparison(results: list[Result]) -> None:
    for label, group in itertools.groupby(results, lambda result: result["label"]):
        cells = list(group)
        settings = ["learner", "features"]
        settings += [name for name in ("select", "hierarchy") if len({cell[name] for cell in cells}) > 1]
        main = "rmse" if "rmse" in cells[0] else "accuracy"
        others = [
            name for name in ("qwk", "accuracy", "f1_macro", "kappa") if name in cells[0] and name != main
        ]
        rows = [
            [
                *map(cell.get, settings),
                _with_interval(cell, main),
                *map(cell.get, [*others, "p_value", "p_adjusted"]),
            ]
            for cell in cells
        ]
        header = [
            *settings,
            f"{_FIGURES[main]} (95% interval)",
            *map(_FIGURES.__getitem__, others),
            "p",
            "Holm p",
        ]
        print_titled_table(
            header, rows, f"{label}: {_method(cells[0])}; p is of a corrected paired t-test against the best"
        )
        print_estimates(cells[:1])
