import functools
from typing import Any

import prosa
from prosa.cli.options import Inputs, Json, ModelName, with_options
from prosa.options.commands import ScoreOptions


@with_options(ScoreOptions)
def command(model: ModelName, inputs: Inputs, json: Json = False, **keywords: Any) -> None:
    """Score texts with a trained or ready-made model.

    With -o, --json prints a summary of the run in place of the rows.
    """
    from prosa.cli.rows import deliver_rows

    deliver_rows(functools.partial(prosa.score, model), inputs, json, **keywords)
