"""A source passage, indexed by hashes so that it serves any batch."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import MISSING, HashTable, empty_table, find_slot
from prosa_kernels.indices.cohesion.content import content_words
from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.source_directions import Directions, find_directions
from prosa_kernels.indices.source_similarity import sentence_vectors
from prosa_kernels.indices.substrings import Substrings, index_substrings
from prosa_kernels.jit import Array, frozen, kernel, span

#: To find each sentence's best match exactly takes time in proportion to the source. In a source of more
#: sentences than this, only the likeliest are tried.
MOST_SENTENCES_COMPARED = 10_000
_MOST_LOOKED_UP = 20_000


class Keywords(NamedTuple):
    """The source's distinct content lemmas, numbered from 0, and the sentences that they are in."""

    numbers: HashTable  # lemma hash -> keyword
    keyword_offsets: Array  # keyword k is in sentences[keyword_offsets[k] : keyword_offsets[k + 1]]
    sentences: Array
    sentence_offsets: Array  # and the other way round
    keywords: Array
    most_looked_up: int  # of `sentences`, for each sentence of a text


class Source(NamedTuple):
    words: int
    forms: Substrings
    lemmas: Substrings  # Runs stop at the end of a sentence.
    keywords: Keywords
    directions: Directions | None  # None without word vectors


def _sequences(batch: Batch) -> tuple[Array, Array, Array]:
    """The hashes of the forms; of the lemmas, with a 0 after each sentence; and of the content lemmas."""
    tokens, hashes = batch.tokens, batch.tokens.types.hash
    lemmas = np.insert(hashes[tokens.word_lemma], tokens.sentence_words[1:], 0)
    return frozen(hashes[tokens.word_form]), frozen(lemmas), frozen(hashes[batch.shared(content_words).lemma])


def index_source(batch: Batch, text: int) -> Source:
    """Index one text of a tagged batch."""
    forms, lemmas, keywords = batch.shared(_sequences)
    first, end = batch.tokens.text_sentences[text : text + 2].tolist()
    start, stop = batch.tokens.text_words[text : text + 2].tolist()
    is_long = end - first > MOST_SENTENCES_COMPARED
    bounds = batch.shared(content_words).sentences.words[first : end + 1]
    vectors = batch.shared(sentence_vectors)[first:end] if batch.has_words else None
    return Source(
        words=stop - start,
        forms=index_substrings(forms[start:stop]),
        lemmas=index_substrings(lemmas[start + first : stop + end]),
        keywords=_index_keywords(keywords, bounds, is_long),
        directions=None if vectors is None else find_directions(vectors, is_long),
    )


@kernel
def _list_keywords(lemmas: Array, bounds: Array, latest: Array, seen: HashTable, out: Keywords) -> int:
    """Fill `out`, whose offsets start as zeros, and return the number of keywords.

    A sentence with the same keywords as an earlier one could never be preferred to it, so it lists none.
    """
    count = listed = 0
    for sentence in range(len(bounds) - 1):
        signature = np.uint64(0)
        for word in span(bounds, sentence):
            slot = find_slot(out.numbers, lemmas[word])
            if out.numbers.values[slot] == MISSING:
                out.numbers.keys[slot], out.numbers.values[slot], latest[count] = lemmas[word], count, MISSING
                count += 1
            keyword = out.numbers.values[slot]
            if latest[keyword] != sentence:
                latest[keyword], out.keywords[listed] = sentence, keyword
                signature += lemmas[word]
                listed += 1
        slot = find_slot(seen, signature)
        if seen.values[slot] != MISSING:
            listed = out.sentence_offsets[sentence]
        seen.keys[slot], seen.values[slot] = signature, sentence
        out.sentence_offsets[sentence + 1] = listed
    for place in range(listed):
        out.keyword_offsets[out.keywords[place] + 1] += 1
    for keyword in range(count):
        latest[keyword] = out.keyword_offsets[keyword]
        out.keyword_offsets[keyword + 1] += latest[keyword]
    for sentence in range(len(bounds) - 1):
        for place in span(out.sentence_offsets, sentence):
            out.sentences[latest[out.keywords[place]]] = sentence
            latest[out.keywords[place]] += 1
    return count


def _index_keywords(lemmas: Array, bounds: Array, is_long: bool) -> Keywords:
    words = int(bounds[-1] - bounds[0])
    offsets, sentences, keywords, latest = np.zeros((4, words + 1), np.int32)
    most = _MOST_LOOKED_UP if is_long else len(sentences)
    found = Keywords(empty_table(words), offsets, sentences, np.zeros(len(bounds), np.int32), keywords, most)
    count = _list_keywords(lemmas, bounds, latest, empty_table(len(bounds)), found)
    numbers = HashTable(*map(frozen, found.numbers))
    return found._replace(numbers=numbers, keyword_offsets=offsets[: count + 1])
