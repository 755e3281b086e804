"""Texts that a program passes: lists, and pandas, Polars or Arrow tables and columns."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from prosa.corpus.batches import place, row_numbers, slices, text_bytes
from prosa.corpus.messages import first_line
from prosa.corpus.tables.arrow import to_series
from prosa.corpus.tables.table import Table, text_series
from prosa.errors import InputError

_NAME = "the input"


class FrameTable(Table):
    def __init__(self, frame: pl.DataFrame, rows_before: int = 0) -> None:
        self.name, self.files, self._frame, self.rows_before = _NAME, (), frame, rows_before
        self.columns = frame.columns
        self.dtypes = dict(zip(frame.columns, frame.dtypes, strict=True))
        self.size = sum(map(text_bytes, frame.get_columns()))

    def split(self, max_bytes: int) -> list["FrameTable"]:
        parts = list(slices(self._frame, max_bytes))
        return list(map(FrameTable, parts, itertools.accumulate(map(len, parts), initial=self.rows_before)))

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        done = self.rows_before
        for rows in slices(self._frame, max_bytes):
            yield pl.DataFrame([*map(rows.get_column, columns), row_numbers(done, len(rows))])
            done += len(rows)


def to_frame(given: Any) -> pl.DataFrame:
    """A table as it is, or a column of texts as a table."""
    library = type(given).__module__.partition(".")[0]
    try:
        if isinstance(given, pl.DataFrame | pl.LazyFrame):
            return given.collect() if isinstance(given, pl.LazyFrame) else given
        if library == "pandas":
            if given.ndim == 2:
                return _from_pandas(given)
            return _texts(given.to_numpy(dtype=object, na_value=None)).to_frame()
        if library == "pyarrow" or isinstance(given, pl.Series):
            if hasattr(given, "schema"):
                table = given.read_all() if hasattr(given, "read_all") else given
                return pl.DataFrame(list(map(to_series, table.schema.names, table.columns)))
            return pl.Series(given).to_frame("text")
        if isinstance(given, Mapping):
            if any(isinstance(column, str) for column in given.values()):
                return pl.DataFrame({"id": list(map(str, given)), "text": _texts(given.values())})
            return pl.DataFrame(dict(given), strict=False)
        if isinstance(given, Iterable) and not isinstance(given, bytes | set | frozenset):
            values = list(given)
            if values and isinstance(values[0], Mapping):
                return pl.from_dicts(values, infer_schema_length=None, strict=False)
            return _texts(values).to_frame()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"The input is not a table: {first_line(error)}.") from error
    raise InputError(f"Texts must be a path, a list or a table, not {type(given).__name__}.")


def _texts(given: Iterable[Any]) -> pl.Series:
    values = [None if isinstance(value, float) and value != value else value for value in given]
    for number, value in enumerate(values, 1):
        if value is not None and not isinstance(value, str):
            raise InputError(f"{place(_NAME, number)}: a text must be a string, not {type(value).__name__}.")
    return text_series("text", values)


def _from_pandas(frame: Any) -> pl.DataFrame:
    import pyarrow as pa

    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = []
    for name, column in frame.items():
        try:
            columns.append(to_series(str(name), pa.array(column, from_pandas=True)))
        except (ValueError, TypeError, OverflowError, pa.ArrowException):  # objects of mixed types
            values = column.to_numpy(dtype=object, na_value=None)
            columns.append(
                text_series(str(name), [None if value is None else str(value) for value in values])
            )
    return pl.DataFrame(columns)
