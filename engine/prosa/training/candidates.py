"""A candidate is everything that is fitted: vocabulary, scaling, selection, balancing and the learner."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prosa.errors import InputError
from prosa.features.design import fit_design
from prosa.features.features import Features
from prosa.labels.cells import sample
from prosa.learners import LEARNERS
from prosa.learners.hierarchy import choose_hierarchy, fit_hierarchy, parse_hierarchy
from prosa.learners.problem import Problem, fit_any
from prosa.learners.selection import is_named, parse_selection, select
from prosa.model.predictors import Beside, Chain, Constant, Function, Narrowed, Predictor, linear
from prosa.model.trained import Head
from prosa.training.examples import Target
from prosa_kernels.jit import Array

_FEWEST_INNER_GROUPS = 3


@dataclass(frozen=True)
class Preparation:
    """The part of a candidate that comes before the learner, and that learners can share."""

    blocks: tuple[str, ...]
    select: str = "none"
    balance: bool = False
    min_count: int = 10
    seed: int = 0


@dataclass(frozen=True)
class Candidate:
    learner: str
    blocks: tuple[str, ...]
    select: str = "none"
    hierarchy: str | None = None
    balance: bool = False
    min_count: int = 10
    seed: int = 0

    @property
    def preparation(self) -> Preparation:
        return Preparation(self.blocks, self.select, self.balance, self.min_count, self.seed)

    def describe(self) -> dict[str, str | bool | None]:
        return {
            "learner": self.learner,
            "features": ",".join(self.preparation.blocks),
            "select": self.preparation.select,
            "hierarchy": self.hierarchy,
            "balance": self.preparation.balance,
        }

    def check(self, target: Target, features: Features) -> None:
        """Refuse before any fitting what cannot work."""
        if not len(target.scale.levels):
            obstacles = {
                f"--learner {self.learner}": not LEARNERS[self.learner].regresses,
                "--balance": self.preparation.balance,
                "--hierarchy": self.hierarchy,
            }
            for option in (option for option, given in obstacles.items() if given):
                raise InputError(
                    f"{target.title} is continuous, and {option} is for classes: drop it, or bin the label "
                    'with --classes "low=..3,high=3.01.."'
                )
        if self.hierarchy:
            parse_hierarchy(self.hierarchy, target.scale.level_names)
        for step in parse_selection(self.preparation.select):
            words = {
                name
                for ngrams in features.ngrams.values()
                for name in ngrams.names.filter(ngrams.names.is_in([*map(_bare, step.names)]))
            }
            unknown = [
                name
                for name in step.names
                if _bare(name) not in words
                and not any(is_named(column, (name,)) for column in features.names)
            ]
            if unknown:
                raise InputError(
                    f"--select manual names {sample(unknown)}, which is no index, --extra column or common "
                    "word of this run: `prosa indices` lists the indices"
                )


def _bare(name: str) -> str:
    return name.partition(":")[2] or name


class Fitted(NamedTuple):
    head: Head
    selected: list[str] | None
    hierarchy: str | None


class Prepared:
    """One training set, ready for any learner. Only `members`, positions in the target, are read."""

    def __init__(self, features: Features, target: Target, members: Array, preparation: Preparation) -> None:
        self._target = target
        rows, values = target.rows[members], target.values[members]
        writers, groups = target.writers[members], target.groups[members]
        self._design, owners = fit_design(
            features, preparation.blocks, rows, writers, groups, preparation.min_count
        )
        if len(np.unique(groups)) < _FEWEST_INNER_GROUPS:
            groups = writers
        scale = target.scale
        values = values.astype(np.int64) if scale.classes else values
        matrix = self._design.matrix(features, rows)
        problem = Problem(
            matrix, owners, values, len(scale.classes), scale.task == "ordinal", groups, preparation.seed
        )
        self._columns, self._selected = None, None
        if steps := parse_selection(preparation.select):
            names = self._design.names
            self._columns = select(steps, problem, names)
            self._selected = [names[column] for column in self._columns]
            problem = problem.narrow(self._columns)
        # After selection, which copies would mislead. A copy keeps its group, and so its inner fold.
        self._problem = (
            problem.take(_balanced(scale.level_of(values), preparation.seed))
            if preparation.balance
            else problem
        )

    def fit(self, learner: str, hierarchy: str | None) -> Fitted:
        scale, problem, written = self._target.scale, self._problem, None
        by_levels = not scale.classes and (hierarchy or not LEARNERS[learner].regresses)
        if by_levels:
            problem = problem.relabel(scale.level_of(problem.values), len(scale.levels))
        if hierarchy:
            tree = parse_hierarchy(hierarchy, scale.level_names) or choose_hierarchy(learner, problem)
            predictor, written = fit_hierarchy(tree, learner, problem), tree.written(scale.level_names)
        else:
            predictor = fit_any(LEARNERS[learner].fit, problem)
        if by_levels:
            predictor = _on_scale(predictor, scale.levels)
        elif learner == "majority" and not scale.classes and scale.step:
            commonest = scale.levels[np.bincount(scale.level_of(problem.values)).argmax()]
            predictor = Constant(np.array([problem.values.mean(), commonest]))
        if self._columns is not None:
            predictor = Narrowed(self._columns, predictor)
        return Fitted(
            Head(self._target.label, self._target.by, scale, self._design, predictor), self._selected, written
        )


def _on_scale(probabilities: Predictor, levels: Array) -> Predictor:
    """The expected level as the estimate, and the likeliest as the score."""
    values = linear(levels[:, None])
    return Chain(
        probabilities, Beside([values, Chain(Function("largest", linear(np.eye(len(levels)))), values)])
    )


def _balanced(labels: Array, seed: int) -> Array:
    """Rows, with those of each class repeated until it is as large as the largest."""
    generator, largest = np.random.default_rng(seed), np.bincount(labels).max()
    repeated = [
        np.resize(generator.permutation(np.flatnonzero(labels == label)), largest)
        for label in np.unique(labels)
    ]
    return np.sort(np.concatenate(repeated))
