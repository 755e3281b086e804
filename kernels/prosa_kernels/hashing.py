"""The stable 64-bit hash of a string, and a table keyed by such hashes.

Packs and model files store these hashes: changing the function breaks them.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from prosa_kernels.hints import prefetch
from prosa_kernels.jit import Array, frozen, helper, kernel

Hash = Any  # uint64. numba turns a sum of a uint64 and a signed integer into a float: cast both sides.

SEED = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
MISSING = -1


@helper
def absorb(state: Hash, byte: int) -> Hash:
    """One step of FNV-1a, which starts from SEED."""
    return (state ^ np.uint64(byte)) * _FNV_PRIME


@helper
def finish(state: Hash) -> Hash:
    """Spread the high bits over the low ones, by which tables are indexed."""
    state = (state ^ state >> _HALF) * _MIXER
    return state ^ state >> _HALF


@helper
def hash_bytes(text: Array, start: int, end: int) -> Hash:
    state = SEED
    for position in range(start, end):
        state = absorb(state, text[position])
    return finish(state)


@helper
def combine(first: Hash, second: Hash) -> Hash:
    """The hash of an ordered pair, for n-grams and phrases."""
    return finish(np.uint64(first) * _FNV_PRIME + np.uint64(second))


class HashTable(NamedTuple):
    """Open addressing from a hash to a non-negative int32. Its size is a power of two, and never filled."""

    keys: Array  # uint64
    values: Array  # int32, MISSING in a free slot


@helper
def find_slot(table: HashTable, key: Hash) -> int:
    """The slot that holds `key`, or the free one where it belongs."""
    mask = len(table.keys) - 1
    slot: Any = np.int64(key) & mask
    while table.values[slot] != MISSING and table.keys[slot] != key:
        slot = (slot + 1) & mask
    return slot


@helper
def prefetch_slot(table: HashTable, key: Hash) -> None:
    """Start loading the slot where a search for `key` begins."""
    slot = np.int64(key) & len(table.keys) - 1
    prefetch(table.keys, slot)
    prefetch(table.values, slot)


@helper
def lookup(table: HashTable, key: Hash) -> int:
    """The value of `key`, or MISSING."""
    return table.values[find_slot(table, key)]


@helper
def bits_of(table: HashTable, key: Hash) -> int:
    """The value of `key` in a table of bits, or 0."""
    return max(lookup(table, key), 0)


@kernel
def _hash_each(text: Array, offsets: Array, hashes: Array) -> None:
    for row in range(len(hashes)):
        hashes[row] = hash_bytes(text, offsets[row], offsets[row + 1])


@kernel
def _insert_each(table: HashTable, keys: Array, values: Array) -> None:
    for row in range(len(keys)):
        slot = find_slot(table, keys[row])
        table.keys[slot] = keys[row]
        table.values[slot] = values[row]


@kernel
def _lookup_each(table: HashTable, keys: Array, values: Array) -> None:
    for row in range(len(keys)):
        values[row] = lookup(table, keys[row])


def hash_strings(strings: Iterable[str]) -> Array:
    """The hashes of strings that are already normalised and in lower case."""
    encoded = [string.encode() for string in strings]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    hashes = np.empty(len(encoded), np.uint64)
    _hash_each(np.frombuffer(b"".join(encoded), np.uint8), frozen(offsets), hashes)
    return frozen(hashes)


def empty_table(entries: int) -> HashTable:
    """A writable table that `entries` keys fill to two thirds at most."""
    size = 1 << (entries + entries // 2 + 1).bit_length()
    return HashTable(np.zeros(size, np.uint64), np.full(size, MISSING, np.int32))


def build_table(keys: Array, values: Array | None = None, room: int = 0) -> HashTable:
    """A read-only table from each key to its value, by default its position. The last of equal keys wins."""
    table = empty_table(max(len(keys), room))
    values = np.arange(len(keys)) if values is None else values
    _insert_each(table, frozen(np.ascontiguousarray(keys)), frozen(np.ascontiguousarray(values, np.int32)))
    return HashTable(frozen(table.keys), frozen(table.values))


def lookup_all(table: HashTable, keys: Array) -> Array:
    """The value of each key, or MISSING."""
    values = np.empty(len(keys), np.int32)
    _lookup_each(table, frozen(np.ascontiguousarray(keys)), values)
    return frozen(values)


def role_table(roles: Iterable[Iterable[str]]) -> HashTable:
    """A table from each string to its roles as bits: bit n is set for the strings of the nth role."""
    bits: dict[str, int] = {}
    for bit, strings in enumerate(roles):
        for string in strings:
            bits[string] = bits.get(string, 0) | 1 << bit
    return build_table(hash_strings(bits), np.array(list(bits.values())))
