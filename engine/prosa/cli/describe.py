from typing import Annotated, Any

import prosa
from prosa.cli import options
from prosa.cli.learning import with_study_options
from prosa.cli.printing import print_frame

_OUTPUT = "A table to write. Default: a table in a terminal, CSV in a pipe."


@with_study_options
def command(
    inputs: options.Inputs,
    output: Annotated[str | None, options.option("--output", "OUT", _OUTPUT, "-o")] = None,
    json: options.Json = False,
    **keywords: Any,
) -> None:
    """Each index's mean and SD per class, and its correlation with the label, raw and length-controlled."""
    from prosa.corpus import Paths

    table = prosa.describe(Paths(inputs), output=output, **keywords)
    if json or output is None:
        print_frame(table, json)
