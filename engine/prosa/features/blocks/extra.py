"""The block of the user's own columns, which --extra names."""

import logging
from collections.abc import Iterable
from dataclasses import field
from typing import Any

import numpy as np
import polars as pl

from prosa.corpus.numbers import to_number
from prosa.errors import InputError
from prosa.features.blocks.protocol import MIN_WRITERS, Batch, Block, Dense, without_prefix
from prosa.labels.cells import Place, read_keys, read_numbers, value_key
from prosa.labels.strays import describe_wild, find_wild
from prosa.options.groups import ExampleOptions
from prosa.stored import Stored, require
from prosa_kernels.jit import Array

_MOST_LEVELS = 100
_REACH = 2  # How many times their range a number may lie from the training values.
_REMEDY = "correct or empty the cell"


class ExtraColumns(Block):
    """Numbers and categories that came with the texts."""

    name = prefix = "extra"
    joins_every_set = True
    title = "your columns"

    def lacks(self, options: ExampleOptions) -> str | None:
        return None if options.extra else "--features extra needs columns: name them with --extra COL"

    def measure(self, batch: Batch, prepared: Any) -> Dense:
        return Dense(batch.extras.names, batch.extras.values[batch.extraction.rows])

    def describe(self, column: str) -> str:
        return f"Your column {without_prefix(column)}."


def _bounds(values: Array, column: str, place: Place) -> tuple[float | None, float | None]:
    """The numbers beyond which a value counts as missing."""
    wild = find_wild(values)
    if len(usual := np.unique(values[~wild & ~np.isnan(values)])) < 2:
        return None, None
    if wild.any():
        logging.getLogger("prosa").warning(
            f"{describe_wild(values, wild, column, place)}, so read as missing."
        )
    low, high = usual[0], usual[-1]
    reach = _REACH * (high - low)
    return (
        float(np.max((values[values < low] + low) / 2, initial=low - reach)),
        float(np.min((values[values > high] + high) / 2, initial=high + reach)),
    )


class Extra(Stored, eq=True):
    """A user's column: a number, or one yes/no feature for each of `levels`."""

    column: str
    levels: list[str] = field(default_factory=list)
    #: A number beyond these, such as 999 for an age, counts as missing.
    low: float | None = None
    high: float | None = None

    @classmethod
    def infer(cls, column: pl.Series, place: Place) -> "Extra":
        counts = dict(read_keys(column, value_key).drop_nulls().value_counts(name="_rows").iter_rows())
        numbers = sum(rows for key, rows in counts.items() if to_number(key) is not None)
        if column.dtype.is_numeric() or 2 * numbers > sum(counts.values()):
            return cls(column.name, [], *_bounds(read_numbers(column, place, _REMEDY), column.name, place))
        levels = sorted(key for key, rows in counts.items() if rows >= MIN_WRITERS)
        if not 0 < len(levels) <= _MOST_LEVELS:
            raise InputError(
                f"--extra {column.name} must hold numbers, or 1 to {_MOST_LEVELS} categories of at least "
                f"{MIN_WRITERS} rows each, and it has {len(levels)}"
            )
        return cls(column.name, levels)

    @property
    def titles(self) -> list[str]:
        """Of its features, as the user would write them."""
        return [f"{self.column}={level}" for level in self.levels] or [self.column]

    def read(self, frame: pl.DataFrame, place: Place) -> Array:
        """(rows, titles), NaN where the cell is empty."""
        if not self.levels:
            return read_numbers(frame[self.column], place, _REMEDY)[:, None]
        keys = read_keys(frame[self.column], value_key)
        return np.column_stack([(keys == level).cast(pl.Float64).to_numpy() for level in self.levels])


def _names(extras: list[Extra]) -> list[str]:
    return [f"{ExtraColumns.prefix}:{title}" for extra in extras for title in extra.titles]


def check_extras(extras: list[Extra], columns: Iterable[str]) -> None:
    """Refuse a model whose dense `columns` need more than its `extras` give."""
    require(set(filter(ExtraColumns().owns, columns)) <= set(_names(extras)), "an unknown extra column")


def read_extras(extras: list[Extra], frame: pl.DataFrame, place: Place) -> tuple[Dense, Array]:
    """The columns, with NaN for a number beyond its bounds, and whether each row has such a number."""
    parts, has_wild = [np.empty((len(frame), 0))], np.zeros(len(frame), bool)
    for extra in extras:
        values = extra.read(frame, place)
        if extra.low is not None and extra.high is not None:
            wild = (values < extra.low) | (values > extra.high)
            values, has_wild = np.where(wild, np.nan, values), has_wild | wild[:, 0]
        parts.append(values)
    return Dense(_names(extras), np.hstack(parts)), has_wild
