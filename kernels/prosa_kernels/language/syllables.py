"""Spoken syllables of a run of letters that no dictionary lists."""

import unicodedata
from typing import Any

import numpy as np

from prosa_kernels.hashing import SEED, Hash, absorb, finish
from prosa_kernels.jit import Array, frozen, helper, subroutine, wide

_LATIN_1_LEAD, _LATIN_1_SHIFT, _CONTINUATION, _LEAD = 0xC3, 0x40, 0x80, 0xC0
_A, _C, _D, _E, _G, _H, _I, _N, _O, _Q, _R, _S, _T, _U, _X, _Y, _Z = b"acdeghinoqrstuxyz"
_CEDILLA, _ACUTE_E, _DOTTED_E, _DOTTED_I = map(ord, "çéëï")

CONSONANT, CODA, WEAK, STRONG, NASAL = range(5)


def _letter_kinds() -> Array:
    kinds = np.zeros(256, np.uint8)
    for kind, letters in (
        (CODA, "lmnrz"),
        (WEAK, "iuyü"),
        (STRONG, "aeoàáâäåæèéêëìíîïòóôöøùúûý"),
        (NASAL, "ãõ"),
    ):
        kinds[list(letters.encode("latin-1"))] = kind
    return frozen(kinds)


_KIND = _letter_kinds()
#: By Latin-1 code.
_PLAIN = frozen(np.array([ord(unicodedata.normalize("NFD", chr(code))[0]) for code in range(256)], np.uint8))


@helper
def without_accent(code: int) -> int:
    return _PLAIN[code] if code < len(_PLAIN) else code


@helper
def is_continuation(byte: int) -> bool:
    return _CONTINUATION <= byte < _LEAD


@helper
def _letter(text: Array, position: int, end: int) -> int:
    """The Latin-1 code of the letter that starts here; 0 for any other, and past the end."""
    if position >= end:
        return 0
    if text[position] == _LATIN_1_LEAD and position + 1 < end:
        return (text[position + 1] + _LATIN_1_SHIFT) & 0xFF
    return text[position] if text[position] < _CONTINUATION else 0


@helper
def is_vowel(text: Array, position: int, end: int) -> bool:
    return _KIND[_letter(text, position, end)] >= WEAK


@helper
def _starts_hiatus(text: Array, position: int, end: int, previous: int) -> bool:
    """Whether an unaccented i or u after a vowel is a syllable of its own."""
    letter = text[position]
    following, second = _letter(text, position + 1, end), _letter(text, position + 2, end)
    if letter == previous or (previous == _I and letter == _U and _KIND[following] >= WEAK):
        return True  # xi-i-ta, mi-u-e-za
    if _KIND[following] == CODA and _KIND[second] < WEAK and second != following:
        return second != _H or following == _N  # ca-ir, a-in-da, ra-i-nha; not bair-ro
    if letter != _I:
        return False
    if following == _U and second == 0:
        return True  # sa-iu
    third = _letter(text, position + 3, end)
    suffix = following == _D and ((second == _A and third == _D) or (second == _O and third == _R))
    # con-ti-nu-i-da-de, po-lu-i-dor, des-tru-i-ção; "cuidado" is the common exception.
    return previous == _U and (following == _CEDILLA or (suffix and text[max(0, position - 2)] != _C))


@subroutine
def portuguese_syllables(text: Array, start: int, end: int) -> int:
    """Count the vowels that are not glides. A rising pair is two (his-tó-ri-a), but for qu and gu."""
    count, previous, after_nucleus = 0, 0, False
    for position in range(start, end):
        if is_continuation(text[position]):
            continue
        letter = _letter(text, position, end)
        kind = _KIND[letter]
        may_glide = letter == _Y or (kind == WEAK and letter != _I and (previous == _G or previous == _Q))
        if kind < WEAK:
            nucleus = False
        elif may_glide and is_vowel(text, position + 1 + (letter >= _CONTINUATION), end):
            nucleus = False  # ya-ra, á-gua, que
        elif not after_nucleus:
            nucleus = True
        elif kind == WEAK:
            nucleus = _starts_hiatus(text, position, end, wide(previous))
        elif _KIND[previous] == NASAL:
            nucleus = letter != _E and letter != _O  # mãe, pão
        else:
            nucleus = not (
                previous == _A and letter == _O and position == start + 1 and end - start <= 3
            )  # aos
        count += nucleus
        previous, after_nucleus = letter, nucleus
    return count


#: English syllables are a sum of learned weights, one for each letter n-gram up to this length.
LONGEST_GRAM = 5
WEIGHT_UNIT = 64
EDGE = 1  # Follows the last letter; zeros precede the first.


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
def english_syllables(weights: Array, text: Array, start: int, end: int) -> int:
    """The model knows no accents, so a loanword is spelled as it sounds: "café" as "cafay"."""
    total, window, previous = WEIGHT_UNIT // 2, np.uint64(0), 0
    for position in range(start, end):
        letter = _letter(text, position, end)
        if is_continuation(text[position]) or (previous == _ACUTE_E and letter == _E):
            continue
        if (letter == _DOTTED_E or letter == _DOTTED_I) and _KIND[previous] >= WEAK:
            window = slide(window, wide(_T))  # Any consonant parts the two vowels.
            total += _weigh(weights, window)
        sound = wide(without_accent(letter) or text[position])
        if letter == _ACUTE_E or letter == _DOTTED_E:
            window, sound = slide(window, wide(_A)), wide(_Y)
            total += _weigh(weights, window)
        window, previous = slide(window, sound), letter
        total += _weigh(weights, window)
    return (total + _weigh(weights, slide(window, wide(EDGE)))) // WEIGHT_UNIT


@subroutine
def unaccented_hash(text: Array, start: int, end: int) -> tuple[Hash, bool]:
    """The hash of a word without its accents, and whether it has an e that only its accent makes heard."""
    state, has_heard_e = SEED, False
    for position in range(start, end):
        if not is_continuation(text[position]):
            letter = _letter(text, position, end)
            state = absorb(state, without_accent(letter))
            has_heard_e |= (letter == _ACUTE_E or letter == _DOTTED_E) and end - position <= 4
    return finish(state), has_heard_e


@helper
def has_vowel(text: Array, start: int, end: int) -> bool:
    for position in range(start, end):
        if is_vowel(text, position, end):
            return True
    return False


_LONGEST_INITIALISM = 5


@subroutine
def guess_syllables(weights: Array, text: Array, start: int, end: int) -> int:
    """At least 1. A few letters without a vowel are spelled out, one syllable each."""
    if end - start <= _LONGEST_INITIALISM and text[start] < _CONTINUATION and not has_vowel(text, start, end):
        return end - start
    if len(weights):
        return max(1, english_syllables(weights, text, start, end))
    return max(1, portuguese_syllables(text, start, end))


@helper
def ending_syllables(text: Array, start: int, apostrophe: int) -> bool:
    """Whether an English ending adds a syllable: "Max's" and "that'll" do, "John's" and "who'll" do not."""
    last = text[apostrophe - 1]
    before = text[apostrophe - 2] if apostrophe - start > 1 else 0
    if text[apostrophe + 1] != _S:
        return text[apostrophe + 1] != _D and _KIND[last] < WEAK
    if last == _E:
        return before == _C or before == _G or before == _S or before == _Z
    if last == _H:
        return before == _C or before == _S
    return last == _S or last == _Z or last == _X
