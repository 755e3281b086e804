"""What the annotator's and the detector's networks share in laying out their features."""

import numpy as np

from prosa_kernels.jit import Array
from prosa_kernels.model import relations


class FeatureTable:
    """Numbers the rows of a network's table, in which each value of each feature has one."""

    def __init__(self) -> None:
        self.rows = self.features = 0

    def add(self, values: int) -> int:
        """Give a feature with so many values the next rows, and return the first."""
        self.rows += values
        self.features += 1
        return self.rows - values


def family_bits(*families: str) -> Array:
    """For each relation, a bit for each family that lists it or its main type."""
    listed = [family.split() for family in families]
    return np.array(
        [
            sum(1 << bit for bit, family in enumerate(listed) if {name, name.partition(":")[0]} & {*family})
            for name in relations.NAMES
        ],
        np.uint8,
    )
