"""What is known of a word before training: its pretrained vector and what dictionaries say."""

import functools
import itertools
from collections import Counter

import numpy as np
import spacy
import wordfreq
from nltk.corpus import wordnet
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from prosa_kernels.model import tags

PIPELINES = {"en": "en_core_web_md", "pt": "pt_core_news_md"}
_COMPONENTS, _CASED_COMPONENTS, _EDITS = 128, 16, 96
_WORDNET_PARTS = {tags.NOUN: "n", tags.VERB: "v", tags.ADJ: "a", tags.ADV: "r"}


def common_words(language: str, count: int) -> list[str]:
    return [word for word in wordfreq.top_n_list(language, count) if word.isalpha()]


@functools.cache
def dictionary(language: str) -> dict[str, str]:
    """From inflected forms to lemmas, whatever their tag."""
    return dict(DefaultDictionaryFactory().get_dictionary(language))


@functools.cache
def known_lemmas(language: str, tag: int) -> frozenset[str]:
    if language == "en":
        return frozenset(wordnet.all_lemma_names(_WORDNET_PARTS[tag]))
    lemmas = set(dictionary(language).values())
    return frozenset(
        lemma for lemma in lemmas if tag != tags.VERB or lemma.endswith(("ar", "er", "ir", "or", "ôr"))
    )


def edit_between(form: str, lemma: str) -> tuple[str, str]:
    """What to cut from the end of the form, and what to add."""
    shared = sum(1 for _ in itertools.takewhile(bool, map(str.__eq__, form, lemma)))
    return form[shared:], lemma[shared:]


def word_priors(language: str, words: list[str]) -> np.ndarray:
    # Only the table of vectors is read: the pipelines' taggers and parsers have seen our dev sentences.
    vocabulary = spacy.load(PIPELINES[language], enable=["attribute_ruler"]).vocab
    lower, cased = (
        np.array([vocabulary.get_vector(case(word)) for word in words]) for case in (str, str.title)
    )
    has_lower = lower.any(axis=1)
    columns = [
        _principal(np.where(has_lower[:, None], lower, cased), _COMPONENTS),
        _principal(cased, _CASED_COMPONENTS),
        2 * np.column_stack([has_lower, cased.any(axis=1), np.ones(len(words))]),
        2 * _dictionary_hints(language, words),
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


def _dictionary_hints(language: str, words: list[str]) -> np.ndarray:
    forms = dictionary(language)
    edits = [
        edit_between(word, forms[word]) if word in forms else ("?", str(word.title() in forms))
        for word in words
    ]
    frequent = [edit for edit, _ in Counter(edits).most_common(_EDITS)]
    columns = [[edit == other for edit in edits] for other in frequent]
    for tag in _WORDNET_PARTS if language == "en" else (tags.VERB,):
        lemmas = known_lemmas(language, tag)
        columns += [[word in lemmas for word in words], [forms.get(word) in lemmas for word in words]]
    return np.array(columns).T
