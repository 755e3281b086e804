"""Normalising: from UTF-8 to composed code points with plain quotes, and back to lower-case UTF-8."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.jit import Array, helper, kernel, subroutine, wide
from prosa_kernels.model import shapes

# Bits of Alphabet.kind.
LETTER = 1 << 0
UPPER = 1 << 1
DIGIT = 1 << 2
FOREIGN = 1 << 3  # A letter that is not Latin.
MARK = 1 << 4  # An accent or vowel sign that stays apart after composing; part of a word, yet no letter.
COMPOSES = 1 << 5  # May merge with the character before it.
REPLACED = 1 << 6  # Stands for up to three other characters, or for none.
ALPHANUMERIC = LETTER | DIGIT

LONGEST_REPLACEMENT = 3
CODE_BITS = 21
AMPERSAND, APOSTROPHE, AT, COLON, COMMA, DOLLAR, DOT, EXCLAMATION, HASH = b"&'@:,$.!#"
HYPHEN, QUESTION, QUOTE, SEMICOLON, SLASH, UNDERSCORE = b'-?";/_'
OPEN_PARENTHESIS, CLOSE_PARENTHESIS, OPEN_BRACKET, CLOSE_BRACKET = b"()[]"
SPACE = ord(" ")
NOTE_MARK = 1  # Stands for a character of a footnote mark. Normalising has removed any real U+0001.
_ACCENT_REACH = 4


class Alphabet(NamedTuple):
    """Unicode as tables, so that values do not change with Python's Unicode version."""

    kind: Array  # uint8 by code point
    case_shift: Array  # int32 by code point of a capital: what to add for lower case
    replaced: Array  # int64 code points, sorted
    replacements: Array  # int32 (rows, LONGEST_REPLACEMENT), padded with 0
    pairs: Array  # int64 `second << CODE_BITS | first`, sorted
    composed: Array  # int32: what each pair merges into


class Characters(NamedTuple):
    """Scratch space for one normalised string, with a closing 0 so that looking one ahead is safe."""

    lower: Array  # int32 code points in lower case
    kind: Array  # uint8
    start: Array  # int32: which code points of the raw string each one came from
    end: Array
    utf8: Array  # uint8, written by `spell`


def scratch_characters(longest: int) -> Characters:
    """Room for a raw string of `longest` bytes: normalising never gives more characters than that."""
    size = longest + 2
    lower, start, end = np.empty((3, size), np.int32)
    return Characters(lower, np.empty(size, np.uint8), start, end, np.empty(4 * size, np.uint8))


@helper
def decode(text: Array, at: int) -> tuple[int, int]:
    """The code point at `at`, and where the next begins."""
    lead = wide(text[at])
    if lead < 0x80:
        return lead, at + 1
    width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code = lead & 0xFF >> width + 1
    for step in range(1, width):
        code = code << 6 | text[at + step] & 0x3F
    return code, at + width


@helper
def space_width(text: Array, at: int) -> int:
    """The length in bytes of the white space character at `at`, or 0. The text is valid UTF-8."""
    lead = text[at]
    if lead <= SPACE:
        return 1
    if lead == 0xC2:
        return 2 if text[at + 1] == 0xA0 or text[at + 1] == 0x85 else 0
    if 0xE1 <= lead <= 0xE3:
        code = (lead & 0xF) << 12 | (text[at + 1] & 0x3F) << 6 | text[at + 2] & 0x3F
        if 0x2000 <= code <= 0x200A or code == 0x2028 or code == 0x2029 or code == 0x202F:
            return 3
        return 3 if code == 0x1680 or code == 0x205F or code == 0x3000 else 0
    return 0


@subroutine
def _search(keys: Array, key: int) -> int:
    """The position of `key` if the sorted `keys` hold it."""
    low, high = 0, len(keys) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low


