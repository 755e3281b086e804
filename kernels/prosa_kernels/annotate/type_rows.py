"""Each type's inputs to the hidden layers, computed once per thread and kept across batches."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.features import AFFIXES, PLACES, affix_bucket
from prosa_kernels.annotate.interning import Strings
from prosa_kernels.annotate.vectors import EMBEDDING, LANES, WIDTH, prefetch_rows, project
from prosa_kernels.hashing import MISSING, HashTable, empty_table, find_slot, lookup, prefetch_slot
from prosa_kernels.hints import aligned, prefetch
from prosa_kernels.jit import Array, helper, subroutine, wide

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
    # Room for the types of one window.
    unplaced: Array  # int32: the forms that its batch has not had before
    buckets: Array  # int32 (WINDOW, AFFIXES)
    pending: Array  # int16 (WINDOW, EMBEDDING)


def empty_type_rows() -> TypeRows:
    return TypeRows(
        slots=empty_table(_CAPACITY),
        rows=aligned((_CAPACITY * PLACES, WIDTH), np.int8),
        entries=np.empty(_CAPACITY, np.int32),
        used=np.zeros(1, np.int64),
        unplaced=np.empty(WINDOW, np.int32),
        buckets=np.empty((WINDOW, AFFIXES), np.int32),
        pending=np.empty((WINDOW, EMBEDDING), np.int16),
    )


@helper
def _compute_rows(embeddings: Embeddings, cache: TypeRows, first: int, count: int) -> None:
    for new in range(count):
        entry, total = cache.entries[first + new], cache.pending[new]
        is_listed = entry != MISSING
        for column in range(len(total)):  # A constant length would unroll to scalar code.
            total[column] = embeddings.words[max(entry, 0), column] * is_listed
        for bucket in cache.buckets[new]:
            for column in range(len(total)):
                total[column] += embeddings.affixes[bucket, column]
    for tile in range(0, count, _TILE):
        for block in range(_BLOCKS):
            for new in range(tile, min(tile + _TILE, count)):
                position = (first + new) * _BLOCKS + block
                project(cache.pending, new, embeddings.projection, block, cache.rows, position)


@helper
def _find_slots(embeddings: Embeddings, cache: TypeRows, types: Strings, slot_of: Array, count: int) -> None:
    """Give a slot to each of the first `count` unplaced forms, and rows to those that are new."""
    first_new = cache.used[0] + 1
    for form in cache.unplaced[:count]:
        prefetch_slot(cache.slots, types.hash[form])
        prefetch_slot(embeddings.vocabulary, types.hash[form])
    for form in cache.unplaced[:count]:
        position = find_slot(cache.slots, types.hash[form])
        if cache.slots.values[position] == MISSING:
            slot = cache.used[0] = cache.used[0] + 1
            cache.slots.keys[position], cache.slots.values[position] = types.hash[form], slot
            cache.entries[slot] = lookup(embeddings.vocabulary, types.hash[form])
            prefetch(embeddings.words, cache.entries[slot] * EMBEDDING)
            start, end = wide(types.offsets[form]), wide(types.offsets[form + 1])
            for affix in range(AFFIXES):
                bucket = cache.buckets[slot - first_new, affix] = affix_bucket(types.text, start, end, affix)
                prefetch(embeddings.affixes, bucket * EMBEDDING)
        slot_of[form] = cache.slots.values[position]
        prefetch_rows(cache.rows, slot_of[form] * PLACES, PLACES)
    _compute_rows(embeddings, cache, first_new, cache.used[0] + 1 - first_new)


@subroutine
def load_rows(embeddings: Embeddings, cache: TypeRows, types: Strings, slot_of: Array, forms: Array) -> None:
    """Give each of at most WINDOW forms a slot. `slot_of` has one for each type of the batch, or 0."""
    if cache.used[0] + len(forms) >= len(cache.entries):
        for position in range(len(cache.slots.values)):
            cache.slots.values[position] = MISSING
        for form in range(len(slot_of)):
            slot_of[form] = 0
        cache.used[0] = 0
    unplaced = wide(0)
    for form in forms:
        cache.unplaced[unplaced] = form
        unplaced += slot_of[form] == 0
        slot_of[form] = max(slot_of[form], 1)  # So that it is listed once.
    _find_slots(embeddings, cache, types, slot_of, unplaced)
