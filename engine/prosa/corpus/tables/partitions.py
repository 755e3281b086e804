"""The columns that Spark and Hive write as folders, such as `school=north/`."""

from collections.abc import Iterator, Sequence
from urllib.parse import unquote

import polars as pl

from prosa.corpus.batches import ROW
from prosa.corpus.tables.table import Table

_NULL = "__HIVE_DEFAULT_PARTITION__"


def partition_values(name: str) -> dict[str, str | None]:
    """The columns in a file's relative path."""
    pairs = (folder.partition("=") for folder in name.split("/")[:-1])
    return {
        unquote(key): None if value == _NULL else unquote(value) for key, sign, value in pairs if key and sign
    }


class PartitionedTable(Table):
    """A table with more columns, each of one value."""

    def __init__(self, table: Table, values: dict[str, str | None]) -> None:
        self._table = table
        self._values = {name: value for name, value in values.items() if name not in table.columns}
        self.columns = [*table.columns, *self._values]
        self.name, self.files, self.size, self.dtypes = table.name, table.files, table.size, table.dtypes
        self.has_header_row, self.sheet = table.has_header_row, table.sheet
        self.rows_before = table.rows_before

    def split(self, max_bytes: int) -> list["PartitionedTable"]:
        return [PartitionedTable(part, self._values) for part in self._table.split(max_bytes)]

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        stored = [name for name in columns if name not in self._values]
        for frame in self._table.frames(stored, max_bytes):
            read = frame.to_dict()
            for name in self._values.keys() & columns:
                read[name] = pl.Series(name, [self._values[name]], pl.String).new_from_index(0, len(frame))
            yield pl.DataFrame([read[name] for name in (*columns, ROW)])
