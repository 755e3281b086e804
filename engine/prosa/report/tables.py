"""The tables of estimates, evaluations and explanations. The terminal and the reports both show these."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from prosa.metrics import FIGURES, ranking_figure
from prosa.report.page import Cell, Table, show_share
from prosa.report.wording import say, term

#: An entry of what `train`, `compare`, `evaluate` or `explain` prints with --json, or a part of one.
Result = Mapping[str, Any]

#: An estimate gives its coverage in a line of its own, and its weighted F in JSON alone.
_UNLISTED = ("coverage", "f1_weighted")
_SCORERS = {"": "model", "human_": "two raters", "length_": "length alone"}
_SIDES = {"at least": "at least ", "at most": "at most ", "within": "within ±"}
#: A weaker correlation of a feature with its contribution is shown as having no one direction.
_CLEAR_DIRECTION = 0.3
MOST_FEATURES = 30


def figure_cells(result: Result, prefix: str = "") -> dict[str, Cell]:
    """The figures of an estimate or an evaluation by key, the most telling first."""
    if "figures" in result:
        entries = {
            key: result["figures"][prefix + key] for key in FIGURES if prefix + key in result["figures"]
        }
        return {
            key: Cell(entry["value"], alert=entry["past_limit"], interval=(entry["low"], entry["high"]))
            for key, entry in entries.items()
        }
    return {
        key: Cell(result[key], interval=result.get("intervals", {}).get(key))
        for key in FIGURES
        if result.get(key) is not None and key not in _UNLISTED
    }


def figures_in(results: Iterable[Result]) -> list[str]:
    """The keys of the figures that any of the results has."""
    found = {key for result in results for key in figure_cells(result)}
    return [key for key in FIGURES if key in found]


def _title(key: str) -> str:
    return term(f"figure.{key}.title", FIGURES[key].title)


def glossary(results: Iterable[Result]) -> Table:
    rows = [[_title(key), term(f"figure.{key}.meaning", FIGURES[key].meaning)] for key in figures_in(results)]
    return Table([say("scores.figure"), say("column.meaning")], rows, folded=say("scores.glossary"))


def _bare(cells: dict[str, Cell]) -> dict[str, Cell]:
    return {key: replace(cell, interval=None) for key, cell in cells.items()}


def scorers_table(result: Result, brief: bool = False) -> Table:
    """Each figure of an evaluation for the model, two raters and length alone, and its usual limit.

    The `brief` table fits a terminal: it has no limits, and no intervals for length.
    """
    columns: dict[str, Mapping[str, Cell | str]] = {
        title: _bare(cells) if brief and prefix == "length_" else cells
        for prefix, title in _SCORERS.items()
        if (cells := figure_cells(result, prefix))
    }
    if not brief:
        limits = {key: figure.limit for key, figure in FIGURES.items() if figure.limit}
        limits = {key: each for key, each in limits.items() if each.yields_to not in columns["model"]}
        columns["usual limit"] = {key: f"{_SIDES[each.side]}{each.value:.2f}" for key, each in limits.items()}
    rows = [
        [FIGURES[key].title, *(cells.get(key, "") for cells in columns.values())] for key in columns["model"]
    ]
    return Table(["", *columns], rows)


def breakdown_table(
    headings: Sequence[str],
    parts: Sequence[tuple[Sequence[str], Result]],
    keys: Container[str] = FIGURES,
    intervals: bool = True,
) -> Table:
    """A row for each part, such as a --by value or a subgroup, which has a name under each heading.

    The other columns are its rows, and those figures among `keys` that any part has.
    """
    shown = [key for key in figures_in(part for _, part in parts) if key in keys]
    rows = []
    for names, part in parts:
        cells = figure_cells(part) if intervals else _bare(figure_cells(part))
        rows.append([*names, part["rows"], *(cells.get(key, Cell(None)) for key in shown)])
    return Table([*headings, say("column.rows"), *map(_title, shown)], rows)


def ranking_columns(ranked: Sequence[Result], keys: Sequence[str]) -> dict[str, list[Any]]:
    """By title, the figure that candidates are ranked by, with its interval, and the others among `keys`."""
    main = ranking_figure(ranked[0])
    return {FIGURES[main].title: [figure_cells(result)[main] for result in ranked]} | {
        FIGURES[key].title: [result.get(key) for result in ranked]
        for key in keys
        if key in ranked[0] and key != main
    }


def class_table(part: Result) -> Table:
    rows = [[name, each["precision"], each["recall"], each["f1"]] for name, each in part["per_class"].items()]
    caption = (
        "Precision: how often the model is right when it gives this label. Recall: how many of them it finds."
    )
    return Table(["label", "precision", "recall", "F"], rows, caption, folded="Each label")


def review_table(review: Result) -> Table:
    """Agreement against the share of rows that people review."""
    titles = {
        "caught": "disagreements caught",
        "agreement": "agreement",
        "agreement_of_rest": "among the rest",
    }
    titles |= {"qwk": "QWK"} if "qwk" in review["curve"][0] else {}
    rows = [[f"{point['share']:.0%}", *(Cell(point[key]) for key in titles)] for point in review["curve"]]
    caption = (
        f"Agreement is {review['agreement_is']}. The mean doubt is {review['mean_doubt']:.3f}, and people "
        f"disagreed on {review['disagreement']:.3f} of the rows."
    )
    return Table(["reviewed", *titles.values()], rows, caption)


def selection_table(selection: Result) -> Table:
    shares = list(selection["share_of_folds"].items())
    caption = f"{selection['mean_size']:.1f} features a fold, {len(shares):,} in all."
    if selection["stability"] is not None:
        caption += f" The choices of two folds overlap by {selection['stability']:.3f} (Jaccard)."
    rows = [[name, show_share(share, 1)] for name, share in shares[:MOST_FEATURES]]
    return Table(["feature", "folds that chose it"], rows, caption, folded="Selected features")


def hierarchy_table(trees: Result) -> Table:
    return Table(["hierarchy", "folds that chose it"], list(trees["folds"].items()))


def direction(feature: Result) -> int:
    """Return 1 if more of a feature raises the target, -1 if it lowers it, and 0 if that depends."""
    correlation = feature.get("direction") or 0
    return 0 if abs(correlation) < _CLEAR_DIRECTION else 1 if correlation > 0 else -1
