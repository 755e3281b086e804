"""Which of the chunks that look like list markers are markers, judged by their place and their order."""

from prosa_kernels.annotate import characters as chars
from prosa_kernels.annotate.list_markers import (
    BARE,
    BULLET,
    DASH,
    INITIAL,
    MARKER_END,
    NO_MARKER,
    NUMBER,
    ORDINAL,
    ROMAN,
    SECTION,
    STYLE,
    STYLES,
)
from prosa_kernels.annotate.pieces import END
from prosa_kernels.annotate.split_text import (
    SplitText,
    ends_clause,
    first_shape,
    last_byte,
    marker_style,
    pieces_of,
)
from prosa_kernels.jit import Array, helper, kernel, subroutine, wide
from prosa_kernels.model import shapes

IS_MARKER = 1 << 15  # In Chunks.spacing.
# Columns of the scratch array that remembers the latest item of each style.
_CHUNK, _ORDINAL, _ROMAN = range(3)
LATEST_SHAPE = (STYLES, 3)
_NONE = -1
_NO_VALUE = -2  # Even the next value after it is no marker's.


@subroutine
def _accept(view: SplitText, chunk: int) -> None:
    spacing = view.chunks.spacing
    spacing[chunk] |= IS_MARKER | (shapes.BLANK_LINE_BEFORE if spacing[chunk] & shapes.LINE_BEFORE else 0)
    if marker_style(view, chunk) == BARE:
        spacing[chunk + 1] |= IS_MARKER


@helper
def _has_item(view: SplitText, chunk: int, end: int) -> bool:
    """Whether what follows could be the text of an item."""
    style, pieces = marker_style(view, chunk), pieces_of(view, chunk)
    if view.pieces.table[pieces.stop - 1, END] > view.pieces.markers[view.chunks.id[chunk], MARKER_END]:
        return True
    if style == BARE:
        chunk += 1
        if chunk == end or marker_style(view, chunk) != DASH or last_byte(view, chunk) != chars.HYPHEN:
            return False
    if chunk + 1 == end:
        return False
    shape = first_shape(view, chunk + 1)
    if style == SECTION:
        return shape & shapes.CAPITALISED != 0
    if style == BARE:
        return shape & shapes.HAS_LETTER != 0
    return marker_style(view, chunk + 1) != style


@subroutine
def _judge(view: SplitText, chunk: int, first: int, latest: Array) -> None:
    """Accept the chunk if it opens a list, or if it continues the latest item of its style: then both."""
    marker, spacing = view.pieces.markers[view.chunks.id[chunk]], view.chunks.spacing
    style = marker[STYLE]
    opens_line = chunk == first or spacing[chunk] & shapes.LINE_BEFORE != 0
    opens_clause = chunk == first or ends_clause(view, chunk - 1)
    if not opens_line and not (opens_clause and style >= BARE):
        if style == BULLET and opens_clause:
            _accept(view, chunk)
        return
    earlier = latest[style, _CHUNK]
    if style < BARE:
        follows = earlier != _NONE and style == DASH
        is_first = stands_alone = style == BULLET or opens_clause
    else:
        follows = earlier != _NONE and (
            marker[ORDINAL] == latest[style, _ORDINAL] + 1 or marker[ROMAN] == latest[style, _ROMAN] + 1
        )
        is_first = marker[ORDINAL] == 1 or marker[ROMAN] == 1
        is_number = style == NUMBER or style == BARE
        stands_alone = opens_line and style != INITIAL and (is_first or (is_number and opens_clause))
    if follows:
        _accept(view, wide(earlier))
    if follows or stands_alone:
        _accept(view, chunk)
    if follows or stands_alone or is_first or style == DASH:
        latest[style, _CHUNK] = chunk
        latest[style, _ORDINAL] = marker[ORDINAL] or _NO_VALUE
        latest[style, _ROMAN] = marker[ROMAN] or _NO_VALUE


@kernel
def find_list_items(view: SplitText, latest: Array) -> None:
    """Set IS_MARKER. An item that opens a line is a paragraph of its own."""
    chunks = view.chunks
    for text in range(len(chunks.text_chunks) - 1):
        first, end = wide(chunks.text_chunks[text]), wide(chunks.text_chunks[text + 1])
        for style in range(STYLES):
            latest[style, _CHUNK] = _NONE
        for chunk in range(first, end):
            if marker_style(view, chunk) != NO_MARKER and _has_item(view, chunk, end):
                _judge(view, chunk, first, latest)
