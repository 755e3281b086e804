"""Bringing a dataset up to date with its inputs."""

import contextlib
import functools
import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from prosa import progress
from prosa.corpus import BATCH_BYTES, Corpus, InputFile, Piece, RepeatedIds
from prosa.corpus.discovery import find_file, is_spooled
from prosa.corpus.quarantine import Quarantine
from prosa.errors import InputError, ProsaError
from prosa.flags import FAILED
from prosa.options.groups import SHARD_MEGABYTES, DeliveryOptions
from prosa.run.cores import available_cores, count_workers
from prosa.run.isolation import isolate
from prosa.run.job import Job
from prosa.run.pool import Pool
from prosa.run.shards import plan_shards
from prosa.run.store.changes import (
    Changes,
    Comparison,
    Pending,
    base_names,
    digest_files,
    find_suspects,
    may_be_one_of,
    trusted_until,
)
from prosa.run.store.columns import MODEL_COLUMNS, OWN_COLUMNS
from prosa.run.store.folder import Folder
from prosa.run.store.inbox import find_mounts, refuse_lost_folders
from prosa.run.store.likeness import find_alike, has_ids
from prosa.run.store.manifest import Part, read_manifest
from prosa.run.store.parts import SET_ASIDE, STAGING
from prosa.run.store.reading import folder_of
from prosa.run.store.recognition import Recognition, is_document
from prosa.run.store.rewriting import drop_rows, replace_rows, stage_without, unify_columns
from prosa.run.store.runs import DatasetSummary, earlier_origin
from prosa.run.store.settings import ORIGINS, gather_settings, is_upgrade, version_label
from prosa.run.store.store import Store, open_store
from prosa.run.store.writing import PartWriter, Written
from prosa.run.threads import ThreadPool
from prosa.run.work import Tally

_log = logging.getLogger("prosa")


def update_dataset(
    job: Job, options: DeliveryOptions, pins: Mapping[str, Any], summary: DatasetSummary
) -> None:
    """Compute the rows that the dataset at `options.output` lacks, and note the run in `summary`.

    `pins` holds whatever decides the values apart from the reading options, such as the model's digest.
    A dataset that was made with others is refused.
    """
    folder, quarantine = folder_of(options), _quarantine_of(job.corpus)
    _refuse_unusable(job.corpus, folder)
    summary.model, digests = pins.get(ORIGINS, (None, {}))
    summary.note_call(quarantine.given, options)
    summary.is_empty = not job.corpus.files and not quarantine.causes
    own = OWN_COLUMNS | (MODEL_COLUMNS if summary.model else {})
    job.corpus.check_keep(own)
    job = replace(job, work=replace(job.work, appended=own))
    settings = gather_settings(job, pins)
    if quarantine.empty:
        refuse_lost_folders(quarantine, read_manifest(folder))
    with open_store(folder, settings, options.redo) as store:
        store.manifest.mounts = find_mounts(quarantine, store.manifest.mounts)
        store.earlier_origin = earlier_origin(folder, store.manifest, summary, digests)
        store.record(summary)
        is_idle = all(file in quarantine.causes for file in job.corpus.files)
        if is_idle and store.manifest.settings["prosa"] == settings["prosa"]:
            # Inputs decide some of the columns, so without any there is no reason to change them.
            settings["columns"] = store.manifest.settings["columns"]
        upgrades = not options.redo and is_upgrade(store.manifest.settings, settings)
        try:
            with summary.recording():
                try:
                    _Update(job, options, store, settings, summary, upgrades).run()
                except BaseException:
                    store.commit_if_possible()
                    raise
                finally:
                    summary.dataset = store.committed
                    summary.note_failures(quarantine.causes)
                summary.check(options.max_flagged)
        except BaseException:
            with contextlib.suppress(OSError, ProsaError):
                store.record(summary)
            raise
        store.record(summary)


def _quarantine_of(corpus: Corpus) -> Quarantine:
    if corpus.quarantine is None or any(map(is_spooled, corpus.files)):
        raise InputError(
            "a dataset keeps track of input files: save the texts in one, or write a single file"
        )
    return corpus.quarantine


def _refuse_unusable(corpus: Corpus, folder: Folder) -> None:
    if not folder.is_remote and os.path.isfile(folder.location):
        raise InputError(f"{folder.location} is a file, and a dataset needs a folder")
    inside = folder.location + ("/" if folder.is_remote else os.sep)
    if any(location.startswith(inside) for location in corpus.inputs):
        raise InputError(f"{inside} holds inputs: write the dataset to another folder")


class _NothingRedoneError(Exception):
    """A run with --redo has no rows to put in place of the old ones."""


