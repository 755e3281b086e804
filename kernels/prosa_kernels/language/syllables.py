"""Spoken syllables of a run of letters that no dictionary lists.

There are two methods. A pack that has syllable weights gets their sum over the word's letter n-grams, and any
other gets a count of vowels. Both follow the pack's rules, which `prosa.language.syllable_rules` explains.
"""

import unicodedata
from typing import Any, NamedTuple

import numpy as np

from prosa_kernels.hashing import SEED, Hash, absorb, finish
from prosa_kernels.jit import Array, frozen, helper, subroutine, wide
from prosa_kernels.utf8 import ASCII_END, is_continuation, latin_letter

VOWELS = "aeiouyàáâãäåæèéêëìíîïòóôõöøùúûüý"
VERDICTS = ("joined", "apart", "silent")
JOINED, APART, SILENT = range(len(VERDICTS))
#: How many letters a rule can see on each side.
BEFORE, AFTER = 2, 3

# Both are by Latin-1 code.
_IS_VOWEL = frozen(np.array([chr(code) in VOWELS for code in range(256)]))
_PLAIN = frozen(np.array([ord(unicodedata.normalize("NFD", chr(code))[0]) for code in range(256)], np.uint8))

#: The model has a learned weight for each letter n-gram up to this length.
LONGEST_GRAM = 5
WEIGHT_UNIT = 64
EDGE = 1  # Follows the last letter; zeros precede the first.
_ANY_CONSONANT = ord("t")
_LONGEST_INITIALISM = 5
_LONGEST_ENDING = 4  # bytes


class SyllableRules(NamedTuple):
    fits: Array  # int64 (BEFORE + 1 + AFTER, 256): bit r is set where rule r allows the letter in the place
    verdicts: Array  # uint8 by rule
    sounds: Array  # uint8 (256, 2): the two plain letters that the model reads for an accented one, or zeros


@helper
def without_accent(code: int) -> int:
    return _PLAIN[code] if code < len(_PLAIN) else code


@helper
def is_vowel(text: Array, position: int, end: int) -> bool:
    return _IS_VOWEL[latin_letter(text, position, end)]


@helper
def has_vowel(text: Array, start: int, end: int) -> bool:
    for position in range(start, end):
        if is_vowel(text, position, end):
            return True
    return False


@subroutine
def _verdict(rules: SyllableRules, earlier: int, previous: int, text: Array, position: int, end: int) -> int:
    """The verdict of the first rule that fits the letter at `position`, which follows these two letters."""
    fitting = rules.fits[0, earlier] & rules.fits[1, previous]
    for place in range(BEFORE, BEFORE + 1 + AFTER):
        letter = latin_letter(text, position, end)
        fitting &= rules.fits[place, letter]
        if not fitting:
            return JOINED
        position += 1 + (letter >= ASCII_END)
    rule = 0
    while not fitting >> rule & 1:
        rule += 1
    return wide(rules.verdicts[rule])


@subroutine
def _count_vowels(rules: SyllableRules, text: Array, start: int, end: int) -> int:
    """The number of vowels that start a syllable."""
    count = earlier = previous = wide(0)
    starts = False
    for position in range(start, end):
        if not is_continuation(text[position]):
            letter = wide(latin_letter(text, position, end))
            verdict = _verdict(rules, earlier, previous, text, position, end) if _IS_VOWEL[letter] else SILENT
            starts = verdict == APART or (verdict == JOINED and not starts)
            count += starts
            earlier, previous = previous, letter
    return count


@helper
def slide(window: Any, letter: int) -> Any:
    """The last eight letters."""
    return np.uint64(window) << np.uint64(8) | np.uint64(letter)


@helper
def gram_slot(window: Any, length: int, slots: int) -> Any:
    gram = np.uint64(window) << np.uint64(64 - 8 * length) | np.uint64(length)
    return np.int64(finish(gram)) & (slots - 1)


@helper
def _weigh(weights: Array, window: Any) -> int:
    total = 0
    for length in range(1, LONGEST_GRAM + 1):
        total += weights[gram_slot(window, length, len(weights))]
    return total


@subroutine
def _sum_weights(weights: Array, rules: SyllableRules, text: Array, start: int, end: int) -> int:
    """round(Σ weight of each n-gram / WEIGHT_UNIT), over the word respelled without accents."""
    total, window = WEIGHT_UNIT // 2, np.uint64(0)
    earlier = previous = wide(0)
    for position in range(start, end):
        if is_continuation(text[position]):
            continue
        letter = wide(latin_letter(text, position, end))
        verdict = _verdict(rules, earlier, previous, text, position, end) if _IS_VOWEL[letter] else JOINED
        if verdict == SILENT:
            continue
        if verdict == APART:
            window = slide(window, wide(_ANY_CONSONANT))
            total += _weigh(weights, window)
        sound = wide(without_accent(letter) or text[position])
        first_sound, second_sound = rules.sounds[letter, 0], rules.sounds[letter, 1]
        if first_sound:
            window, sound = slide(window, wide(first_sound)), wide(second_sound)
            total += _weigh(weights, window)
        window = slide(window, sound)
        total += _weigh(weights, window)
        earlier, previous = previous, letter
    return (total + _weigh(weights, slide(window, wide(EDGE)))) // WEIGHT_UNIT


@subroutine
def unaccented_hash(rules: SyllableRules, text: Array, start: int, end: int) -> tuple[Hash, bool]:
    """The hash of a word without its accents, and whether an accent changes how its ending sounds."""
    state, is_heard = SEED, False
    for position in range(start, end):
        if not is_continuation(text[position]):
            letter = latin_letter(text, position, end)
            state = absorb(state, without_accent(letter))
            is_heard |= rules.sounds[letter, 0] != 0 and end - position <= _LONGEST_ENDING
    return finish(state), is_heard


@subroutine
def guess_syllables(weights: Array, rules: SyllableRules, text: Array, start: int, end: int) -> int:
    """At least 1. A few letters without a vowel are spelled out, one syllable each."""
    if end - start <= _LONGEST_INITIALISM and text[start] < ASCII_END and not has_vowel(text, start, end):
        return end - start
    if len(weights):
        return max(1, _sum_weights(weights, rules, text, start, end))
    return max(1, _count_vowels(rules, text, start, end))


@helper
def ending_syllables(rules: SyllableRules, text: Array, start: int, apostrophe: int, end: int) -> bool:
    """Whether the ending that begins with this apostrophe adds a syllable to the word before it."""
    earlier = wide(text[apostrophe - 2]) if apostrophe - start > 1 else wide(0)
    return _verdict(rules, earlier, wide(text[apostrophe - 1]), text, apostrophe, end) == APART
