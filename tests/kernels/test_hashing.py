import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa_kernels.annotate.characters import count_letters
from prosa_kernels.hashing import MISSING, build_table, hash_strings, lookup_all
from prosa_kernels.jit import frozen


def test_the_hash_is_mixed_fnv_1a():
    state = 0x85944171F73967E8  # FNV-1a's published test vector for "foobar"
    state = (state ^ state >> 32) * 0x9E3779B97F4A7C15 % 2**64
    assert hash_strings(["foobar"]).tolist() == [state ^ state >> 32]


@given(st.dictionaries(st.integers(0, 2**64 - 1), st.integers(0, 2**31 - 1)), st.lists(st.integers(0, 99)))
def test_a_table_acts_like_a_dictionary(entries, others):
    table = build_table(np.array(list(entries), np.uint64), np.array(list(entries.values())))
    keys = [*entries, *others]
    assert lookup_all(table, np.array(keys, np.uint64)).tolist() == [
        entries.get(key, MISSING) for key in keys
    ]


@pytest.mark.skipif(os.environ.get("NUMBA_BOUNDSCHECK") != "1", reason="only in the bounds-checked run")
def test_bounds_are_really_checked_in_kernels_and_their_helpers():
    text = frozen(np.zeros(2, np.uint8))
    with pytest.raises(IndexError):
        count_letters(text, text, frozen(np.array([0, 3], np.int32)), np.empty(1, np.int32))