@subroutine
def _append(alphabet: Alphabet, code: int, origin: int, out: Characters, length: int) -> int:
    if alphabet.kind[code] & COMPOSES:
        for base in range(length - 1, max(length - 1 - _ACCENT_REACH, -1), -1):
            pair = code << CODE_BITS | out.lower[base]
            row = _search(alphabet.pairs, pair)
            if alphabet.pairs[row] == pair:
                out.lower[base] = alphabet.composed[row]
                out.end[length - 1] = origin + 1
                return length
            if not alphabet.kind[out.lower[base]] & MARK:
                break
    out.lower[length], out.start[length], out.end[length] = code, origin, origin + 1
    return length + 1


@subroutine
def normalise(alphabet: Alphabet, text: Array, at: int, end: int, out: Characters) -> int:
    """Fill `out` from text[at:end] and return its length. Any white space becomes SPACE."""
    length = origin = wide(0)
    while at < end:
        is_space = space_width(text, at) > 0
        code, at = decode(text, at)
        code = SPACE if is_space else code
        if not alphabet.kind[code] & (REPLACED | COMPOSES):
            out.lower[length], out.start[length], out.end[length] = code, origin, origin + 1
            length += 1
        elif not alphabet.kind[code] & REPLACED:
            length = _append(alphabet, code, origin, out, length)
        else:
            row = _search(alphabet.replaced, code)
            for column in range(LONGEST_REPLACEMENT):
                if alphabet.replacements[row, column]:
                    length = _append(alphabet, wide(alphabet.replacements[row, column]), origin, out, length)
        origin += 1
    for position in range(length):
        code = out.lower[position]
        out.kind[position] = alphabet.kind[code]
        if alphabet.kind[code] & UPPER:
            out.lower[position] = code + alphabet.case_shift[code]
    out.lower[length] = out.kind[length] = 0
    return length


@subroutine
def spell(characters: Characters, start: int, end: int, length: int) -> int:
    """Append characters[start:end] to characters.utf8[:length] and return the new length."""
    for position in range(start, end):
        code = characters.lower[position]
        if code < 0x80:
            characters.utf8[length] = code
            length += 1
            continue
        width = 2 if code < 0x800 else 3 if code < 0x10000 else 4
        characters.utf8[length] = 0xFF00 >> width & 0xFF | code >> 6 * (width - 1)
        for step in range(1, width):
            characters.utf8[length + step] = 0x80 | code >> 6 * (width - 1 - step) & 0x3F
        length += width
    return length


@helper
def _is_placeholder(characters: Characters, start: int, end: int) -> bool:
    """@CAPS1, Generic_Name or PROPER_NAME."""
    if characters.lower[start] == AT:
        for position in range(start + 1, end):
            if not characters.kind[position] & (UPPER | DIGIT):
                return False
        return end - start > 2
    if characters.kind[start] & UPPER:
        for position in range(start + 1, end - 1):
            if characters.lower[position] == UNDERSCORE:
                return True
    return False


@subroutine
def shape_of(characters: Characters, start: int, end: int) -> int:
    """The `shapes` bits that characters[start:end] show by themselves."""
    shape = letters = capitals = 0
    for position in range(start, end):
        kind = characters.kind[position]
        if kind & UPPER:
            shape |= shapes.INNER_CAPITAL if letters else shapes.CAPITALISED
            capitals += 1
        letters += kind & LETTER
        shape |= (shapes.HAS_DIGIT if kind & DIGIT else 0) | (shapes.FOREIGN_SCRIPT if kind & FOREIGN else 0)
    if not letters:
        return shape
    if capitals == letters > 1:
        shape |= shapes.ALL_CAPITALS
    if _is_placeholder(characters, start, end):
        shape |= shapes.PLACEHOLDER
    elif characters.lower[start] == AT or characters.lower[start] == HASH:
        shape |= shapes.ADDRESS
    elif characters.lower[end - 1] == DOT:
        shape |= shapes.ABBREVIATION
    return shape | shapes.HAS_LETTER


@kernel
def count_letters(kinds: Array, text: Array, offsets: Array, letters: Array) -> None:
    """The number of letters and digits in each string."""
    for row in range(len(letters)):
        at, count = wide(offsets[row]), 0
        while at < offsets[row + 1]:
            code, at = decode(text, at)
            count += kinds[code] & ALPHANUMERIC != 0
        letters[row] = count
