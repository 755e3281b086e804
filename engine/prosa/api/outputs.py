"""The files that `train` and `compare` write."""

import os

from prosa.corpus import TABLE_SUFFIXES, Corpus, check_output, write_table
from prosa.errors import InputError
from prosa.options import Location
from prosa.options.groups import LearningOptions
from prosa.report.page import check_report
from prosa.training.cross_validation import Training
from prosa.training.estimates import prediction_frame


def check_outputs(corpus: Corpus, options: LearningOptions, model: Location | None = None) -> None:
    """Refuse a wrong name before the work, so that none of it is lost."""
    protected, table = [*corpus.inputs, *options.files], options.predictions
    outputs = [output for output in (model, table) if output is not None]
    for output in outputs:
        check_output(output, protected)
    if len({os.path.realpath(output) for output in outputs}) < len(outputs):
        raise InputError("two of the outputs are the same file: give each its own name")
    if table is not None and not os.fspath(table).lower().endswith(TABLE_SUFFIXES):
        raise InputError(f"--predictions {os.fspath(table)} must end in {', '.join(TABLE_SUFFIXES)}")
    if options.report is not None:
        check_report(options.report, protected, (model,))


def write_predictions(training: Training, corpus: Corpus, options: LearningOptions) -> None:
    if options.predictions:
        table = prediction_frame(training.examples, training.outcomes, corpus.keep)
        write_table(table, options.predictions, [*corpus.inputs, *options.files])
