"""The default scorer."""

from prosa.learn.learners.linear import fit_ridge
from prosa.learn.predictors import Predictor
from prosa.learn.problem import Problem


def fit(problem: Problem) -> Predictor:
    return fit_ridge(problem)
