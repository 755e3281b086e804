"""What the scoring flags read from a text's words."""

import numpy as np

from prosa_kernels.hashing import MISSING, HashTable, lookup
from prosa_kernels.jit import Array, frozen, kernel, span, wide
from prosa_kernels.model.shapes import CONTINUES_WORD, SPACE_BEFORE
from prosa_kernels.model.tags import is_content
from prosa_kernels.model.tokens import Tokens


@kernel
def _sum_pairs(
    form: Array, tag: Array, shape: Array, offsets: Array, listed: Array, odds: Array, out: Array
) -> None:
    for text in range(len(out)):
        total = function_words = previous = 0
        for token in span(offsets, text):
            place = listed[form[token]]
            kind = max(wide(place), wide(tag[token]))
            spaced = shape[token] & (SPACE_BEFORE | CONTINUES_WORD) == SPACE_BEFORE
            total += odds[previous, kind] * (spaced & (token > offsets[text]))
            function_words += spaced & (place >= 0)
            previous = kind
        out[text, 0] = total
        out[text, 1] = function_words


def sum_pairs(tokens: Tokens, listed: Array, odds: Array) -> Array:
    """(texts, 2): over the tokens that follow a space, the sum of their `odds`, and how many are listed.

    `listed` gives each type its row of the square int8 `odds`, which starts with the tags' rows; or -1.
    """
    out = np.empty((len(tokens.text_tokens) - 1, 2), np.int64)
    _sum_pairs(tokens.form, tokens.tag, tokens.shape, tokens.text_tokens, frozen(listed), frozen(odds), out)
    return out


@kernel
def _mean_weights(
    tokens: Tokens, rows: Array, frequency: Array, table: HashTable, weights: Array, out: Array
) -> None:
    for position in range(len(rows)):
        total, count = 0.0, 0
        for word in span(tokens.text_words, rows[position]):
            if is_content(tokens.tag[tokens.word_head[word]]) and frequency[tokens.word_form[word]] > 0:
                place = lookup(table, tokens.types.hash[tokens.word_form[word]])
                total += weights[place] if place != MISSING else 0.0
                count += 1
        out[position] = total / count


def mean_weights(tokens: Tokens, rows: Array, frequency: Array, table: HashTable, weights: Array) -> Array:
    """For each of these texts, the mean weight of its content words, 0 for those that `table` lacks.

    A type whose `frequency` is NaN does not count, since a misspelling says nothing of the topic.
    """
    out = np.empty(len(rows))
    _mean_weights(tokens, frozen(rows.astype(np.int64)), frequency, table, weights, out)
    return out


@kernel
def _mean_squares(
    values: Array, rows: Array, columns: Array, centre: Array, precision: Array, most: float, out: Array
) -> None:
    for position in range(len(rows)):
        row, total = values[rows[position]], 0.0
        for at in range(len(columns)):
            score = (row[columns[at]] - centre[at]) * precision[at]
            total += min(score * score, most) if score == score else 0.0
        out[position] = total / len(columns)


def mean_squares(
    values: Array, rows: Array, columns: Array, centre: Array, spread: Array, most: float
) -> Array:
    """For each of these rows, the mean squared z-score of these columns: at most `most`, and 0 for NaN."""
    out = np.empty(len(rows))
    rows, columns = frozen(rows.astype(np.int64)), frozen(columns.astype(np.int32))
    values = frozen(np.ascontiguousarray(values))
    _mean_squares(values, rows, columns, frozen(centre), frozen(1 / spread), most, out)
    return out
