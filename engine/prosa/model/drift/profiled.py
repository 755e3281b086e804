"""Baselines for a model that has none, as in release 0.1.0, from the percentiles that explain its scores."""

from dataclasses import replace

import numpy as np

from prosa.flags import UNPUNCTUATED
from prosa.model.drift import measures
from prosa.model.drift.baseline import FEWEST_USUAL, Baseline, Usual
from prosa.model.drift.measures import INDEX, LONG, MAIN_INDICES, OF_FLAGS, ONE_PARAGRAPH, Measure
from prosa.model.trained import Head, TrainedModel


def _count(model: TrainedModel, head: Head) -> int:
    """The texts that the head was validated on, or else its even part of those trained on."""
    estimate = next((each for each in model.estimates if each.get("label") == head.label.name), {})
    rows = next(
        (own.get("rows") for own in estimate.get("per_value", [estimate]) if own.get("by") == head.by), None
    )
    return rows if isinstance(rows, int) else len(model.fingerprints) // len(model.labels[head.label.name])


def _of_head(head: Head, count: int) -> dict[Measure, Usual | None]:
    # The limits of flags were set so that next to no training text passes them.
    usual: dict[Measure, Usual | None] = {
        measure: Usual(count, 0.0) for measure in OF_FLAGS if measure.name != UNPUNCTUATED
    }
    if not head.profile:
        return usual
    scale, estimates = head.scale, head.profile.estimates
    # An estimate is the expected number of the class, which of two classes is the probability of the second.
    first, *_ = measures.of_scale(head.label.name, scale)
    if first.level is None or len(scale.classes) == 2:
        values = estimates + (first.level is None and bool(scale.classes))
        scores = measures.usual_scores(first, scale, values, count)
        usual[first] = scores and replace(scores, low=float(values.min()), high=float(values.max()))
    for name, values, mean in zip(
        head.design.dense_names, head.profile.quantiles.T, head.design.centre, strict=True
    ):
        if name in MAIN_INDICES:
            usual[Measure(INDEX, name)] = Usual.of_numbers(values, count, values.min(), values.max(), mean)
        if name == measures.WORDS.name:
            usual[LONG] = Usual.of_share(values, count, np.quantile(values, measures.LONG_QUANTILE) // 1)
        if name == measures.PARAGRAPHS.name:
            usual[ONE_PARAGRAPH] = Usual.of_share(values == 1, count)
    # An index that did not vary is left out of the design, and texts seldom all have two paragraphs or more.
    if "sentences_per_paragraph" in head.design.dense_names and ONE_PARAGRAPH not in usual:
        sizes = dict(zip(head.design.dense_names, head.design.centre, strict=True))
        is_one = np.isclose(sizes["sentences_per_paragraph"], sizes.get("sentences", np.nan))
        usual[ONE_PARAGRAPH] = Usual(count, 1.0) if is_one else None
    return usual


def profiled_baselines(model: TrainedModel) -> list[Baseline]:
    found: dict[str | None, dict[str, Usual]] = {}
    for head in model.heads:
        known = found.setdefault(head.by, {})
        if (count := _count(model, head)) >= FEWEST_USUAL:
            for measure, usual in _of_head(head, count).items():
                if usual:
                    known.setdefault(measure.key, usual)
    return [Baseline(by, None, usual) for by, usual in found.items()]
