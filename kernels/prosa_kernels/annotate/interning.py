"""A growing set of byte strings, each with a small id."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import (
    MISSING,
    Hash,
    HashTable,
    build_table,
    empty_table,
    find_slot,
    hash_bytes,
)
from prosa_kernels.jit import Array, helper, subroutine

_COUNT, _OVERFLOWED = range(2)


class Strings(NamedTuple):
    ids: HashTable
    hash: Array  # uint64
    offsets: Array  # int32: string s is text[offsets[s] : offsets[s + 1]]
    text: Array  # uint8
    state: Array  # int64, indexed by _COUNT and _OVERFLOWED


@helper
def intern_hashed(strings: Strings, key: Hash, source: Array, start: int, end: int) -> int:
    """The id of source[start:end], whose hash is `key`. Without room: 0, and `Interner` starts over."""
    slot = find_slot(strings.ids, key)
    if strings.ids.values[slot] != MISSING:
        return strings.ids.values[slot]
    new = strings.state[_COUNT]
    first = strings.offsets[new]
    if new == len(strings.hash) or first + end - start > len(strings.text):
        strings.state[_OVERFLOWED] = 1
        return 0
    for step in range(end - start):
        strings.text[first + step] = source[start + step]
    strings.offsets[new + 1] = first + end - start
    strings.hash[new] = strings.ids.keys[slot] = key
    strings.ids.values[slot] = new
    strings.state[_COUNT] = new + 1
    return new


@subroutine
def intern(strings: Strings, source: Array, length: int) -> int:
    """The id of source[:length]."""
    return intern_hashed(strings, hash_bytes(source, 0, length), source, 0, length)


class Interner:
    """Owns a `Strings`, and gives it more room when a kernel runs out."""

    def __init__(self, count: int, size: int) -> None:
        self.strings = Strings(
            empty_table(count + 1),
            np.empty(count + 1, np.uint64),
            np.zeros(count + 2, np.int32),
            np.empty(size, np.uint8),
            np.zeros(2, np.int64),
        )

    def __len__(self) -> int:
        return int(self.strings.state[_COUNT])

    def run(self, fill: Callable[[Strings], object]) -> None:
        """Call `fill` until all that it interns has fitted. Ids given out earlier stay valid."""
        fill(self.strings)
        while self.strings.state[_OVERFLOWED]:
            self._grow()
            fill(self.strings)

    def _grow(self) -> None:
        old, count = self.strings, len(self)
        capacity = len(old.hash) * (4 if count == len(old.hash) else 1)
        ids = build_table(old.hash[:count], room=capacity)
        self.strings = Strings(
            HashTable(ids.keys.copy(), ids.values.copy()),
            np.resize(old.hash, capacity),
            np.resize(old.offsets, capacity + 1),
            np.resize(old.text, len(old.text) * (1 if count == len(old.hash) else 4) + 64),
            np.array([count, 0], np.int64),
        )
