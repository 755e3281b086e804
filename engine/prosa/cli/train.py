from typing import Annotated, Any

import prosa
from prosa.cli import options
from prosa.cli.estimates import print_estimates
from prosa.cli.evaluation import SecondRater, Subgroup, print_evaluation
from prosa.cli.learning import with_experiment_options
from prosa.cli.printing import print_json


@with_experiment_options
def command(
    inputs: options.Inputs,
    output: Annotated[str, options.option("--output", "MODEL", "The model file to write.", "-o")],
    second_rater: SecondRater = None,
    subgroup: Subgroup = None,
    json: options.Json = False,
    **keywords: Any,
) -> None:
    """Learn to predict a label, estimate by cross-validation how well that works, and save the model."""
    from prosa.corpus import Paths

    model = prosa.train(
        Paths(inputs), output=output, second_rater=second_rater, subgroup=subgroup, **keywords
    )
    evaluated = model.evaluation.results if second_rater or subgroup else []
    if json:
        added = {result["label"]: {"evaluation": result} for result in evaluated}
        print_json([estimate | added.get(estimate["label"], {}) for estimate in model.estimates])
    else:
        print_estimates(model.estimates)
        print_evaluation(evaluated, with_confusion=False)
