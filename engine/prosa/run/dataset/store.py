"""An open dataset: its manifest in memory, and the commits that make the folder agree with it."""

import contextlib
import json
import logging
import secrets
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from prosa.errors import InputError
from prosa.run.dataset.folder import Folder
from prosa.run.dataset.lock import LOCK, Confirm, lock
from prosa.run.dataset.manifest import MANIFEST, Input, Manifest, Part, read_manifest
from prosa.run.dataset.parts import STAGING, Parts, describe, encode, part_name
from prosa.run.summary import Summary

_log = logging.getLogger("prosa")

RUNS = "_runs"
_KEY = ["input", "id"]
#: A commit rewrites the manifest, so commits are spaced to take a twentieth of the time at most.
_COMMIT_SPACING = 20
_LEAST_SECONDS_BETWEEN_COMMITS = 1.0


class Store:
    def __init__(self, folder: Folder, manifest: Manifest, confirm: Confirm) -> None:
        self.folder, self.parts, self.manifest = folder, Parts(folder), manifest
        self.run = secrets.token_hex(16)
        self._confirm = confirm
        self._parts_of: dict[str, set[str]] = defaultdict(set)
        self._published: set[str] = set()
        self._commit_due = 0.0
        #: False while a signal could leave the manifest in memory half changed.
        self._is_consistent = True

    def recover(self) -> None:
        """Finish the commit that a dead run began, and notice parts that were removed or cut short."""
        self.parts.discard_transient()
        published, staged = self.parts.sizes()
        manifest = self.manifest
        sizes = staged | published
        lost = [name for name, part in manifest.parts.items() if sizes.get(name) != part.size]
        for name in lost:
            part = manifest.parts.pop(name)
            _log.warning(
                f"{name} is missing or damaged: its {part.rows:,} rows are redone if their inputs remain."
            )
            for alias in part.inputs:
                manifest.inputs[alias].finished = False
        for name, part in manifest.parts.items():
            for alias in part.inputs:
                self._parts_of[alias].add(name)
        self.parts.discard_staged(lost)
        self._published = set(published)
        if lost or self._published != manifest.parts.keys():
            self.commit()

    def start_afresh(self, settings: dict[str, Any]) -> None:
        with self._changing():
            self.parts.discard_staged(self.parts.sizes()[1])
            self.manifest = Manifest(settings)
            self._parts_of.clear()

    def has_rows_of(self, alias: str) -> bool:
        return bool(self._parts_of.get(alias))

    def add(
        self, inputs: Mapping[str, Input], parts: Mapping[str, Part], removed: Collection[str] = ()
    ) -> None:
        with self._changing():
            for name in removed:
                for alias in self.manifest.parts.pop(name).inputs:
                    self._parts_of[alias].discard(name)
            for name, part in parts.items():
                for alias in part.inputs:
                    self._parts_of[alias].add(name)
            self.manifest.parts.update(parts)
            self.manifest.inputs.update(inputs)

    def replace(self, inputs: Mapping[str, Input], parts: Mapping[str, Part], prune: bool) -> None:
        """Make `parts` the rows of `inputs`, in one step.

        Rows whose ids a table no longer has are records like those of an archived file: they stay, unless
        `prune`, with a null `row`.
        """
        stale = self._parts_with(inputs) - parts.keys()
        withdrawn = self._find_withdrawn(inputs, stale, parts) if stale and not prune else None
        if withdrawn is not None:
            for alias in withdrawn["input"].unique():
                inputs[alias].has_withdrawn = True
            _log.info(f"Rows that their table no longer has: {len(withdrawn):,}. They stay until --prune.")
        self.add(inputs, {**parts, **self._without(stale, set(inputs), withdrawn)}, stale)

    def drop(self, aliases: Collection[str]) -> None:
        stale = self._parts_with(aliases)
        remaining = self._without(stale, set(aliases))
        with self._changing():
            self.add({}, remaining, stale)
            for alias in aliases:
                del self.manifest.inputs[alias]

    def _parts_with(self, aliases: Iterable[str]) -> set[str]:
        return {name for alias in aliases for name in self._parts_of.get(alias, ())}

    def _find_withdrawn(
        self, inputs: Mapping[str, Input], stale: Iterable[str], fresh: Iterable[str]
    ) -> pl.DataFrame | None:
        """The `input` and `id` of the rows that the stale parts have and the fresh ones lack, if any."""
        known = self.manifest.inputs
        if tables := [name for name, new in inputs.items() if new.has_ids and known.get(name, new).has_ids]:
            old, new = (pl.concat(self.parts.load(name, _KEY) for name in names) for names in (stale, fresh))
            gone = old.filter(pl.col("input").is_in(tables)).drop_nulls().join(new, on=_KEY, how="anti")
            if len(gone):
                return gone
        return None

    def _without(
        self, stale: Iterable[str], aliases: set[str], withdrawn: pl.DataFrame | None = None
    ) -> dict[str, Part]:
        """Stage what remains of parts without these inputs. Rows are copied: their own inputs may be gone."""
        remaining = {}
        for old in stale:
            if withdrawn is None and aliases.issuperset(self.manifest.parts[old].inputs):
                continue
            rows = self.parts.load(old)
            kept = rows.filter(~pl.col("input").is_in(aliases.intersection(self.manifest.parts[old].inputs)))
            if withdrawn is not None:
                records = rows.join(withdrawn, on=_KEY, how="semi", maintain_order="left")
                kept = kept.vstack(records.with_columns(row=pl.lit(None, pl.Int64)))
            if len(kept):
                name = part_name(content := encode([kept], kept.schema))
                self.parts.stage(name, content)
                remaining[name] = describe(kept["input"].unique(maintain_order=True), content)
        return remaining

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        before, self._is_consistent = self._is_consistent, False
        yield
        self._is_consistent = before

    def commit(self) -> None:
        """Write the manifest, then make the visible parts match it."""
        start = time.monotonic()
        with self._changing():
            self._confirm()
            (self.folder / STAGING).sync()
            self.manifest.write(self.folder)
            self.folder.sync()
            self.parts.publish(self.manifest.parts, self._published)
            self._published = set(self.manifest.parts)
        now = time.monotonic()
        self._commit_due = now + max(_LEAST_SECONDS_BETWEEN_COMMITS, _COMMIT_SPACING * (now - start))

    def commit_if_due(self) -> None:
        if time.monotonic() >= self._commit_due:
            self.commit()

    def commit_if_possible(self) -> None:
        """On the way out of a failed run. What is not committed stays in staging for the next run."""
        if self._is_consistent:
            with contextlib.suppress(Exception):
                self.commit()

    def record(self, summary: Summary) -> None:
        name = f"{RUNS}/{summary.started:%Y%m%dT%H%M%S.%f}Z.json"
        self.folder.write(name, json.dumps(summary.to_dict(), indent=2).encode() + b"\n")


