"""From margins to probabilities."""

import numpy as np
from scipy.optimize import minimize_scalar

from prosa.learners.problem import Fit, Problem, held_out
from prosa.model.predictors import Chain, Function, Predictor, linear, softmax

ENOUGH_ROWS = 400  # To settle one number.


def calibrated(fit_margins: Fit) -> Fit:
    """A softmax of the margins, as sharp as held-out training rows justify. No choice of class changes."""

    def fit(problem: Problem) -> Predictor:
        if not problem.classes:
            return fit_margins(problem)
        rows, margins = held_out(fit_margins, problem, enough=ENOUGH_ROWS)
        # Smoothed as Platt does, or rows that are all right would ask for certainty.
        responses = (problem.responses[rows] * len(rows) + 1) / (len(rows) + problem.classes)

        def loss(log_sharpness: float) -> float:
            return -(responses * np.log(softmax(margins * np.exp(log_sharpness)) + 1e-12)).sum()

        sharpness = np.exp(minimize_scalar(loss, bounds=(-4, 3), method="bounded").x)
        return Function("softmax", Chain(fit_margins(problem), linear(sharpness * np.eye(problem.classes))))

    return fit
