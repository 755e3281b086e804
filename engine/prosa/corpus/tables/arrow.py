"""Parquet and Arrow files, through PyArrow, which reads a row group page by page."""

import contextlib
import copy
from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import polars as pl

from prosa.corpus.batches import groups, row_numbers, slices
from prosa.corpus.messages import first_line
from prosa.corpus.storage import InputFile, filesystem, is_remote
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
    # Neither library checks that stored text is UTF-8, and Polars panics when it is not.
    batch.validate(full=True)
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


class _RowGroup(NamedTuple):
    number: int
    rows: int
    size: int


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
        self.row_groups = [
            _RowGroup(number, group.num_rows, max(group.total_byte_size, group.num_rows * row_bytes))
            for number, group in enumerate(described)
        ]
        self.size = sum(group.size for group in self.row_groups)

    def split(self, max_bytes: int) -> list["ParquetTable"]:
        parts, done = [], self.rows_before
        for chosen in groups(self.row_groups, lambda group: group.size, max_bytes):
            parts.append(part := copy.copy(self))
            part.row_groups, part.rows_before, part.size = chosen, done, sum(group.size for group in chosen)
            done += sum(group.rows for group in chosen)
        return parts or [self]

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        import pyarrow.parquet as pq

        done = self.rows_before
        with _opened(self.files[0], "Parquet") as source:
            parquet = pq.ParquetFile(source, **_STREAMING)
            for number, rows, size in self.row_groups:
                step = min(max(1, max_bytes * rows // max(1, size)), _MAX_ROWS)
                for batch in parquet.iter_batches(step, [number], list(columns), use_threads=False):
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


def to_series(name: str, array: Any) -> pl.Series:
    """Polars has fewer types: a time in a zone that it lacks becomes UTC, and other such values text."""
    import pyarrow as pa

    kind = array.type
    if isinstance(array, pa.Array) and kind in (pa.string(), pa.large_string(), pa.int64(), pa.float64()):
        # Polars would import pyarrow.compute for an array that it knows to be PyArrow's.
        return pl.Series(name, SimpleNamespace(__arrow_c_array__=array.__arrow_c_array__)).alias(name)
    if pa.types.is_timestamp(kind) and not _is_shared(kind):
        array = array.cast(pa.timestamp(kind.unit, "UTC"))
    elif not _is_shared(kind):
        array = array.cast(kind.value_type) if pa.types.is_dictionary(kind) else array
        # Only pandas can show its periods and intervals.
        values = array.to_pandas() if "<pandas." in str(kind) else array.to_pylist()
        gaps = array.is_null().to_pylist() if array.null_count else [False] * len(array)
        return pl.Series(
            name, [None if gap else str(v) for v, gap in zip(values, gaps, strict=True)], pl.String
        )
    return pl.Series(name, array)


def _is_shared(kind: Any) -> bool:
    import zoneinfo

    import pyarrow as pa

    types = pa.types
    if types.is_timestamp(kind) and kind.tz not in (None, "UTC"):
        try:
            zoneinfo.ZoneInfo(kind.tz)
        except (KeyError, ValueError, OSError):
            return False
    if types.is_struct(kind) and not kind.num_fields:
        return False
    if types.is_dictionary(kind):
        return _is_shared(kind.value_type) and not kind.value_type.num_fields
    lacking = (
        *(types.is_decimal256, types.is_interval, types.is_union, types.is_run_end_encoded),
        *(types.is_list_view, types.is_large_list_view),
    )
    if isinstance(kind, pa.BaseExtensionType) or any(is_kind(kind) for is_kind in lacking):
        return False
    return all(_is_shared(kind.field(index).type) for index in range(kind.num_fields))
