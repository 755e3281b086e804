"""What could be a list marker, such as "•", "3." or "(c)". `list_items` decides which of them are."""

from prosa_kernels.annotate import characters as chars
from prosa_kernels.annotate.characters import DOT, LETTER, UPPER, Characters
from prosa_kernels.jit import Array, helper, subroutine
from prosa_kernels.language.numerals import read_roman
from prosa_kernels.utf8 import ASCII_END, is_digit, is_small_letter

# Columns of Pieces.markers.
(
    STYLE,
    ORDINAL,  # 3 for "3." and "c)"
    ROMAN,  # 1 for "i.", whose ORDINAL is 9
    MARKER_END,  # In code points from the start of the chunk.
) = range(4)
MARKER_COLUMNS = 4

# Styles. SECTION is "2.1", BARE is a number that needs a dash after it, and INITIAL is "A.".
NO_MARKER, BULLET, DASH, SECTION, BARE, NUMBER, SMALL_LETTER, CAPITAL_LETTER, INITIAL = range(9)
STYLES = 9

_ZERO, _SMALL_A, _STAR, _PLUS = b"0a*+"
_DEGREE, _MASCULINE, _FEMININE, _EM_DASH = map(ord, "°ºª—")
_BULLETS = tuple(map(ord, "•‣⁃∙·●○◦■□▪▫◆◇❖►▸➢➤✓✔\uf0b7\uf0a7\uf0d8\uf0fc"))  # The last are Word's own.


@helper
def _read_number(text: Characters, at: int) -> tuple[int, int]:
    """The value of up to two digits, and where they end."""
    if not is_digit(text.lower[at + 1]):
        return text.lower[at] - _ZERO, at + 1
    return 10 * (text.lower[at] - _ZERO) + text.lower[at + 1] - _ZERO, at + 2


@helper
def _read_label(text: Characters, at: int, length: int) -> tuple[int, int, int, int]:
    """The style, ordinal, Roman value and end of a marker without its punctuation."""
    code = text.lower[at]
    if is_digit(code):
        style = NUMBER
        ordinal, at = _read_number(text, at)
        while text.lower[at] == DOT and is_digit(text.lower[at + 1]):
            style, at = SECTION, _read_number(text, at + 1)[1]
        is_ordinal = text.lower[at] == _MASCULINE or text.lower[at] == _FEMININE or text.lower[at] == _DEGREE
        return style, ordinal, 0, at + is_ordinal
    if not is_small_letter(code):
        return NO_MARKER, 0, 0, at
    style = CAPITAL_LETTER if text.kind[at] & UPPER else SMALL_LETTER
    roman, end = read_roman(text.lower, at, length)
    return style, code - _SMALL_A + 1 if end <= at + 1 else 0, roman, max(end, at + 1)


@subroutine
def read_marker(text: Characters, length: int, marker: Array) -> None:
    """Fill a row of Pieces.markers. Only the chunk's place in its text can tell whether it is a marker."""
    marker[STYLE] = NO_MARKER
    if length == 0:
        return
    first = text.lower[0]
    style, ordinal, roman, end = NO_MARKER, 0, 0, 1
    if first >= ASCII_END and first in _BULLETS:
        style = BULLET
    elif length == 1 and (first == chars.HYPHEN or first == _STAR or first == _PLUS):
        style = DASH
    else:
        is_enclosed = first == chars.OPEN_PARENTHESIS
        style, ordinal, roman, end = _read_label(text, 1 if is_enclosed else 0, length)
        closer = text.lower[end]
        if closer == chars.CLOSE_PARENTHESIS or (
            closer == DOT and text.lower[end + 1] == chars.CLOSE_PARENTHESIS
        ):
            end += 1 + (closer == DOT)
        elif is_enclosed:
            return
        elif closer == DOT:
            style, end = INITIAL if style == CAPITAL_LETTER else style, end + 1
        elif style == NUMBER and end + 1 == length and (closer == chars.HYPHEN or closer == _EM_DASH):
            end += 1
        elif end == length and (style == NUMBER or style == SECTION):
            style = BARE if style == NUMBER else SECTION
        else:
            return
        # The item may follow without a space, if it is plainly a word: "1.Wash", but not "a.m." or "1.º".
        if end < length and not text.kind[end] & text.kind[end + 1] & LETTER:
            return
    marker[STYLE], marker[MARKER_END] = style, text.end[end - 1]
    marker[ORDINAL], marker[ROMAN] = ordinal, roman
