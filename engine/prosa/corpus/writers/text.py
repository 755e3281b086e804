"""CSV, TSV and JSON Lines, through Polars."""

import codecs
import io

import polars as pl

from prosa.corpus.formulas import with_apostrophe
from prosa.corpus.messages import quoted
from prosa.corpus.writers.writer import Writer
from prosa.errors import InputError


class PipedCsvWriter(Writer):
    separator = ","
    signature = b""

    def start(self) -> None:
        self.refuse_nested_columns()
        self._texts = [
            name for name, dtype in self.schema.items() if dtype in (pl.String, pl.Categorical, pl.Enum)
        ]
        names = with_apostrophe(pl.Series(self.schema.names(), dtype=pl.String))
        # Held back, so that a run that fails at once prints nothing.
        self._header = self.signature + self._encode(pl.DataFrame([[name] for name in names]))

    def append(self, frame: pl.DataFrame) -> None:
        frame = frame.clone()
        for name in self._texts:
            frame.replace_column(frame.get_column_index(name), with_apostrophe(frame[name].cast(pl.String)))
        self.finish()
        self.file.write(self._encode(frame))

    def finish(self) -> None:
        self.file.write(self._header)
        self._header = b""

    def _encode(self, frame: pl.DataFrame) -> bytes:
        # Through memory: on a real file, Polars would go round Python's buffer and errors.
        buffer = io.BytesIO()
        frame.write_csv(buffer, include_header=False, separator=self.separator)
        return buffer.getvalue()


class CsvWriter(PipedCsvWriter):
    #: Without it, Excel reads UTF-8 as the system's code page.
    signature = codecs.BOM_UTF8


class TsvWriter(CsvWriter):
    separator = "\t"


class JsonLinesWriter(Writer):
    def start(self) -> None:
        for name, dtype in self.schema.items():
            if "Binary" in str(dtype):  # It may be within a list or a struct.
                raise InputError(f"{self.name} cannot hold column {quoted(name)}, of bytes: write Parquet.")

    def append(self, frame: pl.DataFrame) -> None:
        buffer = io.BytesIO()
        frame.write_ndjson(buffer)
        self.file.write(buffer.getbuffer())
