"""Cutting many short strings out of texts, so that Python meets each distinct one once."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from prosa_kernels.annotate.interning import Interner, Strings, intern_hashed
from prosa_kernels.hashing import hash_bytes
from prosa_kernels.jit import Array, frozen, kernel
from prosa_kernels.utf8 import ASCII_END


class Column(NamedTuple):
    """A string for each row, as its position in a list."""

    strings: list[str]
    ids: Array

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Column":
        distinct: dict[str, int] = {}
        ids = np.array([distinct.setdefault(string, len(distinct)) for string in strings], np.int32)
        return cls(list(distinct), ids)

    def at(self, row: int) -> str:
        return self.strings[self.ids[row]]

    def to_list(self) -> list[str]:
        return np.array(self.strings, object)[self.ids].tolist()

    def replace(self, rows: Array, new: Callable[[int], str], *keys: Array) -> None:
        """Give each of `rows` the string `new(row)`, which is the same for rows with equal `keys`."""
        strings, which = per_kind(new, rows, *keys)
        self.ids[rows] = which + len(self.strings)
        self.strings.extend(strings)


def per_kind(function: Callable[[int], Any], rows: Array, *keys: Array) -> tuple[list[Any], Array]:
    """`function` of one row for each combination of `keys`, and the answer that each of `rows` has."""
    table = np.zeros((len(rows), len(keys)), np.uint32)
    for column, key in enumerate(keys):
        table[:, column] = key[rows]
    edges = 4 * len(keys) * np.arange(len(rows) + 1)
    which, distinct = _intern(table.ravel().view(np.uint8), edges[:-1], edges[1:])
    examples = np.empty(len(distinct), np.int64)
    examples[which] = rows
    return [function(row) for row in examples.tolist()], which


@kernel
def _intern_spans(text: Array, start: Array, end: Array, strings: Strings, ids: Array) -> None:
    for row in range(len(ids)):
        first, after = start[row], end[row]
        ids[row] = intern_hashed(strings, hash_bytes(text, first, after), text, first, after)


def _intern(text: Array, start: Array, end: Array) -> tuple[Array, Interner]:
    ids, distinct = np.empty(len(start), np.int32), Interner(len(start) // 5 + 64, 4 * len(start) + 256)
    distinct.run(lambda strings: _intern_spans(frozen(text), frozen(start), frozen(end), strings, ids))
    return ids, distinct


class Joined:
    """Texts one after another, with a line break after each. Positions count code points from the first."""

    def __init__(self, texts: Sequence[str]) -> None:
        #: The position of each text.
        self.starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
        self._bytes = np.frombuffer(b"\n".join([*map(str.encode, texts), b""]), np.uint8)
        self._places = np.flatnonzero(self._bytes & 0xC0 != ASCII_END)

    def first_bytes(self, positions: Array) -> Array:
        return self._bytes[self._places[positions]]

    def cut(self, start: Array, end: Array) -> Column:
        """The strings from each `start` to its `end`."""
        ids, distinct = _intern(self._bytes, self._places[start], self._places[end])
        offsets = distinct.strings.offsets[: len(distinct) + 1].tolist()
        text = distinct.strings.text[: offsets[-1]].tobytes()
        return Column([text[first:after].decode() for first, after in itertools.pairwise(offsets)], ids)
