"""The few forms that every trained learner is reduced to. They are data, applied with NumPy and kernels."""

import functools

import numpy as np

from prosa.features import Matrix
from prosa.stored import Doubles, Floats, FloatTable, Ints, IntTable, Stored, require
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn.trees import Nodes, add_leaves

_MAX_WIDTH = 20_000  # Of the values that one step hands to the next.


class Predictor(Stored):
    """A function from a matrix to outputs: class probabilities, or the estimate of a number."""

    def __call__(self, matrix: Matrix) -> Array:
        """float64 (rows, outputs)."""
        raise NotImplementedError

    def check(self, width: int) -> int:
        """The number of outputs for `width` inputs. Raises Damage unless every array fits."""
        raise NotImplementedError


def _check_columns(columns: Array, width: int) -> None:
    require((np.diff(columns.astype(np.int64), prepend=-1, append=width) > 0).all(), "wrong column numbers")


class Linear(Predictor):
    weights: FloatTable  # (inputs, outputs)
    bias: Doubles

    def __call__(self, matrix: Matrix) -> Array:
        return matrix.times(self.weights) + self.bias

    def check(self, width: int) -> int:
        require(self.weights.shape == (width, len(self.bias)), "weights of the wrong shape")
        return len(self.bias)


class Constant(Predictor):
    values: Doubles

    def __call__(self, matrix: Matrix) -> Array:
        return np.tile(self.values, (len(matrix), 1))

    def check(self, width: int) -> int:
        return len(self.values)


class Trees(Predictor):
    """The sum of one leaf from each tree. A rule list is one tree whose failed tests link onward."""

    inputs: Ints  # The ascending columns that tests read; `column` counts among these.
    column: Ints
    threshold: Floats
    links: IntTable  # As in `Nodes`.
    roots: Ints
    leaves: FloatTable

    def __call__(self, matrix: Matrix) -> Array:
        out = np.zeros((len(matrix), self.leaves.shape[1]))
        nodes = Nodes(self.column, self.threshold, self.links)
        add_leaves(frozen(matrix.to_array(self.inputs)), nodes, self.roots, self.leaves, out)
        return out

    def check(self, width: int) -> int:
        _check_columns(self.inputs, width)
        tests = len(self.column)
        require(len(self.threshold) == tests and self.links.shape == (tests, 2), "trees of the wrong shape")
        require(((self.column >= 0) & (self.column < len(self.inputs))).all(), "a tree reads no column")
        for links in (self.links, self.roots):
            require(((links >= -len(self.leaves)) & (links < tests)).all(), "a link leaves its tree")
        require(((self.links < 0) | (self.links > np.arange(tests)[:, None])).all(), "a tree has a loop")
        return self.leaves.shape[1]


class Similarities(Predictor):
    """exp(-|(row - centre) * stretch|²) for each centre: an RBF kernel. Centres are training rows."""

    centres: FloatTable  # (inputs, centres)
    stretch: Floats

    @functools.cached_property
    def _weights(self) -> Array:
        """Those of a row's squared length and of a constant, and then those of its columns."""
        weights = np.square(self.stretch)[:, None] * self.centres
        lengths = (weights * self.centres).sum(axis=0, dtype=np.float64)
        return np.vstack([-np.ones_like(lengths), -lengths, 2 * weights])

    def __call__(self, matrix: Matrix) -> Array:
        lengths = matrix.squared().times(np.square(self.stretch)[:, None])
        dense = np.hstack([lengths, np.ones_like(lengths), matrix.dense])
        out = Matrix(dense, matrix.ngrams, matrix.sparse_width).times(self._weights)
        return np.exp(out, out=out)

    def check(self, width: int) -> int:
        require(len(self.centres) == len(self.stretch) == width, "centres of the wrong shape")
        return self.centres.shape[1]


class Squared(Predictor):
    """`inner` of the squared inputs."""

    inner: Predictor

    def __call__(self, matrix: Matrix) -> Array:
        return self.inner(matrix.squared())

    def check(self, width: int) -> int:
        return self.inner.check(width)


class Narrowed(Predictor):
    """`inner` of some columns."""

    columns: Ints
    inner: Predictor

    def __call__(self, matrix: Matrix) -> Array:
        return self.inner(matrix.take_columns(self.columns))

    def check(self, width: int) -> int:
        _check_columns(self.columns, width)
        return self.inner.check(len(self.columns))


def softmax(values: Array) -> Array:
    powers = np.exp(values - values.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


_FUNCTIONS = {
    "largest": lambda values: np.eye(values.shape[1])[np.round(values, 10).argmax(axis=1)],
    "log": lambda values: np.log(np.maximum(values, 1e-12)),
    "relu": lambda values: np.maximum(values, 0),
    "softmax": softmax,
    "squash": lambda values: values / (1 + np.abs(values)),
    "step": lambda values: (values > 0).astype(np.float64),
}


class Function(Predictor):
    """A named function of `inner`'s outputs."""

    name: str
    inner: Predictor

    def __call__(self, matrix: Matrix) -> Array:
        return self.apply(self.inner(matrix))

    def apply(self, values: Array) -> Array:
        return _FUNCTIONS[self.name](values)

    def check(self, width: int) -> int:
        require(self.name in _FUNCTIONS, "an unknown function")
        return self.inner.check(width)


def _bounded(width: int) -> int:
    require(0 < width <= _MAX_WIDTH, "a step has too many outputs, or none")
    return width


class Chain(Predictor):
    """`second` of `first`'s outputs."""

    first: Predictor
    second: Predictor

    def __call__(self, matrix: Matrix) -> Array:
        return self.second(Matrix.of(self.first(matrix)))

    def check(self, width: int) -> int:
        return self.second.check(_bounded(self.first.check(width)))


class Beside(Predictor):
    """The outputs of all parts, side by side."""

    parts: list[Predictor]

    def __call__(self, matrix: Matrix) -> Array:
        return np.hstack([part(matrix) for part in self.parts])

    def check(self, width: int) -> int:
        return _bounded(sum(part.check(width) for part in self.parts))


class Sum(Predictor):
    parts: list[Predictor]

    def __call__(self, matrix: Matrix) -> Array:
        return functools.reduce(np.add, (part(matrix) for part in self.parts))

    def check(self, width: int) -> int:
        widths = {part.check(width) for part in self.parts}
        require(len(widths) == 1, "parts of unequal width")
        return widths.pop()


def linear(weights: Array, bias: Array | float = 0.0) -> Linear:
    """From weights (inputs, outputs) and one bias for all outputs, or one each."""
    return Linear(weights, np.zeros(weights.shape[1]) + bias)
