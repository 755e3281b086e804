"""What is known of a word before training: its pretrained vector and what dictionaries say."""

import itertools
from collections import Counter

import numpy as np
import wordfreq
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from prosa_kernels.model import tags
from recipes.languages import PIVOT
from recipes.words.sources import Sources
from recipes.words.vectors import load_vectors
from recipes.words.wordnet import load_wordnet

_COMPONENTS, _CASED_COMPONENTS, _EDITS = 128, 16, 96
_WORDNET_PARTS = {tags.NOUN: "n", tags.VERB: "v", tags.ADJ: "a", tags.ADV: "r"}


class Dictionary:
    def __init__(self, language: str, sources: Sources) -> None:
        self.language = language
        #: From inflected forms to lemmas, whatever their tag.
        self.forms: dict[str, str] = dict(DefaultDictionaryFactory().get_dictionary(language))
        #: The lemmas that each open tag can have.
        self.lemmas = {tag: set(self.forms.values()) for tag in _WORDNET_PARTS}
        if language == PIVOT:
            senses = load_wordnet(sources.nltk_data).senses[PIVOT].items()
            for tag, part in _WORDNET_PARTS.items():
                self.lemmas[tag] = {
                    lemma for lemma, synsets in senses if any(each[-1] == part for each in synsets)
                }
        else:
            endings = ("ar", "er", "ir", "or", "ôr")
            self.lemmas[tags.VERB] = {lemma for lemma in self.lemmas[tags.VERB] if lemma.endswith(endings)}

    def common_words(self, count: int) -> list[str]:
        return [word for word in wordfreq.top_n_list(self.language, count) if word.isalpha()]


def edit_between(form: str, lemma: str) -> tuple[str, str]:
    """What to cut from the end of the form, and what to add."""
    shared = sum(1 for _ in itertools.takewhile(bool, map(str.__eq__, form, lemma)))
    return form[shared:], lemma[shared:]


def word_priors(dictionary: Dictionary, sources: Sources, words: list[str]) -> np.ndarray:
    vectors = load_vectors(dictionary.language, sources)
    lower, cased = vectors.of(words), vectors.of([word.capitalize() for word in words])
    columns = [
        _principal(lower, _COMPONENTS),
        _principal(cased, _CASED_COMPONENTS),
        2 * np.column_stack([lower.any(axis=1), (lower == cased).all(axis=1), np.ones(len(words))]),
        2 * _dictionary_hints(dictionary, words),
    ]
    return np.hstack(columns).astype(np.float32)


def _principal(vectors: np.ndarray, count: int) -> np.ndarray:
    """The leading principal components, half whitened, with a mean variance of 1/4."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    known = lengths[:, 0] > 0
    centred = vectors[known] / lengths[known]
    centred -= centred.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    components = np.zeros((len(vectors), count))
    components[known] = centred @ (axes[:, -count:] / variances[-count:] ** 0.25)
    return components / components[known].std() / 2


def _dictionary_hints(dictionary: Dictionary, words: list[str]) -> np.ndarray:
    forms = dictionary.forms
    edits = [
        edit_between(word, forms[word]) if word in forms else ("?", str(word.title() in forms))
        for word in words
    ]
    frequent = [edit for edit, _ in Counter(edits).most_common(_EDITS)]
    columns = [[edit == other for edit in edits] for other in frequent]
    for tag in _WORDNET_PARTS if dictionary.language == PIVOT else (tags.VERB,):
        lemmas = dictionary.lemmas[tag]
        columns += [[word in lemmas for word in words], [forms.get(word) in lemmas for word in words]]
    return np.array(columns).T
