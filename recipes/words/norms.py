"""Estimate concreteness, imageability, familiarity and age of acquisition for a whole vocabulary.

English learns from the Glasgow norms. Any other language learns from the English estimates of its words'
translations, and from no rating of its own.
"""

import functools
from collections import defaultdict

import numpy as np

from prosa_kernels.jit import Array
from prosa_kernels.model.word_data import AGE_OF_ACQUISITION, CONCRETENESS, FAMILIARITY, IMAGEABILITY
from recipes.languages import PIVOT, own_lists
from recipes.words.kernel_ridge import KernelRidge
from recipes.words.norm_features import Headwords, headwords
from recipes.words.sources import GLASGOW_COLUMNS, Sources, glasgow
from recipes.words.vocabulary import word_list
from recipes.words.wordnet import load_wordnet

ENGLISH_WEIGHTS = {"static": 0.18, "shared": 0.1, "supersenses": 0.015, "numbers": 0.07}
ENGLISH_NOISE = 0.06
_TRANSLATED_WEIGHTS = {"static": 0.15, "shared": 0.1, "supersenses": 0.03, "endings": 0.02, "numbers": 0.04}
_TRANSLATED_NOISE = 0.15
_TRANSLATED_WORDS = 12_000
#: Words that the shared space alone puts this close are translations, if the English one is common.
_CLOSE, _COMMON_ENGLISH = 0.88, 15_000
_TEMPERATURE = 0.2
#: Their concreteness and imageability. Glasgow has next to none, and the model puts "the" in mid-scale.
_FUNCTION_WORDS = {"grammatical": 2.0, "pointing": 2.5, "spatial": 3.0, "personal": 4.0}


def rated_rows(sources: Sources) -> tuple[Array, Array]:
    """The English headwords that have ratings, and those ratings."""
    ratings, words = glasgow(sources), headwords(PIVOT, sources).words
    rows = [row for row, word in enumerate(words) if word in ratings]
    return np.array(rows), np.array([ratings[words[row]] for row in rows])


def estimates(language: str, sources: Sources) -> Array:
    """GLASGOW_COLUMNS for each word of the word list; NaN for typos and the obscurest words."""
    vocabulary = word_list(language, sources)
    values = _english(sources) if language == PIVOT else _translated(language, sources)
    by_word = dict(zip(headwords(language, sources).words, values, strict=True))
    table = np.array(vocabulary.inherited(by_word, np.full(len(GLASGOW_COLUMNS), np.nan)))
    fixed = {word: value for kind, value in _FUNCTION_WORDS.items() for word in own_lists(language)[kind]}
    value = np.array(vocabulary.inherited(fixed, np.nan))
    rated = glasgow(sources) if language == PIVOT else {}
    chosen = ~np.isnan(value + table[:, 0]) & [word not in rated for word in vocabulary.words]
    table[chosen, CONCRETENESS] = table[chosen, IMAGEABILITY] = value[chosen]
    table[[word not in vocabulary.frequency and "-" not in word for word in vocabulary.words]] = np.nan
    return table


@functools.cache
def _english(sources: Sources) -> Array:
    features = headwords(PIVOT, sources).features(ENGLISH_WEIGHTS)
    rows, ratings = rated_rows(sources)
    return KernelRidge(features[rows], ratings, ENGLISH_NOISE).predict(features)


def _translated(language: str, sources: Sources) -> Array:
    """The mean of two estimates: the translations', and one from similar words' translations."""
    english, own = headwords(PIVOT, sources), headwords(language, sources)
    norms, (rows, ratings) = _english(sources), rated_rows(sources)
    # A word that is commoner than its translation is more familiar, and learned earlier.
    slopes = np.zeros(len(GLASGOW_COLUMNS))
    for column in (FAMILIARITY, AGE_OF_ACQUISITION):
        slopes[column] = np.polyfit(english.frequency[rows], ratings[:, column], 1)[0]

    translated, trust = np.zeros((len(own.words), len(slopes))), np.zeros(len(own.words))
    for row, links in _translations(english, own, language, sources).items():
        targets = list(links)
        gap = own.frequency[row] - english.frequency[targets]
        support = np.array(list(links.values())) * np.exp(-(gap**2) / 2)
        weights = support * np.exp(english.shared[targets] @ own.shared[row] / _TEMPERATURE)
        translated[row] = np.average(norms[targets] + gap[:, None] * slopes, axis=0, weights=weights)
        trust[row] = min(1, support.sum())

    features = own.features(_TRANSLATED_WEIGHTS)
    teaching = np.argsort(-np.sqrt(trust) * np.minimum(own.frequency, 4), kind="stable")[:_TRANSLATED_WORDS]
    model = KernelRidge(features[teaching], translated[teaching], _TRANSLATED_NOISE / trust[teaching])
    smoothed = model.predict(features)
    smoothed[teaching] = model.leave_one_out()
    return (smoothed + trust[:, None] * translated) / (1 + trust[:, None])


def _translations(
    english: Headwords, own: Headwords, language: str, sources: Sources
) -> dict[int, dict[int, float]]:
    """For each row of `own`, English rows with the share of their uses that it translates."""
    wordnet = load_wordnet(sources.nltk_data)
    members = defaultdict(list)
    for row, word in enumerate(english.words):
        for synset, share in wordnet.shares(PIVOT, word).items():
            members[synset].append((row, share))
    links: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for row, word in enumerate(own.words):
        for synset in wordnet.senses[language].get(word, ()):
            for target, share in members[synset]:
                links[row][target] += share
    common = english.shared[:_COMMON_ENGLISH]
    for block in np.array_split(np.arange(len(own.words)), 50):
        closeness = own.shared[block] @ common.T
        for row, target, best in zip(block, closeness.argmax(axis=1), closeness.max(axis=1), strict=True):
            if best > _CLOSE:
                links[row][target] += 0.5 * (best - _CLOSE) / (1 - _CLOSE)
    return links
