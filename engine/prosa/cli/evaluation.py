"""The tables of an evaluation, for `evaluate` and `train`."""

from typing import Any

from prosa.cli.printing import print_paragraph, print_titled_table

Result = dict[str, Any]

_MOST_LEVELS = 13
_LEFT_OUT = {"in_training": "trained on", "unlabelled": "without a label", "not_scored": "without a score"}


def _cell(figure: Result | None, with_interval: bool = True) -> str:
    if figure is None or figure["value"] is None:
        return ""
    known = with_interval and figure["low"] is not None
    interval = f" ({figure['low']:.3f} to {figure['high']:.3f})" if known else ""
    return f"{figure['value']:.3f}{interval}" + " !" * figure["past_limit"]


def _print_figures(result: Result, titles: dict[str, str]) -> None:
    figures = result["figures"]
    columns = {"": "model (95% interval)", "human_": "two raters", "length_": "length alone"}
    columns = {
        prefix: title for prefix, title in columns.items() if any(prefix + n in figures for n in titles)
    }
    rows = [
        [title, *(_cell(figures.get(prefix + name), prefix != "length_") for prefix in columns)]
        for name, title in titles.items()
        if name in figures
    ]
    title = f"{result['label']}: {result['rows']} " + ("held-out rows" if result["out_of_fold"] else "rows")
    if len(result["parts"]) > 1:
        title += f", mean over {len(result['parts'])} --by values, by their rows"
    if "rated_twice" in result["parts"][0]:
        title += f"; {sum(part['rated_twice'] for part in result['parts'])} rated twice"
    if left_out := [f"{rows} {_LEFT_OUT[cause]}" for cause, rows in result["left_out"].items() if rows]:
        title += f"; left out {', '.join(left_out)}"
    if result["flags"]:
        title += "; flagged but counted: " + ", ".join(f"{n} {flag}" for flag, n in result["flags"].items())
    print_titled_table(["", *columns.values()], rows, title)


def _print_breakdown(title: str, parts: dict[str, Result], titles: dict[str, str], intervals: bool) -> None:
    names = [name for name in titles if any(name in part["figures"] for part in parts.values())]
    rows = [
        [key, part["rows"], *(_cell(part["figures"].get(name), intervals) for name in names)]
        for key, part in parts.items()
    ]
    print_titled_table(["", "rows", *map(titles.__getitem__, names)], rows, title)


def print_evaluation(results: list[Result], with_confusion: bool = True) -> None:
    from prosa.metrics.figures import TITLES

    brief = {name: TITLES[name] for name in ("qwk", "exact", "r", "smd", "degradation_qwk", "prmse")}
    for result in results:
        _print_figures(result, TITLES)
        if result["parts"][0]["by"] is not None:
            _print_breakdown("Each --by value", {part["by"]: part for part in result["parts"]}, brief, False)
        if groups := {f"{group['column']} = {group['value']}": group for group in result["subgroups"]}:
            _print_breakdown("Subgroups", groups, {"difference": TITLES["difference"]} | TITLES, True)
        for part in result["parts"] if with_confusion else ():
            if "confusion" in part and len(levels := part["confusion"]["levels"]) <= _MOST_LEVELS:
                rows = [[level, *row] for level, row in zip(levels, part["confusion"]["counts"], strict=True)]
                of = f" of {part['by']}" if part["by"] else ""
                print_titled_table(["true", *levels], rows, f"Predictions{of}")
        for note in result["notes"]:
            print_paragraph(f"! {note}")
