"""`prosa.explain`."""

import contextlib
import functools
from typing import Any

from prosa import progress
from prosa.analysis.explanation.results import Explanation, contribution_table, explain_model, table_schema
from prosa.analysis.explanation.texts import explain_batch
from prosa.api.model import Model, load
from prosa.corpus import ReadOptions, open_corpus, open_writer
from prosa.errors import InputError
from prosa.model.scorer import open_scorer
from prosa.options import Location, listed, takes_model_and
from prosa.options.commands import ExplainOptions
from prosa.run.executors import open_mapper

_TOP_OF_MODEL, _TOP_OF_TEXT = 10, 5
_DEFAULTS = ExplainOptions()


@takes_model_and(ExplainOptions)
def explain(model: Model | Location, inputs: Any = None, options: ExplainOptions = _DEFAULTS) -> Explanation:
    """Show what drives a model and what its file holds; with `inputs`, what drives each text's score.

    Returns
    -------
    Explanation
        With `output`, the texts' contributions go to that table, batch by batch, and not into the result.

    Examples
    --------
    >>> len(explain("difficulty-en", "data/samples/en/the-lost-ball.txt", top=3).table)
    3
    """
    output = options.output
    if inputs is None and output is not None:
        raise InputError("-o is for the explanations of texts: name the texts, or use --json for the model's")
    model = load(model)
    labels = list(options.label or model.trained.labels)
    explanation = explain_model(model.trained, labels, options.top or _TOP_OF_MODEL)
    if inputs is None:
        return explanation
    scorer = open_scorer(model.trained, options, options.unit)
    corpus = open_corpus(inputs, ReadOptions.of(options, columns=scorer.columns, keys=scorer.keys))
    schema = table_schema(scorer.unit != "text")
    explain_texts = functools.partial(explain_batch, scorer, labels, options.top or _TOP_OF_TEXT)
    with contextlib.ExitStack() as stack:
        protected = [*corpus.inputs, *listed(model.path), *listed(options.source)]
        writer = None if output is None else stack.enter_context(open_writer(output, schema, protected))
        mapper = stack.enter_context(open_mapper(options))
        advance = stack.enter_context(progress.task("Explaining", None, "scores"))
        for texts in mapper(explain_texts, corpus.batches(scorer.batch_bytes)):
            if writer:
                writer.write(contribution_table(texts, schema))
            else:
                explanation.texts.extend(texts)
            advance(len(texts))
    return explanation
