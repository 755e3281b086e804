"""Ridge regression with all its inner folds for little more than the price of one fit."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg

from prosa_kernels.jit import Array

_STEPS = 25
_TOLERANCE = 0.02


class Ridge(NamedTuple):
    held_out: Array  # (rows, outputs), each row from the fit without its fold
    weights: Array  # (columns, outputs), of the fit on all rows
    bias: Array


def dense_ridge(table: Array, responses: Array, fold_of: Array, penalties: Sequence[float]) -> Ridge:
    """With the penalty best on the folds. A fold's normal equations are the whole's minus its own."""
    folds = [np.flatnonzero(fold_of == fold) for fold in np.unique(fold_of)]
    mean = table.mean(axis=0)
    parts = []
    for rows in folds:
        own = np.column_stack([table[rows] - mean, np.ones(len(rows), np.float32)])
        parts.append(((own.T @ own).astype(np.float64), own.T @ responses[rows]))
    gram, moments = map(sum, zip(*parts, strict=True))

    def solve(gram: Any, moments: Any, penalty: float) -> Array:
        system = gram + np.diag(np.append(np.full(len(mean), penalty), 0))
        factor = scipy.linalg.cho_factor(system.T, overwrite_a=True, check_finite=False)
        return scipy.linalg.cho_solve(factor, moments, check_finite=False)

    best: tuple[float, float, Array] | None = None
    for penalty in sorted(penalties, reverse=True):
        held_out = np.empty(responses.shape)
        for rows, (own_gram, own_moments) in zip(folds, parts, strict=True):
            weights = solve(gram - own_gram, moments - own_moments, penalty).astype(np.float32)
            held_out[rows] = table[rows] @ weights[:-1] + (weights[-1] - mean @ weights[:-1])
        error = np.square(held_out - responses).sum()
        if best is not None and error > best[0]:
            break
        best = error, penalty, held_out
    assert best is not None
    weights = solve(gram, moments, best[1])
    return Ridge(best[2], weights[:-1], weights[-1] - mean @ weights[:-1])


def sparse_ridge(table: Any, responses: Array, fold_of: Array, penalty: float | Array) -> Ridge:
    """By conjugate gradients on the dual, with a lane for each fold and output: one pass serves them all.

    `table` may be dense too, and `penalty` may have an entry for each output.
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
