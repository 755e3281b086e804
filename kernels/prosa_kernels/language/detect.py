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
_MOST_WORDS = 256
_NO_EVIDENCE = PLACEHOLDER | ADDRESS | HAS_DIGIT
_NAME_WEIGHT = 0.25
_LETTERS_A_WORD = 4


@kernel
def weigh_texts(
    markers: Array,
    hashes: Array,
    letters: Array,
    word_form: Array,
    word_shape: Array,
    text_words: Array,
    evidence: Array,
) -> None:
    """Sum, over words spread through each text, how much likelier each is in this language than another.

    Capitalised words may be names, which belong to no language, so they count for less.
    """
    for text in range(len(evidence)):
        first, last = text_words[text], text_words[text + 1]
        total, sampled = 0, min(last - first, _MOST_WORDS)
        for number in range(sampled):
            word = first + number * (last - first) // sampled
            shape, form = word_shape[word], word_form[word]
            if shape & FOREIGN_SCRIPT:  # Some scripts have no spaces; a lone letter is a symbol.
                total += _OTHER_SCRIPT * (min(letters[form], 2) - 1 + letters[form] // _LETTERS_A_WORD)
            elif not shape & _NO_EVIDENCE and letters[form] > 1:
                slot = find(markers, hashes[form])
                weight = markers[slot]["evidence"] if slot != MISSING else 0
                named = shape & (CAPITALISED | ALL_CAPITALS) == CAPITALISED and word > first
                total += int(weight * _NAME_WEIGHT) if named else weight
        evidence[text] = total
