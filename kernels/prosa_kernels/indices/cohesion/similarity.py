"""How close in meaning sentences and paragraphs are, by the sum of their content words' vectors."""

import math

import numpy as np

from prosa_kernels.hints import either, prefetch
from prosa_kernels.indices.cohesion.content import WINDOW, Content, content_words
from prosa_kernels.indices.cohesion.row_sums import sum_rows
from prosa_kernels.indices.declare import TAGS, Batch, Bundle, Quantity
from prosa_kernels.indices.moments import standard_deviation
from prosa_kernels.jit import Array, frozen, helper, kernel, span, subroutine, wide
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import VECTOR_SIZE, WordData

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
_AHEAD = 16  # words whose vectors are fetched while the sentence before them is measured
# Rows of the scratch array: first the latest unit vectors, as a ring, then these.
_IN_WINDOW, _EARLIER, _BEFORE_PARAGRAPH, _LAST_PARAGRAPH = range(WINDOW, WINDOW + 4)


@kernel
def _find_rows(content: Content, data: WordData, rows: Array) -> None:
    for word in range(len(rows)):
        row = data.vector_row[content.form[word]]
        rows[word] = either(row >= 0, row, data.vector_row[content.lemma[word]])


def vector_rows(batch: Batch) -> Array:
    """Each content word's row of the pack's vectors, by its form or else its lemma, or -1."""
    content = batch.shared(content_words)
    rows = np.empty(len(content.form), np.int32)
    _find_rows(content, batch.word_data, rows)
    return frozen(rows)


@helper
def sum_vectors(rows: Array, vectors: Array, words: Array, segment: int, total: Array) -> None:
    """Set `total` to a segment's vector."""
    sum_rows(rows[words[segment] : words[segment + 1]], vectors, total)


@subroutine
def _close_paragraph(kept: Array) -> float:
    """The cosine of the paragraph that has just ended with the last one, or NaN if it has no vector."""
    earlier, before, last = kept[_EARLIER], kept[_BEFORE_PARAGRAPH], kept[_LAST_PARAGRAPH]
    square = product = 0
    for at in range(len(last)):
        total = earlier[at] - before[at]
        square += total * total
        product += total * last[at]
    length = math.sqrt(square)
    for at in range(len(last) if square else 0):
        last[at], before[at] = np.int64((earlier[at] - before[at]) * (_UNIT / length)), earlier[at]
    return product / length / _UNIT


@kernel
def _similarities(
    tokens: Tokens, words: Array, rows: Array, vectors: Array, total: Array, kept: Array, out: Array
) -> None:
    """The cosines with a window of unit vectors add up to one product with their sum.

    A constant in place of len(total) would unroll to scalar code.
    """
    size, window, earlier = len(total), kept[_IN_WINDOW], kept[_EARLIER]
    for text in range(len(out)):
        if tokens.text_sentences[text + 1] - tokens.text_sentences[text] < 2:
            continue
        for row in range(WINDOW - 1, len(kept)):
            for at in range(size):
                kept[row, at] = 0
        count = pairs = earlier_square = paragraphs = 0
        adjacent = adjacent_squares = windowed = given = of_paragraphs = 0.0
        for paragraph in span(tokens.text_paragraphs, text):
            for sentence in span(tokens.paragraph_sentences, paragraph):
                for word in range(words[sentence + 1], min(words[sentence + 1] + _AHEAD, len(rows))):
                    prefetch(vectors, rows[word] * VECTOR_SIZE)
                sum_vectors(rows, vectors, words, sentence, total)
                own, previous = kept[count % WINDOW], kept[(count + WINDOW - 1) % WINDOW]
                square = with_previous = with_earlier = with_window = 0
                for at in range(size):
                    square += total[at] * total[at]
                    with_previous += total[at] * np.int32(previous[at])  # Narrow products are quicker.
                    with_window += total[at] * window[at]
                    with_earlier += total[at] * np.int32(earlier[at])
                if square == 0:
                    continue
                length = math.sqrt(square)
                cosine = with_previous / length / _UNIT
                adjacent += cosine
                adjacent_squares += cosine * cosine
                windowed += with_window / length / _UNIT
                given += with_earlier / length / math.sqrt(max(earlier_square, 1))
                earlier_square += 2 * with_earlier + square
                scale, leaves = _UNIT / length, -wide(count >= WINDOW)
                for at in range(size):
                    unit = np.int32(total[at] * scale)
                    window[at] += unit - (own[at] & leaves)
                    own[at] = unit
                    earlier[at] += total[at]
                pairs += min(count, WINDOW)
                count += 1
            if tokens.text_paragraphs[text + 1] - tokens.text_paragraphs[text] > 1:
                cosine = _close_paragraph(kept)
                if not math.isnan(cosine):
                    of_paragraphs += cosine
                    paragraphs += 1
        if pairs:
            out[text, ADJACENT] = adjacent / (count - 1)
            out[text, ADJACENT_SD] = standard_deviation(count - 1, adjacent, adjacent_squares)
            out[text, ALL] = windowed / pairs
            out[text, GIVEN] = min(max(given / (count - 1), -1.0), 1.0)  # Rounding can carry it past these.
            out[text, PARAGRAPHS] = of_paragraphs / max(paragraphs - 1, 0)


@SIMILARITY.filled_by
def _fill_similarity(batch: Batch, out: Array) -> None:
    words, rows = batch.shared(content_words).sentences.words, batch.shared(vector_rows)
    scratch = np.empty(VECTOR_SIZE, np.int32), np.zeros((_LAST_PARAGRAPH + 1, VECTOR_SIZE), np.int64)
    _similarities(batch.tokens, words, rows, batch.word_data.vectors, *scratch, out)
