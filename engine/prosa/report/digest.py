"""What a page needs to know of a stream of rows, in memory that does not grow with it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from prosa_kernels.jit import Array

SAMPLE_ROWS = 10_000
FIRST_ROWS = 1000
FLAGGED_ROWS = 200
_LONGEST_CELL = 2000


class Digest:
    """Counts, means, SDs and extremes of all rows; a uniform sample for plots; and the first rows."""

    def __init__(
        self, schema: Mapping[str, Any], numeric: Sequence[str], counted: Sequence[str] = ()
    ) -> None:
        self.names = list(numeric)
        self.rows = self.flagged = 0
        self.flags: Counter[str] = Counter()
        #: How often each value of these columns occurs.
        self.levels: dict[str, Counter[Any]] = {name: Counter() for name in counted}
        self.first = self.first_flagged = pl.DataFrame(schema=dict(schema))
        self._count, self._mean, self._squares = np.zeros((3, len(numeric)))
        self._low, self._high = np.full((2, len(numeric)), np.nan)
        self._sample = np.empty((SAMPLE_ROWS, len(numeric)))
        self._random = np.random.default_rng(0)

    def add(self, frame: pl.DataFrame) -> None:
        if frame.is_empty():
            return
        values = np.column_stack(
            [frame[name].cast(pl.Float64).to_numpy() for name in self.names] or [np.empty((len(frame), 0))]
        )
        self._add_moments(values)
        self._add_to_sample(values)
        self.rows += len(frame)
        for name, counts in self.levels.items():
            counts.update(frame[name].drop_nulls().to_list())
        raised = [flags for flags in frame["flags"].to_list() if flags]
        self.flagged += len(raised)
        self.flags.update(name for flags in raised for name in flags.split(";"))
        self.first = _fill(self.first, frame, FIRST_ROWS)
        if raised and len(self.first_flagged) < FLAGGED_ROWS:
            self.first_flagged = _fill(self.first_flagged, frame.filter(frame["flags"] != ""), FLAGGED_ROWS)

    def _add_moments(self, values: Array) -> None:
        """Chan's pairwise update, which stays exact where a sum of squares would cancel."""
        count = np.isfinite(values).sum(axis=0)
        mean = np.nansum(values, axis=0) / np.maximum(count, 1)
        share, shift = count / np.maximum(self._count + count, 1), mean - self._mean
        self._squares += np.nansum((values - mean) ** 2, axis=0) + shift**2 * self._count * share
        self._mean += shift * share
        self._count += count
        self._low = np.fmin(self._low, np.fmin.reduce(values))
        self._high = np.fmax(self._high, np.fmax.reduce(values))

    def _add_to_sample(self, values: Array) -> None:
        """Reservoir sampling: row n takes a random place among n, if there is such a place."""
        numbers = self.rows + np.arange(len(values))
        places = np.where(numbers < SAMPLE_ROWS, numbers, self._random.integers(numbers + 1))
        self._sample[places[places < SAMPLE_ROWS]] = values[places < SAMPLE_ROWS]

    @property
    def is_sampled(self) -> bool:
        return self.rows > SAMPLE_ROWS

    def sample(self, name: str) -> Array:
        """The defined values of a column, in the sampled rows."""
        values = self._sample[: self.rows, self.names.index(name)]
        return values[np.isfinite(values)]

    def describe(self, name: str) -> dict[str, float | None]:
        at, sample = self.names.index(name), self.sample(name)
        count = int(self._count[at])
        return {
            "rows": count,
            "mean": float(self._mean[at]) if count else None,
            "SD": float(np.sqrt(self._squares[at] / (count - 1))) if count > 1 else None,
            "min": float(self._low[at]) if count else None,
            "median": float(np.median(sample)) if len(sample) else None,
            "max": float(self._high[at]) if count else None,
        }


def _fill(held: pl.DataFrame, frame: pl.DataFrame, most: int) -> pl.DataFrame:
    if len(held) >= most:
        return held
    # Through Python, since a slice of strings would keep all of its batch in memory.
    more = [
        pl.Series(column.name, [text and _clip(text) for text in column], pl.String)
        if column.dtype == pl.String
        else column
        for column in frame.select(held.columns).head(most - len(held))
    ]
    return pl.concat([held, pl.DataFrame(more)], rechunk=True)


def _clip(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
