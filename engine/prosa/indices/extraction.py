"""The indices of one batch."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from prosa.indices.units import locate_units
from prosa_kernels.indices.declare import Index
from prosa_kernels.jit import Array
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import WordData


@dataclass(frozen=True, eq=False)
class Extraction:
    """One row per unit, in the order of the texts. What not every caller needs is built on first use."""

    indices: tuple[Index, ...]
    #: float64 (units, indices), in column order. NaN is null.
    values: Array
    #: "", "empty", "too_long" or "wrong_language".
    flags: pl.Series
    #: The position in the batch of each unit's text.
    rows: Array
    #: The annotation, with each unit as a text.
    tokens: Tokens
    _gather: Callable[[], WordData] | None
    _split_texts: pl.Series | None

    @property
    def word_data(self) -> WordData | None:
        """None in a language without a pack."""
        return self._gather() if self._gather else None

    @functools.cached_property
    def units(self) -> pl.DataFrame | None:
        """`unit`, `start`, `end` and `unit_text`; None when the unit is the text."""
        return None if self._split_texts is None else locate_units(self.tokens, self.rows, self._split_texts)

    @functools.cached_property
    def frame(self) -> pl.DataFrame:
        """The columns of `units`, then `flags`, then the indices."""
        # Slices of one long series cost a quarter of what Polars takes to convert each column.
        height = len(self.rows)
        by_column = self.values.T
        floats = pl.Series(by_column.reshape(-1), nan_to_null=True)
        counts = [place for place, index in enumerate(self.indices) if index.scale.integer]
        integers = pl.Series(by_column[counts].reshape(-1), nan_to_null=True).cast(pl.Int64)
        columns = [floats.slice(place * height, height) for place in range(len(self.indices))]
        for order, place in enumerate(counts):
            columns[place] = integers.slice(order * height, height)
        named = [column.alias(index.name) for column, index in zip(columns, self.indices, strict=True)]
        return pl.DataFrame([*(() if self.units is None else self.units), self.flags, *named])
