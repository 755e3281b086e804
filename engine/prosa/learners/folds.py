"""Groups of rows that must stay together, and folds that keep them so."""

import logging
from dataclasses import dataclass

import numpy as np

from prosa.errors import InputError
from prosa.labels.cells import Place
from prosa.labels.strays import name_rows
from prosa_kernels.jit import Array

_log = logging.getLogger("prosa")

LEAVE_ONE_OUT = "loo"
#: The fold of a row that is only ever trained on, and of one that is not used at all.
TRAINING, UNUSED = -1, -2
_STRATA = 10
_LARGEST_GROUP = 2 / 3


def number(values: Array) -> Array:
    """Equal values get one number, counted from 0."""
    return np.unique(values, return_inverse=True)[1]


def link(*keys: Array) -> Array:
    """Number the groups that arise when rows with one value of any key belong together."""
    from scipy.sparse import coo_array, csgraph

    rows = len(keys[0])
    leaders = [first[inverse] for _, first, inverse, _ in map(np.unique_all, keys)]
    edges = (np.tile(np.arange(rows), len(keys)), np.concatenate(leaders))
    return csgraph.connected_components(coo_array((np.ones(len(edges[0])), edges), (rows, rows)), False)[1]


def stratify(values: Array, bins: int = _STRATA) -> Array:
    """Numbers as classes: themselves when they are few, else their quantiles."""
    if len(np.unique(values)) > bins:
        values = np.searchsorted(np.quantile(values, np.arange(1, bins) / bins), values)
    return number(values)


def assign(strata: Array, groups: Array, folds: int, seed: int) -> Array:
    """Each row's fold. From the largest down, a group joins the fold that has least of its strata."""
    groups, strata = number(groups), number(strata)
    counts = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(counts, (groups, strata), 1)
    sizes = counts.sum(axis=1)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    order = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    # A last column breaks ties in favour of the smallest fold.
    shares = np.column_stack([counts / counts.sum(axis=0), sizes / len(groups) * 1e-3])
    held, fold_of = np.zeros((folds, shares.shape[1])), np.empty(len(counts), np.int64)
    for group in order.tolist():
        fold_of[group] = fold = (held @ shares[group]).argmin()
        held[fold] += shares[group]
    return fold_of[groups]


@dataclass(frozen=True)
class Validation:
    """How to cross-validate. `folds` is a number, LEAVE_ONE_OUT, or None for `usual` at most."""

    folds: int | str | None = None
    usual: int = 5
    repeats: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folds not in (None, LEAVE_ONE_OUT) and not (
            str(self.folds).isdecimal() and int(self.folds) > 1
        ):
            raise InputError(
                f"--folds must be 2 or more, or {LEAVE_ONE_OUT} to leave one out, not '{self.folds}'"
            )
        if self.repeats < 1:
            raise InputError(f"--repeats must be 1 or more, not {self.repeats}")
        if self.repeats > 1 and self.folds == LEAVE_ONE_OUT:
            raise InputError("leaving one out has only one outcome: drop --repeats")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"--seed must be from 0 to {2**31 - 1}, not {self.seed}")

    def plan(self, title: str, values: Array, classes: list[str], groups: Array, place: Place) -> Array:
        """(repeats, rows): each row's fold."""
        sizes = np.unique_counts(groups).counts
        if sizes.max() > _LARGEST_GROUP * len(groups):
            raise InputError(
                f"{title}: one group holds {sizes.max()} of the {len(groups)} rows, which leaves too "
                "little to train on: check --group, and look for repeated ids, texts or near-copies"
            )
        if self.folds == LEAVE_ONE_OUT:
            _check_classes(title, values, classes, groups, 2, place)
            return number(groups)[None]
        folds = int(self.folds or min(self.usual, len(sizes)))
        if folds > len(sizes):
            raise InputError(
                f"{title}: {len(sizes)} groups of rows cannot fill {folds} folds: use --folds {len(sizes)}"
            )
        _check_classes(title, values, classes, groups, folds, place)
        if sizes.max() > 1.5 * len(groups) / folds and folds < len(sizes) and sizes.max() > 2:
            _log.warning(
                f"{title}: one group holds {sizes.max()} of the {len(groups)} rows, over a fold's share, "
                "so the folds are uneven"
            )
        strata = values if classes else stratify(values)
        return np.stack([assign(strata, groups, folds, self.seed + repeat) for repeat in range(self.repeats)])


def _check_classes(
    title: str, values: Array, classes: list[str], groups: Array, folds: int, place: Place
) -> None:
    for position, name in enumerate(classes):
        members = groups[values == position]
        if len(members) < folds:
            fewer = f"use --folds {len(members)}, or " if len(members) > 1 else ""
            raise InputError(
                f"{title}: class '{name}' has {len(members)} row{'s' * (len(members) != 1)}, fewer than the "
                f"{folds} folds: {fewer}merge it or leave it out with --classes, or correct "
                f"{name_rows(values == position, place)}"
            )
        if len(np.unique(members)) == 1:
            raise InputError(
                f"{title}: all rows of class '{name}' are in one group, so no fold could both learn and test "
                "it: check --group, or merge it or leave it out with --classes"
            )


def plan_split(title: str, tested: Array, groups: Array) -> Array:
    """(1, rows) for a given split. Training rows that share a group with a test row are not used."""
    shared = ~tested & np.isin(groups, groups[tested])
    if not tested.any() or (tested | shared).all():
        lacking = "test" if not tested.any() else "training"
        reason = " once those that share a group, id or wording with a test row are left out" * bool(
            shared.any()
        )
        raise InputError(f"{title}: --split leaves no {lacking} rows{reason}")
    if shared.any():
        _log.warning(
            f"{title}: left out {shared.sum()} training rows that share a group, id or text with a test row, "
            "near-copies included"
        )
    return np.select([tested, shared], [0, UNUSED], TRAINING)[None]
