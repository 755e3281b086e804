"""The features of texts before any fitting: nothing here depends on a label or on another row."""

import logging
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.corpus.numbers import to_number
from prosa.errors import InputError
from prosa.extraction import Extraction
from prosa.features.ngrams import Ngrams, content_words
from prosa.labels.cells import Place, read_keys, read_numbers, value_key
from prosa.labels.strays import describe_wild, find_wild
from prosa.stored import Stored
from prosa_kernels.jit import Array
from prosa_kernels.learn.texts import mean_vectors
from prosa_kernels.model.word_data import VECTOR_SIZE

#: A model holds no n-gram, and no value of an --extra column, that fewer writers used.
MIN_WRITERS = 5

#: Each block that --features can name, and its kinds of n-gram.
BLOCKS: dict[str, tuple[str, ...]] = {
    "unigrams": ("unigram",),
    "linguistic": (),
    "elaborative": (),
    "ngrams": ("words", "tags", "letters"),
    "vectors": (),
    "extra": (),
}
VECTOR_NAMES = [f"vector:{axis}" for axis in range(VECTOR_SIZE)]
_MOST_LEVELS = 100
_REACH = 2  # How many times their range a number may lie from the training values.
_REMEDY = "correct or empty the cell"


def is_index(name: str) -> bool:
    """Of a dense column."""
    return not name.startswith(("vector:", "extra:"))


def parse_blocks(written: str) -> tuple[str, ...]:
    names = {name.strip().lower() for name in written.replace("+", ",").split(",")}
    if unknown := sorted(names - set(BLOCKS)):
        raise InputError(f"unknown block '{unknown[0]}' in --features: use {', '.join(BLOCKS)}")
    return tuple(block for block in BLOCKS if block in names)


def _bounds(values: Array, column: str, place: Place) -> tuple[float | None, float | None]:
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


@dataclass(frozen=True)
class Extra(Stored):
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
    def names(self) -> list[str]:
        return [f"extra:{self.column}={level}" for level in self.levels] or [f"extra:{self.column}"]

    def read(self, frame: pl.DataFrame, place: Place) -> Array:
        """(rows, names), NaN where the cell is empty."""
        if not self.levels:
            return read_numbers(frame[self.column], place, _REMEDY)[:, None]
        keys = read_keys(frame[self.column], value_key)
        return np.column_stack([(keys == level).cast(pl.Float64).to_numpy() for level in self.levels])


class Features(NamedTuple):
    names: list[str]  # Of the dense columns: indices, then "vector:N", then "extra:COLUMN".
    blocks: list[str]  # The block of each.
    dense: Array  # float32, NaN for null
    ngrams: dict[str, Ngrams]  # By kind.


def dense_features(
    extraction: Extraction, vectors: bool, extras: list[Extra], extra_values: Array
) -> Features:
    """`extra_values` has a row for each unit."""
    names = [index.name for index in extraction.indices]
    blocks = ["elaborative" if index.family == "source" else "linguistic" for index in extraction.indices]
    parts = [extraction.values]
    if vectors and extraction.word_data is not None:
        content = content_words(extraction.tokens)
        parts.append(mean_vectors(content.symbols, content.offsets, extraction.word_data))
        names += VECTOR_NAMES
        blocks += ["vectors"] * VECTOR_SIZE
    names += [name for extra in extras for name in extra.names]
    blocks += ["extra"] * (len(names) - len(blocks))
    dense = np.concatenate([*parts, extra_values], axis=1, dtype=np.float32)
    return Features(names, blocks, dense, {})


def read_extras(extras: list[Extra], frame: pl.DataFrame, place: Place) -> tuple[Array, Array]:
    """(rows, names) with NaN for a number beyond its bounds, and whether each row has such a number."""
    parts, has_wild = [np.empty((len(frame), 0))], np.zeros(len(frame), bool)
    for extra in extras:
        values = extra.read(frame, place)
        if extra.low is not None and extra.high is not None:
            wild = (values < extra.low) | (values > extra.high)
            values, has_wild = np.where(wild, np.nan, values), has_wild | wild[:, 0]
        parts.append(values)
    return np.hstack(parts), has_wild
