"""How a worker turns a shard into a staged part."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from prosa.corpus import BATCH_BYTES, FILE, ROW, InputFile
from prosa.corpus.batches import text_bytes
from prosa.flags import FAILED
from prosa.run.shards import Shard, ids_of
from prosa.run.store.columns import VERSION, conform, hash_texts
from prosa.run.store.folder import from_start
from prosa.run.store.manifest import Part
from prosa.run.store.parts import Parts, decode, describe, encode_into, part_name
from prosa.run.store.recognition import is_document
from prosa.run.store.sketches import Sketches, sketch_first_texts
from prosa.run.work import Tally, Work

_MOST_BYTES_IN_MEMORY = 64 << 20


@dataclass
class Written:
    """What the driver learns of one shard."""

    name: str
    part: Part
    is_last: bool
    ids: pl.Series
    #: The bytes of text that the shard has, even if its part was there already.
    size: int
    #: By input, for the tables that start in this shard.
    sketches: dict[str, Sketches]
    #: Why files could not be read. A document has a row flagged `failed`; a table is not among the inputs.
    bad: dict[InputFile, str]
    computed: Tally = field(default_factory=Tally)
    #: How many rows of each input are flagged `failed`.
    failed: Counter[str] = field(default_factory=Counter)
    #: Whether a text of the shard kills workers.
    is_deadly: bool = False
    #: The part itself, from a worker that cannot reach the folder.
    content: bytes | None = None


@dataclass(frozen=True)
class PartWriter:
    """Stages a shard's part under a name that its content decides, so doing it twice does no harm."""

    work: Work
    parts: Parts
    settings: bytes
    version: str
    #: The values that say which run and model made a row. A part's name does not depend on them.
    origin: dict[str, str | None]
    #: The dataset's, which rows of an earlier release can make wider than the work's.
    schema: pl.Schema
    #: A file that this run has put in staging. A worker that cannot see it is elsewhere, or of a dead run.
    marker: str
    batch_bytes: int = BATCH_BYTES

    def __call__(self, shard: Shard) -> Written:
        shard = shard.opened()
        bad, aliases = shard.bad or {}, dict(shard.aliases or {})
        for file in bad:
            if not is_document(file):
                del aliases[file.name]
        batches = [self._place(batch, aliases) for batch in shard.read(self.batch_bytes)]
        rows = (batch.drop(FILE, ROW, "text").hash_rows(0).to_numpy().tobytes() for batch in batches)
        name = part_name(self.settings, "\0".join(aliases.values()).encode(), b"".join(rows))
        ids, sketches = ids_of(batches), sketch_first_texts(batches)
        size = sum(text_bytes(batch["text"]) for batch in batches)
        batches = [
            batch.with_columns(pl.lit(value, pl.String).alias(name) for name, value in self.origin.items())
            for batch in batches
        ]
        is_shared = self._is_shared()
        if is_shared and (content := self.parts.read(name)) and (earlier := decode(content)) is not None:
            part = describe(aliases.values(), content, earlier["flags"])
            return Written(name, part, shard.is_last, ids, size, sketches, bad)
        tally, failed = Tally(), Counter[str]()
        flags = pl.Series(dtype=pl.String)

        def compute() -> Iterator[pl.DataFrame]:
            for frame in self.work.stream(batches, tally):
                flags.append(frame["flags"])
                if FAILED in tally.flags:
                    failed.update(frame["input"].filter(frame["flags"] == FAILED))
                yield conform(frame, self.schema)

        # The units of one long text can make a part of hundreds of MB.
        with tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as spool:
            encode_into(spool, compute(), self.schema)
            part = describe(aliases.values(), spool, flags)
            if failed:  # The next try must not find this part.
                name = part_name(name.encode(), from_start(spool).read())
            if is_shared:
                self.parts.stage(name, spool)
            sent = None if is_shared else from_start(spool).read()
        return Written(
            name, part, shard.is_last, ids, size, sketches, bad, tally, failed, shard.is_deadly, sent
        )

    def _place(self, batch: pl.DataFrame, aliases: dict[str, str]) -> pl.DataFrame:
        return batch.with_columns(
            pl.lit(self.version).alias(VERSION),
            hash_texts(batch["text"]),
            input=pl.col(FILE).replace_strict(aliases),
            row=pl.col(ROW).fill_null(1),
        )

    def _is_shared(self) -> bool:
        try:
            return self.parts.folder.has(self.marker)
        except OSError:
            return False
