"""What `explain` prints for people, and as JSON."""

import json
from collections.abc import Iterator

from prosa.analysis.explanation.results import Explanation
from prosa.cli.printing import print_paragraph, print_paragraphs, print_titled_table
from prosa.report.page import Table
from prosa.report.tables import Result, direction

_DIRECTIONS = {1: "raises it", -1: "lowers it", 0: "it depends"}
_MOST_GROUPS = 6


def _of(result: Result) -> str:
    return result["label"] + ("" if result["by"] is None else f" [{result['by']}]")


def _target(result: Result) -> str:
    levels = result["levels"]
    return result["target"] + (f" (0 = {levels[0]}, {len(levels) - 1} = {levels[-1]})" if levels else "")


def _print_drivers(result: Result) -> None:
    title = f"{_of(result)}: what moves {_target(result)}"
    if not result["groups"]:
        print_paragraph(f"{title}: nothing, for it is the same for every text.")
        return
    rows = [[group["name"], f"{group['importance']:.3g}"] for group in result["groups"]]
    print_titled_table(Table(["features", "mean effect"], rows), title)
    for kind in ("indices", "words", "patterns"):
        if not (features := result[kind]):
            continue
        descriptions = [each["description"] for each in features]
        columns = {
            "": descriptions,
            "mean effect": [f"{each['importance']:.2g}" for each in features],
            "more of it": [_DIRECTIONS[direction(each)] for each in features],
        }
        if kind == "indices":
            columns |= {"": [each["feature"] for each in features], "definition": descriptions}
        print_titled_table(Table.of(columns), f"Strongest {kind}")


def print_overview(explanation: Explanation) -> None:
    for result in explanation.drivers:
        _print_drivers(result)
    rows = [[part["count"], part["what"], part["detail"]] for part in explanation.contents]
    print_titled_table(Table(["how many", "what", ""], rows), "The file holds")


def print_as_json(explanation: Explanation) -> None:
    """Each text takes one line, since Python indents JSON several times as slowly as it writes it."""
    print(
        json.dumps(vars(explanation) | {"texts": []}, indent=2, allow_nan=False).removesuffix("]\n}"), end=""
    )
    encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode
    for number, text in enumerate(explanation.texts):
        print("," * (number > 0) + "\n    " + encode(text), end="")
    print("\n  " * bool(explanation.texts) + "]\n}")


def print_text(text: Result) -> None:
    print_paragraphs(_lines(text))


def _lines(text: Result) -> Iterator[str]:
    unit = f", unit {text['unit']}" if "unit" in text else ""
    score = "no score" if text["predicted"] is None else text["predicted"]
    score = f"{score:.4g}" if isinstance(score, float) else score
    yield f"{text['id']}{unit}: {_of(text)} = {score}" + f" ({text['flags']})" * bool(text["flags"])
    if unit and text["unit_text"]:
        yield f"  “{text['unit_text']}”"
    if text["value"] is not None:
        standing = "" if text["percentile"] is None else f" (percentile {text['percentile']:.0f})"
        yield (
            f"  The model puts {_target(text)} at {text['value']:.2f}{standing}, "
            f"and at {text['baseline']:.2f} for an average training text."
        )
        if text["rounding"]:
            yield f"  {text['rounding']}"
        groups = [(group["name"], group["contribution"]) for group in text["groups"]]
        if others := groups[_MOST_GROUPS:]:
            groups[_MOST_GROUPS:] = [("others", sum(share for _, share in others))]
        if groups:
            yield "  By group: " + ", ".join(f"{name} {share:+.2f}" for name, share in groups)
        for contribution in text["contributions"]:
            yield f"  - {contribution['sentence']}"
    yield ""
