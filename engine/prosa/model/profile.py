"""What a model file keeps of its training texts in order to explain itself."""

import numpy as np

from prosa.stored import Floats, FloatTable, Ints, Stored, require
from prosa_kernels.jit import Array

#: The middles of 50 equal shares of the training texts.
QUANTILES = np.arange(1, 100, 2) / 100


class Drivers(Stored):
    """What most moves the score, or one class's probability, over a sample of the training texts."""

    columns: Ints  # Of the design.
    importance: Floats  # The mean absolute contribution.
    direction: Floats  # The correlation of value and contribution.
    groups: dict[str, float]  # The mean absolute sum of each group's contributions.


class Profile(Stored):
    #: The mean of each column of the design's matrix: the average text, which others are compared with.
    reference: Floats
    #: (QUANTILES, the design's dense columns), before scaling.
    quantiles: FloatTable
    #: The QUANTILES of the out-of-fold estimates.
    estimates: Floats
    #: One for a label with an order; else one for each class.
    drivers: list[Drivers]

    def check(self, width: int, dense_width: int, drivers: int) -> None:
        shapes = (self.reference.shape, self.quantiles.shape, self.estimates.shape, len(self.drivers))
        expected = ((width,), (len(QUANTILES), dense_width), QUANTILES.shape, drivers)
        require(shapes == expected, "a profile of the wrong shape")
        for each in self.drivers:
            require(len(each.columns) == len(each.importance) == len(each.direction), "wrong importances")
            require(((each.columns >= 0) & (each.columns < width)).all(), "wrong importances")


def percentiles(quantiles: Array, values: Array) -> Array:
    """The percentage of training texts below each value, ties counting half. The first axis is QUANTILES."""
    values = values.astype(np.float32)
    ranks = 50 * ((quantiles < values).mean(axis=0) + (quantiles <= values).mean(axis=0))
    return np.where(np.isnan(values), np.nan, ranks)
