"""A source passage, indexed by hashes so that it serves any batch."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import HashTable, build_table
from prosa_kernels.indices.cohesion.content import content_words
from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.source_similarity import directions, sentence_vectors
from prosa_kernels.indices.substrings import Substrings, index_substrings
from prosa_kernels.jit import Array, frozen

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
    directions: Array | None  # None without a pack


def index_source(batch: Batch, text: int) -> Source:
    """Index one text of a tagged batch."""
    tokens, content = batch.tokens, batch.shared(content_words)
    first, end = tokens.text_sentences[text : text + 2]
    bounds, content_bounds = tokens.sentence_words[first : end + 1], content.sentences.words[first : end + 1]
    words = slice(bounds[0], bounds[-1])
    lemmas = tokens.types.hash[tokens.word_lemma[words]]
    keywords = tokens.types.hash[content.lemma[content_bounds[0] : content_bounds[-1]]]
    return Source(
        words=len(lemmas),
        forms=index_substrings(tokens.types.hash[tokens.word_form[words]]),
        lemmas=index_substrings(np.insert(lemmas, bounds[1:-1] - bounds[0], _SENTENCE_END)),
        keywords=_index_keywords(keywords, content_bounds),
        directions=directions(batch.shared(sentence_vectors)[first:end]) if batch.has_words else None,
    )


def _index_keywords(lemmas: Array, bounds: Array) -> Keywords:
    hashes, keyword = np.unique(lemmas, return_inverse=True)
    sentence = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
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
