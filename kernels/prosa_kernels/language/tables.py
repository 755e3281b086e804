"""The stored form of a pack's word data.

Each table is an array of records, searched by linear probing. The high half of a word's hash gives its home
slot and the low half its `check`, so about one absent word in a billion is taken for a listed one.
"""

from typing import Any, NamedTuple

import numpy as np

from prosa_kernels.hashing import MISSING, Hash
from prosa_kernels.hints import prefetch
from prosa_kernels.jit import Array, helper
from prosa_kernels.language.syllables import SyllableRules

#: 32 bytes, so that one cache line serves a word. Zero means unknown in every field.
WORD = np.dtype(
    [
        ("stem", np.uint64),
        ("check", np.uint32),
        ("vector", np.int32),  # row + 1
        ("frequency", np.uint16),  # Zipf value in FREQUENCY_STEPs
        ("flags", np.uint8),  # those of WordData
        ("role", np.uint8),
        ("syllables", np.uint8),
        ("valence", np.uint8),  # VALENCE_STEPs from NEUTRAL
        ("norms", np.uint8, 4),  # NORM_STEPs
        ("senses", np.uint8, 4),
        ("hypernyms", np.uint8, 2),  # DEPTH_STEPs + 1
    ],
    align=True,
)
FREQUENCY_STEP, VALENCE_STEP, NORM_STEP, DEPTH_STEP = 0.01, 0.1, 1 / 32, 0.1
NEUTRAL = 128
#: The frequency of a well-spelled word that the frequency list lacks: that list's lower end.
RAREST = 100

# Bits of WORD's role: what a word may do inside a longer one.
HYPHENATED_PREFIX = 1 << 0  # Well spelled before a hyphen: "non-", "pré-".
SOLID_PREFIX = 1 << 1  # Takes a hyphen only before h or its own last letter: "anti-higiênico", "antissocial".
CLITIC = 1 << 2  # Follows a hyphen only as a paradigm says: "fazê-lo", not "fazer-lo".
ENDING = 1 << 3  # May follow any word: "'s".

#: What all forms of a word begin with. Several records may have one check. `word` is a row of WORD.
STEM = np.dtype([("check", np.uint32), ("word", np.int32), ("paradigm", np.uint16), ("flags", np.uint16)])
#: A set of pairs of an ending and a paradigm that allows it, and of all the tails of those endings.
INFLECTION = np.dtype([("check", np.uint32)])
#: Tenths of a Zipf unit by which a word is commoner in the pack's language than in any other.
MARKER = np.dtype([("check", np.uint32), ("evidence", np.int8)])

#: Slots after the last home, into which probing runs on. The very last stays free.
OVERFLOW = 256
_HALF = np.uint64(32)
_AHEAD = 24


class Vocabulary(NamedTuple):
    words: Array  # WORD
    stems: Array  # STEM
    inflections: Array  # INFLECTION
    syllable_weights: Array  # int8, see `syllables`; empty where vowels are counted
    syllable_rules: SyllableRules
    numeral_row: int  # the word that stands for every numeral


@helper
def home_slot(table: Array, key: Hash) -> Any:
    return np.int64((np.uint64(key) >> _HALF) * np.uint64(len(table) - OVERFLOW) >> _HALF)


@helper
def check_of(key: Hash) -> Any:
    return np.uint32(np.uint64(key) | np.uint64(1))


@helper
def probe(table: Array, slot: int, check: int) -> int:
    """The first record from `slot` on that has `check`, or MISSING."""
    while table[slot]["check"] != 0:
        if table[slot]["check"] == check:
            return slot
        slot += 1
    return MISSING


@helper
def find(table: Array, key: Hash) -> int:
    return probe(table, home_slot(table, key), check_of(key))


@helper
def prefetch_ahead(table: Array, keys: Array, position: int) -> None:
    """Start loading the record of a key that a loop, now at `position`, will soon look for."""
    slot = home_slot(table, keys[min(position + _AHEAD, len(keys) - 1)])
    prefetch(table, slot)
    prefetch(table, slot + 2)  # A search often goes on into the next cache line.


@helper
def word_at(words: Array, row: int) -> Any:
    """A record of WORD; a blank one for the row MISSING."""
    return words[len(words) - 1 if row == MISSING else row]
