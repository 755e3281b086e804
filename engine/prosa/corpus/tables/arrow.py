"""Parquet and Arrow files, through PyArrow, which reads a row group page by page."""

import contextlib
import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from prosa.corpus.batches import groups, row_numbers, slices
from prosa.corpus.messages import first_line
from prosa.corpus.storage import InputFile, filesystem, is_remote
from prosa.corpus.tables.arrow_types import to_series
from prosa.corpus.tables.table import Hints, Table
from prosa.errors import InputError

#: Sizes are estimates, so the rows read at once are bounded too.
_MAX_ROWS = 1024
_TEXTS = (pl.String, pl.Categorical)
_STREAMING = {"buffer_size": 1 << 20, "pre_buffer": False}


@contextlib.contextmanager
def _opened(file: InputFile, kind: str) -> Iterator[Any]:
    import pyarrow as pa

    try:
        if file.member is not None or file.name.lower().endswith(".gz"):
            source = file.open()
        elif is_remote(file.location):
            system, path = filesystem(file.location)
            source = system.open_input_file(path)
        else:
            source = pa.OSFile(file.location)
        with source as stream:
            yield stream
    except (pa.ArrowException, OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{file.name} cannot be read as {kind}: {first_line(error)}.") from error


def _dtypes(schema: Any) -> dict[str, pl.DataType]:
    import pyarrow as pa

    return {field.name: to_series("", pa.nulls(0, field.type)).dtype for field in schema}


def _numbered(batch: Any, rows_before: int) -> pl.DataFrame:
    # One by one: columns that are imported together are freed together, so a kept id would hold its text.
    columns = map(to_series, batch.schema.names, batch.columns)
    return pl.DataFrame([*columns, row_numbers(rows_before, batch.num_rows)])


def _decoded_row_bytes(parquet: Any, texts: list[str]) -> int:
    """The usual size of the first rows. Stored sizes count a repeated text only once."""
    for batch in parquet.iter_batches(16, columns=texts, use_threads=False) if texts else ():
        lengths = (
            to_series("", column).cast(pl.String).str.len_bytes().fill_null(0) for column in batch.columns
        )
        return sum(each.sort()[len(each) // 2] for each in lengths)
    return 0


class ParquetTable(Table):
    def __init__(self, file: InputFile, hints: Hints) -> None:
        import pyarrow.parquet as pq

        self.name, self.files = file.name, (file,)
        with _opened(file, "Parquet") as source:
            parquet = pq.ParquetFile(source, **_STREAMING)
            self.columns = parquet.schema_arrow.names
            self.dtypes = _dtypes(parquet.schema_arrow)
            described = [parquet.metadata.row_group(index) for index in range(parquet.num_row_groups)]
            row_bytes = _decoded_row_bytes(parquet, [name for name, t in self.dtypes.items() if t in _TEXTS])
        self.row_groups = tuple(range(len(described)))
        self._rows = [group.num_rows for group in described]
        self._sizes = [max(group.total_byte_size, group.num_rows * row_bytes) for group in described]
        self.size = sum(self._sizes)

    def split(self, max_bytes: int) -> list["ParquetTable"]:
        parts = []
        starts = list(itertools.accumulate(self._rows, initial=self.rows_before))
        for chosen in groups(range(len(self.row_groups)), self._sizes.__getitem__, max_bytes):
            part, span = copy.copy(self), slice(chosen[0], chosen[-1] + 1)
            part.row_groups, part._rows, part._sizes = (
                self.row_groups[span],
                self._rows[span],
                self._sizes[span],
            )
            part.rows_before, part.size = starts[chosen[0]], sum(part._sizes)
            parts.append(part)
        return parts or [self]

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        import pyarrow.parquet as pq

        done = self.rows_before
        with _opened(self.files[0], "Parquet") as source:
            parquet = pq.ParquetFile(source, **_STREAMING)
            for group, rows, size in zip(self.row_groups, self._rows, self._sizes, strict=True):
                step = min(max(1, max_bytes * rows // max(1, size)), _MAX_ROWS)
                for batch in parquet.iter_batches(step, [group], list(columns), use_threads=False):
                    yield _numbered(batch, done)
                    done += batch.num_rows


class ArrowTable(Table):
    """Arrow's file format, also called Feather, or its stream format."""

    def __init__(self, file: InputFile, hints: Hints) -> None:
        self.name, self.files, self.size = file.name, (file,), file.unpacked_size
        with _opened(file, "Arrow") as source:
            schema, _ = _record_batches(source)
            self.columns, self.dtypes = schema.names, _dtypes(schema)

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        done = 0
        with _opened(self.files[0], "Arrow") as source:
            for batch in _record_batches(source)[1]:
                if batch.num_rows:
                    yield from slices(_numbered(batch.select(list(columns)), done), max_bytes)
                done += batch.num_rows


def _record_batches(source: Any) -> tuple[Any, Iterator[Any]]:
    from pyarrow import ipc

    options = ipc.IpcReadOptions(use_threads=False)
    is_file = source.read(6) == b"ARROW1"
    source.seek(0)
    if not is_file:
        stream = ipc.open_stream(source, options=options)
        return stream.schema, iter(stream)
    file = ipc.open_file(source, options=options)
    return file.schema, map(file.get_batch, range(file.num_record_batches))
