"""From chunks and their pieces to the token and word arrays of a batch."""

from typing import NamedTuple

from prosa_kernels.annotate.chunks import Chunks
from prosa_kernels.annotate.pieces import END, FORM, MAY_BE_WHOLE, NO_WORD, SHAPE, START, WORD, Pieces
from prosa_kernels.annotate.spelling import IS_VERB, bits_of
from prosa_kernels.hashing import HashTable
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
    total = 0
    for at in range(chunks.text_chunks[-1]):
        total += pieces.chunk_pieces[chunks.id[at] + 1] - pieces.chunk_pieces[chunks.id[at]]
    return total


@helper
def _starts_with_verb(pieces: Pieces, chunk: int, habits: HashTable, hashes: Array) -> bool:
    first = pieces.chunk_pieces[chunk]
    if first == pieces.chunk_pieces[chunk + 1]:
        return False
    return bits_of(habits, hashes[pieces.table[first, FORM]]) & IS_VERB != 0


@kernel
def lay_out(chunks: Chunks, pieces: Pieces, habits: HashTable, hashes: Array, out: Layout) -> None:
    table = pieces.table
    token = word = 0
    out.text_tokens[0] = out.text_words[0] = 0
    for text in range(len(chunks.text_chunks) - 1):
        spacing, stop = 0, chunks.text_chunks[text + 1]
        for at in range(chunks.text_chunks[text], stop):
            spacing |= chunks.spacing[at]  # A chunk of invisible characters hands its spacing on.
            piece, last = wide(pieces.chunk_pieces[chunks.id[at]]), pieces.chunk_pieces[chunks.id[at] + 1]
            while piece < last:
                shape = table[piece, SHAPE]
                out.form[token] = table[piece, FORM]
                out.shape[token] = shape & ~MAY_BE_WHOLE | spacing
                out.start[token] = chunks.start[at] + table[piece, START]
                out.end[token] = chunks.start[at] + table[piece, END]
                out.word_form[word], out.word_first[word] = table[piece, WORD], token
                word += table[piece, WORD] != NO_WORD
                if shape & MAY_BE_WHOLE and (
                    # Portuguese "nos" is "em os" before a noun phrase, and otherwise the pronoun.
                    piece + 2 < last
                    or at + 1 == stop
                    or chunks.spacing[at + 1] & shapes.BLANK_LINE_BEFORE
                    or _starts_with_verb(pieces, chunks.id[at + 1], habits, hashes)
                ):
                    out.form[token] = table[piece, WORD]
                    piece += 1
                spacing = 0
                piece += 1
                token += 1
        if word == out.text_words[text]:
            token = out.text_tokens[text]
        out.text_tokens[text + 1], out.text_words[text + 1] = token, word
