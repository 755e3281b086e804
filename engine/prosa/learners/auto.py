"""The default scorer: a small stack of members that see the text in different ways.

Each member is a regression on the label, or on each class. Their predictions on inner folds, which keep
groups whole, decide their weights: a member that has only learnt the topics of its training texts gets none.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from sklearn.linear_model import LogisticRegression

from prosa.features import BLOCKS
from prosa.learners.landmarks import choose_landmarks, fit_landmarks, quickly
from prosa.learners.linear import class_weights
from prosa.learners.ngram_table import ngram_table
from prosa.learners.problem import Problem
from prosa.learners.ridges import Table, dense_ridge, sparse_ridge, wide_ridge
from prosa.learners.trees import Tree, booster_settings, join_trees, load_lightgbm, read_booster
from prosa.model.predictors import Chain, Function, Narrowed, Predictor, Similarities, Sum, linear
from prosa_kernels.jit import Array

_LINEAR_PENALTIES = (0.3, 3, 10, 30, 100, 300, 1000, 3000)
_KERNEL_PENALTIES = (0.03, 0.1, 0.3, 1, 3)
_NGRAM_PENALTY = 0.7  # Times the mean squared length of a row.
_WIDE_PENALTIES = (0.3, 1, 3, 10)  # Times the number of columns.
_LANDMARKS = 1000
_ROUNDS = 150
#: Inner folds only weigh the member, so from this many rows on they take half as many steps, twice as large.
_HASTY_ROWS = 2000
_MANY_ROWS = 20_000
_BINNED_ROWS = 10_000  # Enough to place the edges of the bins.
_JUDGE_PENALTY = 3.0
_JUDGE_COST = 5.0
_MOST_STRETCH = 1.6


class _Member(NamedTuple):
    """A regression on some columns: linear in them, linear in their `similarities`, or boosted `trees`."""

    held_out: Array
    columns: Array
    bias: Array
    weights: Array | None = None
    similarities: Similarities | None = None
    trees: list[Tree] | None = None


def _relevance(table: Array, responses: Array) -> Array:
    """A weight near 1 for each standardised column, larger the more it correlates with the responses."""
    standard = ((responses - responses.mean(axis=0)) / responses.std(axis=0)).astype(np.float32)
    return 2 * np.sqrt(np.sqrt(np.square(table.T @ standard / len(table)).mean(axis=1)) + 0.02)


def _linear_member(problem: Problem, columns: Array, weights: Array, fold_of: Array) -> _Member:
    table = Table(lambda rows: problem.matrix.dense[rows].take(columns, axis=1) * weights)
    ridge = dense_ridge(table, problem.responses, fold_of, _LINEAR_PENALTIES)
    return _Member(ridge.held_out, columns, ridge.bias, weights[:, None] * ridge.weights)


def _kernel_member(
    problem: Problem, columns: Array, weights: Array, sharpness: float, fold_of: Array
) -> _Member:
    """Two typical rows have a similarity of exp(-sharpness)."""
    dense = problem.matrix.dense
    variances = np.einsum("ij,ij->j", dense, dense) / len(dense) - np.square(dense.mean(axis=0))
    stretch = weights * np.sqrt(sharpness / (2 * variances[columns].clip(0) @ weights**2 or 1))
    chosen = choose_landmarks(len(problem), _LANDMARKS, problem.seed)
    landmarks, whitening = fit_landmarks(dense[chosen].take(columns, axis=1), stretch)
    similarities = quickly(landmarks)
    table = Table(lambda rows: similarities(dense[rows].take(columns, axis=1)), whitening)
    ridge = dense_ridge(table, problem.responses, fold_of, _KERNEL_PENALTIES)
    return _Member(ridge.held_out, columns, ridge.bias, ridge.weights, landmarks)


def _wide_member(problem: Problem, own: Array, shared: Array, fold_of: Array) -> _Member:
    """The few `shared` columns weigh as much together as the many that are its `own`."""
    columns = np.concatenate([own, shared])
    weights = np.where(np.isin(columns, shared), np.sqrt(len(own) / max(len(shared), 1)), 1).astype(
        np.float32
    )
    table, penalties = (
        problem.matrix.dense[:, columns] * weights,
        [each * len(own) for each in _WIDE_PENALTIES],
    )
    ridge = wide_ridge(table, problem.responses, fold_of, penalties)
    return _Member(ridge.held_out, columns, ridge.bias, weights[:, None] * ridge.weights)


def _ngram_member(problem: Problem, columns: Array, fold_of: Array) -> _Member:
    table, squares = ngram_table(problem.matrix, columns)
    penalty = _NGRAM_PENALTY * (squares / len(problem) or 1)
    ridge = sparse_ridge(table, problem.responses, fold_of, penalty)
    return _Member(ridge.held_out, columns, ridge.bias, ridge.weights)


def _boosted_member(problem: Problem, columns: Array, fold_of: Array) -> _Member:
    lightgbm = load_lightgbm()
    table, responses = problem.matrix.dense.take(columns, axis=1), problem.responses
    settings = booster_settings(len(problem), problem.seed) | {
        "learning_rate": 0.06,
        "num_leaves": int(np.clip(len(problem) // 400, 6, 31)),
        "feature_fraction": float(np.clip(10 / len(columns), 0.2, 1)),
        "max_bin": 31,
        "bin_construct_sample_cnt": _BINNED_ROWS,
        "lambda_l2": 10.0,
        # These save memory for mostly empty columns, and cost time.
        "enable_bundle": False,
        "is_enable_sparse": False,
    }
    haste = 2 if len(table) >= _HASTY_ROWS else 1
    hasty = settings | {"learning_rate": haste * settings["learning_rate"]}
    held_out, trees = np.empty(responses.shape), []
    for output, values in enumerate(responses.T):
        binned = lightgbm.Dataset(table, np.ascontiguousarray(values), params=settings).construct()
        for fold in np.unique(fold_of):
            booster = lightgbm.train(
                hasty, binned.subset(np.flatnonzero(fold_of != fold).tolist()), _ROUNDS // haste
            )
            held_out[fold_of == fold, output] = booster.predict(table[fold_of == fold], num_threads=1)
        own = np.eye(responses.shape[1])[output]
        trees += [
            tree._replace(column=columns[tree.column], leaves=tree.leaves * own)
            for tree in read_booster(lightgbm.train(settings, binned, _ROUNDS))
        ]
    return _Member(held_out, columns, np.zeros(responses.shape[1]), trees=trees)


def _members(problem: Problem) -> Iterator[_Member]:
    fold_of = problem.inner_folds(3 if len(problem) > _MANY_ROWS else 5)
    owners, edge = problem.owners, problem.matrix.dense_width
    blocks = [BLOCKS[owner.partition(":")[0]] for owner in owners[:edge]]
    shared = np.flatnonzero([block.own_member is None for block in blocks])
    relevance = _relevance(problem.matrix.dense, problem.responses)
    if len(shared):
        yield _linear_member(problem, shared, relevance[shared], fold_of)
        yield _boosted_member(problem, shared, fold_of)
        weights = np.array([block.kernel_weight for block in blocks])
        columns = np.flatnonzero(weights)
        yield _kernel_member(problem, columns, (relevance * weights)[columns], 0.5, fold_of)
    for block in dict.fromkeys(blocks):
        columns = np.flatnonzero(owners[:edge] == block.name)
        if block.own_member == "kernel":
            yield _kernel_member(problem, columns, np.ones(len(columns)), 1.0, fold_of)
        elif block.own_member == "linear":
            yield _linear_member(problem, columns, relevance[columns], fold_of)
        elif block.own_member == "wide":
            for part in np.unique(owners[np.char.startswith(owners, f"{block.name}:")]):
                yield _wide_member(problem, np.flatnonzero(owners == part), columns, fold_of)
    for kind in np.unique(owners[edge:]):
        yield _ngram_member(problem, np.flatnonzero(owners == kind), fold_of)


def _joined(members: list[_Member], judge: Array, bias: Array, width: int) -> Predictor:
    """The members' outputs side by side, times `judge`. All the linear members become one."""
    weights, parts = np.zeros((width, judge.shape[1])), list[Predictor]()
    for member, share in zip(members, np.split(judge, len(members)), strict=True):
        if not share.any():
            continue
        bias = bias + member.bias @ share
        if member.trees:
            parts.append(join_trees([tree._replace(leaves=tree.leaves @ share) for tree in member.trees]))
        elif member.similarities:
            parts.append(Narrowed(member.columns, Chain(member.similarities, linear(member.weights @ share))))
        else:
            weights[member.columns] += member.weights @ share
    return Sum([linear(weights, bias), *parts])


def fit(problem: Problem) -> Predictor:
    members = list(_members(problem))
    outputs = np.hstack([member.held_out for member in members])
    if problem.classes:
        fitted = LogisticRegression(C=_JUDGE_COST, max_iter=300).fit(outputs, problem.values)
        return Function("softmax", _joined(members, *class_weights(fitted), problem.matrix.width))
    # No intercept: among few groups, it would learn how the held-out group's mean differs from the rest.
    shrinkage = np.sqrt(_JUDGE_PENALTY) * np.eye(len(members))
    shares = nnls(np.vstack([outputs, shrinkage]), np.append(problem.values, np.zeros(len(members))))[0]
    estimate = _joined(members, shares[:, None], np.zeros(1), problem.matrix.width)
    # Least squares rarely predicts the ends of a scale, so the value to be rounded gets the labels' spread.
    stretch = 1 / np.clip((outputs @ shares).std(), 1 / _MOST_STRETCH, 1)
    return Chain(estimate, linear(np.array([[1, stretch]])))
