"""How close in meaning a text is to its source, by the sums of their content words' vectors."""

import math

import numpy as np

from prosa_kernels.indices.cohesion.content import content_words
from prosa_kernels.indices.cohesion.similarity import sum_vectors, vector_rows
from prosa_kernels.indices.declare import TAGS, Batch, Bundle, Quantity
from prosa_kernels.indices.source_directions import Directions, closest_product, multiply, room_for_products
from prosa_kernels.jit import Array, frozen, helper, kernel, span
from prosa_kernels.model.word_data import VECTOR_SIZE

_COSINE = Quantity("cosine", -1, 1)

MEANING = Bundle(
    "source",
    TAGS,
    pack=("words",),
    source=True,
    citation="Crossley, Kyle & Dascalu 2019",
    differs="Uses the pack's own word vectors, so the scale differs.",
)
WHOLE = MEANING.add(
    "source_similarity",
    "Cosine between the text and the source, each the sum of its content words' vectors.",
    _COSINE,
    "TAACO source similarity",
)
BEST_SENTENCE = MEANING.add(
    "source_sentence_similarity",
    "Cosine between a sentence and the source sentence that is closest to it, averaged over sentences.",
    _COSINE,
)


@kernel
def _sum_vectors(rows: Array, vectors: Array, offsets: Array, sums: Array) -> None:
    for sentence in range(len(sums)):
        sum_vectors(rows, vectors, offsets, sentence, sums[sentence])


def sentence_vectors(batch: Batch) -> Array:
    """int32 (sentences, VECTOR_SIZE)."""
    offsets = batch.shared(content_words).sentences.words
    sums = np.empty((len(offsets) - 1, VECTOR_SIZE), np.int32)
    _sum_vectors(batch.shared(vector_rows), batch.word_data.vectors, offsets, sums)
    return frozen(sums)


@helper
def _bounded(cosine: float) -> float:
    """Rounding can carry a cosine past its bounds."""
    return math.copysign(1.0, cosine) if abs(cosine) > 1 else cosine


@kernel
def _compare(
    sums: Array, offsets: Array, rows: Array, source: Directions, dots: Array, total: Array, out: Array
) -> None:
    for text in rows:
        whole = closest = 0.0
        compared = 0
        for sentence in span(offsets, text):
            square = 0.0
            for at in range(len(total)):
                value = np.float32(sums[sentence, at])
                square += float(value) ** 2
                total[at] += value
            if square:
                multiply(sums[sentence], source.columns, dots)
                whole += dots[0]
                closest += closest_product(sums[sentence], source, dots) / math.sqrt(square)
                compared += 1
        square = 0.0
        for at in range(len(total)):
            square += total[at] * total[at]
            total[at] = 0
        out[text, WHOLE] = _bounded(whole / math.sqrt(square))
        out[text, BEST_SENTENCE] = _bounded(closest / compared)


@MEANING.filled_by
def _fill(batch: Batch, out: Array) -> None:
    sums, total = sentence_vectors(batch), np.zeros(VECTOR_SIZE)
    for source, rows in batch.sources:
        if source.directions:
            dots = room_for_products(source.directions)
            _compare(sums, batch.tokens.text_sentences, rows, source.directions, dots, total, out)
