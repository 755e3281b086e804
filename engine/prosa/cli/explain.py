from typing import Annotated, Any

import typer

import prosa
from prosa.cli.options import Json, ModelName, with_options
from prosa.options.commands import ExplainOptions

Inputs = Annotated[
    list[str] | None, typer.Argument(metavar="[INPUT]...", help="Texts to explain.", show_default=False)
]


@with_options(ExplainOptions)
def command(model: ModelName, inputs: Inputs = None, json: Json = False, **keywords: Any) -> None:
    """Show what drives a model and what its file holds; with INPUT, what drives each text's score.

    With --report, write a page for the class and a page for each writer.
    """
    from prosa.cli.explanation import print_as_json, print_overview, print_text

    explanation = prosa.explain(model, inputs or None, **keywords)
    if json:
        print_as_json(explanation)
    elif not inputs:
        print_overview(explanation)
    elif not keywords.get("report"):
        for each in explanation.texts:
            print_text(each)
