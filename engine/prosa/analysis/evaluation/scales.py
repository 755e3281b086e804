"""Whether people's ratings are on a model's scale, without which agreement means nothing."""

import logging

import numpy as np

from prosa.corpus.messages import counted
from prosa.errors import InputError
from prosa.labels.cells import Place
from prosa.labels.reading import LabelSpec, given_scale, refuse_wild
from prosa.labels.scale import Scale
from prosa.labels.strays import find_wild, name_rows
from prosa_kernels.jit import Array

_log = logging.getLogger("prosa")

#: Labels are on a wider scale when this share is outside the model's, and some by this share of its range.
_MANY, _FAR = 0.2, 0.5
#: They may be on a narrower one when they span this share of its range, and lie as far from most scores.
_NARROW = 0.25
_OFF_STEP = 1e-3
_FEWEST_NARROW = 5


def _outside(values: Array, scale: Scale) -> Array:
    return (values < scale.low) | (values > scale.high)


def refuse_wild_ratings(column: str, values: Array, scale: Scale, options: LabelSpec, place: Place) -> None:
    """The model's scale stands in for the usual values where rows are few."""
    if not (outside := _outside(values, scale)).any():
        return
    if options.scale:
        outside &= _outside(values, given_scale(np.empty(0), options, place))
    levels = scale.levels if scale.step else np.linspace(scale.low, scale.high, 10)
    wild = find_wild(np.concatenate([values, levels, levels]))[: len(values)]
    refuse_wild(values, wild & outside, column, place)


def check_labels(
    title: str, labels: Array, raw: Array, scale: Scale, options: LabelSpec, place: Place
) -> list[str]:
    """Refuses labels that are plainly not on `scale`, unless --scale admits them. Returns warnings."""
    if options.scale:
        given_scale(labels, options, place)
        return []
    low, high, span, outside = labels.min(), labels.max(), scale.high - scale.low, _outside(labels, scale)
    ranges = f"{title}: the labels run from {low:g} to {high:g}, and the model's scale is {scale}"
    is_wider = outside.mean() > _MANY and max(scale.low - low, high - scale.high) > _FAR * span
    usual = np.median(raw)
    is_narrow = high - low <= _NARROW * span <= max(usual - high, low - usual)
    off_step = (
        np.abs(scale.levels[scale.level_of(labels)] - labels) > _OFF_STEP * scale.step if scale.step else 0
    )
    # One value outside, however often, is a code and no other scale.
    if (is_wider and np.ptp(labels[outside])) or (is_narrow and np.mean(off_step) > 0.5):
        raise InputError(
            f"{ranges}: convert them to it, or pass --scale {low:g}:{high:g} to count them as they are"
        )
    refuse_wild_ratings(options.name, labels, scale, options, place)
    warnings = []
    if is_narrow and len(labels) >= _FEWEST_NARROW:
        warnings.append(
            f"{ranges}. If theirs is another scale, convert them: these figures then mean nothing."
        )
    if outside.any():
        warnings.append(
            f"{title}: {counted(int(outside.sum()), 'label')} outside the model's scale ({scale}) counted as "
            f"given: {name_rows(outside, place, labels)}. Empty any cell that only marks a missing score."
        )
    for warning in warnings:
        _log.warning(warning)
    return warnings
