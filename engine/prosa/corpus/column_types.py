"""One type for each wanted column, however many files and batches it is spread over."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from prosa.corpus.numbers import NumberSurvey, parse_numbers
from prosa.corpus.options import ReadOptions
from prosa.corpus.piece import Piece
from prosa.corpus.readers.table import BATCH_BYTES, Table


class ColumnTypes(NamedTuple):
    dtypes: dict[str, pl.DataType]
    #: For each file, the decimal mark of each column.
    decimals: dict[str, dict[str, str]]


def settle_types(sources: Iterable[Piece], labels: pl.DataFrame | None, options: ReadOptions) -> ColumnTypes:
    """Takes one pass over each file whose numbers are written as text."""
    seen: dict[str, set[pl.DataType]] = {
        name: {labels[name].dtype} if labels is not None and name in labels.columns else set()
        for name in options.wanted
        if name not in ("id", "text")
    }
    decimals = {}
    for source in sources if seen else ():
        table = source.table
        own = {name: column for name, column in source.sources.items() if name in seen}
        dtypes = {name: table.dtypes[column] if table.dtypes else pl.String() for name, column in own.items()}
        written = {name: column for name, column in own.items() if column not in (source.text, source.id)}
        if written and options.typed and not table.dtypes:
            settled = _survey(table, table.frames(list(set(written.values())), BATCH_BYTES), written, options)
            dtypes.update({name: dtype for name, (dtype, _) in settled.items()})
            decimals[table.name] = {name: mark for name, (_, mark) in settled.items()}
        for name, dtype in dtypes.items():
            seen[name].add(pl.String() if own[name] == source.text else dtype)
    return ColumnTypes({name: _common_type(found) for name, found in seen.items()}, decimals)


def with_numbers(
    table: Table, rows: pl.DataFrame, columns: list[str], options: ReadOptions | None
) -> pl.DataFrame:
    """All rows of a table, with those of the columns parsed that hold only numbers."""
    if table.dtypes or (options and not options.typed):
        return rows
    settled = _survey(table, [rows], {name: name for name in columns}, options)
    return rows.with_columns(
        parse_numbers(pl.nth(rows.get_column_index(name)), mark).cast(dtype).alias(name)
        for name, (dtype, mark) in settled.items()
        if dtype.is_numeric()
    )


def _survey(
    table: Table, frames: Iterable[pl.DataFrame], columns: dict[str, str], options: ReadOptions | None
) -> dict[str, tuple[pl.DataType, str]]:
    surveys = {name: NumberSurvey(table.name, column) for name, column in columns.items()}
    for frame in frames:
        for survey in surveys.values():
            survey.add(frame)
    if options is None:
        return {name: survey.settle(None, needed=True) for name, survey in surveys.items()}
    return {name: survey.settle(options.decimal, name in options.columns) for name, survey in surveys.items()}


def _common_type(dtypes: set[pl.DataType]) -> pl.DataType:
    dtypes = dtypes - {pl.Null()}
    if dtypes and all(dtype.is_numeric() for dtype in dtypes):
        if len(dtypes) > 1 or any(dtype.is_decimal() for dtype in dtypes):
            return pl.Int64() if all(dtype.is_integer() for dtype in dtypes) else pl.Float64()
    elif len(dtypes) != 1 or any(dtype in (pl.Categorical, pl.Enum) for dtype in dtypes):
        return pl.String()
    return dtypes.pop()
