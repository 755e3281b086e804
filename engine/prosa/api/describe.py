"""`prosa.describe`."""

import dataclasses
from typing import Any

import polars as pl

from prosa.analysis.description import describe_target
from prosa.corpus import check_output, write_table
from prosa.options import takes
from prosa.options.commands import DescribeOptions
from prosa.run.executors import open_mapper
from prosa.training.presets import find_preset
from prosa.training.reading import open_labelled, read_examples


@takes(DescribeOptions)
def describe(inputs: Any, options: DescribeOptions) -> pl.DataFrame:
    """Each index's mean and SD per class, and its relation to `label`, raw and with length held equal.

    Returns
    -------
    polars.DataFrame
        A row for each label and index, the most strongly related first. P-values are adjusted by Holm's
        method. With `output` the table is written there too.

    Examples
    --------
    >>> sorted(describe("data/samples/essays.csv", label="score", indices="mtld")["index"])
    ['mtld', 'words']
    """
    corpus = open_labelled(inputs, options)
    protected = [*corpus.inputs, *options.files]
    if options.output is not None:
        check_output(options.output, protected)
    if indices := options.indices or find_preset(options.preset).indices:
        # Length is held equal, so it is measured whichever indices were asked for.
        options = dataclasses.replace(options, indices=("words", *indices))
    with open_mapper(options) as mapper:
        examples, targets = read_examples(corpus, options, (), mapper)
    table = pl.concat([describe_target(examples, target) for target in targets], how="diagonal")
    if options.output is not None:
        write_table(table, options.output, protected)
    return table
