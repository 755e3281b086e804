"""From texts to tokens, words, sentences and paragraphs."""

import numpy as np
import polars as pl

from prosa.annotation.draft import Draft, alphabet, concatenate
from prosa.errors import InputError
from prosa.language.pack import Pack
from prosa.language.word_data import load_vocabulary
from prosa_kernels.annotate import spelling as lists
from prosa_kernels.annotate.byte_runs import RUN_BYTES
from prosa_kernels.annotate.characters import scratch_characters
from prosa_kernels.annotate.chunks import LINE_COLUMNS, WAITING_SHAPE, Chunks, find_chunks
from prosa_kernels.annotate.interning import Interner
from prosa_kernels.annotate.layout import Layout, count_pieces, lay_out
from prosa_kernels.annotate.lines import unwrap_lines
from prosa_kernels.annotate.list_items import LATEST_SHAPE, find_list_items
from prosa_kernels.annotate.list_markers import MARKER_COLUMNS
from prosa_kernels.annotate.pieces import COLUMNS, Pieces, split_chunks
from prosa_kernels.annotate.plain_words import empty_plain
from prosa_kernels.annotate.sentences import Segments, segment
from prosa_kernels.annotate.spelling import Spelling
from prosa_kernels.annotate.split_text import SplitText
from prosa_kernels.hashing import HashTable, build_table, hash_strings, role_table
from prosa_kernels.jit import Array, frozen

_MAX_BATCH_BYTES = 2**30  # Positions are int32.


def load_spelling(pack: Pack, habits: HashTable) -> Spelling:
    listed = pack.roles("spelling", lists.ROLES)
    # An abbreviation is looked up with its full stop too, and has all its roles either way.
    keeping_stop = {
        string
        for bit, strings in enumerate(listed.values())
        if lists.KEEPS_FULL_STOP >> bit & 1
        for string in strings
    }
    roles = [
        [*strings, *(f"{string}." for string in strings if string in keeping_stop)]
        for strings in listed.values()
    ]
    contractions = pack.rows("contractions", 3)
    text, offsets = concatenate([part.encode() for _, *parts in contractions for part in parts])
    return Spelling(
        roles=role_table(roles),
        habits=habits,
        # With room to spare, so that nearly every word is ruled out by the first slot that it tries.
        contraction_row=build_table(
            hash_strings(word for word, *_ in contractions), room=16 * len(contractions)
        ),
        contraction_offsets=frozen(offsets),
        contraction_text=text,
        splits_hyphens=pack.settings.splits_hyphens,
        vocabulary=load_vocabulary(pack),
    )


def _join(texts: pl.Series) -> tuple[Array, Array]:
    """Their bytes, with zeros after them, and their offsets. Polars copies them without the GIL."""
    encoded = texts.cast(pl.Binary).append(pl.Series([bytes(RUN_BYTES)]))
    encoded = encoded.fill_null(b"") if encoded.has_nulls() else encoded
    arrays = encoded.rechunk().cast(pl.List(pl.UInt8))
    offsets = np.zeros(len(arrays), np.int64)
    np.cumsum(arrays.list.len().to_numpy()[:-1], out=offsets[1:])
    if offsets[-1] > _MAX_BATCH_BYTES:
        raise InputError(f"a batch of {offsets[-1]:,} bytes is too large: annotate at most 1 GB at a time")
    return frozen(arrays.explode(empty_as_null=False).to_numpy()), frozen(offsets)


def tokenise(spelling: Spelling, texts: pl.Series) -> Draft:
    chunks, distinct = _find_chunks(spelling, *_join(texts))
    pieces, types = _split_chunks(spelling, distinct)
    split = SplitText(chunks, pieces, types.strings, spelling.roles, spelling.habits)
    unwrap_lines(split)
    find_list_items(split, np.empty(LATEST_SHAPE, np.int32))
    layout = _lay_out(split)
    return Draft(types, layout, _segment(spelling, layout, types))


def _find_chunks(spelling: Spelling, text: Array, offsets: Array) -> tuple[Chunks, Interner]:
    most = len(text) // 2 + len(offsets)
    ids, starts = np.empty((2, most), np.int32)
    text_chunks, text_lines = np.empty((2, len(offsets)), np.int32)
    lines = np.empty((most, LINE_COLUMNS), np.int32)
    chunks = Chunks(ids, starts, np.empty(most, np.uint16), text_chunks, lines, text_lines)
    # Heaps' law, with room to spare: a table that is too large misses the cache, one too small is rebuilt.
    distinct = Interner(min(most, int(2 * len(text) ** 0.72) + 64), len(text))
    waiting = np.empty(WAITING_SHAPE, np.int64)
    distinct.run(lambda strings: find_chunks(text, offsets, spelling.roles, strings, waiting, chunks))
    return chunks, distinct


def _split_chunks(spelling: Spelling, distinct: Interner) -> tuple[Pieces, Interner]:
    offsets = distinct.strings.offsets[: len(distinct) + 1]
    size = int(offsets[-1])
    markers = np.empty((len(distinct), MARKER_COLUMNS), np.int32)
    pieces = Pieces(np.empty((size, COLUMNS), np.int32), np.empty(len(offsets), np.int32), markers)
    scratch = scratch_characters(int(np.diff(offsets).max(initial=0)) + 16)
    types = Interner(len(distinct) * 3 // 2 + 64, 2 * size + 256)
    given = alphabet(), spelling, distinct.strings, empty_plain(len(distinct), size), scratch
    types.run(lambda strings: split_chunks(*given, strings, pieces))
    return pieces, types


def _lay_out(split: SplitText) -> Layout:
    most = count_pieces(split.chunks, split.pieces) + 1
    form, start, end, word_form, word_first = np.empty((5, most), np.int32)
    shape = np.empty(most, np.uint16)
    text_tokens, text_words = np.empty((2, len(split.chunks.text_chunks)), np.int32)
    layout = Layout(form, shape, start, end, word_form, word_first, text_tokens, text_words)
    lay_out(split, layout)
    tokens, words = slice(text_tokens[-1]), slice(text_words[-1])
    return Layout(
        form[tokens], shape[tokens], start[tokens], end[tokens],
        word_form[words], word_first[words], text_tokens, text_words,
    )  # fmt: skip


def _segment(spelling: Spelling, layout: Layout, types: Interner) -> Segments:
    sentence_tokens, sentence_words, paragraph_sentences = np.empty((3, len(layout.word_form) + 1), np.int32)
    text_sentences, text_paragraphs = np.empty((2, len(layout.text_words)), np.int32)
    segments = Segments(sentence_tokens, sentence_words, paragraph_sentences, text_sentences, text_paragraphs)
    segment(layout, types.strings, spelling.roles, spelling.habits, segments)
    sentences, paragraphs = slice(text_sentences[-1] + 1), slice(text_paragraphs[-1] + 1)
    return segments._replace(
        sentence_tokens=sentence_tokens[sentences],
        sentence_words=sentence_words[sentences],
        paragraph_sentences=paragraph_sentences[paragraphs],
    )
