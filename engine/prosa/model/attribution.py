"""Shares out the difference between a predictor's output for a row and its output for a reference row.

This is DeepLIFT's rescale rule (Shrikumar, Greenside & Kundaje 2017) for each form of predictor. The shares
add up to the difference exactly, a feature that the predictor does not read gets none, and for a linear model
each is weight x (value - reference).
"""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from prosa.features import Matrix
from prosa.model import predictors as forms
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn.dense import multiply
from prosa_kernels.learn.shares import credit_tests
from prosa_kernels.learn.trees import Nodes


class Inputs(NamedTuple):
    """What a predictor reads. A *table* has the reference as its first row, and then the others."""

    reference: Array  # float64 (1, width)
    matrix: Matrix

    @classmethod
    def of(cls, table: Array) -> "Inputs":
        return cls(table[:1], Matrix.of(table[1:]))

    @property
    def columns(self) -> Array:
        return np.arange(self.matrix.width)

    def take(self, columns: Array) -> "Inputs":
        if len(columns) == self.matrix.width:
            return self
        return Inputs(self.reference[:, columns], self.matrix.take_columns(columns))

    def table(self) -> Array:
        matrix = self.matrix
        return np.vstack([self.reference, matrix.to_array() if matrix.sparse_width else matrix.dense])

    def outputs(self, predictor: forms.Predictor) -> Array:
        return np.vstack([predictor(Matrix.of(self.reference)), predictor(self.matrix)])


class Term(NamedTuple):
    """Slopes on the ascending `columns`: `factors`, or `factors @ weights.T` where there are weights.

    A linear form's slopes stay a product, since they would take a row of every n-gram for each text.
    """

    columns: Array
    factors: Array
    weights: Array | None = None


class Trace(NamedTuple):
    """A predictor's table of outputs, and a function from `wanted` (rows, outputs) to its slopes.

    For each row, slopes . (its inputs - the reference's) = wanted . (its outputs - the reference's).
    """

    outputs: Array
    slopes: Callable[[Array], list[Term]]


def slopes_on(terms: Sequence[Term], columns: Array, rows: int) -> Array:
    """The sum of the terms on some ascending columns, as (rows, columns)."""
    found = np.zeros((rows, len(columns)))
    for term in terms:
        places = np.searchsorted(term.columns, columns)
        is_there = np.append(term.columns, -1)[places] == columns
        if is_there.any():
            own, into = _as_run(places[is_there]), _as_run(np.flatnonzero(is_there))
            found[:, into] += (
                term.factors[:, own] if term.weights is None else term.factors @ term.weights[own].T
            )
    return found


def _as_run(positions: Array) -> Array | slice:
    """NumPy is several times as fast with a slice."""
    first, last = positions[[0, -1]]
    return slice(first, last + 1) if last - first + 1 == len(positions) else positions


@functools.singledispatch
def trace(predictor: forms.Predictor, inputs: Inputs) -> Trace:
    """Apply the predictor, keeping what its slopes need."""
    raise NotImplementedError(type(predictor).__name__)


def _secants(rises: Array, runs: Array) -> Array:
    return np.divide(rises, runs, out=np.zeros(rises.shape), where=runs != 0)


def _logarithmic_means(values: Array) -> Array:
    """(v - v0) / (ln v - ln v0) for each row after the first: the secant of exp between their logarithms."""
    values = np.maximum(values, np.finfo(np.float64).tiny)
    runs, means = np.log(values[1:]), values[1:] - values[0]
    runs -= np.log(values[0])
    if (is_near := (runs < 1e-6) & (runs > -1e-6)).any():
        means[is_near], runs[is_near] = (values[1:] + values[0])[is_near], 2
    means /= runs
    return means


@trace.register
def _linear(predictor: forms.Linear, inputs: Inputs) -> Trace:
    return Trace(inputs.outputs(predictor), lambda wanted: [Term(inputs.columns, wanted, predictor.weights)])


@trace.register
def _constant(predictor: forms.Constant, inputs: Inputs) -> Trace:
    return Trace(inputs.outputs(predictor), lambda wanted: [])


@trace.register
def _squared(predictor: forms.Squared, inputs: Inputs) -> Trace:
    table, columns = inputs.table(), inputs.columns
    inner = trace(predictor.inner, Inputs.of(np.square(table)))

    def slopes(wanted: Array) -> list[Term]:
        return [Term(columns, slopes_on(inner.slopes(wanted), columns, len(wanted)) * (table[1:] + table[0]))]

    return Trace(inner.outputs, slopes)


