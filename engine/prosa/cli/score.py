import functools
from typing import Annotated

import prosa
from prosa.cli import options
from prosa.run import SHARD_MEGABYTES

PerText = Annotated[bool, options.option("--per-text", None, "Sum the classes of each text's units.")]


def command(
    model: options.ModelName,
    inputs: options.Inputs,
    output: options.Output = None,
    text: options.Text = None,
    id: options.Id = None,
    keep: options.Keep = None,
    where: options.Where = None,
    sheet: options.Sheet = None,
    labels: options.Labels = None,
    decimal: options.Decimal = None,
    strip: options.Strip = None,
    lang: options.Lang = None,
    unit: options.Unit = None,
    per_text: PerText = False,
    source: options.Source = None,
    source_column: options.SourceColumn = None,
    annotator: options.Annotator = None,
    withhold: options.Withhold = None,
    report: options.Report = None,
    max_flagged: options.MaxFlagged = None,
    prune: options.Prune = False,
    redo: options.Redo = False,
    shard_size: options.ShardSize = SHARD_MEGABYTES,
    workers: options.Workers = None,
    executor: options.Executor = "auto",
    address: options.Address = None,
    json: options.Json = False,
) -> None:
    """Score texts with a trained or ready-made model.

    With -o, --json prints a summary of the run in place of the rows.
    """
    given = dict(locals())
    from prosa.cli.rows import deliver_rows

    deliver_rows(functools.partial(prosa.score, given.pop("model")), **given)
