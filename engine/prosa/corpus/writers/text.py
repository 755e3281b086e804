"""CSV, TSV and JSON Lines, through Polars."""

import codecs
import io
import os

import polars as pl

from prosa.corpus.formulas import with_apostrophe
from prosa.corpus.messages import quoted
from prosa.corpus.writers.writer import Writer
from prosa.errors import InputError


class DelimitedWriter(Writer):
    """TSV or CSV, as the name's suffix says. Standard output has none, and gets CSV."""

    def start(self) -> None:
        self.refuse_nested_columns()
        suffix = os.path.splitext(self.name)[1].lower()
        self._separator = "\t" if suffix == ".tsv" else ","
        # Without it, Excel reads a UTF-8 file as the system's code page.
        signature = codecs.BOM_UTF8 if suffix else b""
        self._texts = [
            name for name, dtype in self.schema.items() if dtype in (pl.String, pl.Categorical, pl.Enum)
        ]
        names = with_apostrophe(pl.Series(self.schema.names(), dtype=pl.String))
        # Held back, so that a run that fails at once prints nothing.
        self._header = signature + self._lines(pl.DataFrame([[name] for name in names]))

    def encode(self, frame: pl.DataFrame) -> bytes:
        frame = frame.clone()
        for name in self._texts:
            frame.replace_column(frame.get_column_index(name), with_apostrophe(frame[name].cast(pl.String)))
        return self._lines(frame)

    def append(self, lines: bytes) -> None:
        self.finish()
        self.file.write(lines)

    def finish(self) -> None:
        self.file.write(self._header)
        self._header = b""

    def _lines(self, frame: pl.DataFrame) -> bytes:
        # Through memory: on a real file, Polars would go round Python's buffer and errors.
        buffer = io.BytesIO()
        frame.write_csv(buffer, include_header=False, separator=self._separator)
        return buffer.getvalue()


class JsonLinesWriter(Writer):
    def start(self) -> None:
        for name, dtype in self.schema.items():
            if "Binary" in str(dtype):  # It may be within a list or a struct.
                raise InputError(f"{self.name} cannot hold column {quoted(name)}, of bytes: write Parquet.")

    def encode(self, frame: pl.DataFrame) -> bytes:
        buffer = io.BytesIO()
        frame.write_ndjson(buffer)
        return buffer.getvalue()

    def append(self, lines: bytes) -> None:
        self.file.write(lines)