@dataclass
class _Update:
    """One run on an open dataset."""

    job: Job
    options: DeliveryOptions
    store: Store
    settings: dict[str, Any]
    summary: DatasetSummary
    upgrades: bool
    #: The parts that this run's workers wrote or found.
    computed: set[str] = field(default_factory=set)
    #: In an upgrade, documents and their parts wait here, or each shard would copy most old parts again.
    waiting_inputs: dict[str, Pending] = field(default_factory=dict)
    waiting_parts: dict[str, Part] = field(default_factory=dict)

    @property
    def causes(self) -> dict[InputFile, str]:
        """What is wrong with each bad file."""
        return _quarantine_of(self.job.corpus).causes

    @property
    def shard_bytes(self) -> int:
        """By default, slow work gets smaller parts, so that each still takes under a minute."""
        share = self.job.batch_bytes / BATCH_BYTES if self.options.shard_size == SHARD_MEGABYTES else 1
        return max(1024, round(self.options.shard_size * share * 1e6))

    def run(self) -> None:
        store, schema = self.store, pl.Schema(self.job.work.schema)
        try:
            self._update(schema)
        except _NothingRedoneError:
            _log.warning("No file could be read, so --redo has left the dataset as it was.")
            self.summary.is_left_undone = True
        else:
            store.finish(schema, is_complete=not self.causes)

    def _update(self, schema: pl.Schema) -> None:
        store, options = self.store, self.options
        with contextlib.ExitStack() as stack:
            changes, pool = self._find_changes(stack)
            stack.callback(
                lambda: setattr(self.summary, "inputs", changes.counts(options.prune, self.causes))
            )
            files = [each.file for each in changes.pending.values()]
            pieces = self.job.corpus.pieces(self.shard_bytes, files) if files else []
            size = sum(piece.size for piece in pieces)
            if pieces and pool is None:
                pool = stack.enter_context(self.job.open_pool(size, self.summary))
            self._begin(changes)
            if options.redo or self.upgrades:
                stack.enter_context(self._redoing() if options.redo else self._upgrading(schema))
            else:
                store.manifest.settings = self.settings
                schema = (pieces and store.schema()) or schema
            if pool and pieces:
                with progress.task(self.job.command.capitalize(), size, "bytes") as advance:
                    self._take(self._compute(pool, pieces, changes, schema), changes, advance)
            changes.spare_from_pruning(self.causes)
            drop_rows(store, changes.pruned)

    def _find_changes(self, stack: contextlib.ExitStack) -> tuple[Changes, Pool | None]:
        """The changes, and the pool if finding them has opened one."""
        corpus, where, trusted = self.job.corpus, self.job.options, trusted_until()
        known = {} if self.options.redo else self.store.manifest.inputs
        suspects = find_suspects(corpus.files, known)
        # The driver of a cluster could not read as fast as all the nodes work.
        pool = (
            stack.enter_context(self.job.open_pool(0, self.summary)) if suspects and where.address else None
        )
        threads = ThreadPool(min(count_workers(where.workers), available_cores()))
        digests = digest_files(suspects, pool or threads)
        named, labels = corpus.options.named, corpus.options.labels
        labels_digest = find_file(labels).digest() if labels and named else None
        likeness = functools.partial(find_alike, corpus, self.store)
        recognition = Recognition(corpus.files, known, digests, named, likeness)
        prune = self.options.prune and bool(corpus.files)  # An inbox can be empty by accident.
        return Comparison(
            recognition, labels_digest, trusted, prune, self.upgrades, self.causes
        ).changes(), pool

    def _begin(self, changes: Changes) -> None:
        self.store.add(changes.unchanged, {})
        for record in changes.archived.values():
            record.archived = True
        if changes.pending:
            self.store.manifest.complete = False
            self.store.commit()

    @contextlib.contextmanager
    def _upgrading(self, schema: pl.Schema) -> Iterator[None]:
        """Readers see the old rows until all the new ones are staged, since their columns may differ."""
        store = self.store
        _log.info(
            f"Versions or column types have changed since Prosa {store.manifest.settings['prosa']} wrote the "
            "dataset: rows whose inputs are here are computed again, and the others are kept."
        )
        with store.changing():
            for record in store.manifest.inputs.values():
                record.outdated = True
            yield
            replace_rows(store, self.waiting_inputs, self.waiting_parts, self.options.prune)
            unify_columns(store, schema, self.computed)
            store.manifest.settings = self.settings

    @contextlib.contextmanager
    def _redoing(self) -> Iterator[None]:
        """Readers see the old rows until all the new ones are staged."""
        store, manifest = self.store, self.store.manifest
        inputs, parts = dict(manifest.inputs), dict(manifest.parts)
        with store.changing():
            store.add({}, {}, parts, inputs)
            manifest.settings, manifest.generation = self.settings, manifest.generation + 1
            yield
            if inputs and all(is_document(new) and new.retry for new in manifest.inputs.values()):
                raise _NothingRedoneError  # It leaves the changes above uncommitted.
            bad = base_names(self.causes)
            redone = {(new.name, new.digest) for new in manifest.inputs.values() if not new.retry}
            unmatched = {
                alias
                for alias, old in inputs.items()
                if not self.options.prune or may_be_one_of(old, bad)
                if old.has_withdrawn or (old.name, old.digest) not in redone
            }
            for name, part in parts.items():
                if not unmatched.isdisjoint(part.inputs):
                    store.parts.set_aside(name, store.read(name, part))
            if unmatched:
                _log.warning(f"Old rows that could not be computed again are in the dataset's {SET_ASIDE}/.")

    def _compute(
        self, pool: Pool, pieces: list[Piece], changes: Changes, schema: pl.Schema
    ) -> Iterable[Written]:
        alias_of = {each.file: alias for alias, each in changes.pending.items()}
        for piece in filter(has_ids, pieces):
            changes.pending[alias_of[piece.files[0]]].record.has_ids = True
        shards = (
            replace(shard, aliases={file.name: alias_of[file] for file in shard.files})
            for shard in plan_shards(pieces, self.shard_bytes, pool.workers, pool.is_cluster, spares=True)
            if shard.bad or not all(file in self.causes for file in shard.files)
        )
        self.store.folder.write(marker := f"{STAGING}/run-{self.store.run}", b"")
        salt = json.dumps(
            [self.settings, str(schema), self.store.manifest.generation], sort_keys=True
        ).encode()
        version = version_label(self.settings)
        batch_bytes = self.job.batch_bytes_for(sum(piece.size for piece in pieces), pool.workers)
        writer = PartWriter(
            self.job.work, self.store.parts, salt, version, self.summary.origin, schema, marker, batch_bytes
        )
        return pool.map(writer, shards, functools.partial(isolate, replace(self.job.work, appended={})))

    def _take(self, results: Iterable[Written], changes: Changes, advance: progress.Advance) -> None:
        """Enter parts in the manifest: a new input's as they come, an edited input's all at once."""
        store, repeated = self.store, RepeatedIds()
        by_file = {each.file: alias for alias, each in changes.pending.items()}
        # What has come of the table that is under way. It counts for nothing if the table turns out bad.
        gathered: dict[str, Part] = {}
        tally = Tally()
        deadly: set[str] = set()
        is_replacing = False
        try:
            for written in results:
                advance(written.size)
                for file, cause in written.bad.items():
                    self.causes.setdefault(file, cause)
                    if not is_document(file):
                        if any(by_file[file] in part.inputs for part in gathered.values()):
                            gathered, tally = {}, Tally()
                        self._give_up(changes.pending[by_file[file]])
                done = {alias: changes.pending[alias] for alias in written.part.inputs}
                if all(each.file in self.causes and not is_document(each.file) for each in done.values()):
                    continue
                if written.content is not None:
                    store.parts.stage(written.name, written.content)
                if not gathered:
                    is_replacing = any(each.former in store.manifest.inputs for each in done.values())
                gathered[written.name] = written.part
                self.computed.add(written.name)
                tally.add(written.computed)
                repeated.add(written.ids)
                self._note(written, done, deadly)
                if written.is_last:
                    self._finish(done, gathered, written)
                    self.summary.done.add(tally)
                    gathered, tally = {}, Tally()
                elif not is_replacing:
                    records = {alias: replace(each.record, partial=True) for alias, each in done.items()}
                    store.add(records, {written.name: written.part})
                store.commit_if_due()
        finally:
            self.summary.done.add(tally)
        repeated.report()

    def _note(self, written: Written, done: dict[str, Pending], deadly: set[str]) -> None:
        """Add to the inputs' records what a shard has shown of them."""
        for alias, sketches in written.sketches.items():
            if done[alias].record.has_ids:
                done[alias].record.sketches |= sketches
        deadly.update(written.failed if written.is_deadly else ())
        for alias, count in written.failed.items():
            # On threads, a text that kills its worker would end every later run.
            done[alias].record.retry = alias not in deadly
            self.summary.failed_again += count * (done[alias].reason == "retried")

    def _give_up(self, bad: Pending) -> None:
        """A table that turns out bad midway keeps the rows of an earlier version, and none of this one."""
        old = self.store.manifest.inputs.get(bad.former)
        if old and old.partial and old.digest == bad.record.digest:
            drop_rows(self.store, [bad.former])

    def _finish(self, done: dict[str, Pending], parts: dict[str, Part], last: Written) -> None:
        """A document keeps its rows rather than take a failure in their place, unless it has a new text."""
        store = self.store
        if spared := {alias for alias in last.failed if self._has_good_rows(done[alias])}:
            for alias in spared:
                _log.warning(f"{alias} keeps the rows that it had.")
                store.manifest.inputs[done[alias].former].outdated = True
                self.summary.failed_again += last.failed[alias]
            parts = stage_without(store, parts, spared)
            self.computed.update(parts)
        finished = {
            alias: replace(each, record=replace(each.record, finished=True))
            for alias, each in done.items()
            if alias not in spared
        }
        if self.upgrades and all(is_document(each.file) for each in finished.values()):
            self.waiting_inputs.update(finished)
            self.waiting_parts.update(parts)
        else:
            replace_rows(store, finished, parts, self.options.prune)

    def _has_good_rows(self, pending: Pending) -> bool:
        old = self.store.manifest.inputs.get(pending.former)
        if not old or not is_document(old) or old.retry:
            return False
        if old.digest != pending.record.digest and pending.file not in self.causes:
            return False
        names = self.store.parts_of(pending.former)
        flags = (
            self.store.load(name, ["input", "flags"]).filter(input=pending.former)["flags"] for name in names
        )
        return any((each != FAILED).any() for each in flags)
