"""Static word vectors from a spaCy pipeline's files, and their compact form."""

import functools

import numpy as np
import srsly
from spacy.strings import hash_string

from prosa_kernels.jit import Array
from prosa_kernels.model.word_data import VECTOR_SIZE
from recipes.languages import choices
from recipes.words.sources import Sources
from recipes.words.vocabulary import WordList

_MOST_ROWS = 50_000
_LENGTH = 250  # of a stored row, so that hardly any component exceeds int8


class StaticVectors:
    def __init__(self, language: str, sources: Sources) -> None:
        name = choices(language).vectors
        folder = next((sources.pipelines / name).glob(f"{name}-*/vocab"))
        self.table: Array = np.load(folder / "vectors", mmap_mode="r")
        self._rows: dict[int, int] = srsly.read_msgpack(folder / "key2row")

    def row(self, word: str) -> int | None:
        keys = map(hash_string, (word, word.capitalize(), word.upper()))
        return next((self._rows[key] for key in keys if key in self._rows), None)

    def of(self, words: list[str]) -> Array:
        """Zeros for a word without a vector."""
        rows = [self.row(word) for word in words]
        return self.table[[row or 0 for row in rows]] * np.array([[row is not None] for row in rows])


load_vectors = functools.cache(StaticVectors)


def unit_rows(matrix: Array) -> Array:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)


def compact_vectors(vocabulary: WordList, sources: Sources) -> tuple[Array, dict[str, int]]:
    """The commonest words' vectors on their main axes, as int8, and the row of each word that has one."""
    vectors = load_vectors(vocabulary.language, sources)
    kept: dict[int, int] = {}
    rows = {}
    for word in vocabulary.words:
        row = vectors.row(word) if word in vocabulary.frequency else None
        if row is not None and (row in kept or ("-" not in word and len(kept) < _MOST_ROWS)):
            rows[word] = kept.setdefault(row, len(kept))
    table = unit_rows(vectors.table[list(kept)].astype(np.float64))
    table -= table.mean(axis=0)
    axes = np.linalg.eigh(table.T @ table)[1][:, : -VECTOR_SIZE - 1 : -1]
    return np.clip(np.round(unit_rows(table @ axes) * _LENGTH), -127, 127).astype(np.int8), rows
