"""Whether a word that the dictionary lacks is a slip, or only rare, technical or foreign.

A slip is nearly always close to a common word. The table words/near.npy has the *outline* of each common
word, which is its letters without accents or doubling, and that outline less each one of its letters. Two
words that are one slip apart share such an entry, so a few look-ups stand in for a search.
"""

import unicodedata
from typing import Any, NamedTuple

import numpy as np

from prosa_kernels.hashing import MISSING, SEED, absorb, finish, hash_bytes
from prosa_kernels.hints import either, prefetch
from prosa_kernels.indices.mechanics.kinds import ACCENT, HYPHEN, SPELLING
from prosa_kernels.indices.mechanics.usage import UNACCENTED
from prosa_kernels.jit import Array, helper, subroutine, wide
from prosa_kernels.language.tables import SOLID_PREFIX, find, home_slot, word_at
from prosa_kernels.model.word_data import NEEDS_CAPITAL, WELL_SPELLED
from prosa_kernels.utf8 import ASCII_END, is_continuation, latin_letter

#: Tenths of the Zipf value of the commonest word whose outline is this, and is this with one letter more.
NEAR = np.dtype([("check", np.uint32), ("whole", np.uint8), ("part", np.uint8)])
LONGEST = 40  # Bytes. Anything longer is no slip for one word.

#: How sure it is that a word is a slip. `evidence` is compared with the last two.
DOUBTFUL, LIKELY, CERTAIN = 1, 30, 44
_ONE_SLIP, _TWO_SLIPS, _SAME_OUTLINE = -4, -8, 16  # Added to the frequency of the word that it is near.
_PER_LETTER, _USUAL, _LONG = 3, 7, 10  # A short string is near some word by chance.
_FUNCTION_WORD, _COMMON_WORD = 550, 380  # Frequencies as a WORD has them.

_PLAIN = np.array([ord(unicodedata.normalize("NFD", chr(code))[0]) & 0xFF for code in range(256)], np.uint8)
_HYPHEN, _APOSTROPHE = b"-'"


class Tables(NamedTuple):
    words: Array  # WORD
    usage: Array  # USAGE
    near: Array  # NEAR


@subroutine
def outline(text: Array, start: int, end: int, letters: Array) -> tuple[int, Any]:
    """Write a word's outline. Return its length (0 if not in Latin-1) and the unaccented word's hash."""
    size, state = 0, SEED
    for position in range(start, end):
        if not is_continuation(text[position]):
            letter = _PLAIN[latin_letter(text, position, end)]
            if letter == 0 or letter >= ASCII_END:
                return 0, state
            state = absorb(state, letter)
            if letter != _HYPHEN and letter != _APOSTROPHE and (size == 0 or letter != letters[size - 1]):
                letters[size] = letter
                size += 1
    return size, finish(state)


@subroutine
def outline_key(letters: Array, size: int, without: int) -> Any:
    state, before = SEED, 0
    for position in range(size):
        letter = either(position == without, before, letters[position])
        state = np.uint64(either(letter == before, wide(state), wide(absorb(state, letter))))
        before = letter
    return finish(state)


@subroutine
def _frequency(words: Array, key: Any) -> int:
    """That of a word which the dictionary has in lower case; else 0."""
    word = word_at(words, find(words, key))
    return wide(word["frequency"]) * (word["flags"] & (WELL_SPELLED | NEEDS_CAPITAL) == WELL_SPELLED)


@helper
def _is_run_together(words: Array, text: Array, start: int, end: int) -> bool:
    for cut in range(start + 1, end - 1):
        left = _frequency(words, hash_bytes(text, start, cut))
        if left >= _COMMON_WORD:
            right = _frequency(words, hash_bytes(text, cut, end))
            if right >= _COMMON_WORD and max(left, right) >= _FUNCTION_WORD:
                return True
    return False


@subroutine
def _part_evidence(tables: Tables, text: Array, start: int, end: int, letters: Array) -> tuple[int, int]:
    size, unaccented = outline(text, start, end, letters)
    if size == 0:
        return 0, SPELLING
    prefetch(tables.words, home_slot(tables.words, unaccented))
    prefetch(tables.usage, home_slot(tables.usage, unaccented))
    for without in range(size, -1, -1):
        prefetch(tables.near, home_slot(tables.near, outline_key(letters, size, without)))
    if word_at(tables.usage, find(tables.usage, unaccented))["habits"] & UNACCENTED:
        return CERTAIN, ACCENT
    if _frequency(tables.words, unaccented):
        return CERTAIN, ACCENT
    nearest, for_length = 0, _PER_LETTER * (min(size, _LONG) - _USUAL)
    for without in range(size, -1, -1):
        if nearest and nearest + for_length >= CERTAIN:
            break
        entry = word_at(tables.near, find(tables.near, outline_key(letters, size, without)))
        whole, part = wide(entry["whole"]), wide(entry["part"])
        if without == size:
            nearest = max(nearest, whole + _SAME_OUTLINE * (whole > 0), part + _ONE_SLIP)
        elif without:
            nearest = max(nearest, whole + _ONE_SLIP, part + _TWO_SLIPS)
        else:  # Writers seldom get the first letter wrong.
            nearest = max(nearest, max(whole + _ONE_SLIP, part + _TWO_SLIPS) + _TWO_SLIPS)
    found = nearest + for_length if nearest else 0
    if found < LIKELY and _is_run_together(tables.words, text, start, end):
        return LIKELY, HYPHEN
    return max(found, DOUBTFUL), SPELLING


@subroutine
def evidence(tables: Tables, text: Array, start: int, end: int, letters: Array) -> tuple[int, int]:
    """How sure it is that an unknown word is a slip, and of which kind. `letters` has room for LONGEST."""
    if end - start > LONGEST:
        return DOUBTFUL, SPELLING
    best, kind, first = 0, SPELLING, start
    for position in range(start, end + 1):
        if position < end and text[position] != _HYPHEN:
            continue
        is_whole = position - first == end - start
        row = MISSING if is_whole else find(tables.words, hash_bytes(text, first, position))
        if first == start and not is_whole and word_at(tables.words, row)["role"] & SOLID_PREFIX:
            best, kind = LIKELY, HYPHEN
        elif is_whole or (position - first > 3 and row == MISSING):
            found, its_kind = _part_evidence(tables, text, first, position, letters)
            if is_whole:
                return found, its_kind
            if found > best:
                best, kind = found, its_kind
        first = position + 1
    size = outline(text, start, end, letters)[0]
    if size and word_at(tables.near, find(tables.near, outline_key(letters, size, size)))["whole"]:
        return CERTAIN, kind if kind == ACCENT else HYPHEN
    return max(best, DOUBTFUL), kind
