"""`prosa.describe`."""

from typing import Any

import polars as pl

from prosa.analysis.description import describe_target
from prosa.api.settings import Location, Names, split_names
from prosa.api.study import Study
from prosa.corpus import check_output, write_table
from prosa.options.groups import RunOptions
from prosa.run.executors import open_mapper
from prosa.training.presets import find_preset


def describe(
    inputs: Any,
    label: Names = None,
    *,
    preset: str | None = None,
    output: Location | None = None,
    **options: Any,
) -> pl.DataFrame:
    """Each index's mean and SD per class, and its relation to `label`, raw and with length held equal.

    The keywords are the command's options (see `Study`). P-values are adjusted by Holm's method.
    """
    study = Study(label=label, **options)
    corpus = study.open(inputs)
    protected = [*corpus.inputs, *study.other_inputs()]
    if output is not None:
        check_output(output, protected)
    indices = split_names(study.indices) or find_preset(preset).indices
    with open_mapper(
        RunOptions(workers=study.workers, executor=study.executor, address=study.address)
    ) as mapper:
        examples, targets, _ = study.measure(corpus, set(), indices and ("words", *indices), mapper)
    table = pl.concat([describe_target(examples, target) for target in targets], how="diagonal")
    if output is not None:
        write_table(table, output, protected)
    return table
