"""Numerals, such as 1990, 3.5 and 46,586."""

from prosa_kernels.jit import Array, helper, subroutine
from prosa_kernels.utf8 import is_digit

_ONE, _EIGHT, _COMMA, _FULL_STOP, _I, _V, _X = b"18,.ivx"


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


@subroutine
def read_roman(codes: Array, start: int, limit: int) -> tuple[int, int]:
    """The value of the letters i, v and x from `start` on, and where they end."""
    value = previous = 0
    at = start
    while at < limit and (codes[at] == _I or codes[at] == _V or codes[at] == _X):
        digit = 1 if codes[at] == _I else 5 if codes[at] == _V else 10
        value += digit - 2 * previous if previous < digit else digit
        previous, at = digit, at + 1
    return value, at
