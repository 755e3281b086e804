"""Hierarchical classification: a tree of classes with a learner at each node.

A class's probability is the product of the probabilities along its path.
"""

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prosa.corpus.numbers import class_key
from prosa.errors import InputError
from prosa.learners import LEARNERS, learner_name
from prosa.learners.problem import MOST_DENSE_NGRAMS, Problem, fit_any
from prosa.model.predictors import Chain, Constant, Function, Predictor, Sum, linear
from prosa_kernels.jit import Array

AUTO = "auto"
_MOST_SEARCHED = 7  # Classes. Seven in a row make 132 trees of 56 distinct nodes.
_MOST_UNORDERED = 4


class Node(NamedTuple):
    """A class, or a choice between `children`."""

    classes: tuple[int, ...]
    children: tuple["Node", ...] = ()
    learner: str | None = None

    def nodes(self) -> Iterator["Node"]:
        if self.children:
            yield self
            for child in self.children:
                yield from child.nodes()

    def written(self, names: list[str], outermost: bool = True) -> str:
        if not self.children:
            return names[self.classes[0]]
        inside = ",".join(child.written(names, False) for child in self.children)
        return f"{self.learner}:({inside})" if self.learner else inside if outermost else f"({inside})"


def _parent(children: list[Node], learner: str | None = None) -> Node:
    if len(children) == 1:
        return children[0]._replace(learner=children[0].learner or learner)
    return Node(tuple(label for child in children for label in child.classes), tuple(children), learner)


def parse_hierarchy(written: str, classes: list[str]) -> Node | None:
    """From `low,(middle,high)` or `lda:(low,svm:(middle,high))`. None for AUTO."""
    if len(classes) < 3:
        raise InputError(
            "--hierarchy needs a label of three or more classes or levels: make them with --classes"
        )
    if written.strip().lower() == AUTO:
        if len(classes) > _MOST_SEARCHED:
            raise InputError(
                f"--hierarchy auto searches at most {_MOST_SEARCHED} classes: write the tree out"
            )
        return None
    wrong = InputError(
        f'cannot read --hierarchy {written}: name each of {", ".join(classes)} once, as in "a,(b,c)" '
        'or "a,svm:(b,c)"'
    )
    numbers = {class_key(name): number for number, name in enumerate(classes)}
    open_nodes: list[tuple[str | None, list[Node]]] = [(None, [])]
    for piece in filter(None, map(str.strip, re.findall(r"[^(),]*\(|\)|[^(),]+", written))):
        if piece.endswith("("):
            learner = piece[:-1].strip().removesuffix(":")
            open_nodes.append((learner_name(learner) if learner else None, []))
        elif piece == ")" and len(open_nodes) > 1 and open_nodes[-1][1]:
            name, children = open_nodes.pop()
            open_nodes[-1][1].append(_parent(children, name))
        elif class_key(piece) in numbers:
            open_nodes[-1][1].append(Node((numbers.pop(class_key(piece)),)))
        else:
            raise wrong
    if numbers or len(open_nodes) > 1:
        raise wrong
    return _parent(open_nodes[0][1])


def _fit_node(node: Node, learner: str, problem: Problem) -> Predictor:
    """The log probability of the branch that each class is on, and 0 for classes outside this node."""
    branches = np.zeros((len(node.children), problem.classes))
    for branch, child in enumerate(node.children):
        branches[branch, list(child.classes)] = 1
    below = problem.take(np.flatnonzero(np.isin(problem.values, node.classes)))
    if len(below):
        below = below.relabel(branches.argmax(axis=0)[below.values], len(branches))
        ordered = problem.ordered and list(node.classes) == sorted(node.classes)
        choice = fit_any(LEARNERS[node.learner or learner].fit, dataclasses.replace(below, ordered=ordered))
    else:
        choice = Constant(np.full(len(branches), 1 / len(branches)))
    return Chain(Function("log", choice), linear(branches))


def fit_hierarchy(tree: Node, learner: str, problem: Problem) -> Predictor:
    return Function("softmax", Sum([_fit_node(node, learner, problem) for node in tree.nodes()]))


def _binary_trees(classes: tuple[int, ...], in_order: bool) -> Iterator[Node]:
    if len(classes) == 1:
        yield Node(classes)
    for size in range(len(classes) - 1):
        for others in [classes[1 : size + 1]] if in_order else itertools.combinations(classes[1:], size):
            first = (classes[0], *others)
            second = tuple(label for label in classes if label not in first)
            for pair in itertools.product(_binary_trees(first, in_order), _binary_trees(second, in_order)):
                yield _parent(list(pair))


def _class_order(problem: Problem) -> tuple[int, ...]:
    """Classes along the main axis of their mean rows, so that those alike are neighbours."""
    table = problem.matrix.to_array(problem.matrix.commonest(MOST_DENSE_NGRAMS))
    means = problem.responses.T @ table / np.maximum(problem.responses.sum(axis=0), 1)[:, None]
    means -= means.mean(axis=0)
    return tuple(np.argsort(np.linalg.eigh(means @ means.T).eigenvectors[:, -1], kind="stable").tolist())


def choose_hierarchy(learner: str, problem: Problem) -> Node:
    """The binary tree that is most accurate on inner folds. Trees share the fits of their common nodes."""
    every_way = not problem.ordered and problem.classes <= _MOST_UNORDERED
    order = tuple(range(problem.classes)) if problem.ordered or every_way else _class_order(problem)
    fold_of = problem.inner_folds(3)

    @functools.cache
    def held_out(first: frozenset[int], second: frozenset[int]) -> Array:
        node = _parent([Node(tuple(sorted(first))), Node(tuple(sorted(second)))])
        outputs = np.empty((len(problem), problem.classes))
        for fold in np.unique(fold_of):
            rows = np.flatnonzero(fold_of == fold)
            predictor = _fit_node(node, learner, problem.take(np.flatnonzero(fold_of != fold)))
            outputs[rows] = predictor(problem.matrix.take_rows(rows))
        return outputs

    def merit(tree: Node) -> tuple[float, float]:
        logs = np.sum(
            [held_out(*(frozenset(child.classes) for child in node.children)) for node in tree.nodes()],
            axis=0,
        )
        return (logs.argmax(axis=1) == problem.values).mean(), (logs * problem.responses).sum()

    return max(_binary_trees(order, not every_way), key=merit)
