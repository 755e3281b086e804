"""From chunks and their pieces to the token and word arrays of a batch."""

from typing import NamedTuple

from prosa_kernels.annotate.chunks import Chunks
from prosa_kernels.annotate.list_items import IS_MARKER
from prosa_kernels.annotate.list_markers import MARKER_END
from prosa_kernels.annotate.pieces import (
    CLOSES_UP,
    END,
    FORM,
    MAY_BE_NOTE,
    MAY_BE_WHOLE,
    NO_WORD,
    SHAPE,
    START,
    UNSETTLED,
    WORD,
    Pieces,
)
from prosa_kernels.annotate.spelling import IS_VERB
from prosa_kernels.annotate.split_text import SplitText, first_shape, pieces_of
from prosa_kernels.hashing import bits_of
from prosa_kernels.jit import Array, helper, kernel, wide
from prosa_kernels.model import shapes


class Layout(NamedTuple):
    """The like-named fields of `Tokens`, still writable and longer than needed."""

    form: Array
    shape: Array
    start: Array
    end: Array
    word_form: Array
    word_first: Array
    text_tokens: Array
    text_words: Array


@kernel
def count_pieces(chunks: Chunks, pieces: Pieces) -> int:
    """The most tokens that the batch can have."""
    total = 0
    for at in range(chunks.text_chunks[-1]):
        total += pieces.chunk_pieces[chunks.id[at] + 1] - pieces.chunk_pieces[chunks.id[at]]
    return total


@helper
def _is_whole(view: SplitText, chunk: int, piece: int, stop: int) -> bool:
    """An `unsure` contraction is a word of its own unless a noun phrase can follow: "nos" or "em os"."""
    if piece + 2 < pieces_of(view, chunk).stop or chunk + 1 == stop:
        return True
    if view.chunks.spacing[chunk + 1] & shapes.BLANK_LINE_BEFORE:
        return True
    following = pieces_of(view, chunk + 1)
    if not len(following):
        return False
    return bits_of(view.habits, view.types.hash[view.pieces.table[following.start, FORM]]) & IS_VERB != 0


@helper
def _after_marker(view: SplitText, chunk: int) -> int:
    """The chunk's first piece that is not part of its list marker."""
    end, pieces = view.pieces.markers[view.chunks.id[chunk], MARKER_END], pieces_of(view, chunk)
    for piece in pieces:
        if view.pieces.table[piece, END] > end:
            return piece
    return pieces.stop


@kernel
def lay_out(view: SplitText, out: Layout) -> None:
    """Write the pieces of each chunk where it occurs, and settle those that depend on their neighbours."""
    chunks, table = view.chunks, view.pieces.table
    token = word = 0
    out.text_tokens[0] = out.text_words[0] = 0
    for text in range(len(chunks.text_chunks) - 1):
        spacing, stop = 0, wide(chunks.text_chunks[text + 1])
        for at in range(wide(chunks.text_chunks[text]), stop):
            spacing |= chunks.spacing[at] & ~IS_MARKER  # A chunk without tokens hands its spacing on.
            pieces = pieces_of(view, at)
            piece = _after_marker(view, at) if chunks.spacing[at] & IS_MARKER else pieces.start
            while piece < pieces.stop:
                shape, form, step = table[piece, SHAPE], table[piece, FORM], 1
                if shape & UNSETTLED:
                    if shape & MAY_BE_NOTE and (
                        at + 1 == stop or first_shape(view, at + 1) & shapes.CAPITALISED
                    ):
                        break
                    if shape & CLOSES_UP and spacing == shapes.SPACE_BEFORE and token > out.text_tokens[text]:
                        spacing = 0
                    if shape & MAY_BE_WHOLE and _is_whole(view, at, piece, stop):
                        form, step = table[piece, WORD], 2
                out.form[token] = form
                out.shape[token] = shape & ~UNSETTLED | spacing
                out.start[token] = chunks.start[at] + table[piece, START]
                out.end[token] = chunks.start[at] + table[piece, END]
                out.word_form[word], out.word_first[word] = table[piece, WORD], token
                word += table[piece, WORD] != NO_WORD
                spacing = 0
                piece += step
                token += 1
        if word == out.text_words[text]:
            token = out.text_tokens[text]
        out.text_tokens[text + 1], out.text_words[text + 1] = token, word
