"""Where the rows of `extract` and `score` go: a frame, a function, a file or a dataset."""

import contextlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import polars as pl

from prosa.api.settings import Location
from prosa.corpus import open_writer
from prosa.corpus.messages import counted
from prosa.corpus.storage import is_remote
from prosa.errors import InputError
from prosa.run.job import Job, stream_rows
from prosa.run.summary import FlaggedError, Summary, describe_flags

if TYPE_CHECKING:
    from prosa.report.digest import Digest
    from prosa.report.page import Page
    from prosa.run.store.update import Target

_log = logging.getLogger("prosa")

Write = Callable[[pl.DataFrame], object]
#: A file, "-" for CSV on stdout, a dataset's folder, or a function that takes each batch of rows in order.
Output = Location | Write


class RowReport(Protocol):
    digest: "Digest"

    def page(self) -> "Page": ...


@dataclass(frozen=True)
class Delivery:
    output: Output | None
    prune: bool
    redo: bool
    shard_size: float
    max_flagged: float | None
    #: Where to write the page of results.
    report: Location | None = None
    #: When the output is a sparse matrix: given the inputs to protect, it opens that.
    matrix: Callable[[list[Location]], contextlib.AbstractContextManager[Write]] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.output, str | os.PathLike):
            is_remote(os.fspath(self.output))  # which refuses other URLs, before any work is done
        if self.max_flagged is not None and not 0 <= self.max_flagged <= 1:
            raise InputError(f"--max-flagged is a share from 0 to 1, such as 0.05, not {self.max_flagged:g}")
        if not 0 < self.shard_size <= 64:
            raise InputError(f"--shard-size must be above 0 and at most 64 MB, not {self.shard_size:g}")
        if isinstance(self.output, str) and not self.is_dataset and os.path.isdir(self.output):
            raise InputError(f"{self.output} is a folder: name a file, or {self.output}/ for a dataset")
        if (self.prune or self.redo) and not self.is_dataset:
            raise InputError("--prune and --redo are for datasets: give -o DIR/, with the final slash")

    @property
    def is_dataset(self) -> bool:
        if isinstance(self.output, str):
            return self.output.endswith(("/", os.sep))
        # A Path cannot end in a slash.
        return isinstance(self.output, os.PathLike) and (
            os.path.isdir(self.output) or not os.path.splitext(self.output)[1]
        )

    def pinned_language(self) -> str | None:
        return self._target().pinned_language() if self.is_dataset else None

    def _target(self) -> "Target":
        from prosa.run.store.folder import Folder
        from prosa.run.store.update import Target

        assert isinstance(self.output, str | os.PathLike)
        shard_bytes = max(1024, round(self.shard_size * 1e6))
        return Target(Folder.at(os.fspath(self.output)), self.prune, self.redo, shard_bytes, self.max_flagged)

    def deliver(
        self,
        job: Job,
        settings: Callable[[], Mapping[str, Any]],
        other_inputs: Iterable[Location | None],
        definitions: Callable[[], Mapping[str, str]],
        start_report: Callable[[], RowReport],
    ) -> pl.DataFrame | Summary:
        """Run the job. `settings` are what a dataset pins; `other_inputs` must not be overwritten either."""
        summary, output = Summary(job.command, job.versions), self.output
        if job.corpus.keep:
            job.corpus.check_keep(job.work.measured)
        inputs = [*job.corpus.inputs, *filter(None, other_inputs)]
        frames: list[pl.DataFrame] = []
        with self._reporting(start_report, inputs) as note:
            if self.is_dataset:
                from prosa.run.store.update import update_dataset

                update_dataset(job, self._target(), settings(), summary)
            else:
                with summary.recording():
                    with self._opened(job, inputs, definitions) as write:
                        write = write or frames.append
                        stream_rows(job, lambda rows: (note(rows), write(rows)), summary)
                    summary.check(self.max_flagged)
        if output is None:
            return (
                frames[0] if len(frames) == 1 else pl.concat(frames or [pl.DataFrame(schema=job.work.schema)])
            )
        _log_outcome(summary, output)
        return summary

    @contextlib.contextmanager
    def _opened(
        self, job: Job, inputs: list[Location], definitions: Callable[[], Mapping[str, str]]
    ) -> Iterator[Write | None]:
        if self.matrix:
            with self.matrix(inputs) as write:
                yield write
        elif isinstance(self.output, str | os.PathLike):
            with open_writer(self.output, job.work.schema, inputs, definitions()) as writer:
                yield writer.write
        else:
            yield self.output

    @contextlib.contextmanager
    def _reporting(self, start: Callable[[], RowReport], inputs: list[Location]) -> Iterator[Write]:
        """Gives what takes note of each batch. The page is written whenever the rows are."""
        if self.report is None:
            yield lambda rows: None
            return
        from prosa.report.page import check_report, write_page

        check_report(self.report, inputs, [self.output])
        report, too_many_flags = start(), None
        try:
            yield report.digest.add
        except FlaggedError as error:
            too_many_flags = error
        if self.is_dataset:  # Its page is of all its rows, not only the new ones.
            folder = self._target().folder
            for name in sorted(name for name in folder.entries() if name.endswith(".parquet")):
                for rows in pl.read_parquet(folder.read(name) or b"").iter_slices():
                    report.digest.add(rows)
        write_page(report.page(), self.report)
        if too_many_flags:
            raise too_many_flags


def _log_outcome(summary: Summary, output: Output) -> None:
    if isinstance(output, str | os.PathLike) and output != "-":
        _log.info(
            f"Wrote {counted(summary.done.rows, 'row')} to {os.fspath(output)} in {summary.seconds:.1f} s."
        )
    if summary.dataset and summary.inputs:
        inputs = ", ".join(f"{count:,} {kind}" for kind, count in summary.inputs.items() if count)
        _log.info(f"The dataset has {counted(summary.dataset.rows, 'row')}. Input files: {inputs}.")
    if summary.done.flagged:
        _log.info(f"Flags: {describe_flags(summary.done)}.")
