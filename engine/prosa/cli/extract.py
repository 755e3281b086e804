from typing import Any

import prosa
from prosa.cli.options import Inputs, Json, with_options
from prosa.options.commands import ExtractOptions


@with_options(ExtractOptions)
def command(inputs: Inputs, json: Json = False, **keywords: Any) -> None:
    """Compute linguistic indices, one row per text or smaller unit.

    With -o, --json prints a summary of the run in place of the rows.
    """
    from prosa.cli.rows import deliver_rows

    deliver_rows(prosa.extract, inputs, json, **keywords)
