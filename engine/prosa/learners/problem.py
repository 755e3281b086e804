"""What a learner is given: one training set, and the means to validate inside it."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from prosa.features import Matrix
from prosa.learners import folds
from prosa.model.predictors import Chain, Constant, Narrowed, Predictor, linear
from prosa_kernels.jit import Array

#: Methods that need every cell in memory see this many n-grams at most: those in most rows.
MOST_DENSE_NGRAMS = 2000


@dataclass(frozen=True)
class Problem:
    """One training set. `owners` has an entry for each column, and `values` and `groups` for each row."""

    matrix: Matrix
    owners: Array  # The block or n-gram kind of each column.
    values: Array  # Class numbers, or numbers.
    classes: int  # 0 for numbers.
    ordered: bool
    groups: Array
    seed: int

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Array) -> "Problem":
        matrix = self.matrix.take_rows(rows)
        return dataclasses.replace(self, matrix=matrix, values=self.values[rows], groups=self.groups[rows])

    def narrow(self, columns: Array) -> "Problem":
        return dataclasses.replace(
            self, matrix=self.matrix.take_columns(columns), owners=self.owners[columns]
        )

    def relabel(self, values: Array, classes: int) -> "Problem":
        return dataclasses.replace(self, values=values, classes=classes)

    @property
    def responses(self) -> Array:
        """What outputs should be: (rows, classes) of 0 and 1, or (rows, 1)."""
        return np.eye(self.classes)[self.values] if self.classes else self.values[:, None]

    def inner_folds(self, most: int) -> Array:
        """Each row's fold. Groups stay whole here too, unless there is only one."""
        groups = self.groups if self.groups.min() < self.groups.max() else np.arange(len(self))
        strata = self.values if self.classes else folds.stratify(self.values)
        return folds.assign(strata, groups, min(most, len(np.unique(groups))), self.seed)


#: Gives class probabilities, or an estimate. It may count on all classes being present, on numbers having
#: mean 0 and SD 1, and on there being a column: `fit_any` sees to that.
Fit = Callable[[Problem], Predictor]


def fit_constant(problem: Problem) -> Predictor:
    return Constant(problem.responses.mean(axis=0))


def fit_any(fit: Fit, problem: Problem) -> Predictor:
    """`fit` on whatever a fold leaves: absent classes, one value, no column."""
    present, numbers = np.unique(problem.values, return_inverse=True)
    if len(present) < 2 or not problem.matrix.width:
        return fit_constant(problem)
    if not problem.classes:
        mean, spread = problem.values.mean(), problem.values.std()
        inner = fit(problem.relabel((problem.values - mean) / spread, 0))
        return Chain(inner, linear(spread * np.eye(inner.check(problem.matrix.width)), mean))
    if len(present) < problem.classes:
        return Chain(fit(problem.relabel(numbers, len(present))), linear(np.eye(problem.classes)[present]))
    return fit(problem)


def on_common_ngrams(fit: Fit) -> Fit:
    def fit_narrow(problem: Problem) -> Predictor:
        if problem.matrix.sparse_width <= MOST_DENSE_NGRAMS:
            return fit(problem)
        columns = problem.matrix.commonest(MOST_DENSE_NGRAMS)
        return Narrowed(columns, fit(problem.narrow(columns)))

    return fit_narrow


def held_out(fit: Fit, problem: Problem, most: int = 3, enough: int | None = None) -> tuple[Array, Array]:
    """Rows, and their outputs from fits on other inner folds. Stops once it has `enough` rows."""
    fold_of = problem.inner_folds(most)
    rows: list[Array] = []
    outputs = []
    for fold in np.unique(fold_of):
        rows.append(np.flatnonzero(fold_of == fold))
        predictor = fit_any(fit, problem.take(np.flatnonzero(fold_of != fold)))
        outputs.append(predictor(problem.matrix.take_rows(rows[-1]))[:, : problem.classes or 1])
        if enough is not None and sum(map(len, rows)) >= enough:
            break
    order = np.argsort(np.concatenate(rows))
    return np.concatenate(rows)[order], np.concatenate(outputs)[order]
