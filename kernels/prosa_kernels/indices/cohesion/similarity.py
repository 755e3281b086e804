"""How close in meaning sentences and paragraphs are, by the sum of their content words' vectors."""

import math

import numpy as np

from prosa_kernels.indices.cohesion.content import WINDOW, Segments, content_words
from prosa_kernels.indices.declare import TAGS, Batch, Block, Scale
from prosa_kernels.indices.moments import standard_deviation
from prosa_kernels.jit import Array, frozen, kernel
from prosa_kernels.model.word_data import VECTOR_SIZE

_COSINE = Scale("cosine", -1, 1)

SIMILARITY = Block(
    "cohesion",
    TAGS,
    pack=True,
    differs="Static word vectors in place of LSA, so the scale differs. A sentence or paragraph with no known "
    "content word is skipped.",
)
ADJACENT = SIMILARITY.add(
    "sentence_similarity_adjacent",
    "Mean cosine between adjacent sentences, each the sum of its content words' vectors.",
    _COSINE,
    "Coh-Metrix LSASS1",
)
ADJACENT_SD = SIMILARITY.add(
    "sentence_similarity_adjacent_sd", "Sample SD of those cosines.", Scale("cosine"), "Coh-Metrix LSASS1d"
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
    "the span of its sentences.",
)
PARAGRAPHS = SIMILARITY.add(
    "paragraph_similarity_adjacent", "Mean cosine between adjacent paragraphs.", _COSINE, "Coh-Metrix LSAPP1"
)

# Rows of the scratch array: first the latest unit vectors, as a ring, then these sums.
_IN_WINDOW, _EARLIER = WINDOW, WINDOW + 1


@kernel
def _similarities(
    rows: Array, vectors: Array, segments: Segments, total: Array, kept: Array, out: Array
) -> None:
    """Fill the four columns for sentences. `rows` has each content word's row of `vectors`, or -1.

    The cosines with a window of unit vectors add up to one product with their sum.
    """
    for text in range(len(out)):
        if segments.of_text[text + 1] - segments.of_text[text] < 2:
            continue
        for at in range(VECTOR_SIZE):
            kept[WINDOW - 1, at] = kept[_IN_WINDOW, at] = kept[_EARLIER, at] = 0
        count = pairs = 0
        adjacent = adjacent_squares = windowed = given = 0.0
        for segment in range(segments.of_text[text], segments.of_text[text + 1]):
            for at in range(VECTOR_SIZE):
                total[at] = 0
            for word in range(segments.words[segment], segments.words[segment + 1]):
                if rows[word] >= 0:
                    vector = vectors[rows[word]]
                    for at in range(VECTOR_SIZE):
                        total[at] += vector[at]
            slot, previous = count % WINDOW, (count + WINDOW - 1) % WINDOW
            square = with_previous = with_window = with_earlier = earlier_square = 0.0
            for at in range(VECTOR_SIZE):
                value = float(total[at])
                square += value * value
                with_previous += value * kept[previous, at]
                with_window += value * kept[_IN_WINDOW, at]
                with_earlier += value * kept[_EARLIER, at]
                earlier_square += kept[_EARLIER, at] * kept[_EARLIER, at]
            if square == 0:
                continue
            scale = 1 / math.sqrt(square)
            adjacent += with_previous * scale
            adjacent_squares += (with_previous * scale) ** 2
            windowed += with_window * scale
            given += with_earlier * scale / math.sqrt(earlier_square) if earlier_square else 0.0
            for at in range(VECTOR_SIZE):
                kept[_IN_WINDOW, at] += total[at] * scale - (kept[slot, at] if count >= WINDOW else 0.0)
                kept[slot, at] = total[at] * scale
                kept[_EARLIER, at] += total[at]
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
    rows = data.vector_row.take(content.form)
    rows = frozen(np.where(rows >= 0, rows, data.vector_row.take(content.lemma)))
    scratch = np.empty(VECTOR_SIZE, np.int32), np.empty((_EARLIER + 1, VECTOR_SIZE))
    in_paragraphs = out.copy()
    _similarities(rows, data.vectors, content.sentences, *scratch, out)
    _similarities(rows, data.vectors, content.paragraphs, *scratch, in_paragraphs)
    out[:, PARAGRAPHS] = in_paragraphs[:, ADJACENT]
    out.clip(-1, None, out=out)  # Rounding can carry a cosine past its bounds.
    np.minimum(out, 1, out=out, where=np.arange(out.shape[1]) != ADJACENT_SD)
