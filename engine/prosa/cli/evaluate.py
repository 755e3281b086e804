import logging
from typing import Annotated, Any

import typer

import prosa
from prosa.cli.options import Json, with_options
from prosa.cli.printing import print_json
from prosa.options.commands import EvaluateOptions

_MODEL = "A model file, or the name of a ready-made model. Leave it out with --scores."
_INPUTS = "Tables, documents, folders, globs or zips; - is standard input."
ModelName = Annotated[str, typer.Argument(metavar="[MODEL]", help=_MODEL, show_default=False)]
Inputs = Annotated[list[str] | None, typer.Argument(metavar="INPUT...", help=_INPUTS, show_default=False)]


@with_options(EvaluateOptions)
def command(model: ModelName, inputs: Inputs = None, json: Json = False, **keywords: Any) -> None:
    """Measure how well a model, or a column of scores, agrees with people's labels or with another model.

    Rows that a model was trained on are left out. A figure that is past its usual limit is marked with "!".
    """
    from prosa.cli.changes import print_changes
    from prosa.cli.figures import print_evaluation
    from prosa.corpus import Paths

    # The results are printed before --strict judges them.
    is_strict = keywords.pop("strict", False)
    if "scores" not in keywords:
        evaluation = prosa.evaluate(model, inputs or None, **keywords)
    elif model.endswith(".prosa"):
        raise prosa.InputError(f"--scores judges a column of the input, and needs no model: drop {model}")
    else:
        evaluation = prosa.evaluate(Paths([model, *(inputs or ())]), **keywords)
    (print_json if json else print_changes if "against" in keywords else print_evaluation)(evaluation.results)
    if is_strict:
        for note in dict.fromkeys(note for result in evaluation.results for note in result["not_judged"]):
            logging.getLogger("prosa").warning(note)
        evaluation.check()
