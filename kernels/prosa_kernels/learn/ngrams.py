"""N-grams of any sequence of symbols: hash them, number them, and count them row by row.

Each step is a pass of its own, so that the table's cache misses overlap instead of waiting for each other.
"""

import numpy as np

from prosa_kernels.hashing import MISSING, HashTable, combine, find_slot, lookup
from prosa_kernels.hints import prefetch
from prosa_kernels.jit import Array, frozen, helper, kernel, span, wide
from prosa_kernels.learn.sparse import Sparse, allocate, sealed

#: Stands where an n-gram would run past the end of its row.
NO_NGRAM = np.uint64(0)
_BLOCK = 1024  # Positions whose keys stay in the nearest cache.
_AHEAD = 6  # Words. The letters of one are loaded while these are counted.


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
def _find_ngrams(
    symbols: Array, hashes: Array, offsets: Array, shortest: int, table: HashTable, scratch: Array,
    unsettled: Array, out: Array,
) -> None:  # fmt: skip
    singles, keys, mask, longest = scratch[0], scratch[1], len(table.keys) - 1, shortest + out.shape[1] - 1
    for first in range(0, len(symbols), _BLOCK):
        size = min(_BLOCK, len(symbols) - first)
        for at in range(size + longest - 1):
            keys[at] = singles[at] = hashes[symbols[min(first + at, len(symbols) - 1)]]
        for length in range(1, longest + 1):
            for at in range(size if length > 1 else 0):
                keys[at] = combine(keys[at], singles[at + length - 1])
            # Whether an n-gram is known cannot be predicted, but its first slot nearly always tells.
            count = 0
            for at in range(size if length >= shortest else 0):
                slot = wide(keys[at]) & mask
                value = out[first + at, length - shortest] = table.values[slot]
                unsettled[count] = at
                count += (value != MISSING) & (table.keys[slot] != keys[at])
            for place in range(count):
                out[first + unsettled[place], length - shortest] = lookup(table, keys[unsettled[place]])
    for row in range(len(offsets) - 1):
        for length in range(shortest, longest + 1):
            for position in range(max(offsets[row], offsets[row + 1] - length + 1), offsets[row + 1]):
                out[position, length - shortest] = MISSING


def find_ngrams(
    symbols: Array, hashes: Array, offsets: Array, shortest: int, longest: int, table: HashTable
) -> Array:
    """The value in `table` of each of `hash_ngrams`, or MISSING. The table should be mostly empty."""
    out = np.empty((len(symbols), longest - shortest + 1), np.int32)
    scratch, unsettled = np.empty((2, _BLOCK + longest), np.uint64), np.empty(_BLOCK, np.int32)
    _find_ngrams(frozen(symbols), frozen(hashes), frozen(offsets), shortest, table, scratch, unsettled, out)
    return frozen(out)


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


@helper
def _tally(column: int, times: int, totals: Array, end: int, out: Sparse) -> int:
    """List a column if it is new to its row, without a branch. `totals` starts with an entry for MISSING."""
    total = totals[column + 1]
    out.columns[end] = column
    totals[column + 1] = total + times
    return end + (total == 0)


@helper
def _close_row(row: int, totals: Array, end: int, out: Sparse) -> None:
    out.starts[row + 1] = end
    for entry in span(out.starts, row):
        place = out.columns[entry] + 1
        out.values[entry], totals[place] = totals[place], 0


def _no_totals(width: int) -> Array:
    totals = np.zeros(width + 1, np.int32)
    totals[0] = 1  # So MISSING is never new.
    return totals


@kernel
def _count_rows(numbers: Array, offsets: Array, stride: int, totals: Array, out: Sparse) -> None:
    end = wide(0)
    for row in range(len(offsets) - 1):
        for position in range(offsets[row] * stride, offsets[row + 1] * stride):
            end = _tally(wide(numbers[position]), wide(1), totals, end, out)
        _close_row(row, totals, end, out)


def count_rows(numbers: Array, offsets: Array, stride: int, width: int) -> Sparse:
    """How often each column occurs in each row of `numbers`, which has `stride` entries per position."""
    out = allocate(len(offsets) - 1, len(numbers))
    _count_rows(frozen(numbers), frozen(offsets), stride, _no_totals(width), out)
    return sealed(out)


@kernel
def _count_parts(wholes: Sparse, parts: Sparse, totals: Array, out: Sparse) -> None:
    end, last = wide(0), len(wholes.columns) - 1
    for row in range(len(wholes.starts) - 1):
        for whole in span(wholes.starts, row):
            prefetch(parts.starts, wide(wholes.columns[min(whole + 2 * _AHEAD, last)]))
            ahead = parts.starts[wholes.columns[min(whole + _AHEAD, last)]]
            prefetch(parts.columns, ahead)
            prefetch(parts.values, ahead)
            times = wide(wholes.values[whole])
            for part in span(parts.starts, wide(wholes.columns[whole])):
                end = _tally(wide(parts.columns[part]), times * wide(parts.values[part]), totals, end, out)
        _close_row(row, totals, end, out)


def count_parts(wholes: Sparse, parts: Sparse, width: int) -> Sparse:
    """wholes @ parts: from texts x words and words x character n-grams, texts x character n-grams."""
    out = allocate(len(wholes.starts) - 1, int(np.diff(parts.starts).take(wholes.columns).sum()))
    _count_parts(wholes, parts, _no_totals(width), out)
    return sealed(out)