@trace.register
def _narrowed(predictor: forms.Narrowed, inputs: Inputs) -> Trace:
    inner = trace(predictor.inner, inputs.take(predictor.columns))

    def slopes(wanted: Array) -> list[Term]:
        return [term._replace(columns=predictor.columns[term.columns]) for term in inner.slopes(wanted)]

    return Trace(inner.outputs, slopes)


@trace.register
def _chain(predictor: forms.Chain, inputs: Inputs) -> Trace:
    first = trace(predictor.first, inputs)
    between = Inputs.of(first.outputs)
    second = trace(predictor.second, between)
    return Trace(
        second.outputs,
        lambda wanted: first.slopes(slopes_on(second.slopes(wanted), between.columns, len(wanted))),
    )


@trace.register
def _sum(predictor: forms.Sum, inputs: Inputs) -> Trace:
    parts = [trace(part, inputs) for part in predictor.parts]
    return Trace(
        functools.reduce(np.add, (part.outputs for part in parts)),
        lambda wanted: [term for part in parts for term in part.slopes(wanted)],
    )


@trace.register
def _beside(predictor: forms.Beside, inputs: Inputs) -> Trace:
    parts = [trace(part, inputs) for part in predictor.parts]
    edges = np.cumsum([part.outputs.shape[1] for part in parts])

    def slopes(wanted: Array) -> list[Term]:
        shares = zip(parts, np.split(wanted, edges[:-1], axis=1), strict=True)
        return [term for part, share in shares for term in part.slopes(share)]

    return Trace(np.hstack([part.outputs for part in parts]), slopes)


@trace.register
def _function(predictor: forms.Function, inputs: Inputs) -> Trace:
    before, inner_slopes = trace(predictor.inner, inputs)
    after = predictor.apply(before)

    def slopes(wanted: Array) -> list[Term]:
        if predictor.name != "softmax":
            return inner_slopes(wanted * _secants(after[1:] - after[0], before[1:] - before[0]))
        # Each p is exp(its input - a common term), and that term moves so that the changes sum to 0.
        means = _logarithmic_means(after)
        common = (means * wanted).sum(axis=1, keepdims=True) / means.sum(axis=1, keepdims=True)
        return inner_slopes(means * (wanted - common))

    return Trace(after, slopes)


@trace.register
def _similarities(predictor: forms.Similarities, inputs: Inputs) -> Trace:
    """A squared distance is a sum over inputs, so it shares itself out."""
    outputs = inputs.outputs(predictor)

    def slopes(wanted: Array) -> list[Term]:
        table, pulls = inputs.table(), _logarithmic_means(outputs)
        pulls *= wanted
        own = pulls.sum(axis=1, keepdims=True) * (table[1:] + table[0])
        toward = 2 * multiply(pulls, predictor.centres.T)
        return [Term(inputs.columns, np.square(predictor.stretch) * (toward - own))]

    return Trace(outputs, slopes)


@trace.register
def _trees(predictor: forms.Trees, inputs: Inputs) -> Trace:
    """Each test on a row's path is credited with changing the leaf that the reference would go on to."""

    def slopes(wanted: Array) -> list[Term]:
        table = inputs.take(predictor.inputs).table()
        values, tests = table.astype(np.float32), np.arange(len(predictor.column))
        onward = predictor.links[tests, 1 * (values[0, predictor.column] > predictor.threshold)]
        # Indexed by link: a negative one counts from the end, where each leaf stands for itself.
        reached = np.concatenate([onward, np.arange(-len(predictor.leaves), 0)])
        while (reached >= 0).any():
            reached = reached[reached]
        leaves = predictor.leaves[~reached].astype(np.float64)
        changes, shares = leaves[predictor.links] - leaves[tests, None], np.zeros(values[1:].shape)
        nodes = Nodes(predictor.column, predictor.threshold, predictor.links)
        values, changes, wanted = (np.ascontiguousarray(each) for each in (values[1:], changes, wanted))
        credit_tests(frozen(values), nodes, predictor.roots, frozen(changes), frozen(wanted), shares)
        return [Term(predictor.inputs, _secants(shares, table[1:] - table[0]))]

    return Trace(inputs.outputs(predictor), slopes)
