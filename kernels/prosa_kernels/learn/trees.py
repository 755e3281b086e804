"""Decision trees and rule lists, applied."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.jit import Array, kernel

_BLOCK = 256  # Rows whose features stay in the cache.


class Nodes(NamedTuple):
    """The tests of all trees. A link is a later test's position or, if negative, the complement of a leaf's.

    Links only point forward, which bounds every walk; several may point to one test, as in a rule list.
    """

    column: Array  # int32
    threshold: Array  # float32
    links: Array  # int32 (tests, 2): where to go when value <= threshold, and when not


@kernel
def _add_leaves(
    features: Array, nodes: Nodes, roots: Array, leaves: Array, scratch: Array, out: Array
) -> None:
    places, walking = scratch[0], scratch[1]
    for first in range(0, len(features), _BLOCK):
        size = min(_BLOCK, len(features) - first)
        for root in roots:
            for row in range(size):
                places[row], walking[row] = root, row
            # All the rows take a step in turn, since where a walk ends cannot be predicted.
            count = size if root >= 0 else 0
            while count:
                count, earlier = 0, count
                for at in range(earlier):
                    row = walking[at]
                    node = places[row]
                    goes_right = features[first + row, nodes.column[node]] > nodes.threshold[node]
                    node = places[row] = nodes.links[node, int(goes_right)]
                    walking[count] = row
                    count += node >= 0
            for output in range(leaves.shape[1]):
                for row in range(size):
                    out[first + row, output] += leaves[~places[row], output]


def add_leaves(features: Array, nodes: Nodes, roots: Array, leaves: Array, out: Array) -> None:
    """out[row] += the row of `leaves` that each tree sends `features[row]` to."""
    _add_leaves(features, nodes, roots, leaves, np.empty((2, _BLOCK), np.int64), out)
