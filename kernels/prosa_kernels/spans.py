"""Indexing that tells the compiler that a position is not negative.

numba wraps negative indices round as Python does. That test on every read keeps a loop from being
vectorised, and can double its time.
"""

import numpy as np

from prosa_kernels.jit import Array, helper


@helper
def unsigned(position: int) -> int:
    """An int32 that is not negative, as an int64 that the compiler knows not to be."""
    return np.int64(np.uint32(position))  # type: ignore[return-value]


@helper
def span(offsets: Array, row: int) -> range:
    """The positions offsets[row] : offsets[row + 1]."""
    return range(np.int64(np.uint32(offsets[row])), np.int64(np.uint32(offsets[row + 1])))
