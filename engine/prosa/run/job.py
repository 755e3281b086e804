"""A corpus, the work to do on it and where: run as one ordered stream of frames."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from prosa import progress
from prosa.corpus import BATCH_BYTES, Corpus, RepeatedIds
from prosa.options.groups import RunOptions
from prosa.run.executors import open_pool
from prosa.run.isolation import isolate
from prosa.run.pool import Pool
from prosa.run.shards import Shard, ids_of, plan_shards
from prosa.run.summary import Summary
from prosa.run.work import Tally, Work

#: Roughly the bytes of text that one core does in a second, by kind of annotator. Only `auto` relies on it.
_BYTES_PER_SECOND = {"builtin": 1e7, "spacy": 1e5}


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

    @contextlib.contextmanager
    def open_pool(self, size: int, summary: Summary) -> Iterator[Pool]:
        """Workers for about `size` bytes of text."""
        kind = "builtin" if self.versions.get("annotator", "builtin") == "builtin" else "spacy"
        with open_pool(self.options, size / _BYTES_PER_SECOND[kind]) as pool:
            try:
                yield pool
            finally:
                summary.note_pool(pool)


def _do_shard(work: Work, shard: Shard) -> tuple[list[pl.DataFrame], Tally, pl.Series]:
    """The output, its tally, and the texts' ids."""
    batches, tally = shard.read(), Tally()
    return list(work.stream(batches, tally)), tally, ids_of(batches)


def stream_rows(job: Job, write: Callable[[pl.DataFrame], object], summary: Summary) -> None:
    """Pass every row to `write`, in input order."""
    corpus = job.corpus
    with (
        job.open_pool(corpus.size, summary) as pool,
        progress.task(job.command.capitalize(), corpus.size, "bytes") as advance,
    ):
        # Threads gain nothing by reading for themselves, and small batches keep them all busy.
        pieces = corpus.pieces(2 * job.batch_bytes) if pool.name == "ray" else []
        repeated = RepeatedIds() if pieces else None
        shards = (
            plan_shards(pieces, 2 * job.batch_bytes, pool.workers, pool.is_cluster)
            if pieces
            else (Shard(frames=[batch]) for batch in corpus.batches(job.batch_bytes))
        )
        for frames, tally, ids in pool.map(
            functools.partial(_do_shard, job.work), shards, functools.partial(isolate, job.work)
        ):
            for frame in frames:
                write(frame)
            summary.done.add(tally)
            advance(tally.bytes)
            if repeated:
                repeated.add(ids)
    if repeated:
        repeated.report()
    if not summary.done.texts:
        corpus.refuse_unmet_conditions()
