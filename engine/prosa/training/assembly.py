"""From outcomes to a model."""

import dataclasses
import hashlib
from typing import Any

import numpy as np
import polars as pl

from prosa.features import MIN_WRITERS
from prosa.model.screen import Screen
from prosa.model.sketches import Sketches, fit_sketches
from prosa.model.trained import BLOCK_SETTINGS, Section, TrainedModel, fingerprint
from prosa.training.baselines import fit_baselines
from prosa.training.cross_validation import Training
from prosa.training.estimates import estimate, group_outcomes
from prosa.training.examples import Examples
from prosa.training.profile import fit_profile
from prosa.training.screening import fit_screen
from prosa.training.uncertainty import calibrated_head
from prosa_kernels.jit import Array

_MOST_SKETCHED_COPIES = 8


def _sketches(examples: Examples, rows: Array, salt: str) -> Sketches:
    """A text that was handed in a thousand times takes no more room than one with a few drafts."""
    contexts = examples.columns.contexts(examples.frame)
    texts = pl.DataFrame({"text": examples.identities, "family": examples.copies.families, "by": contexts})
    distinct = texts.with_row_index()[rows].unique("text", keep="first", maintain_order=True)
    sketched = distinct.filter(pl.int_range(pl.len()).over("family", "by") < _MOST_SKETCHED_COPIES)
    # In the order of their fingerprints, which tells nothing of the order of the rows.
    order = np.argsort(fingerprint(sketched["text"].to_numpy(), salt))
    return fit_sketches(examples.copies.distinctive, sketched["index"].to_numpy()[order], contexts, salt)


def _passages(training: Training) -> dict[str, str]:
    """A source that all of a prompt's writers read is no one writer's own, so the model may hold it."""
    examples, passages = training.examples, dict[str, set[Any]]()
    if (sources := examples.columns.sources(examples.frame)) is not None:
        for target in (outcome.target for outcome in training.outcomes if outcome.target.by):
            own = sources[target.rows].unique().to_list()
            is_shared = len(own) == 1 and len(np.unique(target.writers)) >= MIN_WRITERS
            passages.setdefault(str(target.by), set()).update(own if is_shared else [None])
    return {by: own.pop() for by, own in passages.items() if len(own) == 1 and all(own)}


def assemble(training: Training) -> TrainedModel:
    """The model: each final head with its intervals and profile, the limits of flags, and the estimates."""
    examples, heads = training.examples, []
    rows = [outcome.target.rows[outcome.target.trained] for outcome in training.outcomes]
    identities = np.unique(examples.identities[np.concatenate(rows)])
    # Unique to this training set, yet the same when training is repeated.
    salt = hashlib.sha256(identities.tobytes()).hexdigest()[:32]
    screens: dict[str | None, Screen] = {}
    for outcome, own in zip(training.outcomes, rows, strict=True):
        head, target = calibrated_head(training, outcome), outcome.target
        profile = fit_profile(head, examples.features, own, outcome.predictions[0].raw)
        heads.append(dataclasses.replace(head, profile=profile))
        if head.by not in screens:
            screens[head.by] = fit_screen(examples, target, head.design, salt)
    settings = {name: setting for name, setting in examples.blocks.items() if setting is not None}
    model = TrainedModel(
        extraction=examples.spec.to_dict(),
        versions=examples.versions,
        columns=examples.columns,
        heads=heads,
        salt=salt,
        fingerprints=np.sort(fingerprint(identities, salt)),
        estimates=[estimate(examples, group) for group in group_outcomes(training.outcomes)],
        sections={BLOCK_SETTINGS: Section(settings)} if settings else {},
        screens=list(screens.values()),
        sketches=_sketches(examples, np.concatenate(rows), salt),
        passages=_passages(training),
    )
    return dataclasses.replace(model, baselines=fit_baselines(training, model))
