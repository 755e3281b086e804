"""A small convolutional network that says before which words a sentence is likely to start.

It computes in whole numbers, so its output does not depend on the processor.
"""

import functools
from typing import NamedTuple

import numpy as np

from prosa.language.pack import Pack
from prosa_kernels.annotate.interning import Strings
from prosa_kernels.annotate.sentence_starts import Layers, arrange
from prosa_kernels.hashing import HashTable, build_table, lookup_all
from prosa_kernels.jit import Array
from prosa_kernels.model import shapes
from prosa_kernels.model.tokens import Types

#: The arrays in a pack's folder `segmenter`.
FILES = ("vocabulary", "embeddings", "layers", "output")

# The rows of the embeddings: a word's case, the mark before it, its ending, and the word itself.
LOWER_CASE, CAPITALISED, NUMBER, NO_MARK, COMMA, OTHER_MARK, FIRST_ENDING = range(7)
ENDINGS = 1021
RARE_WORD = FIRST_ENDING + ENDINGS
#: The columns of `describe_words`.
CASE, MARK, ENDING, WORD = range(4)

_ENDING_BYTES = 3


class Segmenter(NamedTuple):
    vocabulary: HashTable  # The place of each word among those after RARE_WORD.
    layers: Layers


class Words(NamedTuple):
    """The like-named fields of `Tokens`."""

    form: Array
    shape: Array
    word_form: Array
    word_first: Array


@functools.cache
def load_segmenter(pack: Pack) -> Segmenter:
    vocabulary, *arrays = (pack.array(f"segmenter/{name}") for name in FILES)
    return Segmenter(build_table(vocabulary), arrange(*arrays))


def describe_words(vocabulary: HashTable, words: Words, types: Types | Strings, chosen: Array) -> Array:
    """(chosen, 4): the rows of the embeddings that stand for each of the `chosen` words."""
    rows = np.empty((len(chosen), 4), np.int32)
    token, form = words.word_first[chosen], words.word_form[chosen]
    shape = words.shape[token]
    is_capitalised = shape & (shapes.CAPITALISED | shapes.ALL_CAPITALS) == shapes.CAPITALISED
    rows[:, CASE] = np.where(
        shape & shapes.HAS_LETTER, np.where(is_capitalised, CAPITALISED, LOWER_CASE), NUMBER
    )

    follows_word = words.shape[token - 1] & (shapes.HAS_LETTER | shapes.HAS_DIGIT) != 0
    follows_comma = types.text[types.offsets[words.form[token - 1]]] == ord(",")
    rows[:, MARK] = np.where(follows_word, NO_MARK, np.where(follows_comma, COMMA, OTHER_MARK))

    ending, start, end = np.zeros(len(chosen), np.int32), types.offsets[form], types.offsets[form + 1]
    for back in range(1, _ENDING_BYTES + 1):
        ending = ending << 8 | types.text[np.maximum(end - back, start)]
    rows[:, ENDING] = FIRST_ENDING + ending % ENDINGS

    rows[:, WORD] = RARE_WORD + 1 + lookup_all(vocabulary, types.hash[form])
    return rows
