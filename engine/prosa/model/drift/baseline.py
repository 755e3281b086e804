"""What a model keeps of its training texts in order to notice drift: a few figures, and none of one text."""

import numpy as np

from prosa.stored import Stored, require
from prosa_kernels.jit import Array

#: Fewer training texts say too little of what is usual.
FEWEST_USUAL = 10


def _single(value: float | np.floating) -> float:
    """In single precision, which hides the last bits that depend on the number of threads."""
    return float(np.float32(value))


class Usual(Stored):
    """One measure, among the training texts."""

    #: How many independent texts the figures rest on.
    count: int
    mean: float
    #: For a number: values are moved to within these ends, so that a few wild texts cannot shift the mean.
    #: For a share: it is that of the values above `high`.
    low: float = 0.0
    high: float = 0.0
    #: The mean, SD and kurtosis of the values within those ends.
    centre: float = 0.0
    spread: float = 1.0
    kurtosis: float = 3.0

    @classmethod
    def of_numbers(cls, values: Array, count: int, low: float, high: float, mean: float) -> "Usual | None":
        """None if the values do not vary."""
        within = np.clip(values.astype(np.float64), low, high)
        if not _single(within.min()) < _single(within.max()):
            return None
        kurtosis = np.mean((within - within.mean()) ** 4) / within.var() ** 2
        return cls(count, *map(_single, (mean, low, high, within.mean(), within.std(ddof=1), kurtosis)))

    @classmethod
    def of_share(cls, values: Array, count: int, above: float = 0.0) -> "Usual":
        return cls(count, _single(np.mean(values > above)), high=float(above))


class Baseline(Stored):
    """The training texts of one --by value, or those of them that answer one source."""

    by: str | None
    #: The source's fingerprint, or None for texts on any source.
    source: int | None
    #: By the key of each measure.
    usual: dict[str, Usual]

    def check(self) -> None:
        require(0 <= (self.source or 0) < 2**64, "a wrong baseline for drift")
        for each in self.usual.values():
            is_sound = FEWEST_USUAL <= each.count < 2**53 and each.spread > 0 and each.low <= each.high
            require(is_sound, "a wrong baseline for drift")
