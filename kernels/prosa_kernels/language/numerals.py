"""Numerals, read aloud."""

from prosa_kernels.jit import Array, helper, subroutine

#: A pack lists the syllables of each number below NAMED, then those of four words.
NAMED = 10_000
POINT, THOUSAND, MILLION, BILLION = range(NAMED, NAMED + 4)
_MOST_DIGITS = 12
_ZERO, _EIGHT, _NINE, _COMMA, _FULL_STOP = b"089,."


@helper
def is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _NINE


@helper
def _joins_digits(text: Array, position: int, end: int) -> bool:
    return (
        position + 1 < end
        and is_digit(text[position + 1])
        and (text[position] == _COMMA or text[position] == _FULL_STOP)
    )


@subroutine
def _digits_end(text: Array, position: int, end: int) -> int:
    while position < end and is_digit(text[position]):
        position += 1
    return position


@subroutine
def read_numeral(names: Array, decimal_mark: int, text: Array, start: int, end: int) -> tuple[int, int, bool]:
    """Where the numeral at `start` ends, its syllables, and whether its English name begins with a vowel.

    The whole part is a cardinal. Decimals, and numbers too long to have a name, are read digit by digit.
    """
    stop = _digits_end(text, start, end)
    while (
        _joins_digits(text, stop, end)
        and text[stop] != decimal_mark
        and _digits_end(text, stop + 1, end) == stop + 4
    ):
        stop += 4
    value, digits, syllables = 0, 0, 0
    for position in range(start, stop):
        if is_digit(text[position]):
            digits += 1
            syllables += names[text[position] - _ZERO]
            if digits <= _MOST_DIGITS:
                value = 10 * value + text[position] - _ZERO
    leading = value
    if value < NAMED and digits == stop - start:
        syllables = names[value]
        leading = value // 100 if digits == 4 and value < 2000 else value
    elif value > 0 and digits <= _MOST_DIGITS:
        syllables, scale = 0, POINT
        while value:
            leading = value % 1000
            if leading:
                syllables += names[leading] + (names[scale] if scale != POINT else 0)
            value //= 1000
            scale += 1
    while _joins_digits(text, stop, end):
        syllables += names[POINT]
        stop += 1
        while stop < end and is_digit(text[stop]):
            syllables += names[text[stop] - _ZERO]
            stop += 1
    return stop, syllables, text[start] == _EIGHT or leading == 11 or leading == 18
