"""`prosa.evaluate`."""

from collections.abc import Iterator
from typing import Any

from prosa.analysis.evaluation import Evaluation, on_new_rows, read_questions
from prosa.api.model import Model, load
from prosa.corpus import Paths, ReadOptions, open_corpus
from prosa.labels.reading import key_columns
from prosa.model.scorer import open_scorer
from prosa.options import Location, listed, takes_model_and
from prosa.options.commands import EvaluateOptions
from prosa.report.page import check_report, write_page
from prosa.run.executors import open_mapper


@takes_model_and(EvaluateOptions)
def evaluate(model: Model | Location, inputs: Any, options: EvaluateOptions) -> Evaluation:
    """Measure how well a model agrees with people's labels.

    Each row is scored whole. Rows that the model was trained on are left out.

    Returns
    -------
    Evaluation
        Its `results` have an entry for each label, its `table` a row for each figure, and its `scores` a row
        for each evaluated text.

    Examples
    --------
    >>> import prosa
    >>> essays = "data/samples/essays.csv"
    >>> model = prosa.train(essays, "score", where="school=north", learner="ridge")
    >>> evaluate(model, essays, where="school=south").table["figure"][:3].to_list()
    ['qwk', 'exact', 'adjacent']
    """
    model = load(model)
    scorer = open_scorer(model.trained, options, unit="text", cut=options.cuts)
    inputs = list(inputs) if isinstance(inputs, Iterator) else inputs
    input_columns = (
        None if _is_piped(inputs) else lambda: open_corpus(inputs, ReadOptions.of(options)).columns
    )
    questions = read_questions(model.trained, options, input_columns)
    labels, groups = [question.options for question in questions], [*options.subgroup, *listed(options.group)]
    rated = [*(column for label in labels for column in label.columns), *options.second_rater]
    keys = [*scorer.keys, *groups]
    if model.trained.columns.names_as_written:
        keys = key_columns(keys, labels)
    corpus = open_corpus(
        inputs, ReadOptions.of(options, columns=[*scorer.columns, *rated, *groups], keys=keys)
    )
    if options.report is not None:
        check_report(options.report, [*corpus.inputs, *listed(model.path), *listed(options.source)])
    with open_mapper(options) as mapper:
        evaluation = on_new_rows(
            scorer, corpus.batches(scorer.batch_bytes), questions, options.subgroup, options.group, mapper
        )
    if options.report is not None:
        from prosa.report.evaluation import evaluation_page

        write_page(evaluation_page(evaluation, scorer, model.path, corpus.inputs), options.report)
    return evaluation


def _is_piped(inputs: Any) -> bool:
    """Standard input can be opened only once."""
    return "-" in (inputs if isinstance(inputs, Paths) else [inputs] if isinstance(inputs, str) else [])
