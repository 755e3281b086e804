"""The table of learners. Each fits a `Problem` with a library, and returns a plain `Predictor`.

The modules `selection` and `hierarchy` wrap any learner, and `folds` keeps groups of rows together.
"""

from typing import NamedTuple

from prosa.errors import InputError
from prosa.learners import auto, linear, network, rules, stacking, svm, trees
from prosa.learners.problem import Fit, fit_constant, on_common_ngrams

__all__ = ["LEARNERS", "learner_name"]


class Learner(NamedTuple):
    fit: Fit
    #: Whether it predicts numbers. If not, it takes the levels of an ordinal scale as classes.
    regresses: bool = True
    boosts: bool = False  # With LightGBM.


LEARNERS = {
    "auto": Learner(auto.fit, boosts=True),
    "svm-linear": Learner(svm.linear_machine(one_vs_all=False)),
    "svm-linear-ova": Learner(svm.linear_machine(one_vs_all=True)),
    "svm-rbf": Learner(on_common_ngrams(svm.rbf_machine(one_vs_all=False))),
    "svm-rbf-ova": Learner(on_common_ngrams(svm.rbf_machine(one_vs_all=True))),
    "forest": Learner(trees.fit_forest),
    "boosting": Learner(trees.fit_boosting, boosts=True),
    "bagging": Learner(on_common_ngrams(trees.fit_bagging)),
    "stacking": Learner(stacking.fit, boosts=True),
    "tree": Learner(trees.fit_tree),
    "maxent": Learner(linear.fit_maximum_entropy, regresses=False),
    "neural": Learner(on_common_ngrams(network.fit)),
    "naive-bayes": Learner(linear.fit_naive_bayes, regresses=False),
    "lda": Learner(on_common_ngrams(linear.fit_discriminant), regresses=False),
    "ripper": Learner(on_common_ngrams(rules.fit), regresses=False),
    "ridge": Learner(linear.fit_ridge),
    "majority": Learner(fit_constant),
}
_OTHER_NAMES = {
    "svm": "svm-rbf",
    "svm-ova": "svm-rbf-ova",
    "random-forest": "forest",
    "lightgbm": "boosting",
    "decision-tree": "tree",
    "logistic": "maxent",
    "mlp": "neural",
    "jrip": "ripper",
}


def learner_name(written: str) -> str:
    """The key in `LEARNERS` of a name that a user wrote.

    >>> learner_name("Random_Forest")
    'forest'
    """
    name = written.strip().lower().replace("_", "-")
    name = _OTHER_NAMES.get(name, name)
    if name not in LEARNERS:
        raise InputError(f"unknown learner '{written}': use one of {', '.join(LEARNERS)}")
    return name
