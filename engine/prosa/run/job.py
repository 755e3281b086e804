"""A corpus, the work to do on it and where: run as one ordered stream of frames."""

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from prosa import progress
from prosa.corpus import BATCH_BYTES, Corpus, Piece, RepeatedIds
from prosa.corpus.documents import reading_seconds
from prosa.heap import keeping_freed_memory
from prosa.options.groups import RunOptions
from prosa.run.executors import open_pool
from prosa.run.isolation import isolate
from prosa.run.pool import Pool
from prosa.run.shards import Shard, ids_of, plan_shards
from prosa.run.summary import Summary
from prosa.run.work import Tally, Work

#: Roughly the bytes of text that one core does in a second, by kind of annotator. Only `auto` relies on it.
_BYTES_PER_SECOND = {"builtin": 1e7, "spacy": 1e5}
_BATCHES_EACH, _LARGEST_BATCH = 8, 3 * BATCH_BYTES
#: A thread reads a file or a row group itself if none has more than so many batches.
_MOST_BATCHES_READ = 4
_MOST_ROWS_READY = 70_000

Prepare = Callable[[pl.DataFrame], Any]


@dataclass(frozen=True)
class Job:
    #: "extract" or "score".
    command: str
    corpus: Corpus
    work: Work
    #: Where it runs.
    options: RunOptions
    #: The pack, indices and annotator.
    versions: Mapping[str, Any]
    #: The text that a worker is given at a time, which is less when the work is slow.
    batch_bytes: int = BATCH_BYTES

    @property
    def _annotator(self) -> str:
        return "builtin" if self.versions.get("annotator", "builtin") == "builtin" else "spacy"

    def batch_bytes_for(self, size: int, workers: int) -> int:
        """Larger batches hold the GIL for less of their time. Only a long run repays their memory."""
        if self.batch_bytes < BATCH_BYTES or self._annotator != "builtin":
            return self.batch_bytes
        return min(max(size // (_BATCHES_EACH * (workers + 2)), BATCH_BYTES), _LARGEST_BATCH)

    @contextlib.contextmanager
    def open_pool(self, size: int, summary: Summary) -> Iterator[Pool]:
        """Workers for about `size` bytes of text."""
        reading = reading_seconds(self.corpus.files) * size / max(self.corpus.size, 1) if size else 0
        with (
            keeping_freed_memory() if size > self.batch_bytes else contextlib.nullcontext(),
            open_pool(self.options, size / _BYTES_PER_SECOND[self._annotator], reading) as pool,
        ):
            try:
                yield pool
            finally:
                summary.note_pool(pool)


class _Output:
    """A shard's frames. A text may have millions of units, so past a limit they are computed as taken."""

    def __init__(self, work: Work, batch_bytes: int, prepare: Prepare | None, shard: Shard) -> None:
        batches = shard.read(batch_bytes)
        #: It is complete once all the frames are taken.
        self.tally = Tally()
        self.ids = ids_of(batches)
        self._ready: deque[Any] = deque()
        frames = work.stream(batches, self.tally)
        self._rest: Iterator[Any] = map(prepare, frames) if prepare else frames
        for each in self._rest:
            self._ready.append(each)
            if self.tally.rows >= _MOST_ROWS_READY:
                break

    def __iter__(self) -> Iterator[Any]:
        while self._ready:
            yield self._ready.popleft()
        yield from self._rest

    def __getstate__(self) -> dict[str, Any]:
        """A Ray actor has to finish, so it compresses the rest."""
        packed = [frame.write_ipc(None, compression="zstd").getvalue() for frame in self._rest]
        return vars(self) | {"_rest": map(pl.read_ipc, packed)}


def _pieces_for_threads(corpus: Corpus, batch_bytes: int, workers: int) -> list[Piece]:
    """None unless they are many small tables. Otherwise batches that one thread reads keep the rest busy."""
    if workers == 1 or corpus.size < workers * _BATCHES_EACH * batch_bytes:
        return []
    pieces = corpus.pieces(batch_bytes * 3 // 4)
    is_small = all(
        each.size <= _MOST_BATCHES_READ * batch_bytes and not each.holds_documents for each in pieces
    )
    return pieces if is_small else []


def stream_rows(
    job: Job, write: Callable[[Any], object], summary: Summary, prepare: Prepare | None = None
) -> None:
    """Pass every frame to `write`, in input order. With `prepare`, which threads run, it gets its results."""
    corpus = job.corpus
    with (
        job.open_pool(corpus.size, summary) as pool,
        progress.task(job.command.capitalize(), corpus.size, "bytes") as advance,
    ):
        batch_bytes = job.batch_bytes_for(corpus.size, pool.workers)
        if pool.name == "ray":
            shard_bytes, pieces = 2 * job.batch_bytes, corpus.pieces(2 * job.batch_bytes)
        else:
            shard_bytes, pieces = batch_bytes, _pieces_for_threads(corpus, batch_bytes, pool.workers)
        repeated = RepeatedIds() if pieces else None
        shards = (
            plan_shards(pieces, shard_bytes, pool.workers, pool.is_cluster)
            if pieces
            else (Shard(frames=[batch]) for batch in corpus.batches(batch_bytes))
        )
        there, here = (None, prepare) if pool.name == "ray" else (prepare, None)
        do_shard = functools.partial(_Output, job.work, batch_bytes, there)
        for output in pool.map(do_shard, shards, functools.partial(isolate, job.work)):
            for rows in output:
                write(here(rows) if here else rows)
                del rows
            summary.done.add(output.tally)
            advance(output.tally.bytes)
            if repeated:
                repeated.add(output.ids)
    if repeated:
        repeated.report()
    if not summary.done.texts:
        corpus.refuse_unmet_conditions()
