"""N-grams, counted batch by batch into columns that are known or that grow."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.annotation.draft import type_strings
from prosa_kernels.hashing import HashTable, empty_table, hash_strings, lookup_all
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn import sparse
from prosa_kernels.learn.ngrams import count_parts, count_rows, hash_ngrams, number_keys
from prosa_kernels.learn.sparse import Sparse
from prosa_kernels.learn.texts import CLASS_NAMES, content_tokens, token_classes
from prosa_kernels.model.tokens import Tokens

_WORD_EDGE = "_"


class Stream(NamedTuple):
    """Rows of symbols. N-grams run across sentences, but never across rows."""

    symbols: Array  # int32 positions in `hashes`
    offsets: Array  # int32: row r is symbols[offsets[r] : offsets[r + 1]]
    hashes: Array  # uint64
    names: Callable[[], pl.Series]  # Each symbol's. Scoring never asks.
    #: How often each text holds each row, where the rows are not the texts themselves.
    occurrences: Sparse | None = None


def words(tokens: Tokens) -> Stream:
    def names() -> pl.Series:
        return pl.Series(type_strings(tokens.types), dtype=pl.String)

    return Stream(tokens.word_form, tokens.text_words, tokens.types.hash, names)


def content_words(tokens: Tokens) -> Stream:
    kept = np.flatnonzero(content_tokens(tokens)[tokens.word_head])
    offsets = np.searchsorted(kept, tokens.text_words).astype(np.int32)
    return words(tokens)._replace(symbols=tokens.word_form[kept], offsets=offsets)


def words_and_punctuation(tokens: Tokens) -> Stream:
    return words(tokens)._replace(symbols=tokens.form, offsets=tokens.text_tokens)


def tags(tokens: Tokens) -> Stream:
    hashes = hash_strings(CLASS_NAMES)
    return Stream(token_classes(tokens), tokens.text_tokens, hashes, lambda: pl.Series(CLASS_NAMES))


def letters(tokens: Tokens) -> Stream:
    """The letters of each distinct word between edge marks: the work is per type, not per token."""
    types = tokens.types
    points = np.frombuffer(types.text[: types.offsets[-1]].tobytes().decode().encode("utf-32-le"), np.int32)
    starts = np.searchsorted(np.flatnonzero(types.text & 0xC0 != 0x80), types.offsets)
    points = np.insert(points, np.repeat(starts, 2)[1:-1], ord(_WORD_EDGE))
    offsets = (starts + 2 * np.arange(len(starts))).astype(np.int32)
    used = np.flatnonzero(np.bincount(points))
    alphabet = [chr(point) for point in used]
    symbols = sparse.renumbering(used, points.max(initial=0) + 1)[points]
    occurrences = count_rows(tokens.word_form, tokens.text_words, 1, len(types.hash))
    return Stream(
        symbols, offsets, hash_strings(alphabet), lambda: pl.Series(alphabet, dtype=pl.String), occurrences
    )


class Counted(NamedTuple):
    """One batch's n-grams, in columns of its own."""

    counts: Sparse
    keys: Array  # uint64, one per column
    places: Array  # where each column first occurs, as a position in the flattened `hash_ngrams`
    symbols: Array
    symbol_names: pl.Series


@dataclass(frozen=True)
class Kind:
    """The runs of `shortest` to `longest` symbols in a stream."""

    stream: Callable[[Tokens], Stream]
    shortest: int
    longest: int
    separator: str = " "
    #: What a list of a model's contents calls them.
    title: str = "n-grams"
    #: Whether counts are weighted by rarity and scaled to unit length. Plain ones must reach --min-count.
    tf_idf: bool = True

    @property
    def _lengths(self) -> int:
        return self.longest - self.shortest + 1

    def _keys(self, stream: Stream) -> Array:
        return hash_ngrams(stream.symbols, stream.hashes, stream.offsets, self.shortest, self.longest).ravel()

    def _count(self, stream: Stream, columns: Array, width: int) -> Sparse:
        counts = count_rows(columns, stream.offsets, self._lengths, width)
        return counts if stream.occurrences is None else count_parts(stream.occurrences, counts, width)

    def count_known(self, tokens: Tokens, columns: HashTable, width: int) -> Sparse:
        stream = self.stream(tokens)
        return self._count(stream, lookup_all(columns, self._keys(stream)), width)

    def count_all(self, tokens: Tokens) -> Counted:
        stream = self.stream(tokens)
        keys = self._keys(stream)
        most = len(stream.hashes) if self.longest == 1 else len(keys)
        columns, places = number_keys(empty_table(most), 0, keys)
        counts = self._count(stream, columns, len(places))
        return Counted(counts, keys[places], places, stream.symbols, stream.names())

    def name(self, counted: Counted, columns: Array) -> pl.Series:
        starts, extra = np.divmod(counted.places[columns], self._lengths)
        parts = []
        for step in range(self.longest):
            symbols = pl.lit(pl.Series(counted.symbols.take(starts + step, mode="clip")))
            present = pl.lit(pl.Series(step < self.shortest + extra))
            parts.append(pl.lit(counted.symbol_names).gather(pl.when(present).then(symbols)))
        return pl.select(pl.concat_str(parts, separator=self.separator, ignore_nulls=True)).to_series()


class Ngrams(NamedTuple):
    """A corpus's n-grams of one kind."""

    counts: Sparse
    keys: Array
    names: pl.Series


class Collector:
    """Joins batches. Columns are numbered as they first occur."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._table = empty_table(0)
        self._width = 0
        self._keys = [np.empty(0, np.uint64)]
        self._names = [pl.Series(dtype=pl.String)]
        # These grow in place. A list of batches would leave a hole as large as the corpus in the heap.
        self._starts, self._columns, self._values = array("q", [0]), array("i"), array("f")

    def add(self, counted: Counted) -> None:
        needed = self._width + len(counted.keys)
        if 3 * needed > 2 * len(self._table.keys):
            self._table = empty_table(2 * needed)
            number_keys(self._table, 0, np.concatenate(self._keys))
        columns, new = number_keys(self._table, self._width, counted.keys)
        self._width += len(new)
        self._keys.append(counted.keys[new])
        self._names.append(self._kind.name(counted, new))
        starts, local, values = counted.counts
        self._starts.frombytes((starts[1:] + self._starts[-1]).tobytes())
        self._columns.frombytes(columns[local].tobytes())
        self._values.frombytes(values.tobytes())

    def finish(self, min_rows: int = 1, min_count: int = 1) -> Ngrams:
        """The n-grams that occur in `min_rows` rows and `min_count` times. Ends the collector's use."""
        keys, names = np.concatenate(self._keys), pl.concat(self._names)
        counts = Sparse(*map(np.asarray, (self._starts, self._columns, self._values)))
        if min_rows <= 1 and min_count <= 1:
            return Ngrams(sparse.sealed(counts), frozen(keys), names)
        rows = np.arange(len(counts.starts) - 1)
        users, totals = sparse.count_users(counts, self._width, rows, rows)
        kept = np.flatnonzero((users >= min_rows) & (totals >= min_count))
        counts = sparse.drop_columns(counts, sparse.renumbering(kept, self._width))
        return Ngrams(counts, frozen(keys[kept]), names.gather(kept))
