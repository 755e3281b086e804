"""From outcomes to a model."""

import dataclasses
import hashlib
from dataclasses import dataclass

import numpy as np
import polars as pl

from prosa.learners.folds import TRAINING
from prosa.model.marks import Marks, fit_marks
from prosa.model.screen import Screen
from prosa.model.trained import TrainedModel, fingerprint
from prosa.training import intervals
from prosa.training.cross_validation import Outcome, Plan
from prosa.training.estimates import estimate, group_outcomes
from prosa.training.examples import Dataset
from prosa.training.profile import fit_profile
from prosa.training.screening import fit_screen
from prosa_kernels.jit import Array

_MOST_MARKED_COPIES = 8


@dataclass(frozen=True, eq=False)
class Training:
    """What a model was made from. It stays in memory: no file holds it."""

    dataset: Dataset
    #: One for each head, with its out-of-fold predictions.
    outcomes: list[Outcome]


def _members(plan: Plan) -> Array:
    """The positions in the target that were trained on: not those that a split tested or left unused."""
    return (
        np.arange(len(plan.target.rows)) if plan.splits is None else np.flatnonzero(plan.folds[0] == TRAINING)
    )


def _marks(dataset: Dataset, rows: Array, salt: str) -> Marks:
    """A text that was handed in a thousand times takes no more room than one with a few drafts."""
    contexts = dataset.columns.contexts(dataset.frame)
    texts = pl.DataFrame({"text": dataset.identities, "family": dataset.copies.families, "by": contexts})
    distinct = texts.with_row_index()[rows].unique("text", keep="first", maintain_order=True)
    marked = distinct.filter(pl.int_range(pl.len()).over("family", "by") < _MOST_MARKED_COPIES)
    # In the order of their fingerprints, which tells nothing of the order of the rows.
    order = np.argsort(fingerprint(marked["text"].to_numpy(), salt))
    return fit_marks(dataset.copies.distinctive, marked["index"].to_numpy()[order], contexts, salt)


def assemble(training: Training) -> TrainedModel:
    dataset, heads = training.dataset, []
    rows = [outcome.plan.target.rows[_members(outcome.plan)] for outcome in training.outcomes]
    identities = np.unique(dataset.identities[np.concatenate(rows)])
    # Unique to this training set, yet the same when training is repeated.
    salt = hashlib.sha256(identities.tobytes()).hexdigest()[:32]
    screens: dict[str | None, Screen] = {}
    for outcome, own in zip(training.outcomes, rows, strict=True):
        head, plan = outcome.head, outcome.plan
        assert head is not None
        below, above = intervals.margins(outcome)
        profile = fit_profile(head, dataset.features, own, outcome.predictions[0].raw)
        heads.append(dataclasses.replace(head, below=below, above=above, profile=profile))
        if head.by not in screens:
            screens[head.by] = fit_screen(dataset, plan.target, _members(plan), head.design, salt)
    return TrainedModel(
        extraction=dataset.options.to_dict(),
        versions=dataset.versions,
        columns=dataset.columns,
        heads=heads,
        salt=salt,
        fingerprints=np.sort(fingerprint(identities, salt)),
        estimates=[estimate(group) for group in group_outcomes(training.outcomes)],
        screens=list(screens.values()),
        marks=_marks(dataset, np.concatenate(rows), salt),
    )
