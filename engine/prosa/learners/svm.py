"""Support vector machines, linear and RBF, for classes one-vs-one or one-vs-all."""

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from prosa.features import Matrix
from prosa.learners.calibration import calibrated
from prosa.learners.landmarks import choose_landmarks, fit_landmarks, quickly
from prosa.learners.problem import Fit, Problem
from prosa.model.predictors import Chain, Function, Linear, Predictor, Similarities, Sum, linear
from prosa_kernels.jit import Array

_LINEAR_COST = 0.1
_MOST_EXACT_ROWS = 6000  # The kernel matrix grows with the square: beyond this it is approximated.
_LANDMARKS = 1000


def _contests(problem: Problem, one_vs_all: bool) -> Iterator[tuple[Array, Array]]:
    """The rows and the responses of each machine."""
    everything = np.arange(len(problem))
    if not problem.classes:
        yield everything, problem.values
    elif one_vs_all:
        yield from ((everything, problem.values == label) for label in range(problem.classes))
    else:
        for first, second in itertools.combinations(range(problem.classes), 2):
            rows = np.flatnonzero((problem.values == first) | (problem.values == second))
            yield rows, problem.values[rows] == second


def _decided(machines: Predictor, problem: Problem, one_vs_all: bool) -> Predictor:
    """Class margins. One-vs-one counts votes, and the machines' summed margins only break ties."""
    if one_vs_all or not problem.classes:
        return machines
    identity = np.eye(problem.classes)
    first, second = np.array([*itertools.combinations(range(problem.classes), 2)]).T
    signs = identity[second] - identity[first]
    votes = Chain(Function("step", linear(np.eye(len(signs)))), linear(signs, identity[first].sum(axis=0)))
    return Chain(machines, Sum([votes, Chain(Function("squash", linear(signs)), linear(identity / 2))]))


def linear_weights(problem: Problem, one_vs_all: bool, cost: float = _LINEAR_COST) -> Linear:
    # The primal solver draws no random numbers, which liblinear would share between threads.
    table, weights, bias = problem.matrix.for_library(), [], []
    for rows, responses in _contests(problem, one_vs_all):
        settings = {"C": cost, "dual": False, "tol": 1e-3}
        if problem.classes:
            machine = LinearSVC(**settings)
        else:
            machine = LinearSVR(epsilon=0.1, loss="squared_epsilon_insensitive", **settings)
        machine.fit(table[rows], responses)
        weights.append(machine.coef_.ravel())
        bias.append(machine.intercept_[0])
    return Linear(np.column_stack(weights), np.array(bias))


def linear_machine(one_vs_all: bool) -> Fit:
    return calibrated(lambda problem: _decided(linear_weights(problem, one_vs_all), problem, one_vs_all))


def _exact_machines(problem: Problem, table: Array, stretch: Array, one_vs_all: bool) -> Predictor:
    # One matrix product gives the kernel several times faster than libsvm's own loop.
    kernel = Similarities(table.T, stretch)(Matrix.of(table))
    weights, bias = [], []
    for rows, responses in _contests(problem, one_vs_all):
        machine = (SVC if problem.classes else SVR)(kernel="precomputed")
        machine.fit(kernel if len(rows) == len(kernel) else kernel[np.ix_(rows, rows)], responses)
        weights.append(np.zeros(len(table)))
        weights[-1][rows[machine.support_]] = machine.dual_coef_[0]
        bias.append(machine.intercept_[0])
    support = np.flatnonzero(np.any(weights, axis=0))
    return Chain(
        Similarities(table[support].T, stretch), Linear(np.column_stack(weights)[support], np.array(bias))
    )


def rbf_machine(one_vs_all: bool) -> Fit:
    def fit(problem: Problem) -> Predictor:
        table = problem.matrix.to_array()
        stretch = np.full(table.shape[1], (table.var(axis=0).sum() or 1) ** -0.5)
        if len(problem) <= _MOST_EXACT_ROWS:
            return _decided(_exact_machines(problem, table, stretch, one_vs_all), problem, one_vs_all)
        chosen = choose_landmarks(len(table), _LANDMARKS, problem.seed)
        landmarks, whitening = fit_landmarks(table[chosen], stretch)
        mapped = quickly(landmarks)(table) @ whitening
        machines = linear_weights(
            dataclasses.replace(problem, matrix=Matrix.of(mapped)), one_vs_all, cost=1.0
        )
        machines = Linear(whitening @ machines.weights, machines.bias)
        return _decided(Chain(landmarks, machines), problem, one_vs_all)

    return calibrated(fit)
