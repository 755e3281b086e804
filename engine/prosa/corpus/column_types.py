"""One type for each wanted column, however many files and batches it is spread over."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import polars as pl

from prosa.corpus.batches import BATCH_BYTES
from prosa.corpus.numbers import MOST_SPELLINGS, NumberSurvey, loses_spelling, parse_numbers
from prosa.corpus.options import ReadOptions
from prosa.corpus.piece import Piece
from prosa.corpus.tables.table import Table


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
    spellings: dict[str, set[str]] = {name: set() for name in seen}
    for source in sources if seen else ():
        table = source.table
        own = {name: column for name, column in source.sources.items() if name in seen}
        dtypes = {name: table.dtypes.get(column, pl.String()) for name, column in own.items()}
        surveys = {
            name: NumberSurvey(table.name, column)
            for name, column in own.items()
            if column not in (source.text, source.id, *table.dtypes) and options.typed
        }
        if surveys:
            columns = list({survey.column for survey in surveys.values()})
            settled = _settle(surveys, table.frames(columns, BATCH_BYTES), options)
            dtypes.update({name: dtype for name, (dtype, _) in settled.items()})
            decimals[table.name] = {name: mark for name, (_, mark) in settled.items()}
        for name, survey in surveys.items():
            if len(spellings[name]) < MOST_SPELLINGS:
                spellings[name].update(cell.replace(",", ".") for cell in survey.spellings)
        for name, dtype in dtypes.items():
            seen[name].add(pl.String() if own[name] == source.text else dtype)
    for name, found in seen.items():
        # One file may have prompt 1.1 and another 1.10, while 1 and 1.0 are only two programs' habits.
        fractions = {cell for cell in spellings[name] if not cell.endswith(".0")}
        are_names = len(decimals) > 1 and name not in options.columns and loses_spelling(fractions, ".")
        is_key = name in options.keys and (options.typed or name not in options.keep)
        if are_names or (is_key and any(dtype.is_float() for dtype in found)):
            found.add(pl.String())
    return ColumnTypes({name: _common_type(found) for name, found in seen.items()}, decimals)


def with_numbers(
    table: Table, rows: pl.DataFrame, columns: Mapping[str, str], options: ReadOptions | None
) -> pl.DataFrame:
    """All rows, with the columns parsed that hold only numbers. `columns` gives the table's name of each."""
    surveys = {
        name: NumberSurvey(table.name, name)
        for name, column in columns.items()
        if column not in table.dtypes and (options is None or options.typed)
    }
    return rows.with_columns(
        parse_numbers(pl.nth(rows.get_column_index(name)), mark).cast(dtype).alias(name)
        for name, (dtype, mark) in _settle(surveys, [rows], options).items()
        if dtype.is_numeric()
    )


def _settle(
    surveys: dict[str, NumberSurvey], frames: Iterable[pl.DataFrame], options: ReadOptions | None
) -> dict[str, tuple[pl.DataType, str]]:
    for frame in frames:
        for survey in surveys.values():
            survey.add(frame)
    if options is None:
        return {name: survey.settle(None, needed=True) for name, survey in surveys.items()}
    return {
        name: survey.settle_key()
        if name in options.keys
        else survey.settle(options.decimal, name in options.columns)
        for name, survey in surveys.items()
    }


def _common_type(dtypes: set[pl.DataType]) -> pl.DataType:
    dtypes = dtypes - {pl.Null()}
    if dtypes and all(dtype.is_numeric() for dtype in dtypes):
        if len(dtypes) > 1 or any(dtype.is_decimal() for dtype in dtypes):
            return pl.Int64() if all(dtype.is_integer() for dtype in dtypes) else pl.Float64()
    elif len(dtypes) != 1 or any(dtype in (pl.Categorical, pl.Enum) for dtype in dtypes):
        return pl.String()
    return dtypes.pop()
