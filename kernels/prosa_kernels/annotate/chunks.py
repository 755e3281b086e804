"""The one pass over every byte: cut texts at white space and intern the chunks.

Tokenising then happens once per distinct chunk, which is about one chunk in fifteen.
"""

from typing import NamedTuple

from prosa_kernels.annotate.interning import Strings, intern_hashed
from prosa_kernels.hashing import SEED, absorb, finish
from prosa_kernels.jit import Array, helper, kernel
from prosa_kernels.model import shapes

_LINE_FEED, _RETURN, _SPACE, _HYPHEN, _SMALL_A, _SMALL_Z = b"\n\r -az"


class Chunks(NamedTuple):
    """One entry per occurrence of a chunk."""

    id: Array  # int32
    start: Array  # int32, in code points from the start of its text
    spacing: Array  # uint16, the *_BEFORE bits of `shapes`
    text_chunks: Array  # int32 offsets


@helper
def _space_width(text: Array, at: int) -> int:
    """The length in bytes of the white space character at `at`, or 0. The text is valid UTF-8."""
    lead = text[at]
    if lead <= _SPACE:
        return 1
    if lead == 0xC2:
        return 2 if text[at + 1] == 0xA0 or text[at + 1] == 0x85 else 0
    if 0xE1 <= lead <= 0xE3:
        code = (lead & 0xF) << 12 | (text[at + 1] & 0x3F) << 6 | text[at + 2] & 0x3F
        if 0x2000 <= code <= 0x200A or code == 0x2028 or code == 0x2029 or code == 0x202F:
            return 3
        return 3 if code == 0x1680 or code == 0x205F or code == 0x3000 else 0
    return 0


@helper
def _line_breaks(text: Array, at: int, width: int, end: int) -> int:
    """How many line breaks the white space character at `at` stands for."""
    last = text[at + width - 1]
    if width == 3:
        return 1 if last == 0xA8 else 2 if last == 0xA9 else 0
    if last == _RETURN:  # In CR LF, and in the CR CR LF of a file converted twice, LF counts.
        after = at + 2 if at + 2 < end and text[at + 1] == _RETURN and text[at + 2] == _LINE_FEED else at + 1
        if after == at + 2 or (after < end and text[after] == _LINE_FEED):
            return 0
    return 1 if _LINE_FEED <= last <= _RETURN or last == 0x85 else 0


@helper
def _wraps_word(text: Array, start: int, at: int, end: int) -> bool:
    """Whether the line break at `at` follows a word's hyphen or soft hyphen, and the word goes on."""
    if at - start < 2 or not (text[at - 1] == _HYPHEN or (text[at - 1] == 0xAD and text[at - 2] == 0xC2)):
        return False
    after = at + 2 if text[at] == _RETURN and at + 1 < end and text[at + 1] == _LINE_FEED else at + 1
    return text[at - 2] != _HYPHEN and after < end and _SMALL_A <= text[after] <= _SMALL_Z


@kernel
def find_chunks(text: Array, offsets: Array, strings: Strings, chunks: Chunks) -> None:
    count = 0
    for row in range(len(offsets) - 1):
        chunks.text_chunks[row] = count
        at, end = offsets[row], offsets[row + 1]
        origin = at  # Moves on with each continuation byte, so that `at - origin` counts code points.
        breaks = 0
        while at < end:
            if text[at] == _SPACE:
                at += 1
                continue
            width = _space_width(text, at)
            if width > 0:
                breaks += _line_breaks(text, at, width, end)
                at += width
                origin += width - 1
                continue
            start, state = at, SEED
            chunks.start[count] = at - origin
            while at < end:
                byte = text[at]
                if not _SPACE < byte < 0x80:
                    if byte == _SPACE:
                        break
                    if byte == _LINE_FEED or byte == _RETURN:
                        if text[at - 1] != _RETURN and not _wraps_word(text, start, at, end):
                            break
                    elif _space_width(text, at) > 0:
                        break
                    origin += byte & 0xC0 == 0x80
                state = absorb(state, byte)
                at += 1
            chunks.id[count] = intern_hashed(strings, finish(state), text, start, at)
            chunks.spacing[count] = (
                shapes.SPACE_BEFORE
                | (shapes.LINE_BEFORE if breaks else 0)
                | (shapes.BLANK_LINE_BEFORE if breaks > 1 else 0)
            )
            count += 1
            breaks = 0
    chunks.text_chunks[len(offsets) - 1] = count
