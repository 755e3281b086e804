"""What every format's reader offers."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from prosa.corpus.batches import BATCH_BYTES, ROW
from prosa.corpus.messages import quoted
from prosa.corpus.storage import InputFile
from prosa.corpus.text.decoding import join_surrogates
from prosa.errors import InputError


@dataclass(frozen=True)
class Hints:
    """What the caller expects of a file, which helps to find its header or its sheet."""

    columns: Sequence[str] = ()
    sheet: str | None = None
    #: Whether `sheet` may be meant for another workbook.
    sheet_optional: bool = False
    #: Whether the table should have a column of texts.
    texts: bool = False
    header: bool = True
    #: Whether this is only a look at the file, of which nothing is said.
    quiet: bool = False


class Table(ABC):
    """Rows with named columns. A table holds no open file, so it can be sent to a worker."""

    #: For messages.
    name: str
    files: tuple[InputFile, ...]
    #: Names may repeat; asking for one that does is an error.
    columns: list[str]
    #: Roughly the bytes of its texts.
    size: int
    #: The types that the format stores. Any other column is strings, as they were written.
    dtypes: Mapping[str, pl.DataType] = {}
    #: Whether the names come from a row that could be data instead.
    has_header_row = False
    sheet: str | None = None
    #: Whether each row is one of `files`.
    holds_documents = False
    #: For a part of a file, the rows in earlier parts.
    rows_before = 0
    #: Why each document could not be read, among those that `frames` has come to.
    unread: Mapping[InputFile, str] = {}

    @property
    def distinct_columns(self) -> list[str]:
        """The names that do not repeat."""
        return [name for name, count in Counter(self.columns).items() if count == 1]

    @abstractmethod
    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        """Those columns and ROW, in frames that are not empty and have roughly `max_bytes`."""

    def split(self, max_bytes: int) -> Sequence["Table"]:
        """Parts of about `max_bytes`, where the format lets each be read alone."""
        return [self]

    def quiet(self) -> "Table":
        """The same table for a first look, which says nothing that the real reading will say again."""
        return self

    def read(self, columns: Sequence[str]) -> pl.DataFrame:
        for name in columns:
            if self.columns.count(name) > 1:
                raise InputError(f"{self.name} has several columns named {quoted(name)}: rename all but one.")
        frames = list(self.frames(columns, 16 * BATCH_BYTES))
        return pl.concat(frames) if frames else written_frame({name: [] for name in columns}, [])


def written_frame(columns: Mapping[str, Sequence[str | None]], rows: Sequence[int | None]) -> pl.DataFrame:
    series = [text_series(name, values) for name, values in columns.items()]
    return pl.DataFrame([*series, pl.Series(ROW, rows, pl.Int64)])


def text_series(name: str, values: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(name, values, pl.String)
    except UnicodeEncodeError:
        return pl.Series(name, [value and join_surrogates(value) for value in values], pl.String)
