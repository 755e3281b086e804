"""From outcomes to a model."""

import dataclasses
import hashlib
from dataclasses import dataclass

import numpy as np

from prosa.learn import intervals
from prosa.learn.dataset import Dataset
from prosa.learn.estimates import estimate, group_outcomes
from prosa.learn.experiment import Outcome
from prosa.learn.folds import TRAINING
from prosa.learn.model import TrainedModel, fingerprint


@dataclass(frozen=True, eq=False)
class Training:
    """What a model was made from. It stays in memory: no file holds it."""

    dataset: Dataset
    #: One for each head, with its out-of-fold predictions.
    outcomes: list[Outcome]


def assemble(training: Training) -> TrainedModel:
    dataset, heads, rows = training.dataset, [], []
    for outcome in training.outcomes:
        assert outcome.head is not None
        below, above = intervals.margins(outcome)
        heads.append(dataclasses.replace(outcome.head, below=below, above=above))
        plan = outcome.plan
        # Rows that a split left unused share a group or a text with test rows, and were not trained on.
        rows.append(plan.target.rows if plan.splits is None else plan.target.rows[plan.folds[0] == TRAINING])
    identities = np.unique(dataset.identities[np.concatenate(rows)])
    # Unique to this training set, yet the same when training is repeated.
    salt = hashlib.sha256(identities.tobytes()).hexdigest()[:32]
    return TrainedModel(
        extraction=dataset.options.to_dict(),
        versions=dataset.versions,
        columns=dataset.columns,
        heads=heads,
        salt=salt,
        fingerprints=np.sort(fingerprint(identities, salt)),
        estimates=[estimate(group) for group in group_outcomes(training.outcomes)],
    )
