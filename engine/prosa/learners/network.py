"""A neural network with one hidden layer."""

from sklearn.neural_network import MLPClassifier, MLPRegressor

from prosa.learners.linear import for_each_class
from prosa.learners.problem import Problem
from prosa.model.predictors import Chain, Function, Linear, Predictor

_HIDDEN_UNITS = 32
_BATCH = 64
_UPDATES = 1200


def fit(problem: Problem) -> Predictor:
    batch = min(_BATCH, len(problem))
    # A fixed number of updates: the library's early stopping would split groups.
    epochs = min(200, max(5, _UPDATES * batch // len(problem)))
    network = (MLPClassifier if problem.classes else MLPRegressor)(
        hidden_layer_sizes=_HIDDEN_UNITS,
        alpha=1.0,
        batch_size=batch,
        learning_rate_init=0.003,
        max_iter=epochs,
        random_state=problem.seed,
    )
    network.fit(problem.matrix.for_library(), problem.values)
    (inner, outer), (inner_bias, outer_bias) = network.coefs_, network.intercepts_
    hidden = Function("relu", Linear(inner, inner_bias))
    if problem.classes:
        return Function("softmax", Chain(hidden, Linear(*for_each_class(outer, outer_bias))))
    return Chain(hidden, Linear(outer, outer_bias))
