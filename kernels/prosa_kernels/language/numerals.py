"""Numerals, such as 1990, 3.5 and 46,586."""

from prosa_kernels.jit import Array, helper

_ZERO, _ONE, _EIGHT, _NINE, _COMMA, _FULL_STOP = b"0189,."


@helper
def is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _NINE


@helper
def read_numeral(text: Array, start: int, end: int) -> tuple[int, bool]:
    """Where the numeral at `start` ends, and whether its English name begins with a vowel."""
    stop = start
    while stop < end and is_digit(text[stop]):
        stop += 1
    digits = stop - start
    begins_with_pair = digits % 3 == 2 or digits == 4  # eighteen thousand, eighteen ninety
    teen = begins_with_pair and text[start] == _ONE and (text[start + 1] == _ONE or text[start + 1] == _EIGHT)
    while stop < end and (is_digit(text[stop]) or text[stop] == _COMMA or text[stop] == _FULL_STOP):
        stop += 1
    return stop, teen or text[start] == _EIGHT
