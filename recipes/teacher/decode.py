"""Eisner's algorithm: the best projective tree with one root."""

import numba
import numpy as np

from prosa_kernels.jit import Array


@numba.njit
def best_tree(arcs: Array, heads: Array) -> None:
    """Fill `heads` (0 for the root) given arcs[dependent - 1, head], the score of each possible arc."""
    count = len(heads)
    # Spans are indexed [head end, other end]. An open span is an arc whose dependent may still grow outward.
    closed, opened = np.zeros((count, count)), np.zeros((count, count))
    closed_at, opened_at = np.zeros((count, count), np.int64), np.zeros((count, count), np.int64)
    for width in range(1, count):
        for left in range(count - width):
            right = left + width
            inner = -np.inf
            for split in range(left, right):
                if closed[left, split] + closed[right, split + 1] > inner:
                    inner = closed[left, split] + closed[right, split + 1]
                    opened_at[left, right] = opened_at[right, left] = split
            for head, end, step in ((left, right, 1), (right, left, -1)):
                opened[head, end] = inner + arcs[end, head + 1]
                closed[head, end] = -np.inf
                for child in range(head + step, end + step, step):
                    if opened[head, child] + closed[child, end] > closed[head, end]:
                        closed[head, end] = opened[head, child] + closed[child, end]
                        closed_at[head, end] = child
    root = np.argmax(closed[:, 0] + closed[:, count - 1] + arcs[:count, 0])
    heads[root] = 0
    spans = [(root, 0), (root, count - 1)]
    while spans:
        head, end = spans.pop()
        if head != end:
            child = closed_at[head, end]
            heads[child] = head + 1
            split = opened_at[head, child]
            spans.append((child, end))
            spans.append((min(head, child), split))
            spans.append((max(head, child), split + 1))
