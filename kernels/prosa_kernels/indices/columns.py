"""From the bundles' rows to the output's columns."""

import math

from prosa_kernels.jit import Array, kernel

_TILE = 128  # Rows that stay in the cache while their columns are copied.


@kernel
def place_columns(bundle: Array, places: Array, by_column: Array) -> None:
    """Copy column c of `bundle` to by_column[places[c]], unless that is -1. Infinity becomes NaN."""
    for first in range(0, len(bundle), _TILE):
        for column in range(len(places)):
            place = places[column]
            if place >= 0:
                for row in range(first, min(first + _TILE, len(bundle))):
                    value = bundle[row, column]
                    by_column[place, row] = value if abs(value) < math.inf else math.nan
