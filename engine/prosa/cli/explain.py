from typing import Annotated, Any

import typer

import prosa
from prosa.cli.options import Json, ModelName, with_options
from prosa.cli.printing import print_json, print_paragraph, print_titled_table
from prosa.options.commands import ExplainOptions

Result = dict[str, Any]

Inputs = Annotated[
    list[str] | None, typer.Argument(metavar="[INPUT]...", help="Texts to explain.", show_default=False)
]

_CLEAR_DIRECTION = 0.3
_MOST_GROUPS = 6


def _of(result: Result) -> str:
    return result["label"] + ("" if result["by"] is None else f" [{result['by']}]")


def _target(result: Result) -> str:
    levels = result["levels"]
    return result["target"] + (f" (0 = {levels[0]}, {len(levels) - 1} = {levels[-1]})" if levels else "")


def _direction(feature: Result) -> str:
    if abs(feature["direction"]) < _CLEAR_DIRECTION:
        return "it depends"
    return "raises it" if feature["direction"] > 0 else "lowers it"


def _print_drivers(result: Result) -> None:
    title = f"{_of(result)}: what moves {_target(result)}"
    if not result["groups"]:
        print_paragraph(f"{title}: nothing, for it is the same for every text.")
        return
    rows = [[group["name"], f"{group['importance']:.3g}"] for group in result["groups"]]
    print_titled_table(["features", "mean effect"], rows, title)
    for part in ("indices", "words", "patterns"):
        title = f"Strongest {part}"
        rows = [
            [each["feature"], f"{each['importance']:.2g}", _direction(each), each["description"]]
            for each in result[part]
        ]
        if rows and part != "indices":
            print_titled_table(
                ["", "mean effect", "more of it"], [[row[3], *row[1:3]] for row in rows], title
            )
        elif rows:
            print_titled_table(["", "mean effect", "more of it", "definition"], rows, title)


def _print_text(text: Result) -> None:
    unit = f", unit {text['unit']}" if "unit" in text else ""
    score = "no score" if text["predicted"] is None else text["predicted"]
    score = f"{score:.4g}" if isinstance(score, float) else score
    print_paragraph(
        f"{text['id']}{unit}: {_of(text)} = {score}" + f" ({text['flags']})" * bool(text["flags"])
    )
    if unit and text["unit_text"]:
        print_paragraph(f"  “{text['unit_text']}”")
    if text["value"] is not None:
        standing = "" if text["percentile"] is None else f" (percentile {text['percentile']:.0f})"
        print_paragraph(
            f"  The model puts {_target(text)} at {text['value']:.2f}{standing}, "
            f"and at {text['baseline']:.2f} for an average training text."
        )
        if text["rounding"]:
            print_paragraph(f"  {text['rounding']}")
        groups = [(group["name"], group["contribution"]) for group in text["groups"]]
        if others := groups[_MOST_GROUPS:]:
            groups[_MOST_GROUPS:] = [("others", sum(share for _, share in others))]
        if groups:
            print_paragraph("  By group: " + ", ".join(f"{name} {share:+.2f}" for name, share in groups))
        for contribution in text["contributions"]:
            print_paragraph(f"  - {contribution['sentence']}")
    print()


@with_options(ExplainOptions)
def command(model: ModelName, inputs: Inputs = None, json: Json = False, **keywords: Any) -> None:
    """Show what drives a model and what its file holds; with INPUT, what drives each text's score."""
    from prosa.corpus import Paths

    explanation = prosa.explain(model, Paths(inputs) if inputs else None, **keywords)
    if json:
        print_json(vars(explanation))
    elif inputs:
        for each in explanation.texts:
            _print_text(each)
    else:
        for result in explanation.drivers:
            _print_drivers(result)
        rows = [[part["count"], part["what"], part["detail"]] for part in explanation.contents]
        print_titled_table(["how many", "what", ""], rows, "The file holds")
