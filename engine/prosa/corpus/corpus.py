"""An opened corpus: its files, its columns, and its rows as a stream or all at once."""

import functools
import itertools
import logging
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import polars as pl

from prosa.corpus.batches import BATCH_BYTES, FILE, FLAGS, ROW, rebatch
from prosa.corpus.column_types import ColumnTypes, settle_types, with_numbers
from prosa.corpus.columns import (
    find_column,
    find_running_text,
    first_rows,
    fold,
    require_column,
    warn_of_near_twins,
)
from prosa.corpus.discovery import Paths, find_file, find_files, is_spooled
from prosa.corpus.documents import DOCUMENT_READERS, document_text
from prosa.corpus.ids import RepeatedIds
from prosa.corpus.labels import match_labels
from prosa.corpus.messages import listing, quoted
from prosa.corpus.options import ReadOptions
from prosa.corpus.piece import Piece
from prosa.corpus.storage import InputFile
from prosa.corpus.tables.documents import Documents
from prosa.corpus.tables.formats import open_table, settle_plain_text
from prosa.corpus.tables.memory import FrameTable, to_frame
from prosa.corpus.tables.table import Hints, Table
from prosa.errors import InputError
from prosa.forks import refuse_forked

log = logging.getLogger("prosa")
T = TypeVar("T")

_SAMPLE_BYTES = 4 << 20
_SAMPLE_PLACES = 16
_BOOKKEEPING = {FLAGS: pl.String(), FILE: pl.String(), ROW: pl.Int64()}


def open_corpus(inputs: Any, options: ReadOptions | None = None) -> "Corpus":
    """Open texts on disk or in memory.

    `inputs` is a location (a file, folder, glob, zip, s3:// URL or "-"), several as `Paths` or as a list of
    `Path` objects, a list of texts, or a pandas, Polars or Arrow table or column. A corpus that is open
    already is returned as it is.
    """
    refuse_forked()
    if isinstance(inputs, Corpus):
        return inputs
    options = options or ReadOptions()
    if isinstance(inputs, str | os.PathLike):
        inputs = Paths([inputs])
    elif isinstance(inputs, Iterator):
        inputs = list(inputs)
    if isinstance(inputs, list | tuple) and any(isinstance(item, os.PathLike) for item in inputs[:1]):
        inputs = Paths(inputs)
    labels = find_file(options.labels) if options.labels else None
    if isinstance(inputs, Paths):
        given = list(dict.fromkeys(os.fspath(item) for item in inputs))
        files = find_files(given, labels, options)
        one_file = len(given) == len(files) == 1 and (
            is_spooled(files[0]) or given[0].endswith(files[0].name)
        )
        if one_file:
            files = [settle_plain_text(files[0], Hints(options.named), is_spooled(files[0]))]
        return Corpus(files, None, labels, options, one_file)
    return Corpus([], FrameTable(to_frame(inputs)), labels, options)


def read_table(path: str | os.PathLike[str], sheet: str | None = None, header: bool = True) -> pl.DataFrame:
    """A whole table, with its columns of numbers parsed. Without a header they are column_1, column_2..."""
    refuse_forked()
    table = open_table(find_file(path), Hints(sheet=sheet, header=header))
    rows = table.read(table.columns)
    return with_numbers(table, rows, {name: name for name in table.columns}, None).drop(ROW)


def read_document(path: str | os.PathLike[str]) -> str:
    """The text of one file. With a suffix that is not a document's, it is taken for plain text."""
    return document_text(find_file(path))


