import sys
from typing import Any

import prosa
from prosa.cli.options import Inputs, Json, with_options
from prosa.cli.printing import print_frame
from prosa.options.commands import DescribeOptions

#: A terminal is too narrow for the means of each class and the unadjusted p-values.
_ONLY_IN_FILES = r"^(mean_.*|sd_.*|p|p_controlled|rows)$"


@with_options(DescribeOptions)
def command(inputs: Inputs, json: Json = False, **keywords: Any) -> None:
    """Each index's mean and SD per class, and its correlation with the label, raw and length-controlled."""

    table = prosa.describe(inputs, **keywords)
    if json or "output" not in keywords:
        print_frame(table.drop(_ONLY_IN_FILES) if sys.stdout.isatty() and not json else table, json)
