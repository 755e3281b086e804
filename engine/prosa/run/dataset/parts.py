"""Parts: how a worker writes one, and how they pass from staging into the dataset."""

import hashlib
import io
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from prosa.corpus import FILE, ROW
from prosa.corpus.writers.parquet import ParquetWriter
from prosa.errors import ProsaError
from prosa.run.dataset.folder import Folder
from prosa.run.dataset.manifest import Part
from prosa.run.job import ShardFunction
from prosa.run.shards import Shard, ids_of
from prosa.run.threads import ThreadPool
from prosa.run.work import Tally

STAGING = "_staging"
#: Only files with such names are ever removed: parts, the markers of runs, and drafts of either or of ours.
_PART = re.compile(r"part-[0-9a-f]{32}\.parquet")
_TRANSIENT = re.compile(r"run-[0-9a-f]{32}|\.(part-|run-|_manifest|_lock).*\.[0-9a-f]{8}\.tmp")
_REQUESTS_AT_ONCE = 32


def part_name(*content: bytes) -> str:
    return f"part-{hashlib.sha256(b'/'.join(content)).hexdigest()[:32]}.parquet"


def _staged(name: str) -> str:
    # Without its suffix, no search for Parquet files finds it.
    return f"{STAGING}/{name.removesuffix('.parquet')}"


@dataclass(frozen=True)
class Parts:
    """The parts in a folder, published or staged."""

    folder: Folder

    def read(self, name: str) -> bytes | None:
        return self.folder.read(name) or self.folder.read(_staged(name))

    def load(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        if (content := self.read(name)) is None:
            raise ProsaError(f"{self.folder.location}/{name} was removed during the run: run it again")
        return pl.read_parquet(content, columns=columns)

    def stage(self, name: str, content: bytes) -> None:
        self.folder.write(_staged(name), content)

    def sizes(self) -> tuple[dict[str, int | None], dict[str, int | None]]:
        """The published parts and the staged ones."""
        staged = {f"{name}.parquet": size for name, size in (self.folder / STAGING).sizes().items()}
        published, staged = (
            {name: size for name, size in listed.items() if _PART.fullmatch(name)}
            for listed in (self.folder.sizes(), staged)
        )
        return published, staged

    def publish(self, wanted: Collection[str], published: Collection[str]) -> None:
        """Make the visible parts the wanted ones. Removals come first, so no row is ever seen twice."""
        self._each(self.folder.delete, [name for name in published if name not in wanted])
        new = [name for name in wanted if name not in published]
        self._each(lambda name: self.folder.move(_staged(name), name), new)

    def discard_staged(self, names: Iterable[str]) -> None:
        self._each(self.folder.delete, list(map(_staged, names)))

    def discard_transient(self) -> None:
        for folder in (self.folder, self.folder / STAGING):
            self._each(folder.delete, list(filter(_TRANSIENT.fullmatch, folder.sizes())))

    def _each(self, action: Any, names: list[str]) -> None:
        list(ThreadPool(_REQUESTS_AT_ONCE if self.folder.is_remote else 1).map(action, names))


def encode(frames: Iterable[pl.DataFrame], schema: Mapping[str, Any]) -> bytes:
    writer = ParquetWriter(content := io.BytesIO(), "a part", pl.Schema(schema), {})
    try:
        for frame in frames:
            writer.write(frame)
        writer.finish()
    finally:
        writer.release()
    return content.getvalue()


def describe(inputs: Iterable[str], content: bytes, tally: Tally | None = None) -> Part:
    if tally is None:
        (tally := Tally()).count_rows(pl.read_parquet(content, columns=["flags"])["flags"])
    return Part(list(inputs), len(content), tally.rows, tally.flagged, tally.flags)


@dataclass
class Written:
    """What the driver learns of one shard."""

    name: str
    part: Part
    is_last: bool
    ids: pl.Series
    #: The bytes of text that the shard has, even if its part was there already.
    size: int
    computed: Tally = field(default_factory=Tally)
    #: The part itself, from a worker that cannot reach the folder.
    content: bytes | None = None


@dataclass(frozen=True)
class PartWriter:
    """Stages a shard's part under a name that its content decides, so doing it twice does no harm."""

    function: ShardFunction
    parts: Parts
    settings: bytes
    #: A file that this run has put in staging. A worker that cannot see it is elsewhere, or of a dead run.
    marker: str

    def __call__(self, shard: Shard) -> Written:
        aliases = shard.aliases or {}
        batches = [_place(batch, aliases) for batch in shard.read()]
        rows = (batch.drop(FILE, ROW).hash_rows(0).to_numpy().tobytes() for batch in batches)
        name = part_name(self.settings, "\0".join(aliases.values()).encode(), b"".join(rows))
        ids = ids_of(batches)
        size = sum(int(batch["text"].estimated_size()) for batch in batches)
        is_shared = self._is_shared()
        if is_shared and (content := self.parts.read(name)):
            return Written(name, describe(aliases.values(), content), shard.is_last, ids, size)
        tally = Tally()
        content = encode(self.function.stream(batches, tally), self.function.work.schema)
        if is_shared:
            self.parts.stage(name, content)
        part = describe(aliases.values(), content, tally)
        return Written(name, part, shard.is_last, ids, size, tally, None if is_shared else content)

    def _is_shared(self) -> bool:
        try:
            return self.parts.folder.has(self.marker)
        except OSError:
            return False


def _place(batch: pl.DataFrame, aliases: Mapping[str, str]) -> pl.DataFrame:
    return batch.with_columns(input=pl.col(FILE).replace_strict(aliases), row=pl.col(ROW).fill_null(1))
