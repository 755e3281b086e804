"""Decision trees: alone, bagged, as a random forest, and boosted."""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from prosa.corpus.messages import first_line
from prosa.errors import InputError
from prosa.learners.problem import Problem
from prosa.model.predictors import Function, Predictor, Trees
from prosa_kernels.jit import Array

_MOST_SAMPLED_ROWS = 10_000  # For one tree of an ensemble, which bounds its time and its size.


class Tree(NamedTuple):
    """Links are as in the kernel's `Nodes`, but count within this tree, whose root is its first test."""

    column: Array
    threshold: Array
    links: Array
    leaves: Array


def join_trees(trees: list[Tree]) -> Trees:
    links, roots, tests, leaves = [], [], 0, 0
    for tree in trees:
        links.append(np.where(tree.links < 0, tree.links - leaves, tree.links + tests).reshape(-1, 2))
        roots.append(tests if len(tree.column) else ~leaves)
        tests, leaves = tests + len(tree.column), leaves + len(tree.leaves)
    inputs, column = np.unique(np.concatenate([tree.column for tree in trees]), return_inverse=True)
    # Rounded down, so that each float32 falls on the same side as it did of the library's float64.
    exact = np.concatenate([tree.threshold for tree in trees])
    threshold = exact.astype(np.float32)
    threshold = np.where(threshold > exact, np.nextafter(threshold, -np.inf), threshold)
    values = np.concatenate([tree.leaves for tree in trees])
    return Trees(inputs, column, threshold, np.concatenate(links), np.array(roots), values)


def from_scikit_learn(estimators: list[Any]) -> Trees:
    """The mean of fitted trees."""
    trees = []
    for tree in (estimator.tree_ for estimator in estimators):
        is_test = tree.children_left >= 0
        numbers = np.where(is_test, np.cumsum(is_test) - 1, -np.cumsum(~is_test))
        links = numbers[np.column_stack([tree.children_left, tree.children_right])[is_test]]
        leaves = tree.value[~is_test, 0] / len(estimators)
        trees.append(Tree(tree.feature[is_test], tree.threshold[is_test], links, leaves))
    return join_trees(trees)


def read_booster(booster: Any) -> list[Tree]:
    """A booster's trees, read from its text format. Its input must have had no nulls."""
    outputs, trees = booster.num_model_per_iteration(), []
    for number, section in enumerate(booster.model_to_string().split("\nTree=")[1:]):
        lines = (line.partition("=") for line in section.partition("\n\n")[0].splitlines())
        fields = {name: values.split() for name, _, values in lines}
        links = np.array([fields["left_child"], fields["right_child"]], np.int64).T
        leaves = np.outer(np.array(fields["leaf_value"], float), np.eye(outputs)[number % outputs])
        column, threshold = np.array(fields["split_feature"], np.int64), np.array(fields["threshold"], float)
        trees.append(Tree(column, threshold, links, leaves))
    return trees


def fit_tree(problem: Problem) -> Predictor:
    settings = {"min_samples_leaf": max(2, len(problem) // 200), "random_state": problem.seed}
    if problem.classes:
        tree = DecisionTreeClassifier(criterion="entropy", ccp_alpha=4 / len(problem), **settings)
    else:
        tree = DecisionTreeRegressor(ccp_alpha=4 / len(problem), **settings)
    return from_scikit_learn([tree.fit(problem.matrix.for_library(), problem.values)])


def _fit_ensemble(problem: Problem, trees: int, candidates: str | None) -> Predictor:
    forest = (RandomForestClassifier if problem.classes else RandomForestRegressor)(
        trees,
        max_features=candidates,
        min_samples_leaf=1 if problem.classes and candidates else 3,
        max_samples=min(len(problem), _MOST_SAMPLED_ROWS),
        random_state=problem.seed,
    )
    return from_scikit_learn(forest.fit(problem.matrix.for_library(), problem.values).estimators_)


def fit_forest(problem: Problem) -> Predictor:
    return _fit_ensemble(problem, 200, "sqrt")


def fit_bagging(problem: Problem) -> Predictor:
    """Trees on bootstrap samples, each free to test any column."""
    return _fit_ensemble(problem, 25, None)


def load_lightgbm() -> ModuleType:
    """On demand, because its wheels need an OpenMP library that a fresh system may lack."""
    try:
        import lightgbm
    except (ImportError, OSError) as error:
        raise InputError(
            f"LightGBM cannot be loaded ({first_line(error)}), and the learners auto, boosting and stacking "
            "need it: install OpenMP (`brew install libomp` on a Mac, `apt install libgomp1` on Debian), "
            "or use --learner ridge"
        ) from None
    return lightgbm


def booster_settings(rows: int, seed: int) -> dict[str, Any]:
    return {
        "min_data_in_leaf": int(np.clip(rows // 25, 2, 20)),
        "max_bin": 63,
        "lambda_l2": 1.0,
        "use_missing": False,
        "seed": seed,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }


def fit_boosting(problem: Problem) -> Predictor:
    lightgbm, settings = load_lightgbm(), booster_settings(len(problem), problem.seed)
    settings |= {"learning_rate": 0.06, "num_leaves": 15, "feature_fraction": 0.5}
    if problem.classes:
        settings |= {"objective": "multiclass", "num_class": problem.classes}
    booster = lightgbm.train(settings, lightgbm.Dataset(problem.matrix.for_library(), problem.values), 150)
    margins = join_trees(read_booster(booster))
    return Function("softmax", margins) if problem.classes else margins
