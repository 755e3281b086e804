"""How close in meaning sentences and paragraphs are, by the sum of their content words' vectors."""

import math

import numpy as np

from prosa_kernels.indices.cohesion.content import WINDOW, Segments, content_words
from prosa_kernels.indices.declare import TAGS, Batch, Bundle, Quantity
from prosa_kernels.indices.moments import standard_deviation
from prosa_kernels.jit import Array, frozen, helper, kernel, span
from prosa_kernels.model.word_data import VECTOR_SIZE

_COSINE = Quantity("cosine", -1, 1)

SIMILARITY = Bundle(
    "cohesion",
    TAGS,
    pack=("words",),
    differs="Static word vectors in place of LSA, so the scale differs: cosines are four to five times "
    "Coh-Metrix's. A sentence or paragraph with no known content word is skipped.",
)
ADJACENT = SIMILARITY.add(
    "sentence_similarity_adjacent",
    "Mean cosine between adjacent sentences, each the sum of its content words' vectors.",
    _COSINE,
    "Coh-Metrix LSASS1",
)
ADJACENT_SD = SIMILARITY.add(
    "sentence_similarity_adjacent_sd",
    "Sample SD of those cosines.",
    Quantity("cosine"),
    "Coh-Metrix LSASS1d",
    differs="Static word vectors in place of LSA. It does not follow Coh-Metrix's values, and cannot stand "
    "in for them.",
)
ALL = SIMILARITY.add(
    "sentence_similarity_all",
    f"Mean cosine between sentences at most {WINDOW} apart.",
    _COSINE,
    citation="Foltz, Kintsch & Landauer 1998",
)
GIVEN = SIMILARITY.add(
    "semantic_givenness",
    "Mean cosine between a sentence and all the text before it.",
    _COSINE,
    "Coh-Metrix LSAGN",
    differs="Word vectors in place of LSA, and a cosine with the earlier text in place of a projection on "
    "the span of its sentences, so the scale differs: about three times Coh-Metrix's values.",
)
PARAGRAPHS = SIMILARITY.add(
    "paragraph_similarity_adjacent", "Mean cosine between adjacent paragraphs.", _COSINE, "Coh-Metrix LSAPP1"
)

# Unit vectors are kept as integers of this length, because sums of integers are exact and vectorise.
_UNIT = 1 << 28
# Rows of the scratch array: first the latest unit vectors, as a ring, then these sums.
_IN_WINDOW, _EARLIER = WINDOW, WINDOW + 1


def vector_rows(batch: Batch) -> Array:
    """Each content word's row of the pack's vectors, by its form or else its lemma, or -1."""
    content, of_type = batch.shared(content_words), batch.word_data.vector_row
    rows = of_type.take(content.form)
    return frozen(np.where(rows >= 0, rows, of_type.take(content.lemma)))


@helper
def sum_vectors(rows: Array, vectors: Array, words: Array, segment: int, total: Array) -> None:
    """Set `total` to a segment's vector. A constant in place of len(total) would unroll to scalar code."""
    for at in range(len(total)):
        total[at] = 0
    for word in span(words, segment):
        if rows[word] >= 0:
            vector = vectors[rows[word]]
            for at in range(len(total)):
                total[at] += vector[at]


@kernel
def _similarities(
    rows: Array, vectors: Array, segments: Segments, total: Array, kept: Array, out: Array
) -> None:
    """Fill the four columns for sentences.

    The cosines with a window of unit vectors add up to one product with their sum.
    """
    size, window, earlier = len(total), kept[_IN_WINDOW], kept[_EARLIER]
    for text in range(len(out)):
        if segments.of_text[text + 1] - segments.of_text[text] < 2:
            continue
        for at in range(size):
            kept[WINDOW - 1, at] = window[at] = earlier[at] = 0
        count = pairs = 0
        adjacent = adjacent_squares = windowed = given = 0.0
        for segment in span(segments.of_text, text):
            sum_vectors(rows, vectors, segments.words, segment, total)
            own, previous = kept[count % WINDOW], kept[(count + WINDOW - 1) % WINDOW]
            square = with_previous = with_earlier = with_window = earlier_square = 0
            for at in range(size):
                square += total[at] * total[at]
                with_previous += total[at] * previous[at]
                with_window += total[at] * window[at]
                with_earlier += total[at] * earlier[at]
                earlier_square += earlier[at] * earlier[at]
            if square == 0:
                continue
            length = math.sqrt(square)
            cosine = with_previous / length / _UNIT
            adjacent += cosine
            adjacent_squares += cosine * cosine
            windowed += with_window / length / _UNIT
            given += with_earlier / length / math.sqrt(max(earlier_square, 1))
            scale, leaves = _UNIT / length, count >= WINDOW
            for at in range(size):
                unit = np.int64(total[at] * scale)
                window[at] += unit - own[at] * leaves
                own[at] = unit
            for at in range(size):
                earlier[at] += total[at]
            pairs += min(count, WINDOW)
            count += 1
        if pairs:
            out[text, ADJACENT] = adjacent / (count - 1)
            out[text, ADJACENT_SD] = standard_deviation(count - 1, adjacent, adjacent_squares)
            out[text, ALL] = windowed / pairs
            out[text, GIVEN] = given / (count - 1)


@SIMILARITY.filled_by
def _fill_similarity(batch: Batch, out: Array) -> None:
    content, data = batch.shared(content_words), batch.word_data
    rows = batch.shared(vector_rows)
    scratch = np.empty(VECTOR_SIZE, np.int32), np.zeros((_EARLIER + 1, VECTOR_SIZE), np.int64)
    in_paragraphs = out.copy()
    _similarities(rows, data.vectors, content.sentences, *scratch, out)
    _similarities(rows, data.vectors, content.paragraphs, *scratch, in_paragraphs)
    out[:, PARAGRAPHS] = in_paragraphs[:, ADJACENT]
    out[:, GIVEN] = out[:, GIVEN].clip(-1, 1)  # Rounding can carry this one past its bounds.
