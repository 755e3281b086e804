"""Shares out the difference between a predictor's output for a row and its output for a reference row.

This is DeepLIFT's rescale rule (Shrikumar, Greenside & Kundaje 2017) for each form of predictor. The shares
add up to the difference exactly, a feature that the predictor does not read gets none, and for a linear model
each is weight x (value - reference).
"""

import functools

import numpy as np

from prosa.features import Matrix
from prosa.model import predictors as forms
from prosa_kernels.jit import Array


@functools.singledispatch
def slopes(predictor: forms.Predictor, table: Array, wanted: Array) -> Array:
    """(rows, inputs), for `table` (the reference, then the rows) and `wanted` (rows, outputs).

    For each row, slopes . (its inputs - the reference's) = wanted . (its outputs - the reference's).
    """
    raise NotImplementedError(type(predictor).__name__)


def _outputs(predictor: forms.Predictor, table: Array) -> Array:
    return predictor(Matrix.of(table))


def _secants(rises: Array, runs: Array) -> Array:
    return np.divide(rises, runs, out=np.zeros(rises.shape), where=runs != 0)


def _logarithmic_means(values: Array) -> Array:
    """(v - v0) / (ln v - ln v0) for each row after the first: the secant of exp between their logarithms."""
    values = np.maximum(values, np.finfo(np.float64).tiny)
    runs = np.log(values[1:]) - np.log(values[0])
    return np.where(np.abs(runs) < 1e-6, (values[1:] + values[0]) / 2, _secants(values[1:] - values[0], runs))


@slopes.register
def _linear(predictor: forms.Linear, table: Array, wanted: Array) -> Array:
    return wanted @ predictor.weights.T


@slopes.register
def _constant(predictor: forms.Constant, table: Array, wanted: Array) -> Array:
    return np.zeros(table[1:].shape)


@slopes.register
def _squared(predictor: forms.Squared, table: Array, wanted: Array) -> Array:
    return slopes(predictor.inner, np.square(table), wanted) * (table[1:] + table[0])


@slopes.register
def _narrowed(predictor: forms.Narrowed, table: Array, wanted: Array) -> Array:
    found = np.zeros(table[1:].shape)
    found[:, predictor.columns] = slopes(predictor.inner, table[:, predictor.columns], wanted)
    return found


@slopes.register
def _chain(predictor: forms.Chain, table: Array, wanted: Array) -> Array:
    return slopes(predictor.first, table, slopes(predictor.second, _outputs(predictor.first, table), wanted))


@slopes.register
def _sum(predictor: forms.Sum, table: Array, wanted: Array) -> Array:
    return functools.reduce(np.add, (slopes(part, table, wanted) for part in predictor.parts))


@slopes.register
def _beside(predictor: forms.Beside, table: Array, wanted: Array) -> Array:
    edges = np.cumsum([_outputs(part, table[:1]).shape[1] for part in predictor.parts])
    shares = zip(predictor.parts, np.split(wanted, edges[:-1], axis=1), strict=True)
    return functools.reduce(np.add, (slopes(part, table, share) for part, share in shares))


@slopes.register
def _function(predictor: forms.Function, table: Array, wanted: Array) -> Array:
    before = _outputs(predictor.inner, table)
    after = predictor.apply(before)
    if predictor.name == "softmax":
        # Each p is exp(its input - a common term), and that term moves so that the changes sum to 0.
        means = _logarithmic_means(after)
        wanted = means * (
            wanted - (means * wanted).sum(axis=1, keepdims=True) / means.sum(axis=1, keepdims=True)
        )
    else:
        wanted = wanted * _secants(after[1:] - after[0], before[1:] - before[0])
    return slopes(predictor.inner, table, wanted)


@slopes.register
def _similarities(predictor: forms.Similarities, table: Array, wanted: Array) -> Array:
    """A squared distance is a sum over inputs, so it shares itself out."""
    pulls = wanted * _logarithmic_means(_outputs(predictor, table))
    own = pulls.sum(axis=1, keepdims=True) * (table[1:] + table[0])
    return np.square(predictor.stretch) * (2 * pulls @ predictor.centres.T - own)


@slopes.register
def _trees(predictor: forms.Trees, table: Array, wanted: Array) -> Array:
    """Each test on a row's path is credited with changing the leaf that the reference would go on to."""
    values = table[:, predictor.inputs].astype(np.float32)
    tests = len(predictor.column)

    def follow(rows: Array | int, nodes: Array) -> Array:
        return predictor.links[
            nodes, 1 * (values[rows, predictor.column[nodes]] > predictor.threshold[nodes])
        ]

    # Indexed by link: a negative one counts from the end, where each leaf stands for itself.
    reached = np.concatenate([follow(0, np.arange(tests)), np.arange(-len(predictor.leaves), 0)])
    while (reached >= 0).any():
        reached = reached[reached]
    shares = np.zeros(values[1:].shape)
    rows, nodes = (
        np.repeat(np.arange(len(wanted)), len(predictor.roots)),
        np.tile(predictor.roots, len(wanted)),
    )
    while (going := nodes >= 0).any():
        rows, nodes = rows[going], nodes[going]
        following = follow(rows + 1, nodes)
        change = predictor.leaves[~reached[following]].astype(np.float64) - predictor.leaves[~reached[nodes]]
        np.add.at(shares, (rows, predictor.column[nodes]), (change * wanted[rows]).sum(axis=1))
        nodes = following
    found = np.zeros(table[1:].shape)
    found[:, predictor.inputs] = _secants(shares, table[1:, predictor.inputs] - table[0, predictor.inputs])
    return found
