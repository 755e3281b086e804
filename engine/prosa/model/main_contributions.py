"""Each text's largest contributions and the sums of its groups, without a row of every n-gram."""

from typing import NamedTuple

import numpy as np

from prosa.features import Features
from prosa.model.contributions import Attributed, Groups, attribute
from prosa.model.trained import Head
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn.shares import Largest, LinearColumns, find_largest, sum_groups
from prosa_kernels.learn.sparse import sealed

_ROUNDING = 1 + 1e-9  # Keeps a bound above what it bounds.


class Main(NamedTuple):
    #: (rows, top), the largest first. A row that has fewer is filled up with shares of 0.
    largest: Largest
    #: (rows, groups).
    sums: Array


class Ranker:
    """Finds the `Main` of one head's rows. Any one row shows which n-grams the head reads only linearly."""

    def __init__(self, head: Head, features: Features, reference: Array, row: Array, top: int) -> None:
        design, terms = head.design, next(attribute(head, features, reference, row, 0)).terms
        self.groups, self._edge = Groups(design), len(design.dense_names)
        edge, is_nameable = self._edge, design.nameable
        self._top = max(min(top, int(is_nameable.sum())), 1)
        is_direct = np.arange(len(reference)) < edge
        for term in terms:
            is_direct[term.columns] |= term.weights is None
        #: The shares of these columns are worked out one by one.
        self._direct = np.flatnonzero(is_direct)
        #: The values that it holds for each row.
        self.width = len(self._direct) + self._top
        self._named = np.flatnonzero(is_nameable[self._direct])
        self._members = np.eye(len(self.groups.names))[self.groups.of_columns[self._direct]]
        self._linear_terms = [
            at
            for at, term in enumerate(terms)
            if term.weights is not None and not is_direct[term.columns].all()
        ]
        blocks = [np.zeros((len(reference), 0))]
        for at in self._linear_terms:
            blocks.append(np.zeros((len(reference), terms[at].factors.shape[1])))
            blocks[-1][terms[at].columns] = terms[at].weights
        weights, usual = (np.hstack(blocks) * ~is_direct[:, None])[edge:], reference[edge:].astype(np.float64)
        lengths = np.linalg.norm(weights, axis=1)
        reach, is_listed = np.abs(usual) * lengths * _ROUNDING, is_nameable[edge:] & (lengths > 0)
        listed = np.flatnonzero(is_listed)
        order = listed[np.argsort(-reach[listed])]
        self._linear = LinearColumns(*map(frozen, (usual, weights, order, reach, is_listed)))
        self._of_ngrams = frozen(self.groups.of_columns[edge:])
        self._of_reference = np.zeros((weights.shape[1], len(self.groups.names)))
        for sums, factor in zip(self._of_reference, weights.T, strict=True):
            sums += np.bincount(self._of_ngrams, usual * factor, len(sums))

    def __call__(self, part: Attributed) -> Main:
        rows, ngrams = len(part.rows), sealed(part.inputs.matrix.sparse)
        values, shares = part.on(self._direct)
        factors = np.hstack([np.zeros((rows, 0)), *(part.terms[at].factors for at in self._linear_terms)])
        factors = frozen(np.ascontiguousarray(factors))
        sums = shares @ self._members - factors @ self._of_reference
        sum_groups(ngrams, self._of_ngrams, self._linear, factors, sums)
        found = Largest(*(np.zeros((rows, self._top), kind) for kind in (np.float64, np.int64, np.float64)))
        shares, values, named = (
            frozen(each.take(self._named, axis=-1)) for each in (shares, values, self._direct)
        )
        last_row = np.full(len(self._of_ngrams), -1, np.int32)
        find_largest(shares, values, named, ngrams, self._edge, self._linear, factors, last_row, found)
        order = np.lexsort((found.columns, -np.abs(found.shares)))
        return Main(Largest(*(np.take_along_axis(each, order, axis=1) for each in found)), sums)
