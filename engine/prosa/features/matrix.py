"""The matrix that learners and predictors see: dense columns, then sparse ones."""

from typing import Any, NamedTuple

import numpy as np

from prosa_kernels.jit import Array
from prosa_kernels.learn import sparse
from prosa_kernels.learn.dense import multiply
from prosa_kernels.learn.sparse import Sparse
from prosa_kernels.learn.weighting import CountBlock, add_weighted_product, join_weighted


class Weighting(NamedTuple):
    """What `join_weighted` makes sparse columns of."""

    blocks: list[CountBlock]
    rows: Array
    weights: Array


class Matrix:
    """(rows, width): the standardised `dense` columns, and then `sparse_width` columns of n-grams.

    Given a `Weighting`, it writes the n-grams' values out only when they are first read. A learner that
    works on the counts themselves then needs no copy of them.
    """

    def __init__(self, dense: Array, ngrams: Sparse | Weighting, sparse_width: int) -> None:
        self.dense, self.ngrams, self.sparse_width = dense, ngrams, sparse_width

    @property
    def sparse(self) -> Sparse:
        if isinstance(self.ngrams, Weighting):
            self.ngrams = join_weighted(*self.ngrams)
        return self.ngrams

    @classmethod
    def of(cls, dense: Array) -> "Matrix":
        return cls(dense, sparse.allocate(len(dense), 0), 0)

    def __len__(self) -> int:
        return len(self.dense)

    @property
    def dense_width(self) -> int:
        return self.dense.shape[1]

    @property
    def width(self) -> int:
        return self.dense_width + self.sparse_width

    def _split(self, columns: Array) -> tuple[Array, Array]:
        """Ascending `columns` as positions in the dense part and in the sparse part."""
        edge = np.searchsorted(columns, self.dense_width)
        return columns[:edge], columns[edge:] - self.dense_width

    def _dense_columns(self, columns: Array) -> Array:
        return self.dense if len(columns) == self.dense_width else self.dense.take(columns, axis=1)

    def take_rows(self, rows: Array) -> "Matrix":
        if isinstance(self.ngrams, Weighting):
            taken_later = self.ngrams._replace(rows=self.ngrams.rows[rows])
            return Matrix(self.dense[rows], taken_later, self.sparse_width)
        taken = sparse.take(self.sparse, rows, np.arange(self.sparse_width))
        return Matrix(self.dense[rows], taken, self.sparse_width)

    def take_columns(self, columns: Array) -> "Matrix":
        """`columns` ascend."""
        dense, kept = self._split(columns)
        if not len(kept):
            return Matrix.of(self._dense_columns(dense))
        taken = sparse.take(self.sparse, np.arange(len(self)), sparse.renumbering(kept, self.sparse_width))
        return Matrix(self.dense[:, dense], taken, len(kept))

    def commonest(self, limit: int) -> Array:
        """The dense columns, and the `limit` sparse ones that most rows have."""
        rows = np.bincount(self.sparse.columns, minlength=self.sparse_width)
        kept = np.sort(np.argsort(-rows, kind="stable")[:limit])
        return np.concatenate([np.arange(self.dense_width), self.dense_width + kept])

    def to_array(self, columns: Array | None = None) -> Array:
        """The ascending `columns`, by default all, as float32."""
        dense, kept = self._split(np.arange(self.width) if columns is None else columns)
        out = np.zeros((len(self), len(dense) + len(kept)), np.float32)
        out[:, : len(dense)] = self._dense_columns(dense)
        if len(kept):
            new_columns = sparse.renumbering(kept, self.sparse_width)
            new_columns[kept] += len(dense)
            sparse.scatter(self.sparse, new_columns, out)
        return out

    def sparse_part(self) -> Any:
        """A SciPy view, which must not be sorted in place."""
        return to_scipy(self.sparse, self.sparse_width)

    def for_library(self) -> Any:
        """What scikit-learn and LightGBM take: an array, or a CSR matrix when most cells are empty."""
        if self.sparse_width <= 2 * self.dense_width:
            return self.to_array()
        import scipy.sparse

        dense = scipy.sparse.csr_array(self.dense.astype(np.float32))
        joined = scipy.sparse.hstack([dense, self.sparse_part()], format="csr")
        joined.sort_indices()
        return joined

    def times(self, weights: Array) -> Array:
        """self @ weights in float64, where BLAS's order of summation is lost in the rounding of scores."""
        out = multiply(self.dense, weights[: self.dense_width])
        if self.sparse_width and isinstance(self.ngrams, Weighting) and weights.shape[1] == 1:
            add_weighted_product(*self.ngrams, weights[self.dense_width :, 0], out.reshape(-1))
        elif self.sparse_width:
            sparse.add_product(self.sparse, weights[self.dense_width :], out)
        return out

    def squared(self) -> "Matrix":
        values = np.square(self.sparse.values)
        return Matrix(np.square(self.dense), self.sparse._replace(values=values), self.sparse_width)


def to_scipy(matrix: Sparse, width: int) -> Any:
    import scipy.sparse

    # With 64-bit offsets SciPy would widen the columns too, which scikit-learn refuses.
    starts = matrix.starts.astype(np.int32) if matrix.starts[-1] < 2**31 else matrix.starts
    return scipy.sparse.csr_array((matrix.values, matrix.columns, starts), shape=(len(starts) - 1, width))
