from typing import Annotated

import prosa
from prosa.cli import options
from prosa.run import SHARD_MEGABYTES

Ngrams = Annotated[
    str | None,
    options.option(
        "--ngrams", "N[-M]", "With -o FILE.npz or .mtx: the lengths of n-grams to count. Default: 1."
    ),
]
MinCount = Annotated[
    int | None, options.option("--min-count", "N", "How often such an n-gram must occur. Default: 2.")
]


def command(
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
    indices: options.Indices = None,
    source: options.Source = None,
    source_column: options.SourceColumn = None,
    lexicon: options.Lexicon = None,
    annotator: options.Annotator = None,
    ngrams: Ngrams = None,
    min_count: MinCount = None,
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
    """Compute linguistic indices, one row per text or smaller unit.

    With -o, --json prints a summary of the run in place of the rows.
    """
    given = dict(locals())
    from prosa.cli.rows import deliver_rows

    deliver_rows(prosa.extract, **given)
