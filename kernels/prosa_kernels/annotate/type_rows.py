"""Each type's inputs to the hidden layers, computed once per thread and kept across batches."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.features import AFFIXES, PLACES, affix_bucket
from prosa_kernels.annotate.interning import Strings
from prosa_kernels.annotate.vectors import EMBEDDING, LANES, WIDTH, project
from prosa_kernels.hashing import MISSING, HashTable, empty_table, find_slot, lookup
from prosa_kernels.jit import Array, subroutine, wide

_CAPACITY = 43_000  # types; 50 MB
WINDOW = 2048  # tokens whose rows are made ready together
_TILE = 16  # new types that share one pass over the projection
_BLOCKS = PLACES * WIDTH // LANES


class Embeddings(NamedTuple):
    """A type is the sum of its affixes' embeddings and, if it is in the vocabulary, its own."""

    vocabulary: HashTable  # rows of `words`, the commonest first
    words: Array  # int8 (words, EMBEDDING)
    affixes: Array  # int8 (AFFIX_BUCKETS, EMBEDDING)
    projection: Array  # int16 (blocks, EMBEDDING / RUN, LANES, RUN), from an embedding to its rows


class TypeRows(NamedTuple):
    """A cache that is emptied when full. Slot 0 is the blank type's, and all zero."""

    slots: HashTable
    rows: Array  # int8 (slots * PLACES, WIDTH)
    entries: Array  # int32 by slot: the type's row in the vocabulary, or MISSING
    used: Array  # one int64: the last slot in use
    pending: Array  # int16 (WINDOW, EMBEDDING)


def empty_type_rows() -> TypeRows:
    size = _CAPACITY * PLACES * WIDTH
    memory = np.zeros(size + 64, np.int8)
    start = -memory.ctypes.data % 64  # A row then touches no more cache lines than it must.
    rows = memory[start : start + size].reshape(-1, WIDTH)
    pending = np.empty((WINDOW, EMBEDDING), np.int16)
    return TypeRows(
        empty_table(_CAPACITY), rows, np.empty(_CAPACITY, np.int32), np.zeros(1, np.int64), pending
    )


@subroutine
def _embed(embeddings: Embeddings, types: Strings, form: int, out: Array, row: int) -> int:
    entry = lookup(embeddings.vocabulary, types.hash[form])
    total, is_listed = out[row], entry != MISSING
    for column in range(len(total)):  # A constant length would unroll to scalar code.
        total[column] = embeddings.words[max(entry, 0), column] * is_listed
    for affix in range(AFFIXES):
        bucket = affix_bucket(types.text, wide(types.offsets[form]), wide(types.offsets[form + 1]), affix)
        for column in range(len(total)):
            total[column] += embeddings.affixes[bucket, column]
    return entry


@subroutine
def load_rows(embeddings: Embeddings, cache: TypeRows, types: Strings, forms: Array, slots: Array) -> None:
    """Find the slot of each of at most WINDOW forms, computing the rows of those that have none."""
    if cache.used[0] + len(forms) >= len(cache.entries):
        for position in range(len(cache.slots.values)):
            cache.slots.values[position] = MISSING
        cache.used[0] = 0
    first_new = cache.used[0] + 1
    for token in range(len(forms)):
        form = wide(forms[token])
        position = find_slot(cache.slots, types.hash[form])
        if cache.slots.values[position] == MISSING:
            slot = cache.used[0] = cache.used[0] + 1
            cache.slots.keys[position], cache.slots.values[position] = types.hash[form], slot
            cache.entries[slot] = _embed(embeddings, types, form, cache.pending, slot - first_new)
        slots[token] = cache.slots.values[position]
    count = cache.used[0] + 1 - first_new
    for tile in range(0, count, _TILE):
        for block in range(_BLOCKS):
            for new in range(tile, min(tile + _TILE, count)):
                position = (first_new + new) * _BLOCKS + block
                project(cache.pending, new, embeddings.projection, block, cache.rows, position)
