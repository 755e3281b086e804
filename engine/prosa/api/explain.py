"""`prosa.explain`."""

import contextlib
import functools
import logging
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import polars as pl

from prosa import progress
from prosa.analysis.explanation.results import Explanation, contribution_table, explain_model, table_schema
from prosa.analysis.explanation.texts import Explainer
from prosa.api.model import Model, load
from prosa.api.prompts import read_by, with_prompts
from prosa.corpus import ReadOptions, open_corpus, open_writer
from prosa.corpus.messages import counted
from prosa.errors import InputError
from prosa.heap import keeping_freed_memory
from prosa.model.scorer import open_scorer
from prosa.options import Location, listed, takes_model_and
from prosa.options.commands import ExplainOptions
from prosa.run.executors import open_mapper

if TYPE_CHECKING:
    from prosa.analysis.feedback.writers import Teacher, Writer

_log = logging.getLogger("prosa")

_TOP_OF_MODEL, _TOP_OF_TEXT = 10, 5
_DEFAULTS = ExplainOptions()


@takes_model_and(ExplainOptions)
def explain(model: Model | Location, inputs: Any = None, options: ExplainOptions = _DEFAULTS) -> Explanation:
    """Show what drives a model and what its file holds; with `inputs`, what drives each text's score.

    With `report`, it also writes a page for the class and a page for each writer.

    Returns
    -------
    Explanation
        With `output`, the texts' contributions go to that table, batch by batch, and not into the result.

    Examples
    --------
    >>> len(explain("difficulty-en", "data/samples/en/the-lost-ball.txt", top=3).table)
    3
    """
    output, report = options.output, options.report
    if inputs is None and output is not None:
        raise InputError("-o is for the explanations of texts: name the texts, or use --json for the model's")
    if inputs is None and report is not None:
        raise InputError("--report makes a page for each writer: name their texts after the model")
    model = load(model)
    labels = list(options.label or model.trained.labels)
    told, column = read_by(model.trained, options.by)
    if column and inputs is None:
        read_by(model.trained, f"{model.trained.columns.by}={column}")  # Without texts it has to be a value.
    explanation = explain_model(model.trained, labels, options.top or _TOP_OF_MODEL, told)
    if inputs is None:
        return explanation
    scorer = open_scorer(model.trained, options, options.unit)
    reading = ReadOptions.of(options, columns=scorer.columns, keys=scorer.keys)
    corpus = open_corpus(inputs, with_prompts(reading, options, scorer))
    protected = [*corpus.inputs, *listed(model.path), *listed(options.source)]
    batches: Iterable[pl.DataFrame] = corpus.batches(scorer.batch_bytes)
    pages = None
    if report is not None:
        from prosa.analysis.feedback.writers import read_class
        from prosa.report.classroom import ClassReport
        from prosa.report.page import check_report

        check_report(report, protected, [output])
        pages = ClassReport(scorer, labels, options, model.path, corpus.inputs)
        batches = read_class(batches)
    schema = table_schema(scorer.unit != "text")
    top = options.top or _TOP_OF_TEXT
    explainer = Explainer(scorer, labels, top, in_full=output is None)
    teacher = pages.teacher if pages else None
    explain_texts = functools.partial(_explain, explainer, teacher, None if output is None else schema)
    with contextlib.ExitStack() as stack:
        writer = None if output is None else stack.enter_context(open_writer(output, schema, protected))
        if corpus.size > scorer.batch_bytes:
            stack.enter_context(keeping_freed_memory())
        mapper = stack.enter_context(open_mapper(options))
        advance = stack.enter_context(progress.task("Explaining", None, "scores"))
        for count, texts, table, writers in mapper(explain_texts, batches):
            if writer and table is not None:
                writer.write(table)
            explanation.texts.extend(texts)
            if pages:
                pages.writers += writers
            advance(count)
    if pages and report is not None:
        pages.write(report)
        written = counted(len(pages.writers), "writer")
        _log.info(f"Wrote pages for the class and for {written} to {os.fspath(report)}.")
    return explanation


def _explain(
    explainer: Explainer, teacher: "Teacher | None", schema: pl.Schema | None, batch: pl.DataFrame
) -> "tuple[int, list[dict[str, Any]], pl.DataFrame | None, list[Writer]]":
    """The number of scores; their entries or, with a `schema`, their table; and the report's writers."""
    measured = explainer.scorer.measure(batch)
    texts, predictions = explainer(batch, measured)
    writers = teacher(batch, measured, predictions) if teacher else []
    if schema is None:
        return len(texts), texts, None, writers
    return len(texts), [], contribution_table(texts, schema), writers
