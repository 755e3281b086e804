"""Contributions in plain words. A batch's are worded together, so that little is left to do for each."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from prosa.features import Design, block_of
from prosa.model.profile import QUANTILES, Profile, percentiles
from prosa_kernels.jit import Array

_UNUSUAL = 0.6
_MOST_DIGITS = 7
_FORMATS = np.array([f"%.{digits}f" for digits in range(_MOST_DIGITS + 1)] + ["next to nothing%.0s"], object)


def _standing(side: str, share: float) -> str:
    if share < _UNUSUAL:
        return "usual for the training texts"
    return f"{side} than in {'nearly all' if share == 1 else f'{share:.0%}'} of the training texts"


#: By side, and by the number of quantiles that a value lies beyond.
_STANDINGS = np.array(
    [
        [_standing(side, count / len(QUANTILES)) for count in range(len(QUANTILES) + 1)]
        for side in ("higher", "lower")
    ],
    object,
)


class Listed(NamedTuple):
    """An entry for each contribution."""

    columns: Array
    shares: Array
    values: Array  # As the predictor read them.
    measures: Array  # Of the dense columns, before scaling; else NaN.
    targets: Array  # What is explained, in words.


def or_none(numbers: Array) -> list[Any]:
    found = numbers.astype(object)
    found[~np.isfinite(numbers)] = None
    return found.tolist()


class Wording:
    """Words one head's contributions."""

    def __init__(self, design: Design, profile: Profile) -> None:
        self._names, self._edge, self._profile = design.names, len(design.dense_names), profile
        self._phrases: dict[int, tuple[str, str, str]] = {}

    def _phrases_of(self, column: int) -> tuple[str, str, str]:
        """Its name, its description, and what a sentence calls it."""
        if column not in self._phrases:
            name = self._names[column]
            block = block_of(name)
            described = block.describe(name)
            self._phrases[column] = name, described, block.mention(name) if column < self._edge else described
        return self._phrases[column]

    def __call__(self, listed: Listed) -> list[dict[str, Any]]:
        distinct, which = np.unique(listed.columns, return_inverse=True)
        phrases = np.array([self._phrases_of(column) for column in distinct.tolist()], object).reshape(-1, 3)
        names, descriptions, subjects = phrases[which].T
        causes, ranks = np.empty(len(which), object), np.full(len(which), np.nan)
        dense, ngrams = listed.columns < self._edge, listed.columns >= self._edge
        quantiles, measures = self._profile.quantiles[:, listed.columns[dense]], listed.measures[dense]
        ranks[dense] = percentiles(quantiles, measures)
        causes[dense] = _of_measures(subjects[dense], measures, quantiles)
        usual = self._profile.reference[listed.columns[ngrams]]
        causes[ngrams] = _of_ngrams(subjects[ngrams], listed.values[ngrams], usual)
        # Through a string, so that 0.1 in single precision stays 0.1.
        values = pl.Series(listed.measures).cast(pl.String).cast(pl.Float64).to_numpy()
        sizes = np.abs(listed.shares)
        digits = np.clip(1 - np.floor(np.log10(sizes)), 2, _MOST_DIGITS + 1).astype(np.int64)
        rows = zip(
            *(each.tolist() for each in (names, descriptions, causes, listed.shares, listed.targets)),
            map(str.__mod__, _FORMATS[digits].tolist(), sizes.tolist()),
            or_none(values),
            or_none(ranks),
            strict=True,
        )
        return [
            {
                "feature": name,
                "description": description,
                "value": value,
                "percentile": rank,
                "contribution": share,
                "sentence": f"{cause} {'raises' if share > 0 else 'lowers'} {target} by {size}.",
            }
            for name, description, cause, share, target, size, value, rank in rows
        ]


def _of_measures(subjects: Array, values: Array, quantiles: Array) -> list[str]:
    beyond = np.array([(quantiles < values).sum(axis=0), (quantiles > values).sum(axis=0)])
    standings = _STANDINGS[beyond.argmax(axis=0), beyond.max(axis=0)]
    return [
        f"{subject} is undefined here, so its usual value stands in. This"
        if value != value
        else f"{subject} is {value:{',.0f' if abs(value) >= 100 else '.3g'}}, {standing}. This"
        for subject, value, standing in zip(
            subjects.tolist(), values.tolist(), standings.tolist(), strict=True
        )
    ]


def _of_ngrams(phrases: Array, values: Array, usual: Array) -> list[str]:
    return [
        f"Using {phrase} {'more' if value > mean else 'less'} than usual" if value else f"Not using {phrase}"
        for phrase, value, mean in zip(phrases.tolist(), values.tolist(), usual.tolist(), strict=True)
    ]
