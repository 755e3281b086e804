"""A table from a 64-bit key to a count, in which a look-up reads one cache line.

A bucket has SLOTS checks of 16 bits, as many counts of one byte, and a zero. What a full bucket cannot hold
goes into the next. About one absent key in 4,000 has the check of a listed one.
"""

import itertools
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from prosa_kernels.hints import prefetch
from prosa_kernels.intrinsics import arguments, broadcast, intrinsic, load
from prosa_kernels.jit import Array, frozen, helper

BUCKET_BYTES, SLOTS = 64, 21
_FIRST_COUNT = 2 * SLOTS
_LAST_COUNT = _FIRST_COUNT + SLOTS - 1
_LOAD = 14  # Keys per bucket. One bucket in twenty is then full.
_SPARE = 8  # Buckets after the last home. The very last is never full.
_HALF, _QUARTER = np.uint64(32), np.uint64(16)

#: The count that each byte stands for: exact up to 28, and then 5.5% apart.
COUNTS = frozen(
    np.array([*itertools.accumulate(range(255), lambda n, _: max(n + 1, round(n * 1.055)), initial=0)], float)
)


def to_steps(counts: Array) -> Array:
    """The byte whose count is nearest to each."""
    return np.searchsorted((COUNTS[:-1] + COUNTS[1:]) / 2, counts).astype(np.uint8)


def build_buckets(keys: Array, counts: Array) -> Array:
    """The table of distinct keys. Of two that a look-up cannot tell apart, it finds the commoner."""
    homes = len(keys) // _LOAD + 1
    home = ((keys >> _HALF) * np.uint64(homes) >> _HALF).astype(np.int64)
    order = np.lexsort((keys, -counts.astype(np.int64), home))
    rank = np.arange(len(keys))
    bucket, slot = np.divmod(np.maximum.accumulate(home[order] * SLOTS - rank) + rank, SLOTS)
    table = np.zeros((homes + _SPARE, BUCKET_BYTES), np.uint8)
    table.view(np.uint16)[bucket, slot] = (keys[order] >> _QUARTER).astype(np.uint16)
    table[bucket, _FIRST_COUNT + slot] = to_steps(counts[order])
    assert not table[-1, _LAST_COUNT], "the keys are not evenly spread"
    return table


@helper
def prefetch_bucket(table: Array, bucket: int) -> None:
    prefetch(table, bucket * BUCKET_BYTES)


@intrinsic
def _find_slot(_: Any, table: Any, bucket: Any, check: Any) -> Any:
    """The first slot that has `check`, or else SLOTS. All are compared at once, with no branch."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, number = BUCKET_BYTES // 2, cgutils.int32_t
        table, bucket, check = arguments(context, builder, signature, values)
        checks = load(builder, table.row(bucket, BUCKET_BYTES), ir.IntType(16), lanes)
        equal = builder.bitcast(builder.icmp_unsigned("==", checks, broadcast(builder, check, lanes)), number)
        slot = builder.cttz(builder.or_(equal, number(1 << SLOTS)), cgutils.true_bit)
        return builder.zext(slot, cgutils.intp_t)

    return types.intp(table, types.intp, types.uint16), generate


@helper
def home_bucket(table: Array, key: Any) -> Any:
    return np.int64((key >> _HALF) * np.uint64(len(table) - _SPARE) >> _HALF)


@helper
def step_of(table: Array, key: Any) -> int:
    """The byte of the key's count, or 0."""
    bucket = home_bucket(table, key)
    while True:
        step = table[bucket, _FIRST_COUNT + _find_slot(table, bucket, key >> _QUARTER)]
        # It was found, or the bucket is not full. As two tests, the first could not be guessed.
        if step << 8 >= table[bucket, _LAST_COUNT]:
            return step
        bucket += 1
