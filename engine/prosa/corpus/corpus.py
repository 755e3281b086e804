"""An opened corpus: its files, its columns, and its rows as a stream or all at once."""

import contextlib
import functools
import itertools
import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import polars as pl

from prosa.corpus.batches import BATCH_BYTES, ORIGIN_SCHEMA, rebatch
from prosa.corpus.column_types import ColumnTypes, settle_types
from prosa.corpus.columns import (
    find_column,
    find_running_text,
    first_rows,
    fold,
    require_column,
    stored_names,
    warn_of_near_twins,
)
from prosa.corpus.discovery import is_spooled
from prosa.corpus.documents import DOCUMENT_READERS
from prosa.corpus.documents.chat import CHAT_SUFFIX
from prosa.corpus.ids import RepeatedIds
from prosa.corpus.labels import read_labels
from prosa.corpus.messages import listing, quoted
from prosa.corpus.options import ReadOptions
from prosa.corpus.piece import Piece
from prosa.corpus.quarantine import Quarantine, catching
from prosa.corpus.storage import InputFile
from prosa.corpus.tables.documents import Documents, require_speaker
from prosa.corpus.tables.formats import open_table
from prosa.corpus.tables.memory import FrameTable
from prosa.corpus.tables.table import Hints, Table
from prosa.errors import InputError

log = logging.getLogger("prosa")
T = TypeVar("T")

#: A corpus's size and its sample come from so many files or row groups, or from more if they are documents.
_SAMPLE_PLACES = 16
_SAMPLE_BYTES = 4 << 20


