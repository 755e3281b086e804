from typing import Any

import prosa
from prosa.cli import options
from prosa.cli.estimates import print_comparison
from prosa.cli.learning import with_experiment_options
from prosa.cli.printing import print_json


@with_experiment_options
def command(inputs: options.Inputs, json: options.Json = False, **keywords: Any) -> None:
    """Cross-validate a grid on the same folds, and test each cell against the best.

    Repeat --learner, --features, --select and --hierarchy to form the grid.
    """
    from prosa.corpus import Paths

    (print_json if json else print_comparison)(prosa.compare(Paths(inputs), **keywords).results)
