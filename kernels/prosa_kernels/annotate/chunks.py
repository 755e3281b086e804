"""The one pass over every byte: cut texts at white space, intern the chunks, and measure the lines.

Tokenising then happens once per distinct chunk, which is about one chunk in fifteen.
"""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.broken_words import goes_on
from prosa_kernels.annotate.byte_runs import read_run
from prosa_kernels.annotate.characters import SPACE, space_width
from prosa_kernels.annotate.interning import Strings, intern_hashed
from prosa_kernels.hashing import SEED, HashTable, absorb, finish, prefetch_slot
from prosa_kernels.jit import Array, helper, kernel, wide
from prosa_kernels.model import shapes

_LINE_FEED, _FORM_FEED, _RETURN = b"\n\f\r"

# Columns of Chunks.lines. Widths are in code points.
(
    OPENING_CHUNK,  # The chunk that opens the line, or that goes on in it.
    BREAKS,  # How many line breaks come before the line: 0 inside a hyphenated word.
    OPENS_PAGE,
    INDENT,
    OPENING_WIDTH,  # Up to the first space after the indent.
    WIDTH,  # With the indent.
) = range(6)
LINE_COLUMNS = 6
WAITING_SHAPE = (128, 3)


class Chunks(NamedTuple):
    # One entry per occurrence of a chunk.
    id: Array  # int32
    start: Array  # int32, in code points from the start of its text
    spacing: Array  # uint16, the *_BEFORE bits of `shapes`
    text_chunks: Array  # int32 offsets

    lines: Array  # int32 (lines that are not blank, LINE_COLUMNS)
    text_lines: Array  # int32 offsets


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
def _intern_waiting(
    text: Array, strings: Strings, waiting: Array, count: int, ids: Array, first: int
) -> None:
    for row in range(count):
        key, start, stop = waiting[row, 0], waiting[row, 1], waiting[row, 2]
        ids[first + row] = intern_hashed(strings, np.uint64(key), text, start, stop)


@kernel
def find_chunks(
    text: Array, offsets: Array, roles: HashTable, strings: Strings, waiting: Array, chunks: Chunks
) -> None:
    """Fill `chunks`. Each turn of the loop reads a run of white space, and then the run of text after it.

    A chunk is whole only when the next has begun, because it may go on there, as a hyphenated word does. It
    then waits, as an int64 row of its hash, start and end, while its slot is fetched from memory.
    `text` goes on for RUN_BYTES after the last offset.
    """
    lines = chunks.lines
    count = line_count = interned = 0
    for row in range(len(offsets) - 1):
        chunks.text_chunks[row], chunks.text_lines[row] = count, line_count
        at, end = wide(offsets[row]), wide(offsets[row + 1])
        origin = at  # Moves on with each continuation byte, so that `at - origin` counts code points.
        start = stop = at  # The bytes of the chunk so far.
        state, line_start, line_end = SEED, 0, 0
        while True:
            breaks, opens_page, next_line = 0, False, 0
            while at < end:
                if text[at] == SPACE:
                    at += 1
                    continue
                width = space_width(text, at)
                if width == 0:
                    break
                more = _line_breaks(text, at, width, end)
                opens_page |= text[at] == _FORM_FEED
                at += width
                origin += width - 1
                if more:
                    breaks, next_line = breaks + more, at - origin
            is_first = start == stop
            is_joined = (
                at < end
                and not is_first
                and goes_on(text, start, stop, at, end, wide(breaks), wide(line_end - line_start), roles)
            )
            if is_joined:
                for inside in range(stop, at):
                    state = absorb(state, text[inside])
            elif not is_first:
                key, place = finish(state), count - 1 - interned
                waiting[place, 0], waiting[place, 1], waiting[place, 2] = wide(key), start, stop
                prefetch_slot(strings.ids, key)
                if place + 1 == len(waiting):
                    _intern_waiting(text, strings, waiting, count - interned, chunks.id, interned)
                    interned = count
            if (breaks or at == end) and not is_first:
                lines[line_count - 1, WIDTH] = line_end - line_start
            if at == end:
                break
            position = at - origin
            if not is_joined:
                start, state = at, SEED
                chunks.start[count] = position
                chunks.spacing[count] = (
                    shapes.SPACE_BEFORE
                    | (shapes.LINE_BEFORE if breaks else 0)
                    | (shapes.BLANK_LINE_BEFORE if breaks > 1 else 0)
                )
                count += 1
            while True:
                length, continuations, state = read_run(text, at, end - at, state)
                at, origin = at + length, origin + continuations
                if text[at] == SPACE or at == end or space_width(text, at) > 0:
                    break
                if length == 0:
                    state, at = absorb(state, text[at]), at + 1
            stop, line_end = at, at - origin
            if breaks or is_first:
                line_start = next_line
                lines[line_count, OPENING_CHUNK] = count - 1
                lines[line_count, BREAKS] = 0 if is_joined else breaks
                lines[line_count, OPENS_PAGE] = opens_page
                lines[line_count, INDENT] = position - line_start
                lines[line_count, OPENING_WIDTH] = line_end - position
                line_count += 1
    _intern_waiting(text, strings, waiting, count - interned, chunks.id, interned)
    chunks.text_chunks[len(offsets) - 1], chunks.text_lines[len(offsets) - 1] = count, line_count
