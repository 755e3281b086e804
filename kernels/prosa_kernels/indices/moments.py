"""Statistics that several families compute from running sums."""

import math

from prosa_kernels.jit import helper


@helper
def standard_deviation(count: int, total: float, squares: float) -> float:
    """The sample SD of `count` values, from their sum and their sum of squares; NaN for fewer than two."""
    if count < 2:
        return math.nan
    return math.sqrt(max(squares - total / count * total, 0.0) / (count - 1))
