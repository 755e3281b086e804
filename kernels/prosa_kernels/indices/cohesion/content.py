"""A batch's content words side by side, and the two ways to cut them into segments."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.marking import (
    WORD,
    Per,
    Place,
)
from prosa_kernels.jit import Array, frozen, kernel, span
from prosa_kernels.model import tags
from prosa_kernels.model.tokens import Tokens

#: An index that ends in `_all` covers the pairs of sentences that are at most this far apart.
WINDOW = 10


class Segments(NamedTuple):
    """Sentences or paragraphs, as int32 offsets."""

    words: Array  # into the content words
    of_text: Array  # text t has segments of_text[t] : of_text[t + 1]


class Content(NamedTuple):
    form: Array  # int32 type id
    lemma: Array  # int32 type id
    tag: Array  # uint8
    sentences: Segments
    paragraphs: Segments


@kernel
def _collect(tokens: Tokens, form: Array, lemma: Array, kept_tag: Array, offsets: Array) -> None:
    """List the content words. `offsets` tells where those of each sentence start."""
    found = 0
    for sentence in range(len(offsets) - 1):
        for word in span(tokens.sentence_words, sentence):
            # Writing every word, and keeping some, is faster than a branch that cannot be predicted.
            tag = tokens.tag[tokens.word_head[word]]
            kept_tag[found] = tag
            form[found] = tokens.word_form[word]
            lemma[found] = tokens.word_lemma[word]
            found += tags.is_content(tag)
        offsets[sentence + 1] = found


def content_words(batch: Batch) -> Content:
    """Ask for them through `batch.shared`."""
    tokens = batch.tokens
    form, lemma = np.empty((2, len(tokens.word_form)), np.int32)
    tag = np.empty(len(form), np.uint8)
    offsets = np.zeros(len(tokens.sentence_words), np.int32)
    _collect(tokens, form, lemma, tag, offsets)
    found = offsets[-1]
    return Content(
        form=frozen(form[:found]),
        lemma=frozen(lemma[:found]),
        tag=frozen(tag[:found]),
        sentences=Segments(frozen(offsets), tokens.text_sentences),
        paragraphs=Segments(frozen(offsets[tokens.paragraph_sentences]), tokens.text_paragraphs),
    )


def _text_offsets(batch: Batch) -> Array:
    sentences = batch.shared(content_words).sentences
    return frozen(sentences.words[sentences.of_text])


def _content_tokens(batch: Batch, first: Array, last: Array) -> tuple[Array, Array]:
    word_tags = batch.tokens.tag[batch.tokens.word_head].astype(np.int64)
    words = np.flatnonzero(tags.is_content.py_func(word_tags))  # type: ignore[attr-defined]
    return WORD.to_tokens(batch, words[first], words[last])


#: The place of marks whose positions are among the content words.
CONTENT_WORD = Place(_text_offsets, _content_tokens)
PER_CONTENT_WORD = Per("content words", lambda batch: np.diff(_text_offsets(batch)))
