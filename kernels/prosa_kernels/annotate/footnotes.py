"""References to footnotes and sources, such as ² and [4], which are not part of the text."""

from prosa_kernels.annotate import characters as chars
from prosa_kernels.annotate.characters import ALPHANUMERIC, LETTER, Characters
from prosa_kernels.jit import helper, subroutine
from prosa_kernels.utf8 import is_digit

_ZERO = ord("0")
_RAISED_DIGITS = tuple(map(ord, "⁰¹²³⁴⁵⁶⁷⁸⁹"))
_LOWEST_RAISED = min(_RAISED_DIGITS)
_BETWEEN_NUMBERS = tuple(map(ord, ",-—"))
_LONGEST_UNIT = 2  # letters, as in km²
_LONGEST_NOTE_NUMBER = 3


@helper
def _is_raised(code: int) -> bool:
    return code >= _LOWEST_RAISED and code in _RAISED_DIGITS


@helper
def _end_of_citation(text: Characters, start: int) -> int:
    """Where "[4]", "[4,5]" or "[4-7]" ends; `start` when there is none."""
    at = start
    while at == start or text.lower[at] in _BETWEEN_NUMBERS:
        first = at = at + 1
        while is_digit(text.lower[at]):
            at += 1
        if not 0 < at - first <= _LONGEST_NOTE_NUMBER or text.lower[first] == _ZERO:
            return start
    return at + 1 if text.lower[at] == chars.CLOSE_BRACKET else start


@helper
def _is_exponent(text: Characters, before: int) -> bool:
    """Whether raised digits after text[:before] belong to a unit, a variable or a short number."""
    first = before
    while first > 0 and text.kind[first - 1] & ALPHANUMERIC and before - first <= _LONGEST_NOTE_NUMBER:
        first -= 1
    if first == before:
        return False
    has_digit = not text.kind[first] & text.kind[before - 1] & LETTER
    return before - first <= _LONGEST_UNIT or (has_digit and text.kind[before - 1] & LETTER != 0)


@subroutine
def blank_footnotes(text: Characters, length: int) -> None:
    """Turn the footnote marks of a normalised chunk into NOTE_MARK, which ends a word and makes no piece."""
    at = 0
    while at < length:
        end = at
        if text.lower[at] == chars.OPEN_BRACKET:
            end = _end_of_citation(text, at)
        elif _is_raised(text.lower[at]):
            while _is_raised(text.lower[end]) or (
                text.lower[end] == chars.COMMA and _is_raised(text.lower[end + 1])
            ):
                end += 1
            if _is_exponent(text, at):
                at = end
                continue
        for position in range(at, end):
            text.lower[position], text.kind[position] = chars.NOTE_MARK, 0
        at = max(end, at + 1)
