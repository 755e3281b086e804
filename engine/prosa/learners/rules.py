"""RIPPER rule lists (Cohen 1995), learnt by the wittgenstein library."""

import threading

import numpy as np

from prosa.learners.problem import Problem
from prosa.learners.trees import Tree, join_trees
from prosa.model.predictors import Predictor
from prosa_kernels.jit import Array
from prosa_kernels.learn.cfs import information_gain
from prosa_kernels.learn.discretise import discretise

# The library is plain Python, and its time grows with conditions x rows x rules.
_MOST_COLUMNS = 30
_MOST_ROWS = 4000
_MOST_RULES = 15  # For each class.
#: It draws from the `random` module's one generator.
_LIBRARY = threading.Lock()

#: Each condition is a test's position, and whether the value must be above its threshold.
Rule = list[tuple[int, bool]]


def _tests(table: Array, labels: Array) -> tuple[Array, Array]:
    """The columns and thresholds that rules may test. The library itself only tests for equality."""
    bins = discretise(table, labels)
    best = np.argsort(-information_gain(bins, labels), kind="stable")[:_MOST_COLUMNS]
    pairs = [(column, cut) for column in best for cut in bins.cuts[column, : bins.sizes[column] - 1]]
    columns, thresholds = np.reshape(pairs, (-1, 2)).T
    return columns.astype(np.int64), thresholds


def _learn_rules(above: Array, positive: Array, seed: int) -> list[Rule]:
    import pandas as pd
    from wittgenstein import RIPPER

    if positive.all() or not positive.any() or not above.shape[1]:
        return []
    frame = pd.DataFrame(above.astype(np.int64), columns=[str(test) for test in range(above.shape[1])])
    ripper = RIPPER(max_rules=_MOST_RULES, n_discretize_bins=None, random_state=seed)
    with _LIBRARY:
        ripper.fit(frame, positive.astype(np.int64), pos_class=1)
    rules = ([(int(test.feature), bool(test.val)) for test in rule.conds] for rule in ripper.ruleset_.rules)
    return [rule for rule in rules if rule]


def fit(problem: Problem) -> Predictor:
    """Rules for each class from the rarest up, on the rows that earlier rules left; then a default."""
    table, labels = problem.matrix.to_array(), problem.values
    columns, thresholds = _tests(table, labels)
    above = table[:, columns] > thresholds
    left = np.arange(len(labels))
    tests: list[int] = []
    counts: list[Array] = []
    links = []
    for label in np.argsort(np.bincount(labels), kind="stable")[:-1]:
        rows = np.random.default_rng(problem.seed).permutation(left)[:_MOST_ROWS]
        for rule in _learn_rules(above[rows], labels[rows] == label, problem.seed):
            covered = np.all([above[left, test] == wanted for test, wanted in rule], axis=0)
            next_rule = len(tests) + len(rule)
            for test, wanted in rule:
                tests.append(test)
                onward = len(tests) if len(tests) < next_rule else ~len(counts)
                links.append((next_rule, onward) if wanted else (onward, next_rule))
            counts.append(np.bincount(labels[left[covered]], minlength=problem.classes))
            left = left[~covered]
    counts.append(np.bincount(labels[left], minlength=problem.classes))
    smoothed = np.array(counts) + problem.responses.mean(axis=0)
    ends = np.array(links, np.int64)
    ends[ends == len(tests)] = -len(counts)
    leaves = smoothed / smoothed.sum(axis=1, keepdims=True)
    return join_trees([Tree(columns[tests], thresholds[tests], ends, leaves)])
