"""N-grams, counted batch by batch into columns that are known or that grow."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.annotation.draft import type_strings
from prosa_kernels.hashing import HashTable, empty_table, hash_strings
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn import sparse
from prosa_kernels.learn.ngrams import count_parts, count_rows, find_ngrams, hash_ngrams, number_keys
from prosa_kernels.learn.packing import Counts, Packed, pack
from prosa_kernels.learn.sparse import Sparse
from prosa_kernels.learn.texts import CLASS_NAMES, content_forms, token_classes
from prosa_kernels.learn.weighting import count_users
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
    symbols, offsets = content_forms(tokens)
    return words(tokens)._replace(symbols=symbols, offsets=offsets)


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
        found = find_ngrams(
            stream.symbols, stream.hashes, stream.offsets, self.shortest, self.longest, columns
        )
        return self._count(stream, found.ravel(), width)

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


#: The `names` of n-grams that nobody will read.
NO_NAMES = pl.Series(dtype=pl.String)


class Ngrams(NamedTuple):
    """A corpus's n-grams of one kind."""

    counts: Counts
    keys: Array
    names: pl.Series


class _GrowingMatrix:
    """It grows in place. A list of batches would leave a hole as large as the corpus in the heap."""

    def __init__(self, column_type: str, value_type: str) -> None:
        self._arrays = array("q", [0]), array(column_type), array(value_type)

    def add(self, rows: Sparse) -> None:
        starts = rows.starts[1:] + self._arrays[0][-1]
        for grown, added in zip(self._arrays, (starts, rows.columns, rows.values), strict=True):
            grown.frombytes(added.view(np.uint8).data)

    def view(self) -> Sparse:
        return sparse.sealed(Sparse(*map(np.asarray, self._arrays)))

    def renumber(self, new_columns: Array) -> None:
        """Move column c to `new_columns[c]`. Where that is negative, drop it and free its memory."""
        starts = sparse.drop_columns(Sparse(*map(np.asarray, self._arrays)), new_columns).starts
        np.asarray(self._arrays[0])[:] = starts
        for entries in self._arrays[1:]:
            del entries[starts[-1] :]


class Collector:
    """Joins batches, and keeps the n-grams that occur in `min_rows` rows. With `packs`, counts are `Packed`.

    Columns are numbered as they first occur.
    """

    def __init__(self, kind: Kind, min_rows: int = 1, packs: bool = False) -> None:
        self._kind, self._min_rows, self._packs = kind, min_rows if min_rows > 1 else 0, packs
        self._table = empty_table(0)
        self._keys = array("Q")
        #: For each column, the rows that have it.
        self._rows = array("i")
        # Most n-grams stay too rare to be kept, so each is spelt out only once it is common enough.
        self._named, self._names = array("i"), [pl.Series(dtype=pl.String)]
        self._parts = [*[_GrowingMatrix("H", "B")] * packs, _GrowingMatrix("i", "f")]

    def add(self, counted: Counted) -> None:
        width, counts = len(self._keys), counted.counts
        if 3 * (needed := width + len(counted.keys)) > 2 * len(self._table.keys):
            self._table = empty_table(needed)
            number_keys(self._table, 0, np.frombuffer(self._keys, np.uint64))
        columns, new = number_keys(self._table, width, counted.keys)
        self._keys.frombytes(counted.keys[new].tobytes())
        self._rows.frombytes(np.zeros(len(new), np.int32).tobytes())
        rows = np.asarray(self._rows)
        was_rare = (rows[columns] < self._min_rows) | (columns >= width)
        rows[columns] += np.bincount(counts.columns, minlength=len(columns))
        common = np.flatnonzero(was_rare & (rows[columns] >= self._min_rows))
        self._named.frombytes(columns[common].tobytes())
        self._names.append(self._kind.name(counted, common))
        added = pack(counts, columns) if self._packs else [counts._replace(columns=columns[counts.columns])]
        for part, own in zip(self._parts, added, strict=True):
            part.add(own)

    def _counts(self) -> Counts:
        views = [part.view() for part in self._parts]
        return Packed(*views) if self._packs else views[0]

    def finish(self, min_count: int = 1) -> Ngrams:
        """The n-grams that also occur `min_count` times. Ends the collector's use."""
        keys, named = np.frombuffer(self._keys, np.uint64), np.asarray(self._named)
        del self._table, self._keys, self._rows
        order = np.argsort(named)
        if min_count > 1:
            rows = np.arange(len(self._parts[0].view().starts) - 1)
            order = order[count_users(self._counts(), len(keys), rows, rows)[1][named[order]] >= min_count]
        if len(kept := named[order]) < len(keys):
            for part in self._parts:
                part.renumber(sparse.renumbering(kept, len(keys)))
        return Ngrams(self._counts(), frozen(keys[kept]), pl.concat(self._names).gather(order))
