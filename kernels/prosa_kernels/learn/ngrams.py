"""N-grams of any sequence of symbols: hash them, number them, and count them row by row.

Each step is a pass of its own, so that the table's cache misses overlap instead of waiting for each other.
"""

import numpy as np

from prosa_kernels.hashing import MISSING, HashTable, combine, find_slot
from prosa_kernels.jit import Array, frozen, kernel
from prosa_kernels.learn.sparse import Sparse, allocate, sealed

#: Stands where an n-gram would run past the end of its row.
NO_NGRAM = np.uint64(0)


@kernel
def _hash_ngrams(symbols: Array, hashes: Array, offsets: Array, shortest: int, keys: Array) -> None:
    longest = shortest + keys.shape[1] - 1
    for row in range(len(offsets) - 1):
        end = offsets[row + 1]
        for position in range(offsets[row], end):
            key = hashes[symbols[position]]
            if shortest == 1:
                keys[position, 0] = key
            for length in range(2, longest + 1):
                last = position + length - 1
                key = combine(key, hashes[symbols[last]]) if last < end else NO_NGRAM
                if length >= shortest:
                    keys[position, length - shortest] = key


def hash_ngrams(symbols: Array, hashes: Array, offsets: Array, shortest: int, longest: int) -> Array:
    """keys[p, k] is the hash of the n-gram of `shortest + k` symbols that starts at position p."""
    keys = np.empty((len(symbols), longest - shortest + 1), np.uint64)
    _hash_ngrams(frozen(symbols), frozen(hashes), frozen(offsets), shortest, keys)
    return frozen(keys)


@kernel
def _number_keys(table: HashTable, known: int, keys: Array, numbers: Array, firsts: Array) -> int:
    added = 0
    for position in range(len(keys)):
        if keys[position] == NO_NGRAM:
            numbers[position] = MISSING
            continue
        slot = find_slot(table, keys[position])
        if table.values[slot] == MISSING:
            table.keys[slot] = keys[position]
            table.values[slot] = known + added
            firsts[added] = position
            added += 1
        numbers[position] = table.values[slot]
    return added


def number_keys(table: HashTable, known: int, keys: Array) -> tuple[Array, Array]:
    """Each key's number, and where each new one first occurs. The table must have room for all of `keys`."""
    numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    added = _number_keys(table, known, frozen(keys), numbers, firsts)
    return frozen(numbers), firsts[:added]


@kernel
def _count_rows(numbers: Array, offsets: Array, stride: int, entries: Array, out: Sparse) -> None:
    end = 0
    for row in range(len(offsets) - 1):
        first = end
        for position in range(offsets[row] * stride, offsets[row + 1] * stride):
            column = numbers[position]
            if column != MISSING:
                # Without a branch, because whether an n-gram is new to its row cannot be predicted.
                out.columns[end] = column
                out.values[end] = 0
                new = entries[column] < first
                entry = end if new else entries[column]
                entries[column] = entry
                out.values[entry] += 1
                end += new
        out.starts[row + 1] = end


def count_rows(numbers: Array, offsets: Array, stride: int, width: int) -> Sparse:
    """How often each column occurs in each row of `numbers`, which has `stride` entries per position."""
    out = allocate(len(offsets) - 1, len(numbers))
    _count_rows(frozen(numbers), frozen(offsets), stride, np.full(width, -1, np.int32), out)
    return sealed(out)


@kernel
def _count_parts(wholes: Sparse, parts: Sparse, entries: Array, out: Sparse) -> None:
    end = 0
    for row in range(len(wholes.starts) - 1):
        first = end
        for whole in range(wholes.starts[row], wholes.starts[row + 1]):
            kind, times = wholes.columns[whole], wholes.values[whole]
            for part in range(parts.starts[kind], parts.starts[kind + 1]):
                column = parts.columns[part]
                out.columns[end] = column
                out.values[end] = 0
                new = entries[column] < first
                entry = end if new else entries[column]
                entries[column] = entry
                out.values[entry] += times * parts.values[part]
                end += new
        out.starts[row + 1] = end


def count_parts(wholes: Sparse, parts: Sparse, width: int) -> Sparse:
    """wholes @ parts: from texts x words and words x character n-grams, texts x character n-grams."""
    out = allocate(len(wholes.starts) - 1, int(np.diff(parts.starts)[wholes.columns].sum()))
    _count_parts(wholes, parts, np.full(width, -1, np.int32), out)
    return sealed(out)
