"""Decision trees and rule lists, applied."""

from typing import NamedTuple

from prosa_kernels.jit import Array, kernel


class Nodes(NamedTuple):
    """The tests of all trees. A link is a later test's position or, if negative, the complement of a leaf's.

    Links only point forward, which bounds every walk; several may point to one test, as in a rule list.
    """

    column: Array  # int32
    threshold: Array  # float32
    links: Array  # int32 (tests, 2): where to go when value <= threshold, and when not


@kernel
def add_leaves(features: Array, nodes: Nodes, roots: Array, leaves: Array, out: Array) -> None:
    """out[row] += the row of `leaves` that each tree sends `features[row]` to."""
    for tree in range(len(roots)):
        for row in range(len(features)):
            node = roots[tree]
            while node >= 0:
                node = nodes.links[node, int(features[row, nodes.column[node]] > nodes.threshold[node])]
            for output in range(leaves.shape[1]):
                out[row, output] += leaves[~node, output]
