"""An open dataset: its manifest in memory, and the commits that make the folder agree with it."""

import contextlib
import json
import secrets
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import polars as pl

from prosa.corpus.writers.destination import reporting_failure
from prosa.errors import InputError, ProsaError
from prosa.run.store.columns import TEXT_HASH, VERSION
from prosa.run.store.folder import Folder
from prosa.run.store.lock import LOCK, Confirm, lock
from prosa.run.store.manifest import MANIFEST, Input, Manifest, Part, read_manifest
from prosa.run.store.parts import RUNS, STAGING, Parts, describe, encode, is_whole, unique_part_name
from prosa.run.store.recovery import recover
from prosa.run.store.runs import DatasetSummary
from prosa.run.store.settings import is_upgrade, refuse_other_choices, version_label

#: A commit rewrites the manifest, so commits are spaced to take a twentieth of the time at most.
_COMMIT_SPACING = 20
_LEAST_SECONDS_BETWEEN_COMMITS = 1.0


class Store:
    def __init__(self, folder: Folder, manifest: Manifest, confirm: Confirm, check_all: bool) -> None:
        self.folder, self.parts, self.manifest = folder, Parts(folder), manifest
        self.run = secrets.token_hex(16)
        #: What is known of the run and model behind rows that have no columns for them.
        self.earlier_origin: Mapping[str, str | None] = {}
        self._confirm = confirm
        self._commit_due = 0.0
        #: False while the manifest in memory is half changed, and must not be committed.
        self._is_consistent = True
        self._published, has_lost = recover(self.parts, manifest, check_all)
        self._parts_of: dict[str, dict[str, None]] = defaultdict(dict)
        self.add({}, manifest.parts)
        #: What the folder holds, whatever has changed in memory since.
        self.committed = manifest.tally()
        if has_lost or self._published != manifest.parts.keys():
            self.commit()  # This also finishes the commit of a dead run.

    def parts_of(self, alias: str) -> list[str]:
        """The names of the parts that have rows of an input."""
        return list(self._parts_of.get(alias, ()))

    def read(self, name: str, part: Part | None = None) -> bytes:
        """A part of the manifest, or with its description, one that is only staged."""
        part = part or self.manifest.parts[name]
        if not is_whole(part, content := self.parts.read(name)):
            part.modified = None  # The next run looks at it.
            raise ProsaError(f"{self.folder.location}/{name} is missing or damaged: run again to redo it")
        return content or b""

    def load(self, name: str, columns: list[str] | None = None, part: Part | None = None) -> pl.DataFrame:
        """A part's rows, in those of `columns` that it has. Format 1 gains the columns that it lacks."""
        rows = pl.scan_parquet(self.read(name, part))
        stored = rows.collect_schema().names()
        known = {VERSION: version_label(self.manifest.settings), TEXT_HASH: None, **self.earlier_origin}
        if lacking := [name for name in known if name not in stored]:
            rows = rows.with_columns(pl.lit(known[name], pl.String).alias(name) for name in lacking)
            stored += lacking
        return (rows.select(name for name in columns if name in stored) if columns else rows).collect()

    def schema(self) -> pl.Schema | None:
        smallest = self.manifest.smallest_part()
        return pl.scan_parquet(self.read(smallest)).collect_schema() if smallest else None

    def stage(self, rows: pl.DataFrame) -> dict[str, Part]:
        """The part, if any, that holds rows which were copied rather than computed."""
        if rows.is_empty():
            return {}
        self.parts.stage(name := unique_part_name(), content := encode([rows], rows.schema))
        return {name: describe(rows["input"].unique(maintain_order=True), content, rows["flags"])}

    def add(
        self,
        inputs: Mapping[str, Input],
        parts: Mapping[str, Part],
        removed: Collection[str] = (),
        forgotten: Collection[str] = (),
    ) -> None:
        """Change the manifest in memory: parts are `removed`, and inputs `forgotten`."""
        with self.changing():
            for name in removed:
                for alias in self.manifest.parts.pop(name).inputs:
                    del self._parts_of[alias][name]
            for alias in forgotten:
                del self.manifest.inputs[alias]
            for name, part in parts.items():
                for alias in part.inputs:
                    self._parts_of[alias][name] = None
            self.manifest.parts.update(parts)
            self.manifest.inputs.update(inputs)

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        """Nothing that the block changes is committed until it has ended well."""
        before, self._is_consistent = self._is_consistent, False
        yield
        self._is_consistent = before

    def commit(self) -> None:
        """Write the manifest, then make the visible parts match it."""
        start, manifest = time.monotonic(), self.manifest
        with self.changing():
            self._confirm()
            (self.folder / STAGING).sync()
            if manifest.smallest_part():
                self._remove_blank()
            manifest.retired = sorted(self._published - manifest.parts.keys())
            manifest.write(self.folder)
            self.folder.sync()
            try:
                self.parts.publish(manifest.parts, self._published)
            except BaseException:  # Readers should not have to wait for the next run.
                with contextlib.suppress(Exception):
                    self.parts.publish(manifest.parts, self.parts.published())
                raise
            self._published, self.committed = set(manifest.parts), manifest.tally()
        now = time.monotonic()
        self._commit_due = now + max(_LEAST_SECONDS_BETWEEN_COMMITS, _COMMIT_SPACING * (now - start))

    def commit_if_due(self) -> None:
        if self._is_consistent and time.monotonic() >= self._commit_due:
            self.commit()

    def commit_if_possible(self) -> None:
        """On the way out of a failed run. What is not committed stays in staging for the next run."""
        if self._is_consistent:
            with contextlib.suppress(Exception):
                self.commit()

    def _remove_blank(self) -> None:
        self.add({}, {}, [name for name, part in self.manifest.parts.items() if not part.inputs])

    def finish(self, schema: pl.Schema, is_complete: bool) -> None:
        """The last commit of a run. A dataset without rows gets a blank part, so that it can be read."""
        if not self.manifest.smallest_part():
            self._remove_blank()
            self.parts.stage(name := unique_part_name(), content := encode([], schema))
            self.add({}, {name: describe([], content, pl.Series(dtype=pl.String))})
        self.manifest.complete = is_complete
        self.commit()
        self.parts.discard_staged()
        self.parts.discard_transient()
        if unstamped := {name: part for name, part in self.manifest.parts.items() if not part.modified}:
            for name, stamp in self.parts.published().items():
                if name in unstamped:
                    unstamped[name].modified = stamp.modified
            self.commit()

    def record(self, summary: DatasetSummary) -> None:
        """It is drafted in staging, so that tidying up never has to list the records of all runs."""
        draft = f"{STAGING}/run-{secrets.token_hex(16)}"
        self.folder.write(draft, json.dumps(summary.to_dict(), indent=2).encode() + b"\n")
        self.folder.move(draft, f"{RUNS}/{summary.run}.json")


@contextlib.contextmanager
def open_store(folder: Folder, settings: dict[str, Any], redo: bool) -> Iterator[Store]:
    """Lock a dataset, or start one in a folder that is empty."""
    with reporting_failure(folder.location):  # Wrong credentials show here first.
        _refuse_foreign(folder)
    folder.make()
    with lock(folder) as confirm:
        if (manifest := read_manifest(folder)) is None:
            (manifest := Manifest(settings)).write(folder)
        if not manifest.inputs:  # Nothing has been reported yet.
            manifest.settings = settings
        elif not redo:
            guessed = {} if manifest.has_texts else {"lang": settings["lang"]}
            refuse_other_choices(folder, manifest.settings | guessed, settings)
        (folder / STAGING).make()
        (folder / RUNS).make()
        yield Store(folder, manifest, confirm, check_all=redo or is_upgrade(manifest.settings, settings))


def _refuse_foreign(folder: Folder) -> None:
    if folder.has(MANIFEST):
        return
    if others := sorted(name for name in folder.entries() if name not in (LOCK, MANIFEST) and name[0] != "."):
        raise InputError(
            f"{folder.location}/ is not a Prosa dataset and holds {others[0]}: name a new or empty folder"
        )
