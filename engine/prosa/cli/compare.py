from typing import Any

import prosa
from prosa.cli.options import Inputs, Json, with_options
from prosa.cli.printing import print_json
from prosa.options.groups import LearningOptions


@with_options(LearningOptions)
def command(inputs: Inputs, json: Json = False, **keywords: Any) -> None:
    """Cross-validate a grid on the same folds, and test each cell against the best.

    Repeat --learner, --features, --select and --hierarchy to form the grid.
    """
    from prosa.cli.figures import print_comparison

    (print_json if json else print_comparison)(prosa.compare(inputs, **keywords).results)