@contextlib.contextmanager
def open_store(folder: Folder, settings: dict[str, Any], redo: bool) -> Iterator[Store]:
    """Lock a dataset, or start one in a folder that is empty."""
    _refuse_foreign(folder)
    folder.make()
    with lock(folder) as confirm:
        if (manifest := read_manifest(folder)) is None:
            (manifest := Manifest(settings)).write(folder)
        if not manifest.inputs:  # Nothing has been reported yet.
            manifest = Manifest(settings)
        elif not redo:
            _refuse_other_settings(folder, manifest.settings, settings)
        (folder / STAGING).make()
        (folder / RUNS).make()
        store = Store(folder, manifest, confirm)
        store.recover()
        yield store


def _refuse_foreign(folder: Folder) -> None:
    if folder.has(MANIFEST):
        return
    if others := sorted(name for name in folder.sizes() if name not in (LOCK, MANIFEST) and name[0] != "."):
        raise InputError(
            f"{folder.location}/ is not a Prosa dataset and holds {others[0]}: name a new or empty folder"
        )


def _refuse_other_settings(folder: Folder, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    if changed := [name for name in {**old, **new} if (old.get(name) or None) != (new.get(name) or None)]:
        # The columns follow from the rest, which says more.
        changed = [name for name in changed if name != "columns"] or changed
        raise InputError(
            f"{folder.location}/ was made with other settings ({', '.join(changed)}): "
            "write to another folder, or add --redo to discard its rows"
        )
