"""The indices of one batch."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from prosa.annotation.unpunctuated import has_doubtful_sentences
from prosa.extraction.units import locate_units
from prosa.flags import UNPUNCTUATED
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
    #: The units of the first text that came in earlier portions.
    earlier_units: int = 0

    @property
    def word_data(self) -> WordData | None:
        """None in a language whose pack has no words, or that has no pack."""
        return self._gather() if self._gather else None

    @property
    def shown_flags(self) -> pl.Series:
        """`flags`, and "unpunctuated", which takes no value away."""
        if not (in_doubt := has_doubtful_sentences(self.tokens)).any():
            return self.flags
        return self.flags.clone().scatter(
            np.flatnonzero(in_doubt & (self.flags == "").to_numpy()), UNPUNCTUATED
        )

    @functools.cached_property
    def units(self) -> pl.DataFrame | None:
        """`unit`, `start`, `end` and `unit_text`; None when the unit is the text."""
        if self._split_texts is None:
            return None
        return locate_units(self.tokens, self.rows, self._split_texts, self.earlier_units)

    @functools.cached_property
    def frame(self) -> pl.DataFrame:
        """The columns of `units`, then `flags`, then the indices."""
        frame = _to_frame(self.values.T, self.indices)
        for at, column in enumerate([*(() if self.units is None else self.units), self.shown_flags]):
            frame.insert_column(at, column)
        return frame


def _to_frame(by_column: Array, indices: tuple[Index, ...]) -> pl.DataFrame:
    """Cuts the columns from one long series, in a third of the time that Polars takes to convert each."""
    height = by_column.shape[1]
    cells = pl.Series(by_column.reshape(-1), nan_to_null=True)
    names = [index.name for index in indices]
    if height == 1:  # Quicker again, which a caller who sends one text at a time notices.
        frame = cells.to_frame().transpose(column_names=names)
    else:
        first, *others = (cells.slice(at * height, height).alias(name) for at, name in enumerate(names))
        frame = first.to_frame().hstack(others)
    for at, index in enumerate(indices):
        if index.quantity.integer:
            frame.replace_column(at, frame.to_series(at).cast(pl.Int64))
    return frame
