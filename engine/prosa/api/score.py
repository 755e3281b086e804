"""`prosa.score`."""

from typing import Any

import polars as pl

from prosa.annotation.from_spacy.annotator import are_docs
from prosa.api.delivery import RowReport, check_destination, deliver, open_inputs, reported_inputs
from prosa.api.drift import RunDrift
from prosa.api.model import Model, load
from prosa.api.prompts import pin_by, read_by, with_prompts
from prosa.corpus import ReadOptions
from prosa.model.drift.watch import open_watch
from prosa.model.scorer import open_scorer
from prosa.options import Location, takes_model_and
from prosa.options.commands import ScoreOptions
from prosa.run.job import Job
from prosa.run.summary import Summary
from prosa.run.work import Work, copied_columns


@takes_model_and(ScoreOptions)
def score(model: Model | Location, inputs: Any, options: ScoreOptions) -> pl.DataFrame | Summary:
    """Score texts with a trained or ready-made model.

    Returns
    -------
    polars.DataFrame or Summary
        One row per unit in input order, with `id`, the kept columns, the scores and `flags`. With `output`
        the rows are streamed there, and the run's summary is returned. Its `drift` says how the texts and
        scores differ from the training ones.

    Examples
    --------
    >>> score("difficulty-en", "data/samples/en/the-lost-ball.txt")["predicted_level"].item()
    'elementary'
    """
    check_destination(options.output)
    withheld = sorted(options.withhold)
    model = load(model)
    source, source_column = options.source, options.source_column
    scorer = open_scorer(model.trained, options, options.unit, options.per_text, options.cuts, options.review)
    reading = ReadOptions.of(options, columns=scorer.columns, keys=scorer.keys, typed=not options.is_dataset)
    reading = with_prompts(reading, options, scorer)
    # A model's weights suit the annotator that it was trained with, so Docs are annotated afresh.
    corpus = open_inputs([doc.text for doc in inputs] if are_docs(inputs) else inputs, reading, options)
    drift = RunDrift(watch := open_watch(scorer), options)
    work = Work(watch.portions, scorer.schema, copied_columns(corpus), withheld)

    def start_report() -> RowReport:
        from prosa.report.scores import ScoreReport

        told, _ = read_by(model.trained, options.by)
        names = reported_inputs(corpus, options)
        return ScoreReport(scorer, model.path, work.schema, names, options.report_lang, told, drift.sections)

    def pin() -> dict[str, Any]:
        from prosa.api.pins import pin_scoring

        pinned = pin_scoring(model, scorer.extractor.spec, options.per_text, source, source_column)
        cuts = sorted([label, by or "", cut] for (label, by), cut in scorer.cuts.items())
        return {
            **pinned,
            "withhold": withheld,
            "by": pin_by(model.trained, options.by),
            "cut": cuts,
            "review": options.review and float(options.review),
        }

    return deliver(
        Job("score", corpus, work, options, scorer.versions, scorer.batch_bytes),
        options,
        settings=pin,
        other_inputs=[model.path, source],
        definitions=dict,
        start_report=start_report,
        drift=drift,
    )
