"""Which spellings are one --by value, such as one prompt."""

import re
from collections.abc import Iterable

import polars as pl

from prosa.corpus import FILE
from prosa.corpus.numbers import class_key, name_key, same_names
from prosa.labels.cells import read_keys, read_names, value_key

_LEADING_ZEROS = re.compile(r"^0+(?=[0-9]+$)")


def _habitless(name: str) -> str:
    """Without the zeros that one program writes around a whole number and another drops."""
    return _LEADING_ZEROS.sub("", class_key(name))


def find_value(written: str, values: Iterable[str]) -> str | None:
    """The one of `values` that is meant: as it is written, or else the only one with that whole number.

    >>> find_value("01", ["1.0", "2.0"]), find_value("1.10", ["1.1"])
    ('1.0', None)
    """
    values = list(dict.fromkeys(values))
    found = same_names(written, values) or [
        each for each in values if _habitless(each) == _habitless(written)
    ]
    return found[0] if len(found) == 1 else None


def match_values(cells: pl.Series, values: list[str], as_written: bool = True) -> pl.Series:
    """The one of `values` that each cell means, or null. Unless `as_written`, numbers match by value."""
    keys = read_keys(cells, name_key if as_written else value_key)
    known: dict[str, str | None] = {name_key(value): value for value in values}
    known |= {key: find_value(key, values) for key in set(keys.drop_nulls().unique()) - known.keys()}
    return keys.replace_strict(known, default=None, return_dtype=pl.String).alias(cells.name)


def with_one_spelling(frame: pl.DataFrame, by: str | None) -> pl.DataFrame:
    """Where one file writes a value as `1` and another as `1.0` or `01`, all get the first spelling.

    A file that has both tells them apart on purpose, and so they stay two.
    """
    if by is None:
        return frame
    names = read_names(frame[by])
    spellings: dict[str, dict[str, set[str]]] = {}
    for name, file in pl.DataFrame([names, frame[FILE]]).drop_nulls().unique(maintain_order=True).rows():
        spellings.setdefault(_habitless(name), {}).setdefault(name, set()).add(file)
    first: dict[str, str] = {}
    for files_of in spellings.values():
        uses = {(name_key(name), file) for name, files in files_of.items() for file in files}
        if len({key for key, _ in uses}) > 1 and len(uses) == len({file for _, file in uses}):
            first |= dict.fromkeys(files_of, next(iter(files_of)))
    return frame.with_columns(names.replace(first)) if first else frame
