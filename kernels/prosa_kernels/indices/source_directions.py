"""A source's sentences as unit vectors, and the search for the closest of them."""

import math
from typing import NamedTuple

import numpy as np

from prosa_kernels.jit import Array, frozen, helper, kernel, span, subroutine
from prosa_kernels.model.word_data import VECTOR_SIZE

_FEW = 256  # Among so many sentences, it does not pay to look for repeated ones.
_BLOCK = 64  # Sentences.
_SEARCHED_BLOCKS = 24
_CLUSTER_SIZE, _MOST_CLUSTERS, _ROUNDS = 200, 1024, 3
_WHOLE_NUMBERS = 1 << 10  # The length of the vectors that are clustered. Their sums are exact.


class Directions(NamedTuple):
    #: Unit vectors as columns: the whole source's, then those of its sentences or, if it is long, clusters.
    columns: Array
    #: Cluster c has the sentences of blocks[offsets[c] : offsets[c + 1]], which are columns too.
    offsets: Array
    blocks: Array


_NO_CLUSTERS = frozen(np.zeros(1, np.int64)), frozen(np.zeros((0, VECTOR_SIZE, _BLOCK), np.float32))


@kernel
def _to_columns(sums: Array, columns: Array) -> None:
    for row in range(len(sums)):
        square = 0.0
        for at in range(sums.shape[1]):
            square += float(sums[row, at]) ** 2
        length = math.sqrt(max(square, 1.0))
        for at in range(sums.shape[1]):
            columns[at, row] = sums[row, at] / length


def _columns(sums: Array) -> Array:
    columns = np.empty(sums.shape[::-1], np.float32)
    _to_columns(frozen(sums), columns)
    return frozen(columns)


def find_directions(sentences: Array, is_long: bool) -> Directions | None:
    """From the sum of each sentence's vectors. None if the source has no vector."""
    whole, kept = sentences.sum(axis=0, keepdims=True), sentences[sentences.any(axis=1)]
    if not whole.any():
        return None
    if len(kept) > _FEW:
        kept = kept[np.sort(np.unique(kept.view(f"V{kept.strides[0]}"), return_index=True)[1])]
    if not is_long:
        return Directions(_columns(np.concatenate([whole, kept])), *_NO_CLUSTERS)
    units = _columns(kept.astype(np.int64)).T
    centres, order, starts = _cluster(np.rint(units * _WHOLE_NUMBERS).astype(np.int32, order="C"))
    # A cluster's last block is filled up with sentences that it has already.
    members = [np.resize(each, len(each) + -len(each) % _BLOCK) for each in np.split(order, starts[1:])]
    blocks = units[np.concatenate(members)].reshape(-1, _BLOCK, VECTOR_SIZE).transpose(0, 2, 1)
    offsets = np.cumsum([0, *map(len, members)]) // _BLOCK
    return Directions(_columns(np.concatenate([whole, centres])), frozen(offsets), frozen(blocks.copy()))


def _cluster(vectors: Array) -> tuple[Array, Array, Array]:
    """k-means from evenly spaced vectors: the centres, the vectors in their order, and where each starts."""
    sums = vectors[:: max(_CLUSTER_SIZE, -(-len(vectors) // _MOST_CLUSTERS))].astype(np.int64)
    nearest = np.empty(len(vectors), np.int64)
    for _ in range(_ROUNDS):
        _assign(frozen(vectors), _columns(sums), np.empty(len(sums), np.float32), nearest)
        order = np.argsort(nearest, kind="stable")
        used, starts = np.unique(nearest[order], return_index=True)
        centres, sums = sums[used], np.add.reduceat(vectors[order], starts, dtype=np.int64)
    return centres, order, starts


@subroutine
def multiply(vector: Array, columns: Array, dots: Array) -> None:
    """The product with each column, summed in one order on every processor."""
    for other in range(columns.shape[1]):
        dots[other] = 0
    for at in range(0, len(vector), 4):
        a, b = np.float32(vector[at]), np.float32(vector[at + 1])
        c, d = np.float32(vector[at + 2]), np.float32(vector[at + 3])
        of_a, of_b, of_c, of_d = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
        for other in range(len(of_a)):
            dots[other] = dots[other] + a * of_a[other] + b * of_b[other] + c * of_c[other] + d * of_d[other]


@subroutine
def _largest(dots: Array, first: int, end: int) -> int:
    best, most = first, dots[first]
    for other in range(first + 1, end):
        if dots[other] > most:
            best, most = other, dots[other]
    return best


@kernel
def _assign(vectors: Array, centres: Array, dots: Array, nearest: Array) -> None:
    for row in range(len(vectors)):
        multiply(vectors[row], centres, dots)
        nearest[row] = _largest(dots, 0, len(dots))


def room_for_products(source: Directions) -> Array:
    return np.empty(source.columns.shape[1] + _BLOCK, np.float32)


@helper
def closest_product(vector: Array, source: Directions, dots: Array) -> float:
    """The largest product with a sentence, when `dots` starts with those of the source's columns.

    In a long source, only the clusters that are nearest are searched.
    """
    first, end = 1, source.columns.shape[1]
    if not len(source.blocks):
        return float(dots[_largest(dots, first, end)])
    best, left, of_block = -math.inf, min(_SEARCHED_BLOCKS, len(source.blocks)), dots[end:]
    while left:
        column = _largest(dots, first, end)
        dots[column] = -math.inf
        for block in span(source.offsets, column - 1):
            if left:
                left -= 1
                multiply(vector, source.blocks[block], of_block)
                best = max(best, of_block[_largest(of_block, 0, len(of_block))])
    return best
