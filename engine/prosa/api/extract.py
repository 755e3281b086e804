"""`prosa.extract`."""

import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

import polars as pl

from prosa.api.delivery import Delivery, Output, RowReport
from prosa.api.matrix import Lengths, matrix_output
from prosa.api.ready_docs import MeasureDocs, open_docs
from prosa.api.settings import Location, Names, index_options
from prosa.corpus import ReadOptions, open_corpus
from prosa.extraction import Extractor
from prosa.run import SHARD_MEGABYTES
from prosa.run.executors import Placement
from prosa.run.job import Job
from prosa.run.summary import Summary
from prosa.run.work import Work, copied_columns
from prosa_kernels.jit import Array

_extractor = functools.lru_cache(maxsize=8)(Extractor)


@dataclass(frozen=True)
class _Measure:
    extractor: Extractor
    source_column: str | None

    def __call__(self, batch: pl.DataFrame) -> tuple[Array, pl.DataFrame]:
        sources = batch[self.source_column].cast(pl.String) if self.source_column else None
        extraction = self.extractor(batch["text"], sources)
        return extraction.rows, extraction.frame


@overload
def extract(inputs: Any, *, output: None = None, **options: Any) -> pl.DataFrame: ...
@overload
def extract(inputs: Any, *, output: Output, **options: Any) -> Summary: ...
def extract(  # type: ignore[misc]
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
    indices: Names = None,
    source: Location | None = None,
    source_column: str | None = None,
    lexicon: Location | Sequence[Location] | None = None,
    annotator: str | None = None,
    ngrams: Lengths | None = None,
    min_count: int | None = None,
    report: Location | None = None,
    max_flagged: float | None = None,
    prune: bool = False,
    redo: bool = False,
    shard_size: float = SHARD_MEGABYTES,
    workers: int | None = None,
    executor: str = "auto",
    address: str | None = None,
) -> pl.DataFrame | Summary:
    """One row per unit, in input order, with `id`, the kept columns, `flags` and the indices.

    `inputs` is a list of texts or spaCy Docs; a Polars, pandas or Arrow table or column; or a file, folder,
    glob or s3:// URL (several as `Path` objects). The keywords are the options of `prosa extract`. With
    `output` the rows are streamed there, and a `Summary` of the run is returned in place of a frame.

    >>> extract(["Dogs bark. Cats do not."], lang="en", indices="words,sentences").row(0)
    ('1', '', 5, 2)
    """
    placement = Placement(workers, executor, address)
    delivery = Delivery(output, prune, redo, shard_size, max_flagged, report)
    matrix = matrix_output(output, ngrams, min_count)
    columns = [source_column] if source_column else []
    reading = ReadOptions(
        *(text, id, keep or (), columns, sheet, labels, strip or (), where or (), decimal),
        typed=not delivery.is_dataset,
    )
    on_ray = executor == "ray" or address
    if docs := open_docs(
        inputs, lang, annotator=annotator, strip=strip, where=where, Ray=on_ray, output=matrix
    ):
        inputs, lang, placement = docs.texts, docs.language, Placement(1)
    corpus = open_corpus(inputs, reading)
    lang = lang or delivery.pinned_language()
    lexicons = [lexicon] if isinstance(lexicon, str | os.PathLike) else list(lexicon or ())
    options = index_options(corpus, lang, annotator, indices, unit, source, source_column, lexicons)
    extractor = Extractor(options, docs) if docs else _extractor(options)
    measure = MeasureDocs(docs, extractor) if docs else _Measure(extractor, source_column)
    work = Work(measure, extractor.schema, copied_columns(corpus))
    if matrix:
        delivery = replace(delivery, matrix=functools.partial(matrix.open, corpus, extractor, workers))

    def start_report() -> RowReport:
        from prosa.report.extraction import ExtractionReport

        return ExtractionReport(extractor, work.schema, corpus.inputs)

    def pin() -> dict[str, Any]:
        from prosa.api.pins import pin_extraction

        return pin_extraction(options, source, source_column, lexicons)

    return delivery.deliver(
        Job("extract", corpus, work, placement, extractor.versions),
        settings=pin,
        other_inputs=[source, *lexicons],
        definitions=lambda: {index.name: index.definition for index in extractor.indices},
        start_report=start_report,
    )
