"""The cells of label, --by and --extra columns, whatever type their file or frame gave them."""

import math
from collections.abc import Callable

import numpy as np
import polars as pl

from prosa.corpus import FILE, ROW, place
from prosa.corpus.numbers import LARGEST, MISSING, MISSING_NUMBER, name_key, tidy, to_number
from prosa.errors import InputError
from prosa_kernels.jit import Array

#: From a row's position to its place in the user's input, such as "essays.csv, row 7".
Place = Callable[[int], str]


def places(frame: pl.DataFrame) -> Place:
    """Of the rows that a corpus gave."""
    files, rows = frame[FILE], frame[ROW]
    return lambda row: place(files[int(row)], rows[int(row)])


def among(place: Place, rows: Array) -> Place:
    """Of some of the rows, by their positions in `rows`."""
    return lambda row: place(int(rows[row]))


def value_key(cell: str) -> str:
    """Equal for cells with one name or one value, as `01.50` and `1,5` have."""
    return name_key(cell) if (value := to_number(cell)) is None else f"{value + 0.0:.15g}"


def read_names(column: pl.Series) -> pl.Series:
    """Tidy strings, null where a cell is empty or marks a missing value."""
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        raise InputError(
            f"column '{column.name}' holds {column.dtype} values: use a column of numbers or names"
        )
    written = column.cast(pl.String)
    names = {cell: tidy(cell) for cell in written.drop_nulls().unique()}
    missing = MISSING | (
        MISSING_NUMBER if any(to_number(name) is not None for name in names.values()) else set()
    )
    kept = {cell: name for cell, name in names.items() if name.casefold() not in missing}
    return written.replace_strict(kept, default=None, return_dtype=pl.String)


def read_keys(column: pl.Series, key: Callable[[str], str] = name_key) -> pl.Series:
    """The `key` of each cell."""
    names = read_names(column)
    keys = {name: key(name) for name in names.drop_nulls().unique()}
    return names.replace_strict(keys, default=None, return_dtype=pl.String)


def read_numbers(column: pl.Series, place: Place, remedy: str) -> Array:
    """Floats, NaN where missing. Anything else is an error that names its row."""
    if column.dtype.is_numeric():
        values = column.cast(pl.Float64).to_numpy()
        wrong = np.abs(values) >= LARGEST
    else:
        names = read_names(column)
        numbers = {
            name: to_number(name) for name in names.drop_nulls().unique() if name not in MISSING_NUMBER
        }
        known = {name: math.inf if value is None else value for name, value in numbers.items()}
        values = names.replace_strict(known, default=None, return_dtype=pl.Float64).to_numpy()
        wrong = np.isinf(values)
    if wrong.any():
        row = int(wrong.argmax())
        cell = tidy(str(column[row]))[:40]
        raise InputError(f"{place(row)}: '{cell}' in column '{column.name}' is not a plain number: {remedy}")
    return values


def sample(values: list[str], most: int = 8) -> str:
    """The first few, for a message."""
    return ", ".join(value[:40] for value in values[:most]) + (", ..." if len(values) > most else "")
