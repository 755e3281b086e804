"""What a language pack knows about the types of a batch."""

import functools
import json
from collections.abc import Sequence

import numpy as np

from prosa.language.pack import Pack
from prosa.language.syllable_rules import load_syllable_rules
from prosa_kernels.hashing import MISSING, hash_strings
from prosa_kernels.jit import Array, frozen
from prosa_kernels.language.describe import describe_types
from prosa_kernels.language.tables import INFLECTION, OVERFLOW, RAREST, STEM, WORD, Vocabulary
from prosa_kernels.model.tokens import Types
from prosa_kernels.model.word_data import VECTOR_SIZE, WordData


def word_data(pack: Pack, types: Types) -> WordData:
    """Frequency, syllables, spelling and the rest, by type id. Safe to call from several threads.

    >>> from prosa.language.pack import load_pack
    >>> word_data(load_pack("en"), types_of(["idea", "well-known"])).syllables.tolist()
    [3, 2]
    """
    return described(*_load(pack), types)


def described(vocabulary: Vocabulary, ranks: Array, vectors: Array, types: Types) -> WordData:
    """`word_data` from arrays, which also serves a pack that is still being built."""
    count = len(types.hash)
    data = WordData(
        flags=np.empty(count, np.uint8),
        frequency=np.empty(count, np.float32),
        rank=np.empty(count, np.int32),
        syllables=np.empty(count, np.int32),
        stem=np.empty(count, np.uint64),
        valence=np.empty(count, np.float32),
        norms=np.empty((count, 4), np.float32),
        senses=np.empty((count, 4), np.uint8),
        hypernyms=np.empty((count, 2), np.float32),
        vector_row=np.empty(count, np.int32),
        vectors=vectors,
    )
    describe_types(vocabulary, ranks, types, data)
    return WordData(*map(frozen, data))


def types_of(words: Sequence[str]) -> Types:
    """`Types` in the order of `words`, which are already normalised and in lower case."""
    encoded = [word.encode() for word in words]
    return Types(
        hash=hash_strings(words),
        letters=frozen(np.array([sum(map(str.isalnum, word)) for word in words], np.int32)),
        offsets=frozen(np.cumsum([0, *map(len, encoded)], dtype=np.int32)),
        text=np.frombuffer(b"".join(encoded), np.uint8),
    )


@functools.cache
def load_vocabulary(pack: Pack) -> Vocabulary:
    """The pack's words. Without them every word is unknown, and only its syllables can be counted."""
    rules = load_syllable_rules(pack)
    if "words" not in pack.parts:
        words, stems, inflections = (
            frozen(np.zeros(OVERFLOW + 1, kind)) for kind in (WORD, STEM, INFLECTION)
        )
        return Vocabulary(words, stems, inflections, frozen(np.empty(0, np.int8)), rules, MISSING)
    arrays = (pack.array(f"words/{name}") for name in ("words", "stems", "inflections", "syllable_weights"))
    words, stems, inflections, weights = arrays
    numerals = json.loads((pack.folder / "words" / "numerals.json").read_text(encoding="utf-8"))
    return Vocabulary(words, stems, inflections, weights, rules, numerals["numeral_row"])


@functools.cache
def _load(pack: Pack) -> tuple[Vocabulary, Array, Array]:
    """The vocabulary, the rank of each stored frequency, and the vectors."""
    if "words" not in pack.parts:
        no_ranks, no_vectors = np.zeros(RAREST + 1, np.int32), np.zeros((0, VECTOR_SIZE), np.int8)
        return load_vocabulary(pack), frozen(no_ranks), frozen(no_vectors)
    return load_vocabulary(pack), pack.array("words/ranks"), pack.array("words/vectors")
