"""Parts: their names and checksums, and how they pass from staging into the dataset."""

import hashlib
import io
import re
import secrets
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import IO, Any

import polars as pl

from prosa.corpus.writers.destination import DRAFT_ENDING, reporting_failure
from prosa.corpus.writers.parquet import ParquetWriter
from prosa.run.store.folder import Folder, Stamp, from_start
from prosa.run.store.manifest import Part
from prosa.run.store.switch import hidden_name, settle, switch
from prosa.run.threads import ThreadPool
from prosa.run.work import Tally

STAGING, RUNS, SET_ASIDE = "_staging", "_runs", "_set_aside"
#: Only files with such names are ever removed: parts, what a run has in staging, and our drafts.
_PART = re.compile(r"part-[0-9a-f]{32}\.parquet")
_TRANSIENT = re.compile(r"run-[0-9a-f]{32}|\.(part-|run-|_manifest|_lock).*\." + DRAFT_ENDING)
_REQUESTS_AT_ONCE = 32
_CHUNK_BYTES = 1 << 20


def part_name(*content: bytes) -> str:
    return f"part-{hashlib.sha256(b'/'.join(content)).hexdigest()[:32]}.parquet"


def unique_part_name() -> str:
    return part_name(secrets.token_bytes())


def _within(folder: str, name: str) -> str:
    return f"{folder}/{hidden_name(name)}"


@dataclass(frozen=True)
class Parts:
    """The parts in a folder, published or staged."""

    folder: Folder

    def read(self, name: str) -> bytes | None:
        return self.folder.read(name) or self.folder.read(_within(STAGING, name))

    def stage(self, name: str, content: bytes | IO[bytes]) -> None:
        self.folder.write(_within(STAGING, name), content)

    def published(self) -> dict[str, Stamp]:
        return {name: stamp for name, stamp in self.folder.entries().items() if _PART.fullmatch(name)}

    def publish(self, wanted: Collection[str], published: Collection[str]) -> None:
        """Make the visible parts the wanted ones: in one step, or else so that no row is seen twice."""
        removed = [name for name in published if name not in wanted]
        added = [name for name in wanted if name not in published]
        if removed and added and not self.folder.is_remote:
            paths = {name: f"{self.folder.location}/{_within(STAGING, name)}" for name in added}
            with reporting_failure(self.folder.location):
                shown = f"{self.folder.location}/{removed[0]}", paths[added[0]]
                if switch(self.folder.location, removed, paths, list(map(_without_rows, shown))):
                    self.folder.sync()
                    self.discard_staged(added)
                    return
        self._each(self.folder.delete, removed)
        self._each(lambda name: self.folder.move(_within(STAGING, name), name), added)

    def set_aside(self, name: str, content: bytes | None = None) -> None:
        """Move a published part out of readers' way, or with its `content`, copy it there."""
        (self.folder / SET_ASIDE).make()
        if content is None:
            self.folder.move(name, _within(SET_ASIDE, unique_part_name()))
        else:
            self.folder.write(_within(SET_ASIDE, part_name(content)), content)

    def discard_staged(self, names: Iterable[str] | None = None) -> None:
        if names is None:
            names = filter(_PART.fullmatch, (f"{name}.parquet" for name in (self.folder / STAGING).entries()))
        self._each(self.folder.delete, [_within(STAGING, name) for name in names])

    def discard_transient(self) -> None:
        if not self.folder.is_remote:
            settle(self.folder.location)
        for folder in (self.folder, *(self.folder / name for name in (STAGING, SET_ASIDE))):
            self._each(folder.delete, list(filter(_TRANSIENT.fullmatch, folder.entries())))

    def _each(self, action: Callable[[str], None], names: list[str]) -> None:
        list(ThreadPool(_REQUESTS_AT_ONCE if self.folder.is_remote else 1).map(action, names))


def encode(frames: Iterable[pl.DataFrame], schema: Mapping[str, Any]) -> bytes:
    encode_into(content := io.BytesIO(), frames, schema)
    return content.getvalue()


def encode_into(file: IO[bytes], frames: Iterable[pl.DataFrame], schema: Mapping[str, Any]) -> None:
    writer = ParquetWriter(file, "a part", pl.Schema(schema), {})
    try:
        for frame in frames:
            writer.write(frame)
        writer.finish()
    finally:
        writer.release()


def _without_rows(path: str) -> bytes:
    with open(path, "rb") as file:
        return encode([], pl.read_parquet_schema(file))


def decode(content: bytes, rows: int | None = None) -> pl.DataFrame | None:
    """None if it is damaged beyond reading."""
    try:
        return pl.read_parquet(content, n_rows=rows)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return None


def describe(inputs: Iterable[str], content: bytes | IO[bytes], flags: pl.Series) -> Part:
    (tally := Tally()).count_rows(flags)
    file, checksum = from_start(content), 0
    while chunk := file.read(_CHUNK_BYTES):
        checksum = zlib.crc32(chunk, checksum)
    return Part(list(inputs), file.tell(), tally.rows, tally.flagged, tally.flags, checksum)


def is_whole(part: Part, content: bytes | None) -> bool:
    """A part of format 1 gets its checksum here, if it can be read."""
    if content is None or len(content) != part.size:
        return False
    if part.checksum is None and (rows := decode(content)) is not None and len(rows) == part.rows:
        part.checksum = zlib.crc32(content)
    return part.checksum == zlib.crc32(content)
