from typing import Any

import prosa
from prosa.cli.options import Inputs, Json, with_options
from prosa.cli.printing import print_frame
from prosa.options.commands import DescribeOptions


@with_options(DescribeOptions)
def command(inputs: Inputs, json: Json = False, **keywords: Any) -> None:
    """Each index's mean and SD per class, and its correlation with the label, raw and length-controlled."""
    from prosa.corpus import Paths

    table = prosa.describe(Paths(inputs), **keywords)
    if json or "output" not in keywords:
        print_frame(table, json)
