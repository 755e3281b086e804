"""Ridge regression with all its inner folds for little more than the price of one fit."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg

from prosa_kernels.jit import Array

_STEPS = 25
_TOLERANCE = 0.02
_ROWS_AT_ONCE, _CENTRING_ROWS, _STRIP = 2048, 100, 256
_MOST_KEPT_CELLS = 16_000_000


class Ridge(NamedTuple):
    held_out: Array  # (rows, outputs), each row from the fit without its fold
    weights: Array  # (columns, outputs), of the fit on all rows
    bias: Array


class Table(NamedTuple):
    """Rows that are made as they are needed, so that all of them need never be in memory at once."""

    read: Callable[[Array], Array]
    #: An upper triangle, by which the rows are to be multiplied. The weights are still of the rows as read.
    basis: Array | None = None


def _times_triangle(rows: Array, triangle: Array) -> Array:
    """In strips, which skip most of the zeros. SciPy's routine for this would hold the GIL."""
    out = np.empty_like(rows)
    for first in range(0, len(triangle), _STRIP):
        end = first + _STRIP
        np.matmul(rows[:, :end], triangle[:end, first:end], out=out[:, first:end])
    return out


class _Equations:
    """The normal equations of each fold. Those of the other folds are the whole's minus its own."""

    def __init__(self, table: Table, responses: Array, fold_of: Array) -> None:
        self._table, self._responses = table, responses
        folds = [np.flatnonzero(fold_of == fold) for fold in np.unique(fold_of)]
        self._runs = [np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE)) for rows in folds]
        # The intercept has no penalty, so any point near the mean serves to keep the sums small.
        self._centre = table.read(np.arange(0, len(fold_of), len(fold_of) // _CENTRING_ROWS + 1)).mean(axis=0)
        width = len(self._centre)
        self.keeps_rows = len(fold_of) * width <= _MOST_KEPT_CELLS
        self._kept: dict[int, Array] = {}
        # Whitened similarities are well conditioned, and single precision halves the time to solve them.
        dtype = np.float64 if table.basis is None else np.float32
        self._grams = np.zeros((len(folds), width + 1, width + 1), dtype)
        self._moments = np.zeros((len(folds), width + 1, responses.shape[1]), dtype)
        for gram, moments, runs in zip(self._grams, self._moments, self._runs, strict=True):
            for rows in runs:
                own = self._centred(rows)
                own = own if table.basis is None else _times_triangle(own, table.basis)
                own = np.column_stack([own, np.ones(len(rows), np.float32)])
                gram += own.T @ own
                moments += own.T @ responses[rows].astype(dtype)
        self._gram, self._moment = self._grams.sum(axis=0), self._moments.sum(axis=0)

    def _centred(self, rows: Array) -> Array:
        if (centred := self._kept.get(rows[0])) is None:
            centred = self._table.read(rows) - self._centre
            self._kept |= {rows[0]: centred} if self.keeps_rows else {}
        return centred

    def _solve(self, penalty: float, without: int | None = None) -> tuple[Array, Array]:
        """The weights of the centred rows, and the intercept."""
        system = self._gram.copy() if without is None else self._gram - self._grams[without]
        moments = self._moment if without is None else self._moment - self._moments[without]
        np.einsum("ii->i", system)[:-1] += penalty
        factor = scipy.linalg.cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
        solution = scipy.linalg.cho_solve(factor, moments, check_finite=False)
        return solution[:-1] if self._table.basis is None else self._table.basis @ solution[:-1], solution[-1]

    def held_out(self, penalties: Sequence[float]) -> Array:
        """(penalties, rows, outputs), in one pass over the rows."""
        out = np.empty((len(self._responses), len(penalties) * self._responses.shape[1]))
        for fold, runs in enumerate(self._runs):
            weights, bias = map(np.hstack, zip(*(self._solve(each, fold) for each in penalties), strict=True))
            for rows in runs:
                out[rows] = self._centred(rows) @ weights.astype(np.float32) + bias
        return np.stack(np.hsplit(out, len(penalties)))

    def fit(self, penalty: float) -> tuple[Array, Array]:
        weights, bias = (each.astype(np.float64) for each in self._solve(penalty))
        return weights, bias - self._centre @ weights


def dense_ridge(table: Table, responses: Array, fold_of: Array, penalties: Sequence[float]) -> Ridge:
    """With the penalty that is best on the folds: from the largest down, until the error rises."""
    equations, penalties = _Equations(table, responses, fold_of), sorted(penalties, reverse=True)
    # Where the rows have to be made again, that costs more than trying every penalty.
    passes = [[each] for each in penalties] if equations.keeps_rows else [penalties]
    tried = (each for some in passes for each in equations.held_out(some))
    best: tuple[float, float, Array] | None = None
    for penalty, held_out in zip(penalties, tried, strict=True):
        error = np.square(held_out - responses).sum()
        if best is not None and error > best[0]:
            break
        best = error, penalty, held_out
    assert best is not None
    return Ridge(best[2], *equations.fit(best[1]))


def sparse_ridge(table: Any, responses: Array, fold_of: Array, penalty: float | Array) -> Ridge:
    """By conjugate gradients on the dual, with a lane for each fold and output: one pass serves them all.

    `table` is anything with `@` and `T`, and `penalty` may have an entry for each output.
    """
    folds, outputs = np.unique(fold_of), responses.shape[1]
    trained = np.repeat(fold_of[:, None] != np.append(folds, -1), outputs, axis=1).astype(np.float32)

    penalty = np.resize(np.asarray(penalty, np.float32), trained.shape[1])

    def mean(lanes: Array) -> Array:
        return (lanes * trained).sum(axis=0) / trained.sum(axis=0)

    def centred(lanes: Array) -> Array:
        return (lanes - mean(lanes)) * trained

    wanted = np.tile(responses, len(folds) + 1).astype(np.float32)
    residual = direction = centred(wanted)
    dual, size = np.zeros_like(residual), np.square(residual).sum(axis=0)
    enough = size * _TOLERANCE**2
    for _ in range(_STEPS):
        if (size <= enough).all():
            break
        image = centred(table @ (table.T @ direction)) + penalty * direction
        step = size / np.maximum((direction * image).sum(axis=0), 1e-20)
        dual, residual = dual + step * direction, residual - step * image
        size, earlier = np.square(residual).sum(axis=0), size
        direction = residual + size / np.maximum(earlier, 1e-20) * direction
    weights = table.T @ dual
    fitted = table @ weights
    bias = mean(wanted - fitted)
    by_fold = (fitted + bias).reshape(len(responses), -1, outputs)
    held_out = by_fold[np.arange(len(responses)), np.searchsorted(folds, fold_of)]
    return Ridge(held_out, weights[:, -outputs:], bias[-outputs:])


def wide_ridge(table: Array, responses: Array, fold_of: Array, penalties: Sequence[float]) -> Ridge:
    """For thousands of dense columns, whose normal equations are slow to solve. Each penalty adds lanes."""
    outputs = responses.shape[1]
    tiled = np.tile(responses, len(penalties))
    ridge = sparse_ridge(table, tiled, fold_of, np.repeat(penalties, outputs))
    best = np.square(ridge.held_out - tiled).sum(axis=0).reshape(-1, outputs).sum(axis=1).argmin()
    return Ridge(*(part[..., best * outputs : (best + 1) * outputs] for part in ridge))
