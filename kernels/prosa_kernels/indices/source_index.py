"""A source passage, indexed by hashes so that it serves any batch."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import HashTable, build_table
from prosa_kernels.indices.substrings import Substrings, index_substrings
from prosa_kernels.jit import Array, frozen
from prosa_kernels.model.tags import is_content
from prosa_kernels.model.tokens import Tokens

_SENTENCE_END = 0  # No word has this hash.


class Keywords(NamedTuple):
    """The source's distinct content lemmas, numbered from 0, and the sentences that they are in."""

    numbers: HashTable  # lemma hash -> keyword
    keyword_offsets: Array  # keyword k is in sentences[keyword_offsets[k] : keyword_offsets[k + 1]]
    sentences: Array
    sentence_offsets: Array  # and the other way round
    keywords: Array


class Source(NamedTuple):
    words: int
    forms: Substrings
    lemmas: Substrings  # Runs stop at the end of a sentence.
    keywords: Keywords
    vectors: Array | None  # One row per sentence; None without a pack.


def index_source(tokens: Tokens, text: int, sentence_vectors: Array | None) -> Source:
    """Index one text of a tagged batch."""
    sentences = slice(tokens.text_sentences[text], tokens.text_sentences[text + 1])
    words = slice(tokens.text_words[text], tokens.text_words[text + 1])
    bounds = tokens.sentence_words[sentences.start : sentences.stop + 1] - words.start
    lemmas = tokens.types.hash[tokens.word_lemma[words]]
    content = is_content.py_func(tokens.tag[tokens.word_head[words]].astype(np.int64))  # type: ignore[attr-defined]
    return Source(
        words=len(lemmas),
        forms=index_substrings(tokens.types.hash[tokens.word_form[words]]),
        lemmas=index_substrings(np.insert(lemmas, bounds[1:-1], _SENTENCE_END)),
        keywords=_index_keywords(lemmas, content, bounds),
        vectors=None if sentence_vectors is None else frozen(sentence_vectors[sentences].copy()),
    )


def _index_keywords(lemmas: Array, content: Array, bounds: Array) -> Keywords:
    hashes, keyword = np.unique(lemmas[content], return_inverse=True)
    sentence = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))[content]
    width = max(len(hashes), 1)
    sentence, keyword = np.divmod(np.unique(sentence * width + keyword), width)
    by_keyword = np.argsort(keyword, kind="stable")
    return Keywords(
        numbers=build_table(hashes),
        keyword_offsets=frozen(np.searchsorted(keyword[by_keyword], np.arange(len(hashes) + 1))),
        sentences=frozen(sentence[by_keyword]),
        sentence_offsets=frozen(np.searchsorted(sentence, np.arange(len(bounds)))),
        keywords=frozen(keyword),
    )
