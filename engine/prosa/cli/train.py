from typing import Annotated, Any

import prosa
from prosa.cli import options
from prosa.cli.estimates import print_estimates
from prosa.cli.learning import with_experiment_options
from prosa.cli.printing import print_json


@with_experiment_options
def command(
    inputs: options.Inputs,
    output: Annotated[str, options.option("--output", "MODEL", "The model file to write.", "-o")],
    json: options.Json = False,
    **keywords: Any,
) -> None:
    """Learn to predict a label, estimate by cross-validation how well that works, and save the model."""
    from prosa.corpus import Paths

    model = prosa.train(Paths(inputs), output=output, **keywords)
    (print_json if json else print_estimates)(model.estimates)
