"""A batch whose chunks have been split into pieces, and what a chunk in it begins and ends with."""

from typing import NamedTuple

from prosa_kernels.annotate import characters as chars
from prosa_kernels.annotate.chunks import Chunks
from prosa_kernels.annotate.interning import Strings
from prosa_kernels.annotate.list_markers import STYLE
from prosa_kernels.annotate.pieces import FORM, NO_WORD, SHAPE, WORD, Pieces
from prosa_kernels.annotate.spelling import BEFORE_NUMBER, LEAD_IN, TITLE
from prosa_kernels.annotate.words import is_stop
from prosa_kernels.hashing import HashTable, bits_of
from prosa_kernels.jit import helper, span, subroutine


class SplitText(NamedTuple):
    chunks: Chunks
    pieces: Pieces
    types: Strings
    roles: HashTable
    habits: HashTable


@helper
def pieces_of(view: SplitText, chunk: int) -> range:
    """Empty for a chunk of invisible characters."""
    return span(view.pieces.chunk_pieces, view.chunks.id[chunk])


@helper
def marker_style(view: SplitText, chunk: int) -> int:
    """The style of the list marker that the chunk could be, or NO_MARKER."""
    return view.pieces.markers[view.chunks.id[chunk], STYLE]


@subroutine
def first_shape(view: SplitText, chunk: int) -> int:
    pieces = pieces_of(view, chunk)
    return view.pieces.table[pieces.start, SHAPE] if len(pieces) else 0


@subroutine
def first_word(view: SplitText, chunk: int) -> int:
    """The type of the word that opens the chunk, or NO_WORD."""
    pieces = pieces_of(view, chunk)
    return view.pieces.table[pieces.start, WORD] if len(pieces) else NO_WORD


@subroutine
def last_form(view: SplitText, chunk: int) -> int:
    """The type of the chunk's last piece, or NO_WORD."""
    pieces = pieces_of(view, chunk)
    return view.pieces.table[pieces.stop - 1, FORM] if len(pieces) else NO_WORD


@helper
def _last_byte_of(view: SplitText, form: int) -> int:
    return view.types.text[view.types.offsets[form + 1] - 1]


@helper
def last_byte(view: SplitText, chunk: int) -> int:
    form = last_form(view, chunk)
    return 0 if form == NO_WORD else _last_byte_of(view, form)


@subroutine
def ends_clause(view: SplitText, chunk: int) -> bool:
    """Whether the chunk ends in a stop, colon or semicolon, other than that of "Dr." or of "p. 12"."""
    table, pieces = view.pieces.table, pieces_of(view, chunk)
    has_mark = False
    for piece in range(pieces.stop - 1, pieces.start - 1, -1):
        mark = _last_byte_of(view, table[piece, FORM])
        has_mark |= is_stop(mark) or mark == chars.COLON or mark == chars.SEMICOLON
        if mark == chars.COMMA:
            break
        if table[piece, WORD] != NO_WORD:
            roles = bits_of(view.roles, view.types.hash[table[piece, WORD]])
            return has_mark and not roles & (TITLE | LEAD_IN | BEFORE_NUMBER)
    return has_mark
