"""A part of a corpus that a worker can read for itself."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from prosa.corpus.batches import BATCH_BYTES, FILE, FLAGS, ORIGIN_SCHEMA, ROW, SPEECH, row_numbers
from prosa.corpus.conditions import accepted_cells, comparable
from prosa.corpus.documents.chat import UTTERANCES
from prosa.corpus.messages import first_line, quoted
from prosa.corpus.numbers import parse_numbers, without_missing_texts
from prosa.corpus.options import ReadOptions
from prosa.corpus.storage import InputFile
from prosa.corpus.tables.table import Table
from prosa.corpus.text.repair import repair_texts
from prosa.errors import InputError


@dataclass(frozen=True)
class Piece:
    """A file, some row groups of a Parquet file, or a group of documents. It can be pickled."""

    table: Table
    options: ReadOptions
    #: The column of texts, or "" for a table without one, whose texts are then null.
    text: str
    #: The column of ids. Without one, a row's id is its number after `id_prefix`.
    id: str | None
    id_prefix: str
    #: The table's name for each column that the options name, unless `labels` has it.
    stored_names: Mapping[str, str]
    #: Columns to join by id.
    labels: pl.DataFrame | None = None
    #: The type of each wanted column, and the decimal mark of those that are parsed.
    dtypes: Mapping[str, pl.DataType] = field(default_factory=dict)
    decimals: Mapping[str, str] = field(default_factory=dict)
    #: The cells that --where accepts in each of its columns.
    accepted: Mapping[str, list[str]] = field(default_factory=dict)
    #: Whether the corpus has transcripts, here or in another piece, and so its batches have SPEECH.
    with_speech: bool = False

    @property
    def files(self) -> tuple[InputFile, ...]:
        return self.table.files

    @property
    def holds_documents(self) -> bool:
        return self.table.holds_documents

    @property
    def size(self) -> int:
        """Roughly the bytes of its texts."""
        return self.table.size

    @property
    def carried(self) -> dict[str, pl.DataType]:
        """The columns that its batches have beside the user's."""
        return {**ORIGIN_SCHEMA, **({SPEECH: UTTERANCES} if self.with_speech else {})}

    def split(self, max_bytes: int) -> list["Piece"]:
        """Pieces of about `max_bytes`, as far as the format allows."""
        parts = self.table.split(max_bytes)
        if self.labels is None or not self.holds_documents:
            return [replace(self, table=part) for part in parts]
        row_of = {name: row for row, name in enumerate(self.labels["id"])}
        return [
            replace(
                self,
                table=part,
                labels=self.labels[[row_of[f.name] for f in part.files if f.name in row_of], :],
            )
            for part in parts
        ]

    def find_accepted(self) -> dict[str, list[str]]:
        """The value for `accepted`. It depends on how a whole table writes its numbers."""

        def cells(name: str) -> Iterator[pl.Series]:
            if self.labels is not None and name not in self.stored_names and name != "id":
                yield self._as_text(self.labels[name])
                return
            for columns in self._identified([self.stored_names[name]] if name != "id" else [], BATCH_BYTES):
                yield self._as_text(columns[name])

        conditions = self.options.conditions
        return {name: accepted_cells(name, values, cells(name)) for name, values in conditions.items()}

    def ids(self) -> Iterator[str | None]:
        for columns in self._identified([], BATCH_BYTES):
            yield from columns["id"]

    def first_texts(self, max_bytes: int) -> list[str]:
        """The texts that are not blank, until they have about `max_bytes`."""
        texts: list[str] = []
        size = 0
        for frame in replace(self, table=self.table.quiet()).frames(min(max_bytes, BATCH_BYTES)):
            filled = frame["text"].filter(frame["text"].str.contains(r"\S"))
            texts.extend(filled)
            if (size := size + int(filled.str.len_bytes().sum())) >= max_bytes:
                break
        return texts

    def frames(self, max_bytes: int) -> Iterator[pl.DataFrame]:
        """The columns of a batch, in portions of roughly `max_bytes` as the format gives them."""
        for columns in self._identified([*filter(None, [self.text]), *self.stored_names.values()], max_bytes):
            if self.labels is not None or self.options.where:
                columns = self._selected(pl.DataFrame(columns)).to_dict()
            if len(columns["id"]):
                yield self._finish(columns)

    def _identified(self, columns: list[str], max_bytes: int) -> Iterator[dict[str, pl.Series]]:
        """The columns of the table's frames, under their final names."""
        columns = list(dict.fromkeys([*columns, *([self.id] if self.id else [])]))
        stored_names = {"text": self.text, **self.stored_names}
        before = self.table.rows_before
        for frame in self.table.frames(columns, max_bytes):
            read = frame.to_dict()
            if self.id:
                ids = self._as_text(read[self.id])
            else:
                ids = row_numbers(before, len(frame)).cast(pl.String)
                ids = (self.id_prefix + ids if self.id_prefix else ids).alias("id")
                before += len(frame)
            named = {name: read[own] for name, own in stored_names.items() if own in read}
            beside = {name: read[name] for name in (FLAGS, FILE, ROW, SPEECH) if name in read}
            yield {**named, "id": ids, **beside}

    def _selected(self, frame: pl.DataFrame) -> pl.DataFrame:
        if self.labels is not None:
            frame = frame.join(self.labels, on="id", how="left", maintain_order="left")
        for name, cells in self.accepted.items():
            frame = frame.filter(comparable(self._as_text(frame[name])).is_in(cells))
        return frame

    def _finish(self, columns: dict[str, pl.Series]) -> pl.DataFrame:
        # This uses series and no expressions, since planning a query would dwarf a call on one text.
        texts = self._as_text(columns["text"]) if self.text else columns["id"].clear(len(columns["id"]))
        if self.table.has_header_row:  # Other formats have a null of their own.
            texts = without_missing_texts(texts)
        texts = repair_texts(texts)
        if self.options.strip:
            stripped = pl.Series([text and self.options.stripped(text) for text in texts], dtype=pl.String)
            # A transcript was stripped as it was read, so that its utterances keep their places.
            texts = stripped.zip_with(columns[SPEECH].is_null(), texts) if SPEECH in columns else stripped
        finished = {"id": columns["id"], "text": texts}
        for name in self.dtypes:
            if name in self.options.supplied:
                absent = columns["id"].clear(len(texts))
                columns[name] = self._as_text(columns.get(name, absent))
            # A kept copy of the text column is the text as analysed.
            finished[name] = (
                texts if self.stored_names.get(name) == self.text else self._typed(name, columns[name])
            )
        for name, usual in ((FLAGS, ""), (FILE, self.table.name)):
            finished[name] = (
                columns[name] if name in columns else pl.Series([usual]).new_from_index(0, len(texts))
            )
        finished[ROW] = columns[ROW]
        if self.with_speech:
            finished[SPEECH] = columns.get(SPEECH, pl.Series(dtype=UTTERANCES).clear(len(texts)))
        batch = pl.DataFrame([column.alias(name) for name, column in finished.items()])
        # A sample of the texts is read without the other columns.
        for supply in self.options.suppliers if self.dtypes else ():
            batch = supply(batch)
        return batch

    def _as_text(self, values: pl.Series) -> pl.Series:
        if values.dtype == pl.String:
            return values
        if values.dtype.is_float():  # pandas stores whole numbers as floats when some are missing.
            return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        try:
            return values.cast(pl.String)
        except pl.exceptions.PolarsError as error:
            raise InputError(
                f"{self.table.name}: column {quoted(values.name)} does not hold text: {first_line(error)}."
            ) from None

    def _typed(self, name: str, values: pl.Series) -> pl.Series:
        dtype = self.dtypes[name]
        if dtype.is_numeric() and values.dtype == pl.String:
            values = parse_numbers(values, self.decimals.get(name, "."))
        values = (
            self._as_text(values) if name in self.options.keys and dtype == pl.String else values.cast(dtype)
        )
        if dtype == pl.String and name in self.options.columns:
            # Spaces and the encoding of accents must not split one class or group in two.
            return values.str.strip_chars().str.normalize("NFC").replace("", None)
        return values.fill_nan(None) if dtype.is_float() else values
