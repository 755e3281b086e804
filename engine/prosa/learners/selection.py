"""Feature selection, always on one training set. A selection is steps joined by `+`, such as `prune+cfs`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from prosa.corpus.numbers import to_number
from prosa.errors import InputError
from prosa.features import Features
from prosa.learners.folds import stratify
from prosa.learners.problem import MOST_DENSE_NGRAMS, Problem
from prosa.learners.svm import linear_weights
from prosa_kernels.jit import Array
from prosa_kernels.learn.cfs import information_gain, select_subset
from prosa_kernels.learn.discretise import discretise

_USUAL_COUNT = 30
_NGRAM_LIMIT, _INDEX_LIMIT = 0.65, 0.85  # The literary study's.
_CLASSES_OF_NUMBERS = 5
_ELIMINATED = 0.25  # Of the remaining columns, in each round of SVM ranking.


class Step(NamedTuple):
    method: str
    amount: float | None = None  # A correlation, or a number of columns.
    names: tuple[str, ...] = ()


def parse_selection(written: str) -> list[Step]:
    steps = []
    for step in written.split("+"):
        method, _, argument = (part.strip() for part in step.partition(":"))
        method, amount = method.lower(), to_number(argument)
        if method == "manual" and argument:
            steps.append(Step(method, names=tuple(name.strip() for name in argument.split(","))))
        elif method in _METHODS and (not argument or _suits(method, amount)):
            steps.append(Step(method, amount))
        elif method != "none" or argument:
            raise InputError(
                f"cannot read --select {step}: use none, prune[:0.85], infogain[:30], svm[:30], "
                "intersection[:30], cfs or manual:NAME,NAME, joined by + to apply several in turn"
            )
    return steps


def _suits(method: str, amount: float | None) -> bool:
    if amount is None or method == "cfs":
        return False
    return 0 < amount < 1 if method == "prune" else amount >= 1 and amount.is_integer()


def _is_named(column: str, names: tuple[str, ...]) -> bool:
    """`age` names `extra:age`, `scene` each `extra:scene=...`, and `hare` names `unigram:hare`."""
    return column in names or column.partition(":")[2].partition("=")[0] in names


def unknown_names(step: Step, features: Features) -> list[str]:
    """Those of a manual step's names that are neither a dense column nor an n-gram of these features."""
    spellings = {name: name.partition(":")[2] or name for name in step.names}
    known = {
        spelling
        for ngrams in features.ngrams.values()
        for spelling in ngrams.names.filter(ngrams.names.is_in([*spellings.values()]))
    }
    return [
        name
        for name in step.names
        if spellings[name] not in known and not any(_is_named(column, (name,)) for column in features.names)
    ]


def select(steps: list[Step], problem: Problem, names: list[str]) -> Array:
    """The ascending columns that are left."""
    columns = np.arange(problem.matrix.width)
    for step in steps:
        if step.method == "manual":
            columns = columns[[_is_named(names[column], step.names) for column in columns]]
        elif len(columns):
            columns = columns[problem.matrix.take_columns(columns).commonest(MOST_DENSE_NGRAMS)]
            columns = columns[np.sort(_METHODS[step.method](problem.narrow(columns), step.amount))]
    return columns


def _labels(problem: Problem) -> Array:
    return problem.values if problem.classes else stratify(problem.values, _CLASSES_OF_NUMBERS)


def _prune(problem: Problem, limit: float | None) -> Array:
    """Within each block, drop a column that correlates above the limit with an earlier one that stays."""
    kept = []
    for owner in np.unique(problem.owners):
        columns = np.flatnonzero(problem.owners == owner)
        table = problem.matrix.to_array(columns)
        table -= table.mean(axis=0)
        table /= np.maximum(np.linalg.norm(table, axis=0), 1e-12)
        usual = _INDEX_LIMIT if columns[0] < problem.matrix.dense_width else _NGRAM_LIMIT
        twins, stays = np.abs(table.T @ table) > (limit or usual), np.ones(len(columns), bool)
        for column in range(len(columns)):
            if stays[column]:
                stays[column + 1 :] &= ~twins[column, column + 1 :]
        kept.append(columns[stays])
    return np.concatenate(kept)


def _by_information(problem: Problem, count: float | None) -> Array:
    """Those of most information gain, among those that have any."""
    labels = _labels(problem)
    gains = information_gain(discretise(problem.matrix.to_array(), labels), labels)
    best = np.argsort(-gains, kind="stable")[: int(count or _USUAL_COUNT)]
    return best[gains[best] > 0]


def _by_svm(problem: Problem, count: float | None) -> Array:
    """Recursive elimination of the columns with the least squared weights (Guyon et al. 2002)."""
    columns, wanted = np.arange(problem.matrix.width), int(count or _USUAL_COUNT)
    if problem.classes:
        present, values = np.unique(problem.values, return_inverse=True)
        problem = problem.relabel(values, len(present))
    while len(columns) > wanted and problem.classes != 1:
        weights = np.square(linear_weights(problem.narrow(columns), one_vs_all=True).weights).sum(axis=1)
        remaining = max(wanted, int(len(columns) * (1 - _ELIMINATED)))
        columns = np.sort(columns[np.argsort(-weights, kind="stable")[:remaining]])
    return columns


def _by_both(problem: Problem, count: float | None) -> Array:
    return np.intersect1d(_by_information(problem, count), _by_svm(problem, count))


def _by_merit(problem: Problem, _: float | None) -> Array:
    labels = _labels(problem)
    return select_subset(discretise(problem.matrix.to_array(), labels), labels)


_METHODS: dict[str, Callable[[Problem, float | None], Array]] = {
    "prune": _prune,
    "infogain": _by_information,
    "svm": _by_svm,
    "intersection": _by_both,
    "cfs": _by_merit,
}
