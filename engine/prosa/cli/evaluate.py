from typing import Any

import prosa
from prosa.cli.options import Inputs, Json, ModelName, with_options
from prosa.cli.printing import print_json
from prosa.options.commands import EvaluateOptions


@with_options(EvaluateOptions)
def command(model: ModelName, inputs: Inputs, json: Json = False, **keywords: Any) -> None:
    """Measure how well a model agrees with people's labels.

    Rows that it was trained on are left out. A figure that is past its usual limit is marked with "!".
    """
    from prosa.cli.figures import print_evaluation

    (print_json if json else print_evaluation)(prosa.evaluate(model, inputs, **keywords).results)
