"""Fitting candidates to one training set: features, then a matrix, then a predictor."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prosa.features import Features, fit_design
from prosa.labels.scale import Scale
from prosa.learners import LEARNERS
from prosa.learners.hierarchy import choose_hierarchy, fit_hierarchy, parse_hierarchy
from prosa.learners.problem import Problem, fit_any
from prosa.learners.selection import parse_selection, select
from prosa.model.predictors import Beside, Chain, Constant, Function, Narrowed, Predictor, linear
from prosa.model.trained import Head
from prosa.training.candidates import Candidate
from prosa.training.targets import Target
from prosa_kernels.jit import Array

_FEWEST_INNER_GROUPS = 3


class Fitted(NamedTuple):
    """One candidate, fitted to one training set."""

    #: None once a fold's head has been tested and is no longer needed.
    head: Head | None
    #: The features and the tree of classes that were chosen, if the candidate chooses any.
    selected: list[str] | None
    hierarchy: str | None
    #: The head's outputs for the rows that were held out, if any were.
    outputs: Array | None


def fit_candidates(
    features: Features, target: Target, candidates: list[Candidate], members: Array, held: Array
) -> Iterator[Fitted]:
    """Fit each candidate to the `members` of `target`, and apply it to the rows `held` out.

    Both are positions in the target. The candidates must differ only in their learner and hierarchy, since
    one design and one selection serve them all.
    """
    first, scale = candidates[0], target.scale
    rows, values = target.rows[members], target.values[members]
    writers, groups = target.writers[members], target.groups[members]
    design, owners = fit_design(features, first.blocks, rows, writers, groups, first.min_count)
    problem = Problem(
        matrix=design.matrix(features, rows),
        owners=owners,
        values=values.astype(np.int64) if scale.classes else values,
        classes=len(scale.classes),
        ordered=scale.task == "ordinal",
        groups=groups if len(np.unique(groups)) >= _FEWEST_INNER_GROUPS else writers,
        seed=first.seed,
    )
    columns, selected = None, None
    if steps := parse_selection(first.select):
        names = design.names
        columns = select(steps, problem, names)
        problem, selected = problem.narrow(columns), [names[column] for column in columns]
    # This comes after selection, which copies would mislead. A copy keeps its group, and so its inner fold.
    if first.balance:
        problem = problem.take(_balanced(scale.level_of(problem.values), first.seed))
    for candidate in candidates:
        predictor, hierarchy = _fit_predictor(candidate, scale, problem)
        predictor = predictor if columns is None else Narrowed(columns, predictor)
        head = Head(target.label, target.by, scale, design, predictor)
        yield Fitted(
            head, selected, hierarchy, head.outputs(features, target.rows[held]) if len(held) else None
        )


def _fit_predictor(candidate: Candidate, scale: Scale, problem: Problem) -> tuple[Predictor, str | None]:
    """The predictor, and its tree of classes as a user would write it."""
    learner, hierarchy, written = candidate.learner, candidate.hierarchy, None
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
    return predictor, written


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
