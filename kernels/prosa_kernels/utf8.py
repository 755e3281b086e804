"""Tests on the bytes of UTF-8 text."""

from prosa_kernels.jit import Array, helper

ASCII_END = 0x80
#: The first byte of the letters from À to ÿ, and that of the dashes and curly quotes.
LATIN_1_LEAD, PUNCTUATION_LEAD = 0xC3, 0xE2
TO_LOWER_CASE = 0x20  # The bit that an ASCII capital lacks.
_LATIN_1_SHIFT = 0x40
_ZERO, _NINE, _SMALL_A, _SMALL_Z = b"09az"


@helper
def is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _NINE


@helper
def is_small_letter(byte: int) -> bool:
    """Whether it is one of a to z."""
    return _SMALL_A <= byte <= _SMALL_Z


@helper
def is_ascii_letter(byte: int) -> bool:
    return is_small_letter(byte | TO_LOWER_CASE)


@helper
def is_continuation(byte: int) -> bool:
    """Whether it is a later byte of its character."""
    return byte & 0xC0 == ASCII_END


@helper
def latin_letter(text: Array, position: int, end: int) -> int:
    """The Latin-1 code of the letter that starts here; 0 for any other, and from `end` on."""
    if position >= end:
        return 0
    if text[position] == LATIN_1_LEAD and position + 1 < end:
        return (text[position + 1] + _LATIN_1_SHIFT) & 0xFF
    return text[position] if text[position] < ASCII_END else 0
