"""The n-grams of one kind as something to multiply by, which takes no memory beyond the corpus's counts."""

import copy
from typing import Any

import numpy as np

from prosa.features.matrix import Matrix, Weighting
from prosa_kernels.hints import aligned
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn.lanes import LANES, add_products, add_squares, add_transposed
from prosa_kernels.learn.packing import parts_of
from prosa_kernels.learn.sparse import positions, sealed
from prosa_kernels.learn.weighting import DAMPED, CountBlock

_DAMPED = frozen(DAMPED.astype(np.float32))
#: Columns outside the vocabulary go to spare slots, since a test for them could not be predicted. With a
#: single one, each sum would wait for the last.
_SPARE_SLOTS = 64


class WeightedCounts:
    """(rows, weights): the block's columns from `first` on. It has `@` and `T`, as a matrix does."""

    def __init__(self, block: CountBlock, rows: Array, weights: Array, first: int) -> None:
        self._parts, self._rows = [*map(sealed, parts_of(block.counts))], positions(rows)
        self._weights, self._is_transposed = weights.astype(np.float32)[:, None], False
        spare = len(weights) + np.arange(len(block.new_columns)) % _SPARE_SLOTS
        self._slots = positions(np.where(block.new_columns < 0, spare, block.new_columns - first))
        of_columns = frozen(np.append(self._weights, np.zeros(_SPARE_SLOTS, np.float32))[self._slots])
        squares = np.zeros(len(rows))
        for part in self._parts:
            add_squares(part, self._rows, of_columns, _DAMPED, squares)
        scales = np.where(block.unit_length & (squares > 0), squares, 1) ** -0.5
        self._scales = scales.astype(np.float32)[:, None]
        self.sum_of_squares = float(squares @ scales**2)

    @property
    def T(self) -> "WeightedCounts":
        other = copy.copy(self)
        other._is_transposed = not self._is_transposed
        return other

    def __matmul__(self, vectors: Array) -> Array:
        sides = [(self._weights, _SPARE_SLOTS), (self._scales, 0)]
        (before, spare_before), (after, spare_after) = sides[::-1] if self._is_transposed else sides
        add, products = add_transposed if self._is_transposed else add_products, []
        for some in np.hsplit(vectors, range(LANES, vectors.shape[1], LANES)):
            given = aligned((len(before) + spare_before, LANES), np.float32)
            out = aligned((len(after) + spare_after, LANES), np.float32)
            np.multiply(some, before, out=given[: len(before), : some.shape[1]])
            for part in self._parts:
                add(part, self._rows, self._slots, _DAMPED, frozen(given), out)
            products.append(out[: len(after), : some.shape[1]] * after)
        return np.hstack(products)


def ngram_table(matrix: Matrix, columns: Array) -> tuple[Any, float]:
    """The `columns` of one kind of n-gram, and the sum of their squared values."""
    if isinstance(weighting := matrix.ngrams, Weighting):
        own = columns - matrix.dense_width
        for block in weighting.blocks:
            if np.array_equal(np.sort(block.new_columns[block.new_columns >= 0]), own):
                table = WeightedCounts(block, weighting.rows, weighting.weights[own], own[0])
                return table, table.sum_of_squares
    written = matrix.take_columns(columns).sparse_part()
    return written, float(written.data @ written.data)
