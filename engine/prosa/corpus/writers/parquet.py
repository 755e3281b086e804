"""Parquet, through PyArrow, which can append row groups."""

import contextlib
from typing import Any

import polars as pl

from prosa.corpus.writers.writer import Writer

#: Small row groups of many columns make a large footer, which the writer holds in memory.
_ROW_GROUP_BYTES = 128 << 20


class ParquetWriter(Writer):
    def start(self) -> None:
        import pyarrow.parquet as pq

        self._held: list[Any] = []
        self._size = 0
        # Dictionaries and statistics of indices would take most of the time, and serve no reader.
        others = [name for name, dtype in self.schema.items() if not dtype.is_float()]
        self._writer = pq.ParquetWriter(
            self.file,
            pl.DataFrame(schema=self.schema).to_arrow().schema,
            use_dictionary=others,
            write_statistics=others,
        )

    def append(self, frame: pl.DataFrame) -> None:
        # Converting copies strings, which would otherwise keep their whole input batch in memory.
        self._held.append(table := frame.to_arrow())
        self._size += table.nbytes
        if self._size >= _ROW_GROUP_BYTES:
            self._flush()

    def _flush(self) -> None:
        import pyarrow as pa

        if self._held:
            self._writer.write_table(pa.concat_tables(self._held))
        self._held, self._size = [], 0

    def finish(self) -> None:
        self._flush()
        self._writer.close()

    def release(self) -> None:
        with contextlib.suppress(OSError):
            self._writer.close()
        self._writer.is_open = False