class Corpus:
    """Made by `open_corpus`. A file is opened when it is first needed, so a rerun can skip most."""

    def __init__(
        self,
        files: list[InputFile],
        frame: FrameTable | None,
        labels: InputFile | None,
        options: ReadOptions,
        one_file: bool = True,
        quarantine: Quarantine | None = None,
    ) -> None:
        self.options = options
        #: Empty for texts in memory.
        self.files = files
        #: With one, `pieces` and `sample` leave out the files that cannot be read.
        self.quarantine = quarantine
        self._causes = quarantine.causes if quarantine else None
        #: Where the inputs are, so that no output replaces one.
        self.inputs = tuple(dict.fromkeys(file.location for file in [*files, *([labels] if labels else [])]))
        transcripts = [file for file in files if file.suffix == CHAT_SUFFIX]
        self.has_transcripts = bool(transcripts)
        if transcripts or not quarantine or (files and not quarantine.has_proven_options):
            require_speaker(transcripts, options.speaker)
        self._frame = frame
        self._labels = (
            open_table(labels, Hints(options.named, options.sheet, sheet_optional=True)) if labels else None
        )
        # Row numbers alone would not tell apart the rows of several files, or of a folder that may grow.
        self._one_file = one_file
        self._opened: dict[InputFile, Piece] = {}
        self._accepted: dict[tuple[InputFile, ...], dict[str, list[str]]] = {}
        self._usual_text: str | None = None
        self._hints = Hints(options.named, options.sheet, texts=not options.text_optional)
        if (first := self._find_first()) is None:
            self._first = Piece(
                FrameTable(pl.DataFrame(schema={"text": pl.String})), options, "text", None, "", {}
            )
            return
        self._first = first
        if quarantine and quarantine.has_proven_options:
            return
        if options.sheet and not any(table.sheet for table in (self._first.table, self._labels) if table):
            raise InputError(f"--sheet is for workbooks, and {self._first.table.name} is not one.")

    @property
    def columns(self) -> list[str]:
        """Every column that options can name."""
        return list(
            dict.fromkeys([*self._first.table.columns, *(self._labels.columns if self._labels else [])])
        )

    @property
    def text_column(self) -> str:
        return self._first.text

    @property
    def keep(self) -> list[str]:
        """The columns to copy to the output after `id`."""
        return [name for name in self.options.keep if name != "id"]

    @functools.cached_property
    def schema(self) -> pl.Schema:
        """`id`, `text` and the wanted columns, under the names that the options give them."""
        return pl.Schema({"id": pl.String(), "text": pl.String(), **self._types.dtypes})

    @functools.cached_property
    def size(self) -> int:
        """Roughly the bytes of all texts."""
        if self._frame is not None:
            return self._frame.size
        sampled = _spread(self.files, 1000 if self._first.holds_documents else _SAMPLE_PLACES)
        text_size = sum(piece.size for piece in self._whole_pieces(sampled))
        ratio = text_size / max(1, sum(file.size for file in sampled))
        return round(ratio * sum(file.size for file in self.files))

    def check_keep(self, output: Collection[str]) -> None:
        """Refuse to keep a column that has the name of one of the output's own."""
        taken = {fold(name) for name in output} - {"id"}
        if clashes := [name for name in self.keep if fold(name) in taken]:
            raise InputError(
                f"--keep {listing(clashes)}: the output has a column of that name. Rename yours in the input."
            )

    def sample(self, n: int = 200) -> pl.Series:
        """Up to `n` texts that are not blank, spread over the files and row groups; always the same ones."""
        most, part_size = (
            (n, 1) if self._first.holds_documents else (_SAMPLE_PLACES, _SAMPLE_BYTES // _SAMPLE_PLACES)
        )
        usable = self._usable(self.files)
        files = usable if self.options.where else _spread(usable, most)
        pieces = [part for piece in self._finished(files, typed=False) for part in piece.split(part_size)]
        pieces = pieces if self.options.where else list(_spread(pieces, most))
        share = _SAMPLE_BYTES // max(1, len(pieces))
        found: list[str] = []
        for piece in pieces:
            with self.catching(*piece.files):
                found.extend(_spread(piece.first_texts(share), n))
            if len(found) >= _SAMPLE_PLACES * n:
                break
        if not found and len(self._usable(files)) < len(files) < len(usable):
            return self.sample(n)
        return pl.Series("text", _spread(found, n), pl.String)

    def pieces(self, max_bytes: int, files: Sequence[InputFile] | None = None) -> list[Piece]:
        """All of it, or some `files`, in pieces. There are none when only this process can read it."""
        if self._frame is not None or any(map(is_spooled, self.files)):
            return []
        wholes = self._finished(self.files if files is None else files)
        return [piece for whole in wholes for piece in whole.split(max_bytes)]

    def batches(self, max_bytes: int = BATCH_BYTES) -> Iterator[pl.DataFrame]:
        """Every row in order, in batches with about `max_bytes` of text."""
        pieces = list(self._finished(self.files))
        repeated, has_ids = RepeatedIds(), any(piece.id for piece in pieces)
        batch = None
        for batch in rebatch((frame for piece in pieces for frame in piece.frames(max_bytes)), max_bytes):
            if has_ids:
                repeated.add(batch["id"])
            yield batch
        if batch is None:
            self.refuse_unmet_conditions()
        repeated.report()

    def refuse_unmet_conditions(self) -> None:
        """Call when no row was read: under --where that is a mistake."""
        if self.options.where:
            raise InputError(f"No row has {' and '.join(self.options.where)}.")

    def read(self) -> pl.DataFrame:
        """All batches as one frame."""
        empty = pl.DataFrame(schema={**self.schema, **self._first.carried})
        rows = pl.concat([empty, *self.batches(16 * BATCH_BYTES)], rechunk=True)
        for name in self.options.columns:
            if name not in ("id", "text"):
                warn_of_near_twins(rows[name])
        return rows

    def catching(self, *files: InputFile) -> contextlib.AbstractContextManager[None]:
        """If the block cannot read `files`, they go into the quarantine. Without one, it raises."""
        return catching(self._causes, *files)

    def _usable(self, files: Sequence[InputFile]) -> Sequence[InputFile]:
        return [file for file in files if file not in self._causes] if self._causes else files

    def _find_first(self) -> Piece | None:
        """The first file that can be read. If sound files all disagree with the options, those are wrong."""
        groups = ([file] for file in self.files) if self.files else [[]]
        if first := next((piece for files in groups for piece in self._whole_pieces(files)), None):
            return first
        if self.quarantine and not self.quarantine.has_proven_options:
            for file in filter(_is_sound, self.files):
                raise InputError(self.quarantine.causes[file])
        return None

    def _whole_pieces(self, files: Sequence[InputFile]) -> Iterator[Piece]:
        """One piece for each table and for each run of documents, with its columns found."""
        if self._frame is not None:
            yield self._resolve(self._frame)
        for are_documents, run in itertools.groupby(
            self._usable(files), lambda file: file.suffix in DOCUMENT_READERS
        ):
            if are_documents:
                documents, piece = tuple(run), None
                with self.catching(*documents):
                    piece = self._resolve(Documents(documents, self.options, self.has_transcripts))
                yield from [piece] if piece else []
                continue
            for file in run:
                if file not in self._opened:
                    with self.catching(file):
                        self._opened[file] = self._resolve(open_table(file, self._hints))
                if file in self._opened:
                    yield self._opened[file]

    def _resolve(self, table: Table) -> Piece:
        """Find the columns that hold a table's ids, its texts and whatever the options name."""
        options = self.options
        # For documents, --id names the column of the labels that holds their file names.
        if options.id and not (self._labels and table.holds_documents):
            id_column: str | None = require_column(options.id, table.columns, table.name)
        else:
            id_column = find_column("id", table.columns, table.name)
        stored = stored_names(table, self._labels, options)
        text = self._find_text(table, [id_column, *(stored.get(name) for name in options.columns)])
        for name, chosen in {"id": id_column, "text": text, **dict.fromkeys(ORIGIN_SCHEMA)}.items():
            if stored.get(name, chosen) != chosen:
                raise InputError(f"{table.name}: Prosa uses the name {quoted(name)}. Rename that column.")
        if self.quarantine:
            typed = {name: table.dtypes[own] for name, own in stored.items() if own in table.dtypes}
            self.quarantine.check_types(table.name, typed)
        prefix = "" if self._one_file else f"{table.name}:"
        return Piece(table, options, text, id_column, prefix, stored, with_speech=self.has_transcripts)

    def _find_text(self, table: Table, other_uses: list[str | None]) -> str:
        if self.options.text:
            text = require_column(self.options.text, table.columns, table.name)
        elif named := find_column("text", table.columns, table.name):
            text = named
        elif self.options.text_optional:
            return ""
        elif self._usual_text in table.columns:
            text = str(self._usual_text)
        else:
            # The first parts that Spark writes may have no rows.
            heads = itertools.chain([first_rows(table)], self._later_heads(table))
            head = next((head for head in heads if len(head)), pl.DataFrame())
            text = self._usual_text = find_running_text(table, head, other_uses)
            log.info(f"Texts: column {quoted(text)} of {table.name}.")
        dtype = table.dtypes.get(text, pl.String())
        if dtype.is_nested() or dtype.is_integer() or dtype.is_temporal():
            raise InputError(f"{table.name}: column {quoted(text)} holds {dtype}, not texts. Use --text.")
        return text

    def _later_heads(self, table: Table) -> Iterator[pl.DataFrame]:
        """The first rows of the other files that have a table's format and columns."""
        for file in self.files[1:]:
            if file.suffix == table.files[0].suffix:
                with self.catching(file):
                    if (other := open_table(file, replace(self._hints, quiet=True))).columns == table.columns:
                        yield first_rows(other)

    def _finished(self, files: Sequence[InputFile], typed: bool = True) -> Iterator[Piece]:
        """Whole pieces with their labels and types, which depend on the whole corpus."""
        dtypes, decimals = self._types if typed else ({}, {})
        labels = self._joined_labels if typed or self.options.where else None
        for piece in self._whole_pieces(files):
            piece = replace(piece, labels=labels, dtypes=dtypes, decimals=decimals.get(piece.table.name, {}))
            if not self.options.where:
                yield piece
                continue
            if piece.files not in self._accepted:
                with self.catching(*piece.files):
                    self._accepted[piece.files] = piece.find_accepted()
            if piece.files in self._accepted:
                yield replace(piece, accepted=self._accepted[piece.files])

    @functools.cached_property
    def _joined_labels(self) -> pl.DataFrame | None:
        if (table := self._labels) is None:
            return None
        ids: dict[str | None, None] = {}
        for piece in self._whole_pieces(self.files):
            with self.catching(*piece.files):
                ids |= dict.fromkeys(piece.ids())
        if self.quarantine and not self._usable(self.files):
            return None
        names = [name for name in ids if name is not None]
        if self._first.holds_documents:
            key = self.options.id
        else:
            key = find_column(self._first.id or "id", table.columns, table.name)
        return read_labels(table, names, key, self.options)

    @functools.cached_property
    def _types(self) -> ColumnTypes:
        labels, usual = self._joined_labels, self.quarantine.dtypes if self.quarantine else {}
        return settle_types(self._whole_pieces(self.files), labels, self.options, usual)


def _is_sound(file: InputFile) -> bool:
    """Whether a file has rows to read when no option says what to look for."""
    with catching({}, file):
        return file.suffix in DOCUMENT_READERS or len(first_rows(open_table(file, Hints(quiet=True)))) > 0
    return False


def _spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most so many items, evenly spaced."""
    return (
        items if len(items) <= most else [items[(2 * i + 1) * len(items) // (2 * most)] for i in range(most)]
    )