class Corpus:
    """Made by `open_corpus`. A file is opened when it is first needed, so a rerun can skip most."""

    def __init__(
        self,
        files: list[InputFile],
        frame: FrameTable | None,
        labels: InputFile | None,
        options: ReadOptions,
        one_file: bool = True,
    ) -> None:
        self.options = options
        #: Empty for texts in memory.
        self.files = files
        #: Where the inputs are, so that no output replaces one.
        self.inputs = tuple(dict.fromkeys(file.location for file in [*files, *([labels] if labels else [])]))
        self._frame = frame
        self._labels = (
            open_table(labels, Hints(options.named, options.sheet, sheet_optional=True)) if labels else None
        )
        # Row numbers alone would not tell apart the rows of several files, or of a folder that may grow.
        self._one_file = one_file
        self._opened: dict[InputFile, Piece] = {}
        self._accepted: dict[tuple[InputFile, ...], dict[str, list[str]]] = {}
        self._usual_text: str | None = None
        self._hints = Hints(options.named, options.sheet, texts=True)
        self._first = next(self._sources(files[:1]))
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
        sampled = _spread(self.files, 1000 if self._first.table.names else _SAMPLE_PLACES)
        ratio = sum(source.size for source in self._sources(sampled)) / max(1, sum(f.size for f in sampled))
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
            (n, 1) if self._first.table.names else (_SAMPLE_PLACES, _SAMPLE_BYTES // _SAMPLE_PLACES)
        )
        files = self.files if self.options.where else _spread(self.files, most)
        pieces = [part for source in self._finished(files, typed=False) for part in source.split(part_size)]
        pieces = pieces if self.options.where else list(_spread(pieces, most))
        share = _SAMPLE_BYTES // max(1, len(pieces))
        found: list[str] = []
        for piece in pieces:
            texts: list[str] = []
            size = 0
            for frame in piece.frames(min(share, BATCH_BYTES)):
                filled = frame["text"].filter(frame["text"].str.contains(r"\S"))
                texts.extend(filled)
                if (size := size + int(filled.str.len_bytes().sum())) >= share:
                    break
            found.extend(_spread(texts, n))
            if len(found) >= _SAMPLE_PLACES * n:
                break
        return pl.Series("text", _spread(found, n), pl.String)

    def pieces(self, max_bytes: int, files: Sequence[InputFile] | None = None) -> list[Piece]:
        """All of it, or some `files`, in pieces. There are none when only this process can read it."""
        if self._frame is not None or any(map(is_spooled, self.files)):
            return []
        sources = self._finished(self.files if files is None else files)
        return [piece for source in sources for piece in source.split(max_bytes)]

    def batches(self, max_bytes: int = BATCH_BYTES) -> Iterator[pl.DataFrame]:
        """Every row in order, in frames like those of `Piece.batches`."""
        sources = list(self._finished(self.files))
        repeated = RepeatedIds()
        batch = None
        for batch in rebatch((frame for source in sources for frame in source.frames(max_bytes)), max_bytes):
            if any(source.id for source in sources):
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
        empty = pl.DataFrame(schema={**self.schema, **_BOOKKEEPING})
        rows = pl.concat([empty, *self.batches(16 * BATCH_BYTES)], rechunk=True)
        for name in self.options.columns:
            if name not in ("id", "text"):
                warn_of_near_twins(rows[name])
        return rows

    def _sources(self, files: Sequence[InputFile]) -> Iterator[Piece]:
        """One piece for each table and for each run of documents, with its columns found."""
        if self._frame is not None:
            yield self._resolve(self._frame)
        for are_documents, run in itertools.groupby(files, lambda file: file.suffix in DOCUMENT_READERS):
            if are_documents:
                yield self._resolve(Documents(tuple(run)))
                continue
            for file in run:
                if file not in self._opened:
                    self._opened[file] = self._resolve(open_table(file, self._hints))
                yield self._opened[file]

    def _resolve(self, table: Table) -> Piece:
        options, own = self.options, table.columns
        joined = self._labels.columns if self._labels else []
        # For documents, --id names the column of the labels that holds their file names.
        by_option = options.id and not (joined and table.names)
        id_column = require_column(options.id or "", own, table.name) if by_option else None
        id_column = id_column or find_column("id", own, table.name)
        sources = {}
        for name in [*options.wanted, *options.conditions]:
            if name == "id" and not find_column(name, own, table.name):
                continue
            in_labels = (
                name not in ("id", "text") and self._labels and find_column(name, joined, self._labels.name)
            )
            if not in_labels:
                sources[name] = find_column(name, own, table.name) or require_column(
                    name, own + joined, table.name
                )
            elif find_column(name, own, table.name) and not table.names:
                raise InputError(f"{table.name} and the labels both have {quoted(name)}: rename one.")
        text = self._find_text(table, [id_column, *(sources.get(name) for name in options.columns)])
        for name, chosen in (("id", id_column), ("text", text), *((name, None) for name in _BOOKKEEPING)):
            if sources.get(name, chosen) != chosen:
                raise InputError(f"{table.name}: Prosa uses the name {quoted(name)}. Rename that column.")
        return Piece(table, options, text, id_column, "" if self._one_file else f"{table.name}:", sources)

    def _find_text(self, table: Table, other_uses: list[str | None]) -> str:
        if self.options.text:
            text = require_column(self.options.text, table.columns, table.name)
        elif named := find_column("text", table.columns, table.name):
            text = named
        elif self._usual_text in table.columns:
            text = str(self._usual_text)
        else:
            # The first parts that Spark writes may have no rows.
            later = (
                open_table(file, replace(self._hints, quiet=True))
                for file in self.files[1:]
                if file.suffix == table.files[0].suffix
            )
            heads = (
                first_rows(each) for each in itertools.chain([table], later) if each.columns == table.columns
            )
            head = next((head for head in heads if len(head)), pl.DataFrame())
            text = self._usual_text = find_running_text(table, head, other_uses)
            log.info(f"Texts: column {quoted(text)} of {table.name}.")
        dtype = table.dtypes.get(text, pl.String())
        if dtype.is_nested() or dtype.is_integer() or dtype.is_temporal():
            raise InputError(f"{table.name}: column {quoted(text)} holds {dtype}, not texts. Use --text.")
        return text

    def _finished(self, files: Sequence[InputFile], typed: bool = True) -> Iterator[Piece]:
        """Sources with their labels and types, which depend on the whole corpus."""
        dtypes, decimals = self._types if typed else ({}, {})
        labels = self._joined_labels if typed or self.options.where else None
        for source in self._sources(files):
            marks = decimals.get(source.table.name, {})
            source = replace(source, labels=labels, dtypes=dtypes, decimals=marks)
            if not self.options.where:
                yield source
                continue
            if source.files not in self._accepted:
                self._accepted[source.files] = source.find_accepted()
            yield replace(source, accepted=self._accepted[source.files])

    @functools.cached_property
    def _joined_labels(self) -> pl.DataFrame | None:
        if (table := self._labels) is None:
            return None
        rows = table.read([name for name in table.columns if table.columns.count(name) == 1])
        ids = pl.concat(
            [pl.Series([], dtype=pl.String), *(i for s in self._sources(self.files) for i in s.ids())]
        )
        key = (
            self.options.id
            if self._first.table.names
            else find_column(self._first.id or "id", table.columns, table.name)
        )
        names = match_labels(
            table, rows, ids.drop_nulls().unique(maintain_order=True).to_list(), self.options, key
        )
        columns = {
            name: column
            for name in [*self.options.wanted, *self.options.conditions]
            if name not in ("id", "text") and (column := find_column(name, table.columns, table.name))
        }
        rows = pl.DataFrame({"id": names, ROW: rows[ROW], **{n: rows[c] for n, c in columns.items()}})
        wanted = {name: column for name, column in columns.items() if name in self.options.wanted}
        return with_numbers(table, rows.drop_nulls("id"), wanted, self.options).drop(ROW)

    @functools.cached_property
    def _types(self) -> ColumnTypes:
        return settle_types(self._sources(self.files), self._joined_labels, self.options)


def _spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most so many items, evenly spaced."""
    return (
        items if len(items) <= most else [items[(2 * i + 1) * len(items) // (2 * most)] for i in range(most)]
    )
