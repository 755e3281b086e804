"""Stacked generalisation: a linear model of other learners' out-of-fold outputs."""

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression

from prosa.learners import svm, trees
from prosa.learners.linear import class_probabilities, fit_ridge
from prosa.learners.problem import Problem, held_out, on_common_ngrams
from prosa.model.predictors import Beside, Chain, Predictor, linear

_MEMBERS = (fit_ridge, on_common_ngrams(svm.rbf_machine(one_vs_all=False)), trees.fit_boosting)


def fit(problem: Problem) -> Predictor:
    outputs = np.hstack([held_out(member, problem)[1] for member in _MEMBERS])
    if problem.classes:
        fitted = LogisticRegression().fit(outputs, problem.values)
        judge = class_probabilities(fitted)
    else:
        fitted = LinearRegression(positive=True).fit(outputs, problem.values)
        judge = linear(fitted.coef_[:, None], fitted.intercept_)
    return Chain(Beside([member(problem) for member in _MEMBERS]), judge)
