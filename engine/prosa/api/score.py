"""`prosa.score`."""

import functools
from collections.abc import Sequence
from typing import Any, overload

import polars as pl

from prosa.annotation.from_spacy.annotator import are_docs
from prosa.api.delivery import Delivery, Output, RowReport
from prosa.api.model import Model, load
from prosa.api.settings import Location, Names, read_source, split_names
from prosa.corpus import ReadOptions, open_corpus
from prosa.errors import InputError
from prosa.flags import ALL_FLAGS
from prosa.model.scorer import Scorer
from prosa.run import SHARD_MEGABYTES
from prosa.run.executors import Placement
from prosa.run.job import Job
from prosa.run.summary import Summary
from prosa.run.work import Work, copied_columns

_scorer = functools.lru_cache(maxsize=4)(Scorer)


@overload
def score(model: Model | Location, inputs: Any, *, output: None = None, **options: Any) -> pl.DataFrame: ...
@overload
def score(model: Model | Location, inputs: Any, *, output: Output, **options: Any) -> Summary: ...
def score(  # type: ignore[misc]
    model: Model | Location,
    inputs: Any,
    *,
    output: Output | None = None,
    text: str | None = None,
    id: str | None = None,
    keep: Sequence[str] | None = None,
    where: Sequence[str] | None = None,
    sheet: str | None = None,
    labels: Location | None = None,
    decimal: str | None = None,
    strip: Sequence[str] | None = None,
    lang: str | None = None,
    unit: str | None = None,
    per_text: bool = False,
    source: Location | None = None,
    source_column: str | None = None,
    annotator: str | None = None,
    withhold: Names = None,
    report: Location | None = None,
    max_flagged: float | None = None,
    prune: bool = False,
    redo: bool = False,
    shard_size: float = SHARD_MEGABYTES,
    workers: int | None = None,
    executor: str = "auto",
    address: str | None = None,
) -> pl.DataFrame | Summary:
    """Score texts: one row per unit, in input order, with `id`, the kept columns, the scores and `flags`.

    `model` is a `Model`, a model file or the name of a ready-made model. `inputs` and `output` are as for
    `prosa.extract`, and the keywords are the options of `prosa score`.
    """
    placement = Placement(workers, executor, address)
    delivery = Delivery(output, prune, redo, shard_size, max_flagged, report)
    withheld = sorted(split_names(withhold))
    if unknown := [name for name in withheld if name not in ALL_FLAGS]:
        raise InputError(f"--withhold: there is no flag '{unknown[0]}'. The flags are {', '.join(ALL_FLAGS)}")
    model = load(model)
    scorer = _scorer(model.trained, unit, per_text, lang, annotator, read_source(source), source_column)
    reading = ReadOptions(
        *(text, id, keep or (), scorer.columns, sheet, labels, strip or (), where or (), decimal),
        typed=not delivery.is_dataset,
        keys=scorer.keys,
    )
    # A model's weights suit the annotator that it was trained with, so Docs are annotated afresh.
    corpus = open_corpus([doc.text for doc in inputs] if are_docs(inputs) else inputs, reading)
    work = Work(scorer, scorer.schema, copied_columns(corpus), withheld)

    def start_report() -> RowReport:
        from prosa.report.scores import ScoreReport

        return ScoreReport(scorer, model.path, work.schema, corpus.inputs)

    def pin() -> dict[str, Any]:
        from prosa.api.pins import pin_scoring

        pinned = pin_scoring(model, scorer.extractor.spec, per_text, source, source_column)
        return {**pinned, "withhold": withheld}

    return delivery.deliver(
        Job("score", corpus, work, placement, scorer.versions),
        settings=pin,
        other_inputs=[model.path, source],
        definitions=dict,
        start_report=start_report,
    )
