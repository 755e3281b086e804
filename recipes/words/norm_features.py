"""The words whose norms are estimated, and what the estimates rest on."""

import functools
from collections import Counter
from typing import NamedTuple

import numpy as np
import Stemmer

from prosa_kernels.jit import Array
from prosa_kernels.model.word_data import WELL_SPELLED
from recipes.languages import PIVOT
from recipes.words.embeddings import embed
from recipes.words.sources import Sources, glasgow
from recipes.words.vectors import load_vectors, unit_rows
from recipes.words.vocabulary import word_list
from recipes.words.word_classes import simple_words
from recipes.words.wordnet import SUPERSENSES, load_wordnet

_RAREST_NAME = 2.5  # Zipf
_TYPICAL_WORDS = 20_000
_ENDINGS = 150


class Headwords(NamedTuple):
    """Lemmas, commonest first. Other forms take their lemma's norms."""

    words: list[str]
    frequency: Array  # Zipf, of all the lemma's forms
    shared: Array  # unit vectors in the space that both languages share
    blocks: dict[str, Array]  # features, scaled so that each block's variances sum to 1 over common words

    def features(self, weights: dict[str, float]) -> Array:
        return np.hstack([self.blocks[name] * np.float32(weight**0.5) for name, weight in weights.items()])


@functools.cache
def headwords(language: str, sources: Sources) -> Headwords:
    vocabulary, wordnet = word_list(language, sources), load_wordnet(sources.nltk_data)
    senses, vectors = wordnet.senses[language], load_vectors(language, sources)
    frequency = dict(vocabulary.frequency)
    for word in filter(lambda word: "-" in word, senses):  # The frequency list splits at hyphens.
        frequency[word] = max(1, min(frequency.get(part, 0) for part in word.split("-")) - 1.5)
    rated = glasgow(sources) if language == PIVOT else {}
    words = [
        word
        for word in vocabulary.words
        if word in frequency
        and (vocabulary.lemma[word] == word or word in senses or word in rated)
        and (
            vocabulary.spelling.get(word) == WELL_SPELLED
            or "-" in word
            or frequency[word] >= _RAREST_NAME
            or word in rated
        )
        and (frequency[word] > 1 or word in senses)
    ]

    stem = Stemmer.Stemmer(language).stemWord
    by_lemma: Counter[str] = Counter()
    by_stem: Counter[str] = Counter()
    for word, value in frequency.items():
        by_lemma[vocabulary.lemma[word]] += 10**value
        by_stem[stem(word)] += 10**value
    total = np.log10([max(by_lemma[word], 10 ** frequency[word]) for word in words])
    static, simple = vectors.of(words), simple_words(vocabulary, sources)
    lengths = np.linalg.norm(static, axis=1)
    numbers = np.column_stack(
        [
            total,
            [frequency[word] for word in words],
            np.log10([by_stem[stem(word)] for word in words]),
            np.log(
                [(vectors.row(word) or len(vectors.table) * (frequency[word] < 5)) + 100 for word in words]
            ),
            np.where(lengths > 0, lengths, np.median(lengths[:_TYPICAL_WORDS])),
            [min(len(word), 16) for word in words],
            [np.log1p(len(senses.get(word, ()))) for word in words],
            [word in simple for word in words],
        ]
    )
    supersenses = np.zeros((len(words), SUPERSENSES), np.float32)
    for row, word in enumerate(words):
        for synset, share in wordnet.shares(language, word).items():
            supersenses[row, wordnet.synsets[synset].supersense] += share
    common = [ending for ending, _ in Counter(word[-3:] for word in words).most_common(_ENDINGS)]
    shared = unit_rows(embed(words, sources))
    blocks = {
        "static": unit_rows(static),
        "shared": shared,
        "supersenses": supersenses,
        "endings": np.array([word[-3:] for word in words])[:, None] == np.array(common),
        "numbers": numbers / numbers[:_TYPICAL_WORDS].std(axis=0),
    }
    return Headwords(words, total, shared, {name: _scaled(block) for name, block in blocks.items()})


def _scaled(block: Array) -> Array:
    typical = block[:_TYPICAL_WORDS]
    return ((block - typical.mean(axis=0)) / np.sqrt(typical.var(axis=0).sum())).astype(np.float32)
