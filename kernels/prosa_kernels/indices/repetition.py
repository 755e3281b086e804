"""The diversity of word pairs and triples."""

import numpy as np

from prosa_kernels.indices.declare import SHARE, WORDS, Batch, Bundle
from prosa_kernels.indices.equal_keys import link_equal_keys
from prosa_kernels.indices.marking import (
    WORD,
    Counted,
    Log,
    mark_run,
)
from prosa_kernels.jit import Array, frozen, kernel, wide
from prosa_kernels.model.tokens import Tokens

NGRAMS = Bundle(
    "diversity",
    WORDS,
    citation="Crossley, Kyle & McNamara 2016",
    differs="Counts forms, not lemmas, and no n-gram spans two sentences.",
)
_PAIRS, _TRIPLES = NGRAMS.kind("word pairs", WORD), NGRAMS.kind("word triples", WORD)
BIGRAM_TTR = NGRAMS.add(
    "bigram_ttr",
    "Distinct word pairs over all word pairs.",
    SHARE,
    "TAACO bigram TTR",
    marks=Counted(WORD, per=_PAIRS),
)
TRIGRAM_TTR = NGRAMS.add(
    "trigram_ttr",
    "Distinct word triples over all word triples.",
    SHARE,
    "TAACO trigram TTR",
    marks=Counted(WORD, per=_TRIPLES),
)
REPEATED = NGRAMS.add(
    "repeated_trigram_ratio",
    "Share of words that lie in a word triple which occurred earlier in the text.",
    SHARE,
    citation="Rae et al. 2021",
    differs="Counts words, not characters, and leaves out the first occurrence.",
    marks=Counted(WORD, measure="words"),
)

_MIXER = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)


@kernel
def _key_ngrams(tokens: Tokens, pairs: Array, triples: Array, place: Array) -> None:
    """Key the pair and the triple that end at each word. `place` counts its sentence's earlier words, to 2.

    A word that ends no such n-gram gets a key of its own.
    """
    forms = tokens.word_form
    for word in range(len(forms) - 1):
        pairs[word + 1] = np.uint64(forms[word]) << _HALF | np.uint64(forms[word + 1])
    for word in range(len(forms) - 2):
        triples[word + 2], place[word + 2] = pairs[word + 2] + np.uint64(forms[word]) * _MIXER, 2
    for sentence in range(len(tokens.sentence_words) - 1):
        first = wide(tokens.sentence_words[sentence])
        second = min(first + 1, len(forms) - 1)
        triples[second], place[second] = ~second, 1
        pairs[first], triples[first], place[first] = ~first, ~first, 0


@kernel
def _count_ngrams(
    text_words: Array, place: Array, same_pair: Array, same_triple: Array, out: Array, log: Log
) -> None:
    """`same_pair` and `same_triple` have, for each word, where the same n-gram last ended."""
    for text in range(len(out)):
        start, end = wide(text_words[text]), wide(text_words[text + 1])
        pairs = new_pairs = triples = new_triples = repeated = 0
        for word in range(start + 1, end):
            ends_pair = place[word] > 0
            pairs += mark_run(log, _PAIRS, word - 1, word, ends_pair)
            new_pairs += mark_run(log, BIGRAM_TTR, word - 1, word, ends_pair & (same_pair[word] < start))
        for word in range(start + 2, end):
            ends_triple, is_new = place[word] > 1, same_triple[word] < start
            triples += mark_run(log, _TRIPLES, word - 2, word, ends_triple)
            new_triples += mark_run(log, TRIGRAM_TTR, word - 2, word, ends_triple & is_new)
            # A repeated triple adds those of its words that no earlier one covers.
            second_is_new = same_triple[word - 1] < start
            uncovered = 1 + second_is_new + (second_is_new & (same_triple[word - 2] < start))
            repeated += mark_run(log, REPEATED, word - 2, word, uncovered * (not is_new))
        out[text, BIGRAM_TTR] = new_pairs / pairs
        out[text, TRIGRAM_TTR] = new_triples / triples
        out[text, REPEATED] = repeated / (end - start)


@NGRAMS.counted_by
def _fill(batch: Batch, out: Array, log: Log) -> None:
    offsets, words = batch.tokens.text_words, len(batch.tokens.word_form)
    pairs, triples, place = np.empty(words, np.uint64), np.empty(words, np.uint64), np.empty(words, np.uint8)
    _key_ngrams(batch.tokens, pairs, triples, place)
    links = link_equal_keys(pairs, offsets), link_equal_keys(triples, offsets)
    _count_ngrams(offsets, frozen(place), *links, out, log)
