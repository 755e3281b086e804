"""Where the rows of `extract` and `score` go: a frame, a function, a file or a dataset."""

import contextlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Protocol

import polars as pl

from prosa.corpus import Corpus, ReadOptions, open_corpus, open_writer
from prosa.corpus.messages import counted
from prosa.corpus.storage import is_remote
from prosa.corpus.writers import Writer
from prosa.errors import FinishedRunError
from prosa.options import Location
from prosa.options.groups import DeliveryOptions, Output
from prosa.run.job import Job, stream_rows
from prosa.run.summary import Drift, Summary, describe_flags

if TYPE_CHECKING:
    from prosa.report.digest import Digest
    from prosa.report.page import Page

_log = logging.getLogger("prosa")

Write = Callable[[pl.DataFrame], object]
#: Opens a sparse export, given the inputs that it must not replace.
Export = Callable[[list[Location]], contextlib.AbstractContextManager[Write]]


class RowReport(Protocol):
    digest: "Digest"

    def page(self) -> "Page": ...


def check_destination(output: Output | None) -> None:
    """Refuse a URL that is no store's, before any work is done."""
    if isinstance(output, str | os.PathLike):
        is_remote(os.fspath(output))


def open_inputs(inputs: Any, reading: ReadOptions, options: DeliveryOptions) -> Corpus:
    """A dataset can do without a bad file, since its next run makes up for it. Other outputs cannot."""
    if not options.is_dataset:
        return open_corpus(inputs, reading)
    from prosa.run.store import open_quarantine

    return open_corpus(inputs, reading, open_quarantine(options))


def reported_inputs(corpus: Corpus, options: DeliveryOptions) -> list[str]:
    """Where a report's rows are from. A dataset's page has those of earlier inputs too."""
    if options.is_dataset and isinstance(options.output, str | os.PathLike):
        return [os.path.abspath(options.output)]
    return list(corpus.inputs)


def deliver(
    job: Job,
    options: DeliveryOptions,
    settings: Callable[[], Mapping[str, Any]],
    other_inputs: Iterable[Location | None],
    definitions: Callable[[], Mapping[str, str]],
    start_report: Callable[[], RowReport],
    export: Export | None = None,
    drift: Drift | None = None,
) -> pl.DataFrame | Summary:
    """Run the job. `settings` are what a dataset pins; `other_inputs` must not be overwritten either."""
    summary, output = _start_summary(job, options), options.output
    summary.judge = drift
    if job.corpus.keep:
        job.corpus.check_keep(job.work.measured)
    inputs = [*job.corpus.inputs, *filter(None, other_inputs)]
    frames: list[pl.DataFrame] = []
    with _reporting(options, start_report, inputs, summary) as note:
        if options.is_dataset:
            _update_dataset(job, options, settings(), summary)
        else:
            with summary.recording():
                with export(inputs) if export else _opened(output, job, inputs, definitions) as target:
                    _stream(job, target or frames.append, note, summary)
                summary.check(options.max_flagged)
    if output is None:
        return frames[0] if len(frames) == 1 else pl.concat(frames or [pl.DataFrame(schema=job.work.schema)])
    if not options.is_dataset:
        _log_outcome(summary, output)
    return summary


def _stream(job: Job, target: Writer | Write, note: Write | None, summary: Summary) -> None:
    """The workers encode a file's rows, so that the one thread which writes does not hold them up."""
    prepare, write = (target.prepare, target.write_prepared) if isinstance(target, Writer) else (None, target)
    if note is None:
        stream_rows(job, write, summary, prepare)
    else:
        stream_rows(
            job,
            lambda both: (note(both[0]), write(both[1])),
            summary,
            lambda rows: (rows, prepare(rows) if prepare else rows),
        )


def _start_summary(job: Job, options: DeliveryOptions) -> Summary:
    if not options.is_dataset:
        return Summary(job.command, job.versions)
    from prosa.run.store import DatasetSummary

    return DatasetSummary(job.command, job.versions)


def _update_dataset(
    job: Job, options: DeliveryOptions, settings: Mapping[str, Any], summary: Summary
) -> None:
    """Say what was committed, also when the run then counts as failed."""
    from prosa.run.store import DatasetSummary, update_dataset

    assert isinstance(summary, DatasetSummary) and options.output is not None
    failure = None
    try:
        update_dataset(job, options, settings, summary)
    except FinishedRunError as error:
        failure = error
    if summary.is_empty:
        _log.info(f"Nothing to do: no input files in {', '.join(summary.given)}.")
    _log_outcome(summary, options.output)
    for each in summary.failures:
        _log.warning(f"Not read: {each.error if each.input in each.error else f'{each.input}: {each.error}'}")
    if failure:
        raise failure


@contextlib.contextmanager
def _opened(
    output: Output | None, job: Job, inputs: list[Location], definitions: Callable[[], Mapping[str, str]]
) -> Iterator[Writer | Write | None]:
    if isinstance(output, str | os.PathLike):
        with open_writer(output, job.work.schema, inputs, definitions()) as writer:
            yield writer
    else:
        yield output


@contextlib.contextmanager
def _reporting(
    options: DeliveryOptions, start: Callable[[], RowReport], inputs: list[Location], summary: Summary
) -> Iterator[Write | None]:
    """Gives what takes note of each batch. The page is written whenever the rows are."""
    if options.report is None:
        yield None
        return
    from prosa.report.page import check_report, write_page

    check_report(options.report, inputs, [options.output])
    report, failure = start(), None
    try:
        yield report.digest.add
    except FinishedRunError as error:
        failure = error
    if options.is_dataset:  # Its page is of all its rows, not only the new ones.
        from prosa.run.store import DatasetSummary, dataset_rows

        assert isinstance(summary, DatasetSummary)
        for rows in () if summary.is_left_undone else dataset_rows(options):
            report.digest.add(rows)
    write_page(report.page(), options.report)
    if failure:
        raise failure


def _log_outcome(summary: Summary, output: Output) -> None:
    if isinstance(output, str | os.PathLike) and output != "-":
        _log.info(
            f"Wrote {counted(summary.done.rows, 'row')} to {os.fspath(output)} in {summary.seconds:.1f} s."
        )
    if summary.dataset and summary.inputs:
        inputs = ", ".join(f"{count:,} {kind}" for kind, count in summary.inputs.items() if count)
        _log.info(f"The dataset has {counted(summary.dataset.rows, 'row')}. Input files: {inputs or 'none'}.")
    if summary.done.flagged:
        _log.info(f"Flags: {describe_flags(summary.done)}.")
