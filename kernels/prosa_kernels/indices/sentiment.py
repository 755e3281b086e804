"""Positive and negative words."""

import math

import numpy as np

from prosa_kernels.hints import either
from prosa_kernels.indices.declare import SHARE, TAGS, Batch, Bundle, Quantity
from prosa_kernels.indices.marking import (
    WORD,
    Log,
    mark,
)
from prosa_kernels.indices.moments import standard_deviation
from prosa_kernels.jit import Array, kernel, span
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import NEGATIVE, POSITIVE, WordData

SENTIMENT = Bundle(
    "sentiment",
    TAGS,
    pack=("words",),
    citation="Hutto & Gilbert 2014",
    differs="The words are VADER's and LeIA's, not LIWC's, looked up by form and then by lemma. Negation "
    "does not reverse a word.",
)
POSITIVE_WORDS = SENTIMENT.add(
    "positive_word_ratio", "Share of positive words.", SHARE, education=(75,), marks=WORD
)
NEGATIVE_WORDS = SENTIMENT.add(
    "negative_word_ratio", "Share of negative words.", SHARE, education=(76,), marks=WORD
)
VALENCE = SENTIMENT.add("valence", "Mean valence of the words that have one.", Quantity("rating", -4, 4))
VALENCE_SD = SENTIMENT.add("valence_sd", "Sample SD of those valences: mixed feelings.", Quantity("rating"))


@kernel
def _sentiment(tokens: Tokens, data: WordData, entries: Array, out: Array, log: Log) -> None:
    """Sum each word's rating, which is that of its form or, if the form has none, that of its lemma."""
    for text in range(len(out)):
        positive = negative = rated = 0
        total = squares = 0.0
        for word in span(tokens.text_words, text):
            form = tokens.word_form[word]
            entry = either(math.isnan(data.valence[form]), tokens.word_lemma[word], form)
            positive += mark(log, POSITIVE_WORDS, word, data.flags[entry] & POSITIVE != 0)
            negative += mark(log, NEGATIVE_WORDS, word, data.flags[entry] & NEGATIVE != 0)
            entries[rated] = entry
            rated += not math.isnan(data.valence[entry])
        for entry in entries[:rated]:
            valence = 1.0 * data.valence[entry]
            total += valence
            squares += valence * valence
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        out[text, POSITIVE_WORDS] = positive / words
        out[text, NEGATIVE_WORDS] = negative / words
        out[text, VALENCE] = total / rated
        out[text, VALENCE_SD] = standard_deviation(rated, total, squares)


@SENTIMENT.counted_by
def _fill(batch: Batch, out: Array, log: Log) -> None:
    _sentiment(batch.tokens, batch.word_data, np.empty(len(batch.tokens.word_form), np.int32), out, log)
