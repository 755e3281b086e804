"""The baselines of drift, from training texts.

Scores are out of fold, since a model's scores of its own texts are surer than those of new ones. Everything
else is measured by a scorer, as it will be in a run.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from prosa.corpus.batches import BATCH_BYTES, rebatch
from prosa.features import block_of
from prosa.features.features import prepare_blocks
from prosa.flags import ALL_FLAGS
from prosa.model.drift import measures
from prosa.model.drift.baseline import FEWEST_USUAL, Baseline, Usual
from prosa.model.drift.measures import LONG, Measure
from prosa.model.profile import QUANTILES
from prosa.model.scorer import Scorer
from prosa.model.trained import TrainedModel, fingerprint_sources
from prosa.training.cross_validation import Outcome, Training
from prosa.training.examples import Examples
from prosa.training.targets import Target
from prosa_kernels.jit import Array

#: The mean of so many texts is right to within a thirtieth of an SD.
_MOST_MEASURED = 1000
_FEWEST_ON_A_SOURCE = 50
_FEWEST_GROUPS = 30


def _independent(examples: Examples, target: Target, members: Array) -> int:
    """Copies count as one. So do the sentences of one text, if --group tells which they are."""
    groups = len(np.unique(target.groups[members]))
    is_grouped = examples.spec.unit != "text" and groups >= _FEWEST_GROUPS
    return groups if is_grouped else len(np.unique(target.writers[members]))


def _measured(scorer: Scorer, frame: pl.DataFrame) -> dict[Measure, Array]:
    parts = []
    for batch in rebatch([frame], BATCH_BYTES):
        measured = scorer.measure(batch)
        flags = measures.flag_values(scorer.screen(measured).to_list())
        parts.append(measures.text_values(measured, batch["text"]) | flags)
    return {measure: np.concatenate([part[measure] for part in parts]) for measure in parts[0]}


def _of_texts(values: dict[Measure, Array], count: int) -> Iterator[tuple[Measure, Usual | None]]:
    for measure, own in values.items():
        known = own[np.isfinite(own)].astype(np.float64)
        if (independent := min(count, len(known))) < FEWEST_USUAL:
            continue
        if measure.is_share:
            above = np.quantile(known, measures.LONG_QUANTILE) // 1 if measure == LONG else 0
            yield measure, Usual.of_share(known, independent, above)
        else:
            low, high = np.quantile(known, QUANTILES[[0, -1]])
            yield measure, Usual.of_numbers(known, independent, low, high, known.mean())


def _of_scores(examples: Examples, outcome: Outcome, chosen: Array) -> Iterator[tuple[Measure, Usual | None]]:
    target = outcome.target
    own = chosen[target.rows[target.tested]]
    if (count := _independent(examples, target, target.tested[own])) >= FEWEST_USUAL:
        prediction = outcome.predictions[0].take(own)
        for measure, values in measures.score_values(target.label.name, target.scale, prediction).items():
            yield measure, measures.usual_scores(measure, target.scale, values, count)


def _baselines(
    examples: Examples,
    scorer: Scorer,
    outcomes: list[Outcome],
    sources: Array | None,
    unread: dict[str, Usual],
) -> Iterator[Baseline]:
    """Of one --by value: that of all its texts, and then those of its commoner sources."""
    target = max((outcome.target for outcome in outcomes), key=lambda each: len(each.trained))
    rows, parts = target.rows[target.trained], dict[int | None, Array]()
    parts[None] = np.ones(len(examples.frame), bool)
    if sources is not None and len((counted := np.unique_counts(sources[rows])).values) > 1:
        common = counted.values[counted.counts >= _FEWEST_ON_A_SOURCE]
        parts |= {int(source): sources == source for source in common}
    # The order of their hashes is as good as random, and does not depend on that of the rows.
    members = target.trained[np.argsort(examples.identities[rows], kind="stable")]
    samples = {source: members[own[target.rows[members]]][:_MOST_MEASURED] for source, own in parts.items()}
    sampled = np.unique(np.concatenate(list(samples.values())))
    values = _measured(scorer, examples.frame[target.rows[sampled]])
    for source, sample in samples.items():
        own = {measure: each[np.searchsorted(sampled, sample)] for measure, each in values.items()}
        found = dict(_of_texts(own, _independent(examples, target, sample)))
        for outcome in outcomes:
            found.update(_of_scores(examples, outcome, parts[source]))
        yield Baseline(
            target.by, source, {each.key: usual for each, usual in found.items() if usual} | unread
        )


def fit_baselines(training: Training, model: TrainedModel) -> list[Baseline]:
    examples = training.examples
    # Flags need only the indices, so an encoder is spared a second reading.
    blocks = {
        block.name: None for block in map(block_of, ("words", *model.dense_names)) if block.holds_indices
    }
    scorer = Scorer(model, unit="text", prepared=prepare_blocks(blocks), quiet=True)
    sources = fingerprint_sources(examples.spec, examples.columns, examples.frame, model.salt)
    # No text that was trained on has such a flag, but the input tells how many to expect.
    unread = {
        measure.key: Usual.of_share(values, len(values))
        for measure, values in measures.flag_values(examples.flags.to_list()).items()
        if not ALL_FLAGS[measure.name].has_values and len(values) >= FEWEST_USUAL
    }
    by_value: dict[str | None, list[Outcome]] = {}
    for outcome in training.outcomes:
        by_value.setdefault(outcome.target.by, []).append(outcome)
    return [each for own in by_value.values() for each in _baselines(examples, scorer, own, sources, unread)]
