"""Which rows are held out together: the folds of a cross-validation, or the user's own --split."""

import dataclasses
import logging

import numpy as np
import polars as pl

from prosa.errors import InputError
from prosa.labels.cells import Place, among, places, read_keys, sample
from prosa.labels.strays import name_rows
from prosa.learners.folds import assign, number, stratify
from prosa.options.groups import LEAVE_ONE_OUT, FoldOptions
from prosa.training.examples import Examples
from prosa.training.targets import TRAINING, UNUSED, Target
from prosa_kernels.jit import Array

_log = logging.getLogger("prosa")

_LARGEST_GROUP = 2 / 3


def assign_folds(examples: Examples, targets: list[Target], options: FoldOptions, usual: int) -> list[Target]:
    """The same targets with their `folds`. Without --folds there are `usual` of them, if groups allow."""
    place = places(examples.frame)
    if options.split:
        parts = read_split(examples.frame[options.split], place)
        return [_split(target, parts[target.rows]) for target in targets]
    return [
        dataclasses.replace(target, folds=draw_folds(target, options, usual, among(place, target.rows)))
        for target in targets
    ]


def draw_folds(target: Target, options: FoldOptions, usual: int, place: Place) -> Array:
    """(repeats, rows): each row's fold. Groups stay whole, and each fold gets its share of every class."""
    title, groups = target.title, target.groups
    sizes = np.unique_counts(groups).counts
    largest = f"{title}: one group holds {sizes.max()} of the {len(groups)} rows"
    if sizes.max() > _LARGEST_GROUP * len(groups):
        raise InputError(
            f"{largest}, which leaves too little to train on: check --group, and look for repeated ids, "
            "texts or near-copies"
        )
    if options.folds == LEAVE_ONE_OUT:
        _check_classes(target, 2, place)
        return number(groups)[None]
    folds = int(options.folds or min(usual, len(sizes)))
    if folds > len(sizes):
        raise InputError(
            f"{title}: {len(sizes)} groups of rows cannot fill {folds} folds: use --folds {len(sizes)}"
        )
    _check_classes(target, folds, place)
    if sizes.max() > 1.5 * len(groups) / folds and folds < len(sizes) and sizes.max() > 2:
        _log.warning(f"{largest}, over a fold's share, so the folds are uneven")
    strata = target.values if target.scale.classes else stratify(target.values)
    return np.stack(
        [assign(strata, groups, folds, options.seed + repeat) for repeat in range(options.repeats)]
    )


def _check_classes(target: Target, folds: int, place: Place) -> None:
    title, values = target.title, target.values
    for position, name in enumerate(target.scale.classes):
        members = target.groups[values == position]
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


def read_split(column: pl.Series, place: Place) -> Array:
    """Each row's part: "train", or the name of a test set."""
    parts = read_keys(column).replace({"training": "train", "treino": "train", "treinamento": "train"})
    if parts.null_count():
        raise InputError(f"{place(parts.is_null().arg_max() or 0)}: no value in --split {column.name}")
    if not (parts == "train").any():
        raise InputError(
            f"--split {column.name} must say 'train' in the rows to train on, and holds only "
            f"{sample(parts.unique().sort().to_list())}"
        )
    return parts.to_numpy()


def _split(target: Target, parts: Array) -> Target:
    """With one fold, of the test rows. Training rows that share a group with a test row are not used."""
    title, groups, tested = target.title, target.groups, parts != "train"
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
    folds = np.select([tested, shared], [0, UNUSED], TRAINING)[None]
    return dataclasses.replace(target, folds=folds, splits=parts)
