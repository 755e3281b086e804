"""Values laid out by word or by token. A loop that reads them in order is vectorised, unlike a look-up."""

import numpy as np

from prosa_kernels.jit import Array, frozen, kernel


@kernel
def _gather(table: Array, positions: Array, out: Array) -> None:
    for at in range(len(out)):
        out[at] = table[positions[at]]


def gather(table: Array, positions: Array) -> Array:
    """`table[positions]`, for which NumPy would first copy int32 positions to int64."""
    out = np.empty(len(positions), table.dtype)
    _gather(frozen(table), positions, out)
    return out
