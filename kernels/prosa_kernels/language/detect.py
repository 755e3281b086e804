"""Weigh the evidence that a text is in a pack's language."""

from prosa_kernels.hashing import MISSING
from prosa_kernels.jit import Array, kernel
from prosa_kernels.language.tables import find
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


@kernel
def weigh_types(markers: Array, hashes: Array, weights: Array) -> None:
    """How much likelier each type is in this language than in any other."""
    for form in range(len(weights)):
        slot = find(markers, hashes[form])
        weights[form] = markers[slot]["evidence"] if slot != MISSING else 0


@kernel
def weigh_texts(
    weights: Array,
    letters: Array,
    word_form: Array,
    word_shape: Array,
    text_words: Array,
    last_text: Array,
    evidence: Array,
) -> None:
    """Sum the weights of words spread through each text.

    A repeated word counts once: `last_text` notes where each type was last counted, and starts negative.
    Capitalised words may be names, which belong to no language, so they count for less.
    """
    for text in range(len(evidence)):
        first, last = text_words[text], text_words[text + 1]
        total, doubts, sampled = 0, 0, min(last - first, _MOST_WORDS)
        for number in range(sampled):
            word = first + max(number, number * (last - first) // _MOST_WORDS)
            shape, form = word_shape[word], word_form[word]
            if shape & _NO_EVIDENCE:
                continue
            # Factors, because no processor predicts whether a word is new or a name.
            counts = (last_text[form] != text) & (letters[form] > 1)
            last_text[form] = text
            if shape & FOREIGN_SCRIPT:  # Some scripts have no spaces.
                total += counts * _OTHER_SCRIPT * (1 + letters[form] // _LETTERS_A_WORD)
                continue
            weight = counts * weights[form]
            is_name = (shape & (CAPITALISED | ALL_CAPITALS) == CAPITALISED) & (word > first)
            is_doubt = (not is_name) & (weight >= _DOUBT) & (weight < 0)
            doubts += is_doubt * weight
            total += int((not is_doubt) * weight * (1 - is_name * (1 - _NAME_WEIGHT)))
        evidence[text] = total + max(doubts, _ALL_DOUBTS)
