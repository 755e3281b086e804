"""Bringing a dataset up to date with its inputs."""

import contextlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from prosa import progress
from prosa.corpus import Corpus, Piece, RepeatedIds
from prosa.corpus.discovery import find_file, is_spooled
from prosa.errors import InputError, ProsaError
from prosa.run.cores import available_cores, count_workers
from prosa.run.dataset.changes import Changes, compare, digest_files, find_suspects, trusted_until
from prosa.run.dataset.folder import Folder
from prosa.run.dataset.manifest import Part, read_manifest
from prosa.run.dataset.parts import STAGING, PartWriter, Written
from prosa.run.dataset.store import Store, open_store
from prosa.run.isolation import Isolation
from prosa.run.job import Job, ShardFunction
from prosa.run.pool import Pool
from prosa.run.shards import plan_shards
from prosa.run.summary import Summary
from prosa.run.threads import ThreadPool

_ORDER = {"input": pl.String(), "row": pl.Int64()}


@dataclass(frozen=True)
class Target:
    """A dataset, and the options that say how to update it."""

    folder: Folder
    prune: bool
    redo: bool
    shard_bytes: int
    max_flagged: float | None

    def pinned_language(self) -> str | None:
        manifest = None if self.redo else read_manifest(self.folder)
        return manifest.settings.get("lang") if manifest and manifest.inputs else None


def update_dataset(job: Job, target: Target, settings: Mapping[str, Any], summary: Summary) -> None:
    """Do what is missing or edited. `settings` is whatever decides the values, beside the reading options."""
    _refuse_unusable(job.corpus, target.folder)
    job.corpus.check_keep(_ORDER)
    job = replace(job, work=replace(job.work, appended=_ORDER))
    reading = {
        name: value for name, value in vars(job.corpus.options).items() if name not in ("typed", "columns")
    }
    columns = {name: str(dtype) for name, dtype in job.work.schema.items()}
    settings = {"command": job.command, **job.versions, **settings, **reading, "columns": columns}
    settings = json.loads(json.dumps({**settings, "labels": bool(reading["labels"])}))
    with open_store(target.folder, settings, target.redo) as store:
        store.record(summary)
        try:
            with summary.recording():
                try:
                    _Update(job, target, store, settings, summary).run()
                finally:
                    summary.dataset = store.manifest.tally()
                summary.check(target.max_flagged)
        except BaseException:
            with contextlib.suppress(OSError, ProsaError):
                store.record(summary)
            raise
        store.record(summary)


def _refuse_unusable(corpus: Corpus, folder: Folder) -> None:
    if not corpus.files or any(map(is_spooled, corpus.files)):
        raise InputError(
            "a dataset keeps track of input files: save the texts in one, or write a single file"
        )
    if not folder.is_remote and os.path.isfile(folder.location):
        raise InputError(f"{folder.location} is a file, and a dataset needs a folder")
    inside = folder.location + ("/" if folder.is_remote else os.sep)
    if any(location.startswith(inside) for location in corpus.inputs):
        raise InputError(f"{inside} holds inputs: write the dataset to another folder")


@dataclass
class _Update:
    job: Job
    target: Target
    store: Store
    settings: dict[str, Any]
    summary: Summary

    def run(self) -> None:
        store = self.store
        with contextlib.ExitStack() as stack:
            changes, pool = self._find_changes(stack)
            files = [file for file, _ in changes.pending.values()]
            pieces = self.job.corpus.pieces(self.target.shard_bytes, files) if files else []
            size = sum(piece.size for piece in pieces)
            if pieces and pool is None:
                pool = stack.enter_context(self.job.open_pool(size, self.summary))
            self._begin(changes)
            if pool and pieces:
                try:
                    with progress.task(self.job.command.capitalize(), size, "bytes") as advance:
                        self._take(self._compute(pool, pieces, changes), changes, advance)
                except BaseException:
                    store.commit_if_possible()
                    raise
        if self.target.prune:
            store.drop(changes.archived)
        store.manifest.complete = True
        store.commit()
        store.parts.discard_staged(store.parts.sizes()[1])
        store.parts.discard_transient()

    def _find_changes(self, stack: contextlib.ExitStack) -> tuple[Changes, Pool | None]:
        """The changes, and the pool if finding them has opened one."""
        corpus, placement, trusted = self.job.corpus, self.job.placement, trusted_until()
        known = {} if self.target.redo else self.store.manifest.inputs
        suspects = find_suspects(corpus.files, known)
        # The driver of a cluster could not read as fast as all the nodes work.
        pool = (
            stack.enter_context(self.job.open_pool(0, self.summary))
            if suspects and placement.address
            else None
        )
        threads = ThreadPool(min(count_workers(placement.workers), available_cores()))
        digests = digest_files(suspects, pool or threads)
        options = corpus.options
        labels = find_file(options.labels).digest() if options.labels and options.named else None
        changes = compare(corpus.files, known, digests, labels, trusted, self.target.prune)
        edited = sum(alias in known for alias in changes.pending)
        self.summary.inputs = {
            "new": len(changes.pending) - edited,
            "edited": edited,
            "unchanged": len(changes.unchanged),
            "pruned" if self.target.prune else "archived": len(changes.archived),
        }
        return changes, pool

    def _begin(self, changes: Changes) -> None:
        if self.target.redo:
            self.store.start_afresh(self.settings)
        self.store.add(changes.unchanged, {})
        if changes.pending:
            self.store.manifest.complete = False
            self.store.commit()

    def _compute(self, pool: Pool, pieces: list[Piece], changes: Changes) -> Iterable[Written]:
        alias_of = {file: alias for alias, (file, _) in changes.pending.items()}
        for piece in pieces:
            if piece.id and piece.table.names is None:
                changes.pending[alias_of[piece.files[0]]][1].has_ids = True
        shards = (
            replace(shard, aliases={file.name: alias_of[file] for file in shard.files})
            for shard in plan_shards(pieces, self.target.shard_bytes, pool.workers, pool.is_cluster)
        )
        self.store.folder.write(marker := f"{STAGING}/run-{self.store.run}", b"")
        settings = json.dumps(self.settings, sort_keys=True).encode()
        writer = PartWriter(ShardFunction(self.job.work), self.store.parts, settings, marker)
        return pool.map(writer, shards, Isolation(replace(self.job.work, appended={})))

    def _take(self, results: Iterable[Written], changes: Changes, advance: progress.Advance) -> None:
        """Enter parts in the manifest: a new input's as they come, an edited input's all at once."""
        store, repeated = self.store, RepeatedIds()
        gathered: dict[str, Part] = {}
        is_replacing = False
        for written in results:
            if written.content is not None:
                store.parts.stage(written.name, written.content)
            inputs = {alias: changes.pending[alias][1] for alias in written.part.inputs}
            if not gathered:
                is_replacing = any(map(store.has_rows_of, inputs))
            gathered[written.name] = written.part
            if written.is_last:
                finished = {alias: replace(record, finished=True) for alias, record in inputs.items()}
                store.replace(finished, gathered, self.target.prune)
                gathered = {}
            elif not is_replacing:
                store.add(inputs, {written.name: written.part})
            self.summary.done.add(written.computed)
            repeated.add(written.ids)
            advance(written.size)
            store.commit_if_due()
        repeated.report()
