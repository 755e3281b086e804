from typing import Any

import prosa
from prosa.cli.options import Inputs, Json, with_options
from prosa.cli.printing import print_json
from prosa.options.commands import TrainOptions


@with_options(TrainOptions, required="output")
def command(inputs: Inputs, json: Json = False, **keywords: Any) -> None:
    """Learn to predict a label, estimate by cross-validation how well that works, and save the model."""
    from prosa.cli.figures import print_estimates, print_evaluation

    model = prosa.train(inputs, **keywords)
    evaluated = model.evaluation.results if keywords.keys() & {"second_rater", "subgroup"} else []
    if json:
        added = {result["label"]: {"evaluation": result} for result in evaluated}
        print_json([estimate | added.get(estimate["label"], {}) for estimate in model.estimates])
    else:
        print_estimates(model.estimates)
        print_evaluation(evaluated, with_confusion=False)
