"""CSV, TSV and JSON Lines, through Polars."""

import codecs
import io

import polars as pl

from prosa.corpus.writers.writer import Writer


def inert(values: pl.Series) -> pl.Series:
    """Put an apostrophe before each text that a spreadsheet would take for a formula."""
    risky = values.str.contains(r"^\s*[-=+@]")
    if not risky.any():
        return values
    risky &= ~values.str.contains(r"^-[0-9]+(?:[.,][0-9]+)?$")
    return ("'" + values).zip_with(risky.fill_null(False), values).alias(values.name)


class PipedCsvWriter(Writer):
    separator = ","
    signature = b""

    def start(self) -> None:
        self.refuse_nested_columns()
        self._texts = [
            name for name, dtype in self.schema.items() if dtype in (pl.String, pl.Categorical, pl.Enum)
        ]
        names = inert(pl.Series(self.schema.names(), dtype=pl.String))
        # Held back, so that a run that fails at once prints nothing.
        self._header = self.signature + self._encode(pl.DataFrame([[name] for name in names]))

    def append(self, frame: pl.DataFrame) -> None:
        frame = frame.clone()
        for name in self._texts:
            frame.replace_column(frame.get_column_index(name), inert(frame[name].cast(pl.String)))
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
        pass

    def append(self, frame: pl.DataFrame) -> None:
        buffer = io.BytesIO()
        frame.write_ndjson(buffer)
        self.file.write(buffer.getbuffer())
