"""Where each key of a text last occurred, for keys that are too sparse to index an array."""

import numpy as np

from prosa_kernels.hints import either
from prosa_kernels.jit import Array, frozen, kernel, wide

_MIXER = np.uint64(0x9E3779B97F4A7C15)
#: A nearly empty table seldom needs a second probe, and one of this size still lies in the nearest cache.
_FEWEST_SLOTS = 1 << 13
_SLOTS_PER_KEY = 4


@kernel
def _link(keys: Array, offsets: Array, slots: Array, previous: Array) -> None:
    """A slot holds the latest position of a key, and is free if that lies in an earlier text."""
    for text in range(len(offsets) - 1):
        start, end = wide(offsets[text]), wide(offsets[text + 1])
        mask = _FEWEST_SLOTS - 1
        while mask < _SLOTS_PER_KEY * (end - start):
            mask = 2 * mask + 1
        for position in range(start, end):
            key = keys[position]
            slot = wide(key * _MIXER >> np.uint64(32)) & mask
            # A free slot compares the key with itself, which leaves one branch that is seldom taken.
            while keys[either(slots[slot] < start, position, slots[slot])] != key:
                slot = (slot + 1) & mask
            previous[position], slots[slot] = slots[slot], position


def link_equal_keys(keys: Array, offsets: Array) -> Array:
    """For each uint64 key, the position of the last equal one in its text, else one before that text."""
    longest = int((offsets[1:] - offsets[:-1]).max(initial=0))
    slots = np.full(max(1 << (_SLOTS_PER_KEY * longest).bit_length(), _FEWEST_SLOTS), -1, np.int32)
    previous = np.empty(len(keys), np.int32)
    _link(frozen(keys), offsets, slots, previous)
    return frozen(previous)
