"""One type for each wanted column, however many files and batches it is spread over."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from prosa.corpus.batches import BATCH_BYTES, ROW, place
from prosa.corpus.messages import quoted
from prosa.corpus.numbers import NOTATIONS, WHOLE, loses_spelling, parse_numbers, present
from prosa.corpus.options import ReadOptions
from prosa.corpus.piece import Piece
from prosa.corpus.tables.table import Table
from prosa.errors import InputError

log = logging.getLogger("prosa")

#: A column with more different values than this holds measurements, not names.
_MOST_SPELLINGS = 100_000


@dataclass
class _NumberSurvey:
    """What one column's values, seen batch by batch, say of its type and its decimal mark."""

    file: str
    column: str
    count: int = 0
    #: How many values each notation can read.
    fitting: dict[str, int] = field(default_factory=lambda: dict.fromkeys(NOTATIONS, 0))
    #: The first value of each notable kind, with its row.
    examples: dict[str, tuple[str, int | None]] = field(default_factory=dict)
    #: The different values, as written.
    spellings: set[str] = field(default_factory=set)

    def add(self, frame: pl.DataFrame) -> None:
        value = pl.col("value")
        rows = pl.DataFrame({"value": frame[self.column], ROW: frame[ROW]})
        rows = rows.with_columns(present(value)).drop_nulls("value")
        fits = {mark: value.str.contains(pattern) for mark, pattern in NOTATIONS.items()}
        kinds = {
            "word": ~pl.any_horizontal(fits.values()),
            "marked": value.str.contains("[.,eE]"),
            "fraction.": value.str.contains("[.eE]"),
            "fraction,": value.str.contains("[,eE]"),
            "hundreds": value.str.contains("^[0-9]{3,}$"),
        }
        rows = rows.with_columns(**fits, **kinds)
        self.count += len(rows)
        for mark in fits:
            self.fitting[mark] += int(rows[mark].sum())
        for kind in kinds.keys() - self.examples.keys():
            if len(found := rows.filter(rows[kind])):
                self.examples[kind] = found["value"][0], found[ROW][0]
        if "word" not in self.examples and len(self.spellings) < _MOST_SPELLINGS:
            self.spellings.update(rows["value"].unique())

    def settle_key(self) -> tuple[pl.DataType, str]:
        """The type of a column of names. Only plain whole numbers can be parsed and still read the same."""
        is_whole = all(re.fullmatch(WHOLE, cell) for cell in self.spellings)
        dtype = pl.Int64() if is_whole and not {"word", "marked"} & self.examples.keys() else pl.String()
        return dtype if self.count else pl.Null(), "."

    def settle(self, decimal: str | None, needed: bool) -> tuple[pl.DataType, str]:
        """The column's type and decimal mark. A column that is only copied may stay as it was written."""
        if not self.count:
            return pl.Null(), "."
        marks = [mark for mark, count in self.fitting.items() if count == self.count]
        if not marks:
            if needed and "word" in self.examples and max(self.fitting.values()) >= 0.8 * self.count:
                value, row = self.examples["word"]
                log.warning(
                    f"{place(self.file, row)}: {quoted(value)} is not a number, "
                    f"so all of column {quoted(self.column)} is read as text."
                )
            return pl.String(), "."
        mark = decimal if decimal is not None and decimal in marks else marks[0]
        if decimal is None and marks[:2] == [".", ","] and "marked" in self.examples:
            value, row = self.examples["marked"]
            # 2.333 is a mean of ratings; 1.000 beside 880, and 1,000 anywhere, may be a thousand.
            if "," in value or "hundreds" in self.examples:
                if not needed:
                    return pl.String(), "."
                raise InputError(
                    f"{place(self.file, row)}: {value} in column {quoted(self.column)} may have decimals or "
                    'thousands. Give the decimal mark with --decimal "." or --decimal ",".'
                )
        if not needed and loses_spelling(self.spellings, mark):
            return pl.String(), "."
        whole = not any(f"fraction{sign}" in self.examples for sign in mark)
        return pl.Int64() if whole else pl.Float64(), mark


class ColumnTypes(NamedTuple):
    dtypes: dict[str, pl.DataType]
    #: For each file, the decimal mark of each column.
    decimals: dict[str, dict[str, str]]


def settle_types(
    pieces: Iterable[Piece],
    labels: pl.DataFrame | None,
    options: ReadOptions,
    usual: Mapping[str, pl.DataType],
) -> ColumnTypes:
    """Takes one pass over each file whose numbers are written as text.

    A column that no file gives a type has its `usual` one.
    """
    seen: dict[str, set[pl.DataType]] = {
        name: {labels[name].dtype} if labels is not None and name in labels.columns else set()
        for name in options.wanted
        if name not in ("id", "text")
    }
    decimals = {}
    spellings: dict[str, set[str]] = {name: set() for name in seen}
    for piece in pieces if seen else ():
        table = piece.table
        own = {name: column for name, column in piece.stored_names.items() if name in seen}
        dtypes = {name: table.dtypes.get(column, pl.String()) for name, column in own.items()}
        surveys = {
            name: _NumberSurvey(table.name, column)
            for name, column in own.items()
            if column not in (piece.text, piece.id, *table.dtypes) and options.typed
        }
        if surveys:
            columns = list({survey.column for survey in surveys.values()})
            settled = _settle(surveys, table.frames(columns, BATCH_BYTES), options)
            dtypes.update({name: dtype for name, (dtype, _) in settled.items()})
            decimals[table.name] = {name: mark for name, (_, mark) in settled.items()}
        for name, survey in surveys.items():
            if len(spellings[name]) < _MOST_SPELLINGS:
                spellings[name].update(cell.replace(",", ".") for cell in survey.spellings)
        for name, dtype in dtypes.items():
            seen[name].add(pl.String() if own[name] == piece.text else dtype)
    for name, found in seen.items():
        if name in usual and found <= {pl.Null()}:
            found.add(usual[name])
        # One file may have prompt 1.1 and another 1.10, while 1 and 1.0 are only two programs' habits.
        fractions = {cell for cell in spellings[name] if not cell.endswith(".0")}
        are_names = len(decimals) > 1 and name not in options.columns and loses_spelling(fractions, ".")
        is_key = name in options.keys and (options.typed or name not in options.keep)
        if are_names or name in options.supplied or (is_key and any(dtype.is_float() for dtype in found)):
            found.add(pl.String())
    return ColumnTypes({name: _common_type(found) for name, found in seen.items()}, decimals)


def with_numbers(
    table: Table, rows: pl.DataFrame, columns: Mapping[str, str], options: ReadOptions | None
) -> pl.DataFrame:
    """All rows, with the columns parsed that hold only numbers. `columns` gives the table's name of each."""
    surveys = {
        name: _NumberSurvey(table.name, name)
        for name, column in columns.items()
        if column not in table.dtypes and (options is None or options.typed)
    }
    return rows.with_columns(
        parse_numbers(rows[name], mark).cast(dtype).alias(name)
        for name, (dtype, mark) in _settle(surveys, [rows], options).items()
        if dtype.is_numeric()
    )


def _settle(
    surveys: dict[str, _NumberSurvey], frames: Iterable[pl.DataFrame], options: ReadOptions | None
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
