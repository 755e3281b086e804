"""Predictions as the columns that users get."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.corpus.numbers import to_number
from prosa.errors import InputError
from prosa.labels.cells import value_key
from prosa.labels.scale import Prediction, Scale
from prosa.model.calibration import Uncertainty
from prosa_kernels.jit import Array


class Scored(NamedTuple):
    """What one head says of its `rows`, which are positions among all the units."""

    rows: Array
    prediction: Prediction
    uncertainty: Uncertainty

    def take(self, kept: Array) -> "Scored":
        return Scored(self.rows[kept], self.prediction.take(kept), self.uncertainty.take(kept))


class ScoreColumns:
    """The columns of one label, whose --by values may each have their own scale."""

    def __init__(self, label: str, scales: Sequence[Scale], has_cut: bool = False) -> None:
        self.label, self.has_cut = label, has_cut
        self.classes = list(dict.fromkeys(name for scale in scales for name in scale.classes))
        numbers = [to_number(name) for name in self.classes]
        dtype: type[pl.DataType] = pl.Int64 if all(scale.whole_numbers for scale in scales) else pl.Float64
        # As a number, the class 1.10 would become 1.1.
        if None in numbers or [*map(value_key, self.classes)] != self.classes:
            dtype = pl.String
        elif self.classes and all(float(number or 0).is_integer() for number in numbers):
            dtype = pl.Int64
        #: Each class as it is written out: a number if they all are.
        self.values = pl.Series(self.classes if dtype == pl.String else numbers).cast(dtype)
        others = [f"p_{label}_{name}" for name in self.classes] or [
            f"{kind}_{label}" for kind in ("raw", "lower", "upper")
        ]
        others += [f"doubt_{label}", *[f"p_above_{label}"] * has_cut]
        self.schema = joined_schema({f"predicted_{label}": dtype}, *({name: pl.Float64} for name in others))

    def blank(self, rows: int) -> Array:
        return np.full((rows, len(self.schema)), np.nan)

    def fill(self, table: Array, scale: Scale, scored: Scored) -> None:
        rows, prediction, (lower, upper, doubt, above) = scored
        if prediction.probabilities is None:
            scores = [prediction.predicted, prediction.raw, lower, upper]
        else:
            places = np.array([self.classes.index(name) for name in scale.classes])
            scores = [places[prediction.predicted], np.zeros((len(rows), len(self.classes)))]
            scores[1][:, places] = prediction.probabilities
        table[rows] = np.column_stack([*scores, doubt, *[above] * self.has_cut])

    def as_label(self, numbers: Array, name: str) -> pl.Series:
        """Values, or positions in `classes`, in the label's own type."""
        column = pl.Series(numbers, nan_to_null=True)
        return (self.values.gather(column.cast(pl.Int64)) if self.classes else column).alias(name)

    def series(self, table: Array) -> list[pl.Series]:
        (first, dtype), *others = self.schema.items()
        rest = [
            pl.Series(name, table[:, place], nan_to_null=True) for place, (name, _) in enumerate(others, 1)
        ]
        return [self.as_label(table[:, 0], first).cast(dtype), *rest]


def joined_schema(*schemas: pl.Schema | dict) -> pl.Schema:
    names = [name for schema in schemas for name in schema]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two output columns would be called '{repeated[0]}': rename a label or a class")
    return pl.Schema({name: dtype for schema in schemas for name, dtype in schema.items()})
