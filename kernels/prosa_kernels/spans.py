"""Indexing that tells the compiler that a position is not negative.

numba wraps negative indices round as Python does. That test on every read keeps a loop from being
vectorised, and can double its time.
"""

import numpy as np

from prosa_kernels.jit import Array, helper, wide


@helper
def unsigned(position: int) -> int:
    """An int32 that is not negative, as an int64 that the compiler knows not to be."""
    return wide(np.uint32(position))


@helper
def span(offsets: Array, row: int) -> range:
    """The positions offsets[row] : offsets[row + 1]."""
    return range(unsigned(offsets[row]), unsigned(offsets[row + 1]))
