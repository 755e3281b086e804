"""`WordData`: what a language pack knows about each type of a batch."""

from typing import NamedTuple

from prosa_kernels.jit import Array

# Bits of WordData.flags.
WELL_SPELLED = 1 << 0  # In the spelling dictionary, in some letter case.
NEEDS_CAPITAL = 1 << 1  # There only with a capital: "london", "i".
SIMPLE = 1 << 2
POSITIVE = 1 << 3
NEGATIVE = 1 << 4
VOWEL_SOUND = 1 << 5  # Spoken with a vowel first: "hour", not "union".

# Columns of WordData.norms.
CONCRETENESS, IMAGEABILITY, FAMILIARITY, AGE_OF_ACQUISITION = range(4)
# Columns of WordData.senses; WordData.hypernyms has the first two.
AS_NOUN, AS_VERB, AS_ADJECTIVE, AS_ADVERB = range(4)

VECTOR_SIZE = 64


class WordData(NamedTuple):
    """Read-only columns indexed by type id, for token forms, whole words and lemmas alike."""

    flags: Array  # uint8
    frequency: Array  # float32 Zipf value, log10 of occurrences per billion words; NaN when unknown
    rank: Array  # int32, 1 for the language's commonest word; 0 when unknown
    syllables: Array  # int32, at least 1 for any word
    stem: Array  # uint64 hash of the stem; the type's own hash when unknown
    valence: Array  # float32 from -4 to 4; NaN when not rated
    norms: Array  # float32 (types, 4) on 1-7 scales; NaN when unknown
    senses: Array  # uint8 (types, 4): WordNet senses of the lemma; 0 when it has none
    hypernyms: Array  # float32 (types, 2): the lemma's mean hypernym depth; NaN when it has no sense
    vector_row: Array  # int32 row of `vectors`; -1 when there is none
    vectors: Array  # int8 (rows, VECTOR_SIZE), the pack's own table; all rows are about equally long
