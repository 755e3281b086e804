"""Weigh the evidence that a text is in a pack's language."""

from prosa_kernels.hashing import MISSING
from prosa_kernels.jit import Array, kernel, wide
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
def weigh_texts(
    markers: Array,
    hashes: Array,
    letters: Array,
    word_form: Array,
    word_shape: Array,
    text_words: Array,
    last_text: Array,
    evidence: Array,
) -> None:
    """Sum, over words spread through each text, how much likelier each is in this language than another.

    A repeated word counts once: `last_text` notes where each type was last counted, and starts negative.
    Capitalised words may be names, which belong to no language, so they count for less.
    """
    for text in range(len(evidence)):
        first, last = text_words[text], text_words[text + 1]
        total, doubts, sampled = 0, 0, min(last - first, _MOST_WORDS)
        for number in range(sampled):
            word = first + number * (last - first) // sampled
            shape, form = word_shape[word], word_form[word]
            if last_text[form] == text or shape & _NO_EVIDENCE or letters[form] < 2:
                continue
            last_text[form] = text
            slot = find(markers, hashes[form])
            weight = wide(markers[slot]["evidence"]) if slot != MISSING else 0
            if shape & FOREIGN_SCRIPT:  # Some scripts have no spaces.
                total += _OTHER_SCRIPT * (1 + letters[form] // _LETTERS_A_WORD)
            elif shape & (CAPITALISED | ALL_CAPITALS) == CAPITALISED and word > first:
                total += int(weight * _NAME_WEIGHT)
            elif _DOUBT <= weight < 0:
                doubts += weight
            else:
                total += weight
        evidence[text] = total + max(doubts, _ALL_DOUBTS)
