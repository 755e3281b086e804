"""How edited text uses each word, one bit for each habit.

A tagger reads a wrong sentence as if it were right, so the rules ask what a word usually is.
"""

import functools

import numpy as np

from prosa_kernels.hints import prefetch
from prosa_kernels.indices.declare import Batch, Pack
from prosa_kernels.jit import Array, frozen, kernel, span
from prosa_kernels.language.tables import find, home_slot, word_at
from prosa_kernels.model.tokens import Types

HABITS = (
    # It is nearly always this.
    "noun", "adjective", "verb", "adverb", "singular", "plural", "masculine", "feminine",
    # As a verb, it is nearly always this.
    "finite", "infinitive", "gerund", "participle", "past", "third", "subjunctive",
    # It is this now and then, or more.
    "can_noun", "can_adjective", "can_verb", "can_finite", "can_infinitive", "can_participle",
    "name",  # The dictionary has it only with a capital, and so has edited text.
    "twin",  # A verb that an accent turns into a commoner noun or adjective: "pratica".
    "rare_twin",  # One that is hardly ever meant: "numero".
    "unaccented",  # Some word without its accents. It need not be a word itself.
    "accepted",  # The dictionary lacks it, but edited text has it.
    "dated",  # Its spelling was right before a reform.
    "hyphenated",
)  # fmt: skip
BITS = {habit: 1 << bit for bit, habit in enumerate(HABITS)}
UNACCENTED, ACCEPTED, DATED = BITS["unaccented"], BITS["accepted"], BITS["dated"]
_HYPHENATED = BITS["hyphenated"]
#: Few of a text's words have any of these.
RARE = BITS["name"] | BITS["twin"] | BITS["rare_twin"] | _HYPHENATED

#: The records of words/usage.npy, which is a table like those of `prosa_kernels.language.tables`.
USAGE = np.dtype([("check", np.uint32), ("habits", np.uint32)])
_HYPHEN = ord("-")
_AHEAD = 16  # Types between the request for a record and its use.


@kernel
def _find_habits(table: Array, types: Types, habits: Array) -> None:
    for row in range(len(habits)):
        prefetch(table, home_slot(table, types.hash[min(row + _AHEAD, len(habits) - 1)]))
        habits[row] = word_at(table, find(table, types.hash[row]))["habits"]
    for row in range(len(habits)):
        if 0 < types.letters[row] < types.offsets[row + 1] - types.offsets[row]:
            for position in span(types.offsets, row):
                habits[row] |= _HYPHENATED * (types.text[position] == _HYPHEN)


@functools.cache
def word_table(pack: Pack, name: str) -> Array:
    return pack.array(f"words/{name}")


def type_habits(batch: Batch) -> Array:
    """The habits of each type, as int32. Ask for them through `batch.shared`."""
    habits = np.empty(batch.types, np.int32)
    _find_habits(word_table(batch.pack, "usage"), batch.tokens.types, habits)
    return frozen(habits)
