"""Weigh the evidence that a text is in a pack's language."""

import numpy as np

from prosa_kernels.hashing import MISSING
from prosa_kernels.hints import either
from prosa_kernels.jit import Array, kernel, wide
from prosa_kernels.language.tables import find, prefetch_ahead
from prosa_kernels.model.shapes import (
    ADDRESS,
    ALL_CAPITALS,
    CAPITALISED,
    FOREIGN_SCRIPT,
    HAS_DIGIT,
    PLACEHOLDER,
)

#: Evidence is in tenths of a Zipf unit; one word gives 30 at most.
_OTHER_SCRIPT = -30
#: Words shared with other languages ("pasta", "taco") give doubts, which alone never condemn a text.
_DOUBT, _ALL_DOUBTS = -3, -15
_MOST_WORDS = 256
_NO_EVIDENCE = PLACEHOLDER | ADDRESS | HAS_DIGIT
_NAME_WEIGHT = 0.25
_LETTERS_A_WORD = 4
_DOUBT_BITS = 16


def _worth(weight: int, is_name: bool) -> int:
    """What a word adds to the total, shifted, or to the size of the doubts, in the low bits."""
    if is_name:  # Capitalised words may be names, which belong to no language.
        return int(weight * _NAME_WEIGHT) << _DOUBT_BITS
    return -weight if _DOUBT <= weight < 0 else weight << _DOUBT_BITS


#: By a weight's byte. No processor predicts whether a word is a name or a doubt.
_WORTH = np.array([[_worth((byte ^ 128) - 128, is_name) for byte in range(256)] for is_name in (False, True)])


@kernel
def weigh_types(markers: Array, hashes: Array, weights: Array) -> None:
    """How much likelier each type is in this language than in any other."""
    for form in range(len(weights)):
        prefetch_ahead(markers, hashes, form)
        slot = find(markers, hashes[form])
        weights[form] = markers[slot]["evidence"] if slot != MISSING else 0


@kernel
def weigh_texts(
    weights: Array,
    letters: Array,
    word_form: Array,
    word_first: Array,
    shapes: Array,
    text_words: Array,
    last_text: Array,
    evidence: Array,
) -> None:
    """Sum the weights of words spread through each text.

    A repeated word counts once: `last_text` notes where each type was last counted, and starts negative.
    """
    for form in range(len(weights)):
        weights[form] *= letters[form] > 1
    for text in range(len(evidence)):
        first, words = wide(text_words[text]), wide(text_words[text + 1] - text_words[text])
        both, stride = 0, max(words, _MOST_WORDS)
        for number in range(min(words, _MOST_WORDS)):
            word = first + number * stride // _MOST_WORDS
            shape, form = shapes[word_first[word]], word_form[word]
            if shape & _NO_EVIDENCE:
                continue
            is_new = last_text[form] != text
            last_text[form] = text
            if not shape & FOREIGN_SCRIPT:
                is_name = (shape & (CAPITALISED | ALL_CAPITALS) == CAPITALISED) & (number > 0)
                both += _WORTH[wide(is_name), either(is_new, np.uint8(weights[form]), 0)]
            elif is_new and letters[form] > 1:  # Some scripts have no spaces.
                both += _OTHER_SCRIPT * (1 + letters[form] // _LETTERS_A_WORD) << _DOUBT_BITS
        evidence[text] = (both >> _DOUBT_BITS) + max(-(both & (1 << _DOUBT_BITS) - 1), _ALL_DOUBTS)
