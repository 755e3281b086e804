"""What is compared with the training texts, and its value for each text."""

from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.flags import ALL_FLAGS, IN_TRAINING, split_flags
from prosa.labels.scale import Prediction, Scale
from prosa.model.drift.baseline import Usual
from prosa.model.scorer import Measured
from prosa_kernels.jit import Array

#: The kinds of measure. The first three are numbers, and the other two are shares of the texts.
SCORE, CLASS, INDEX, SHAPE, FLAG = "score", "class", "index", "shape", "flag"

#: Those that a change of writers, or damage on the way, moves more than a change of topic does.
#: The first two are always measured, and the others where the model reads them.
MAIN_INDICES = (
    *("words", "paragraphs", "words_per_sentence", "letters_per_word", "mattr", "word_frequency"),
    *("punctuation_incidence", "misspelling_ratio", "uncapitalised_sentence_ratio", "copied_word_ratio"),
)
#: A text is long if it has more words than this share of the training texts.
LONG_QUANTILE = 0.85
#: Scores that spread over less of their scale differ by fold more than by text, as those of `majority` do.
_LEAST_SPREAD = 0.01


class Measure(NamedTuple):
    kind: str
    #: The label, index or flag.
    name: str
    #: The class whose probability this is.
    level: str | None = None

    @property
    def key(self) -> str:
        return ":".join(part for part in self if part is not None)

    @property
    def is_share(self) -> bool:
        return self.kind in (SHAPE, FLAG)

    @property
    def is_of_scores(self) -> bool:
        return self.kind in (SCORE, CLASS)


WORDS, PARAGRAPHS = Measure(INDEX, "words"), Measure(INDEX, "paragraphs")
LONG, ONE_PARAGRAPH, CUT_OFF = (Measure(SHAPE, name) for name in ("long", "one_paragraph", "cut_off"))
SEEN = Measure(FLAG, IN_TRAINING)
OF_TEXTS = (*(Measure(INDEX, name) for name in MAIN_INDICES), LONG, ONE_PARAGRAPH, CUT_OFF)
OF_FLAGS = tuple(Measure(FLAG, name) for name in ALL_FLAGS)


def of_scale(label: str, scale: Scale) -> list[Measure]:
    """The estimate, if there is an order, and each class's probability. One of two classes says it all."""
    classes = scale.classes[-1:] if len(scale.classes) == 2 else scale.classes
    has_estimate = not classes or (scale.task == "ordinal" and len(classes) > 1)
    return [Measure(SCORE, label)] * has_estimate + [Measure(CLASS, label, name) for name in classes]


def score_values(label: str, scale: Scale, prediction: Prediction) -> dict[Measure, Array]:
    """Ordered classes count from 1."""
    if prediction.probabilities is None:
        return {Measure(SCORE, label): prediction.raw}
    columns = dict(zip(scale.classes, prediction.probabilities.T, strict=True))
    return {
        measure: prediction.raw + 1 if measure.level is None else columns[measure.level]
        for measure in of_scale(label, scale)
    }


def usual_scores(measure: Measure, scale: Scale, values: Array, count: int) -> Usual | None:
    """Scores are bounded by their scale, so none is moved."""
    levels = (0, 1) if measure.level is not None else (1, len(scale.classes))
    low, high = levels if scale.classes else (scale.low, scale.high)
    usual = Usual.of_numbers(values, count, low, high, values.mean())
    return usual if usual and usual.spread > _LEAST_SPREAD * (high - low) else None


def text_values(measured: Measured, texts: pl.Series) -> dict[Measure, Array]:
    """A value for each unit, which is NaN where an index is null. That of LONG is the number of words."""
    features, extraction = measured.features, measured.extraction
    values = {
        Measure(INDEX, name): features.dense[:, features.names.index(name)]
        for name in MAIN_INDICES[2:]
        if name in features.names
    }
    paragraphs = np.diff(extraction.tokens.text_paragraphs)
    is_cut_off = texts.str.contains(r"[\p{L}\p{N},]\s*\z").fill_null(False).to_numpy()
    values |= {WORDS: measured.signals.words, PARAGRAPHS: paragraphs, LONG: measured.signals.words}
    return values | {ONE_PARAGRAPH: paragraphs == 1, CUT_OFF: is_cut_off[extraction.rows]}


def flag_values(cells: list[str]) -> dict[Measure, Array]:
    places = {cell: place for place, cell in enumerate(set(cells))}
    raised = np.zeros((len(ALL_FLAGS), len(places)), bool)
    for cell, place in places.items():
        names = split_flags(cell)
        raised[:, place] = [name in names for name in ALL_FLAGS]
    return dict(zip(OF_FLAGS, raised.take(list(map(places.__getitem__, cells)), axis=1), strict=True))
