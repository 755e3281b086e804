"""`prosa.extract`."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import polars as pl

from prosa.annotation.from_spacy.annotator import ReadyDocs
from prosa.api.delivery import RowReport, check_destination, deliver, open_inputs, reported_inputs
from prosa.api.ready_docs import annotate_docs, open_docs
from prosa.api.sparse_export import sparse_export
from prosa.corpus import ReadOptions, speech_of
from prosa.extraction import Extractor
from prosa.extraction.from_options import index_options
from prosa.extraction.units import divide_units, texts_in
from prosa.options import listed, takes
from prosa.options.commands import ExtractOptions
from prosa.run.job import Job
from prosa.run.summary import Summary
from prosa.run.work import Portion, Work, copied_columns
from prosa_kernels.jit import Array

_extractor = lru_cache(maxsize=8)(Extractor)


def _measure(
    extractor: Extractor, source: str | None, docs: ReadyDocs | None, batch: pl.DataFrame
) -> list[Portion]:
    if docs:
        units = extractor.split(*annotate_docs(docs, batch))
    else:
        tokens, texts, too_long = extractor.annotate(batch["text"])
        sources = batch[source].cast(pl.String) if source else None
        units = extractor.split(tokens, texts, sources, too_long, speech=speech_of(batch))

    def measure(portion: slice) -> tuple[Array, pl.DataFrame]:
        extraction = extractor.measure(units, portion)
        return extraction.rows, extraction.frame

    return [(texts_in(units.rows, each), partial(measure, each)) for each in divide_units(units.rows)]


@takes(ExtractOptions)
def extract(inputs: Any, options: ExtractOptions) -> pl.DataFrame | Summary:
    """Compute linguistic indices, one row per text or smaller unit.

    `inputs` may also be spaCy Docs, whose own annotation is then measured.

    Returns
    -------
    polars.DataFrame or Summary
        The rows in input order, with `id`, the kept columns, `flags` and the indices. With `output` the rows
        are streamed there, and the run's summary is returned.

    Examples
    --------
    >>> extract(["Dogs bark. Cats do not."], lang="en", indices="words,sentences").row(0)
    ('1', '', 5, 2)
    """
    export = sparse_export(options)
    if docs := open_docs(inputs, options, bool(export)):
        inputs, options = docs.texts, replace(options, lang=docs.language, workers=1)
    check_destination(options.output)
    reading = ReadOptions.of(options, columns=options.source_column, typed=not options.is_dataset)
    corpus = open_inputs(inputs, reading, options)
    if not options.lang and options.is_dataset:
        from prosa.run.store import pinned_language

        options = replace(options, lang=pinned_language(options))
    settings = index_options(corpus, options, options.profile)
    extractor = Extractor(settings, docs) if docs else _extractor(settings)
    measure = partial(_measure, extractor, options.source_column, docs)
    work = Work(measure, extractor.schema, copied_columns(corpus))

    def start_report() -> RowReport:
        from prosa.report.extraction import ExtractionReport

        return ExtractionReport(extractor, work.schema, reported_inputs(corpus, options))

    def pin() -> dict[str, Any]:
        from prosa.api.pins import pin_extraction

        return pin_extraction(settings, options.source, options.source_column, listed(options.lexicon))

    return deliver(
        Job("extract", corpus, work, options, extractor.versions),
        options,
        settings=pin,
        other_inputs=options.files,
        definitions=lambda: {index.name: index.definition for index in extractor.indices},
        start_report=start_report,
        export=partial(export.open, corpus, extractor, options.workers) if export else None,
    )
