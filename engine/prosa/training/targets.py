"""Targets: for each label and --by value, the rows to learn from and the groups that they fall into."""

import logging
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from prosa.corpus.messages import counted
from prosa.errors import InputError
from prosa.labels.cells import among, places, read_keys
from prosa.labels.groups import link, numbered, split_by, title_of
from prosa.labels.reading import Labels, LabelSpec, infer_scale
from prosa.labels.scale import Scale
from prosa.metrics.resampling import if_spanning, resampled_together
from prosa.training.examples import Examples
from prosa_kernels.jit import Array

_log = logging.getLogger("prosa")

#: The fold of a row that is only ever trained on, and of one that is not used at all.
TRAINING, UNUSED = -1, -2
_FEWEST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Target:
    """One label, within one --by value: what one model predicts."""

    label: LabelSpec
    by: str | None
    scale: Scale
    rows: Array  # Of the examples. The arrays below have an entry for each.
    values: Array
    writers: Array  # Rows with one id, one text or near-copies of one share a number.
    groups: Array  # So do rows with one --group value.
    near_copies: int  # The rows that have a near-copy among the others, besides any exact one.
    #: For every example, the numbers of its id and of its --group value, which hold across --by values.
    keys: tuple[Array, Array]
    #: (repeats, rows): each row's fold, TRAINING or UNUSED. It is empty until `assign_folds` has run.
    folds: Array = field(default_factory=lambda: np.empty((0, 0), np.int64))
    splits: Array | None = None  # Under --split, the name of each row's part.

    @property
    def tested(self) -> Array:
        """The positions in `rows` of those that some fold holds out."""
        return np.flatnonzero(self.folds[0] >= 0)

    @property
    def trained(self) -> Array:
        """The positions in `rows` of those that the final model learns from: under --split, not all."""
        return np.arange(len(self.rows)) if self.splits is None else np.flatnonzero(self.folds[0] == TRAINING)

    @property
    def title(self) -> str:
        return title_of(self.label.name, self.by)


def find_targets(
    examples: Examples, labels: list[tuple[LabelSpec, Labels]], group: str | None
) -> list[Target]:
    """A target for each label and --by value, of the rows that have both a sound text and that label."""
    frame, sound = examples.frame, (examples.flags == "").to_numpy()
    if not sound.all():
        causes = ", ".join(
            f"{count} {flag}" for flag, count in sorted(examples.flags.filter(~sound).value_counts().rows())
        )
        _log.warning(f"Left out {counted((~sound).sum(), 'row')} whose text cannot be scored: {causes}.")
    ids = numbered(frame["id"].replace("", None))
    given = numbered(read_keys(frame[group])) if group else ids
    if group and (ungrouped := (given <= 0).sum()):
        _log.warning(f"No value in '{group}' on {counted(ungrouped, 'row')}: each is a group of its own.")
    parts, targets = split_by(frame, examples.columns.by), []
    if missing := len(frame) - sum(map(len, parts.values())):
        _log.warning(f"Left out {counted(missing, 'row')} without a value in '{examples.columns.by}'.")
    for spec, label in labels:
        values, classes = label.values, label.classes
        if unmatched := [name for number, name in enumerate(classes) if number not in values]:
            raise InputError(
                f"--classes names '{unmatched[0]}', and no row of '{spec.name}' is in it: check its "
                "spelling, and join merged values with |"
            )
        usable = sound & ~np.isnan(values)
        for by, rows in parts.items():
            rows, title = rows[usable[rows]], title_of(spec.name, by)
            if by is not None and not len(rows):
                _log.warning(f"{title}: no row has a label, so this value gets no model.")
                continue
            if len(rows) < _FEWEST_ROWS:
                raise InputError(
                    f"{title}: only {len(rows)} rows have both a text and a label: add more rows"
                )
            own = spec.within(by, parts)
            scale, on_scale = infer_scale(title, label.take(rows), own, among(places(frame), rows))
            identities, families = examples.identities[rows], examples.copies.families[rows]
            writers = link(ids[rows], identities, families)
            groups, copied = link(writers, given[rows]), _count_near_copies(identities, families)
            targets.append(Target(own, by, scale, rows, on_scale, writers, groups, copied, (ids, given)))
            _log.info(f"{title}: {scale}; {_grouping(targets[-1], group)}")
        if not any(target.label.name == spec.name for target in targets):
            raise InputError(f"no row has a text, a '{spec.name}' and a '{examples.columns.by}'")
    return targets


def groups_across(examples: Examples, targets: list[Target]) -> Array | None:
    """The groups in which the tested rows of one label are resampled, if any spans several --by values."""
    if len(targets) < 2:
        return None
    each, (ids, given) = [target.rows[target.tested] for target in targets], targets[0].keys
    rows = np.concatenate(each)
    writers = link(ids[rows], examples.identities[rows], examples.copies.families[rows])
    return if_spanning(resampled_together(link(writers, given[rows]), writers), [*map(len, each)])


def _count_near_copies(identities: Array, families: Array) -> int:
    rows = pl.DataFrame({"identity": identities, "family": families})
    return rows.select((pl.col("identity").n_unique().over("family") > 1).sum()).item()


def _grouping(target: Target, group: str | None) -> str:
    shared = f"'{group}', id or text" if group else "id or text"
    groups = target.groups.max() + 1
    copies = f", as do {target.near_copies} that are near-copies of another" * bool(target.near_copies)
    return f"{len(target.rows)} rows in {groups} groups (rows that share {shared} stay together{copies})."
