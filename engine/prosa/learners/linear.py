"""Ridge, maximum entropy, linear discriminant analysis and naive Bayes."""

import functools
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from prosa.learners.calibration import ENOUGH_ROWS, calibrated
from prosa.learners.problem import Problem, fit_constant, held_out
from prosa.model.predictors import Function, Linear, Predictor, Squared, Sum, linear
from prosa_kernels.jit import Array

_RIDGE_PENALTIES = (1.0, 10.0, 100.0, 1000.0)


def class_weights(fitted: Any) -> tuple[Array, Array]:
    """A linear classifier's (inputs, classes) weights and its bias."""
    return for_each_class(fitted.coef_.T, fitted.intercept_)


def for_each_class(weights: Array, bias: Array) -> tuple[Array, Array]:
    """For two classes, scikit-learn keeps only the second's column."""
    if len(bias) == 1:
        return np.hstack([np.zeros_like(weights), weights]), np.append(0, bias)
    return weights, bias


def class_probabilities(fitted: Any) -> Predictor:
    return Function("softmax", Linear(*class_weights(fitted)))


def _fit_ridge_with(penalty: float, problem: Problem) -> Predictor:
    fitted = Ridge(penalty).fit(_doubles(problem), problem.responses)
    return linear(np.atleast_2d(fitted.coef_).T, fitted.intercept_)


def _doubles(problem: Problem) -> Any:
    return problem.matrix.for_library().astype(np.float64)


def fit_ridge(problem: Problem) -> Predictor:
    def error(penalty: float) -> float:
        rows, outputs = held_out(functools.partial(_fit_ridge_with, penalty), problem, enough=ENOUGH_ROWS)
        return np.square(outputs - problem.responses[rows]).sum()

    return calibrated(functools.partial(_fit_ridge_with, min(_RIDGE_PENALTIES, key=error)))(problem)


def fit_maximum_entropy(problem: Problem) -> Predictor:
    fitted = LogisticRegression(max_iter=200, tol=1e-3).fit(problem.matrix.for_library(), problem.values)
    return class_probabilities(fitted)


def fit_discriminant(problem: Problem) -> Predictor:
    if len(problem) <= problem.classes:
        return fit_constant(problem)
    # Shrinkage keeps it sound when indices are collinear, or outnumber the rows.
    analysis = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
    fitted = analysis.fit(problem.matrix.to_array().astype(np.float64), problem.values)
    return class_probabilities(fitted)


def fit_naive_bayes(problem: Problem) -> Predictor:
    """Gaussian for the dense columns and multinomial for the n-grams."""
    matrix, edge = problem.matrix, problem.matrix.dense_width
    weights, squares = np.zeros((2, matrix.width, problem.classes))
    bias = np.log(problem.responses.mean(axis=0))
    if edge:
        gaussian = GaussianNB().fit(matrix.dense.astype(np.float64), problem.values)
        # An index that is constant within a class must not decide alone.
        means, variances = gaussian.theta_.T, gaussian.var_.T + 0.01
        weights[:edge], squares[:edge] = means / variances, -0.5 / variances
        bias -= 0.5 * (means**2 / variances + np.log(variances)).sum(axis=0)
    if matrix.sparse_width:
        weights[edge:] = MultinomialNB().fit(matrix.sparse_part(), problem.values).feature_log_prob_.T
    return Function("softmax", Sum([Linear(weights, bias), Squared(linear(squares))]))
