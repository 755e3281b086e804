"""Undo hard wrapping and double spacing: a line break that only fits the text to a page becomes a space."""

from typing import NamedTuple

from prosa_kernels.annotate import characters as chars
from prosa_kernels.annotate.broken_words import NARROWEST_WRAP, WIDEST_WRAP
from prosa_kernels.annotate.chunks import BREAKS, INDENT, OPENING_CHUNK, OPENING_WIDTH, OPENS_PAGE, WIDTH
from prosa_kernels.annotate.list_markers import NO_MARKER
from prosa_kernels.annotate.spelling import DANGLES, GREETING
from prosa_kernels.annotate.split_text import (
    SplitText,
    ends_clause,
    first_shape,
    first_word,
    last_byte,
    last_form,
    marker_style,
)
from prosa_kernels.hashing import bits_of
from prosa_kernels.jit import helper, kernel, subroutine, wide
from prosa_kernels.model import shapes

FULL_LINE = 0.8  # of the longest line: proportional fonts make full lines differ
_FAIRLY_FULL = 0.7
_STRAY_INDENTS = 0.1  # of the cuts: these are paragraphs that open in lower case
_FEWEST_DOUBLE_SPACED = 2  # lines cut in mid-sentence


class _Page(NamedTuple):
    """How a text was wrapped."""

    breaks: int  # Between two lines of a paragraph: 1, or 2 if double-spaced. 0 if the text is not wrapped.
    longest: int
    is_exact: bool  # Each line has as many words as fit in `longest` characters.
    indent: int  # The deepest of a line inside a paragraph.


@helper
def _has_marker(view: SplitText, chunk: int) -> bool:
    return marker_style(view, chunk) != NO_MARKER


@helper
def _opening(view: SplitText, line: int) -> int:
    """The line's first chunk."""
    return wide(view.chunks.lines[line, OPENING_CHUNK])


@helper
def _is_one_word(view: SplitText, line: int) -> bool:
    lines = view.chunks.lines
    return lines[line, WIDTH] == lines[line, INDENT] + lines[line, OPENING_WIDTH]


@helper
def _dangles(view: SplitText, chunk: int) -> bool:
    form = last_form(view, chunk)
    return form >= 0 and bits_of(view.habits, view.types.hash[form]) & DANGLES != 0


@subroutine
def _cuts_sentence(view: SplitText, line: int) -> bool:
    """Whether the break before the line plainly falls in mid-sentence."""
    chunk = _opening(view, line)
    if view.chunks.lines[line, BREAKS] == 0:
        return True
    if _has_marker(view, chunk) or ends_clause(view, chunk - 1):
        return False
    return shapes.is_lower_case(first_shape(view, chunk)) or _dangles(view, chunk - 1)


@helper
def _reach(view: SplitText, line: int) -> int:
    """How wide the line before would be with this line's first word."""
    return view.chunks.lines[line - 1, WIDTH] + 1 + view.chunks.lines[line, OPENING_WIDTH]


@subroutine
def _longest_line(view: SplitText, first: int, end: int) -> int:
    """The width that the text was wrapped to, or 0. A long address or a stray long line does not count."""
    lines = view.chunks.lines
    limit = 0.0
    for line in range(first + 1, end):
        if lines[line - 1, WIDTH] <= WIDEST_WRAP and _cuts_sentence(view, line):
            limit = max(limit, min(_reach(view, line) / FULL_LINE, WIDEST_WRAP))
    longest = within = beyond = 0
    for line in range(first, end):
        width = lines[line, WIDTH]
        if _is_one_word(view, line):
            continue
        if width > limit:
            beyond += width
        else:
            longest, within = max(longest, width), within + width
    return longest if within > 2 * beyond else 0


@subroutine
def _measure_page(view: SplitText, first: int, end: int) -> _Page:
    lines, longest = view.chunks.lines, _longest_line(view, first, end)
    single = double = cuts = indented = indent = 0
    is_exact = True
    for line in range(first + 1, end if longest else 0):
        if _reach(view, line) > FULL_LINE * longest and _cuts_sentence(view, line):
            single += lines[line, BREAKS] == 1 or (lines[line, BREAKS] == 0 and end - first == 2)
            double += lines[line, BREAKS] == 2
            is_exact &= lines[line, BREAKS] == 0 or _reach(view, line) > longest
            indent = max(indent, lines[line, INDENT])
            cuts, indented = cuts + 1, indented + (lines[line, INDENT] > 0)
    if indented <= _STRAY_INDENTS * cuts:
        indent = 0
    # Short paragraphs without capitals or full stops must not pass for lines.
    is_double = (
        double >= max(_FEWEST_DOUBLE_SPACED, single + 1, (end - first) / 3) and longest >= NARROWEST_WRAP
    )
    return _Page(2 if is_double else min(single, 1), longest, is_exact, indent)


@helper
def _is_wrap(view: SplitText, line: int, page: _Page, in_item: bool) -> bool:
    """Whether the break before the line is there because the next word did not fit."""
    lines = view.chunks.lines
    chunk = _opening(view, line)
    if not page.breaks or (lines[line, BREAKS] > page.breaks and not lines[line, OPENS_PAGE]):
        return False
    if _has_marker(view, chunk) and (in_item or ends_clause(view, chunk - 1)):
        return False
    if lines[line - 1, WIDTH] > page.longest and not _is_one_word(view, line - 1):
        return False
    if page.is_exact:
        return _reach(view, line) > page.longest
    if page.breaks == 2 and _cuts_sentence(view, line):
        return True
    return _reach(view, line) > (FULL_LINE if ends_clause(view, chunk - 1) else _FAIRLY_FULL) * page.longest


@helper
def _is_stray(view: SplitText, line: int) -> bool:
    """Whether a sentence must go on past the break, however the text is laid out."""
    lines = view.chunks.lines
    chunk = _opening(view, line)
    if not _cuts_sentence(view, line):
        return False
    if lines[line, OPENS_PAGE]:
        return True
    if not shapes.is_lower_case(first_shape(view, chunk)):
        return False
    if last_byte(view, chunk - 1) != chars.COMMA:
        return _dangles(view, chunk - 1)
    opening = first_word(view, _opening(view, line - 1))
    return opening < 0 or not bits_of(view.roles, view.types.hash[opening]) & GREETING


@kernel
def unwrap_lines(view: SplitText) -> None:
    """Clear the line bits in `spacing` of the chunks that only happen to open a line."""
    chunks = view.chunks
    for text in range(len(chunks.text_lines) - 1):
        first, end = wide(chunks.text_lines[text]), wide(chunks.text_lines[text + 1])
        if end - first < 2:
            continue
        page = _measure_page(view, first, end)
        in_item = _has_marker(view, _opening(view, first))
        for line in range(first + 1, end):
            chunk = _opening(view, line)
            if chunks.lines[line, BREAKS] == 0:
                continue
            is_indented = page.breaks > 0 and chunks.lines[line, INDENT] > page.indent
            if (not is_indented and _is_wrap(view, line, page, in_item)) or _is_stray(view, line):
                chunks.spacing[chunk] = shapes.SPACE_BEFORE
            else:
                in_item = _has_marker(view, chunk)
                if is_indented:
                    chunks.spacing[chunk] |= shapes.BLANK_LINE_BEFORE
