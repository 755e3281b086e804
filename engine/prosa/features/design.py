"""From features to a learner's matrix: the vocabulary, null filling and scaling of one training set."""

import functools
from collections.abc import Iterator

import numpy as np

from prosa.features.blocks import BLOCKS, all_kinds, block_of
from prosa.features.blocks.protocol import MIN_WRITERS
from prosa.features.features import Features
from prosa.features.matrix import Matrix, Weighting
from prosa.features.ngrams import Ngrams
from prosa.stored import Bytes, Doubles, Floats, Hashes, Stored, require
from prosa_kernels.hashing import HashTable, build_table, lookup_all
from prosa_kernels.jit import Array
from prosa_kernels.learn.dense import standardise
from prosa_kernels.learn.weighting import CountBlock, count_users

MOST_NGRAMS = 20_000  # Of each kind.
_CLIP = 5.0  # Standard deviations.
_COLUMNS_AT_ONCE = 32


class Vocabulary(Stored):
    """The n-grams of one kind. A count c becomes weight * (1 + ln c)."""

    kind: str
    keys: Hashes
    weights: Floats
    spellings: Bytes  # UTF-8, one line each.

    @functools.cached_property
    def tf_idf(self) -> bool:
        return all_kinds()[self.kind].tf_idf

    @functools.cached_property
    def table(self) -> HashTable:
        return build_table(self.keys)

    def columns_of(self, keys: Array) -> Array:
        """Each key's position here, or MISSING. A scorer counts exactly these, unless its heads differ."""
        return np.arange(len(keys)) if np.array_equal(keys, self.keys) else lookup_all(self.table, keys)

    @functools.cached_property
    def names(self) -> list[str]:
        return [
            f"{self.kind}:{line}" for line in self.spellings.tobytes().decode(errors="replace").split("\n")
        ]

    def check(self) -> None:
        require(self.kind in all_kinds(), "an unknown kind of n-gram")
        lines = np.count_nonzero(self.spellings == ord("\n")) + 1
        require(len(self.keys) == len(self.weights) == lines, "a vocabulary of the wrong shape")
        require((self.weights > 0).all(), "wrong n-gram weights")


class Design(Stored):
    """A dense value becomes (value - centre) / spread within ±5, and a null becomes `fill` first."""

    dense_names: list[str]
    fill: Doubles
    centre: Doubles
    spread: Doubles
    vocabularies: list[Vocabulary]

    @property
    def names(self) -> list[str]:
        """Of every column of the matrix."""
        return self.dense_names + [name for vocabulary in self.vocabularies for name in vocabulary.names]

    @property
    def runs(self) -> list[tuple[str, int]]:
        """The runs of columns that explanations treat alike: a name that stands for each, and its length."""
        dense = [(name, 1) for name in self.dense_names]
        return dense + [(f"{vocabulary.kind}:", len(vocabulary.keys)) for vocabulary in self.vocabularies]

    @property
    def nameable(self) -> Array:
        """Whether each column means something alone."""
        answers = np.array([block_of(name).is_nameable(name) for name, _ in self.runs], bool)
        return answers.repeat([length for _, length in self.runs])

    def check(self) -> int:
        """The matrix's width."""
        sizes = {len(self.dense_names), len(self.fill), len(self.centre), len(self.spread)}
        require(len(sizes) == 1 and (self.spread > 0).all(), "wrong scaling")
        for vocabulary in self.vocabularies:
            vocabulary.check()
        return len(self.dense_names) + sum(len(vocabulary.keys) for vocabulary in self.vocabularies)

    def raw(self, features: Features, rows: Array) -> Array:
        """The dense columns before filling and scaling."""
        return features.dense[rows][:, self._columns_in(features)]

    def _columns_in(self, features: Features) -> Array:
        position = {name: column for column, name in enumerate(features.names)}
        return np.array([position[name] for name in self.dense_names], np.int32)

    def matrix(self, features: Features, rows: Array) -> Matrix:
        """(rows, names)."""
        scaling = np.array([self.fill, self.centre, self.spread])
        dense = standardise(features.dense, rows, self._columns_in(features), scaling, _CLIP)
        kinds, width = [], 0
        for vocabulary in self.vocabularies:
            ngrams = features.ngrams[vocabulary.kind]
            columns = vocabulary.columns_of(ngrams.keys)
            kinds.append(
                CountBlock(ngrams.counts, np.where(columns < 0, -1, columns + width), vocabulary.tf_idf)
            )
            width += len(vocabulary.keys)
        weights = np.concatenate([[], *(vocabulary.weights for vocabulary in self.vocabularies)])
        return Matrix(dense, Weighting(kinds, rows, weights), width)


def _columns(table: Array, rows: Array) -> Iterator[Array]:
    """A few at a time, since a copy of them all would take much memory."""
    for first in range(0, table.shape[1], _COLUMNS_AT_ONCE):
        yield from np.ascontiguousarray(table[rows, first : first + _COLUMNS_AT_ONCE].T)


def fit_design(
    features: Features, blocks: tuple[str, ...], rows: Array, writers: Array, groups: Array, min_count: int
) -> tuple[Design, Array]:
    """The design that `rows` alone give, and the block, part or n-gram kind of each of its columns.

    `writers` and `groups` have an entry for each of `rows`. Columns that do not vary among them are left out.
    """
    names, owners, statistics = [], [], []
    for name, values in zip(features.names, _columns(features.dense, rows), strict=True):
        block = block_of(name)
        known = values[~np.isnan(values)].astype(np.float64)
        if block.name in blocks and len(known) and known.min() < known.max():
            names.append(name)
            owners.append(block.part(name))
            statistics.append((np.median(known), known.mean(), known.std()))
    vocabularies = []
    for kind in (kind for block in blocks for kind in BLOCKS[block].kinds):
        if vocabulary := _fit_vocabulary(kind, features.ngrams[kind], rows, writers, groups, min_count):
            vocabularies.append(vocabulary)
            owners += [kind] * len(vocabulary.keys)
    fill, centre, spread = np.reshape(statistics, (-1, 3)).T
    return Design(names, fill, centre, spread, vocabularies), np.array(owners, dtype=str)


def shared_ngrams(
    ngrams: Ngrams, rows: Array, writers: Array, groups: Array, min_count: int
) -> tuple[Array, Array, Array]:
    """The columns that a model may hold, commonest first; and every column's writers and occurrences."""
    users, totals = count_users(ngrams.counts, len(ngrams.keys), rows, writers)
    common = (users >= MIN_WRITERS) & (totals >= min_count)
    if (size := len(np.unique(groups))) < len(np.unique(writers)):
        # A group may be one author of many essays, or one of just a few prompts.
        common &= count_users(ngrams.counts, len(users), rows, groups)[0] >= min(MIN_WRITERS, size // 2 + 1)
    kept = np.flatnonzero(common)
    # Ordered by the training rows alone, not by where the corpus first has each.
    return kept[np.lexsort((ngrams.keys[kept], -users[kept]))][:MOST_NGRAMS], users, totals


def _fit_vocabulary(
    kind: str, ngrams: Ngrams, rows: Array, writers: Array, groups: Array, min_count: int
) -> Vocabulary | None:
    tf_idf = all_kinds()[kind].tf_idf
    kept, users, _ = shared_ngrams(ngrams, rows, writers, groups, 1 if tf_idf else min_count)
    if not len(kept):
        return None
    rarity = 1 + np.log((1 + len(np.unique(writers))) / (1 + users[kept]))
    spellings = np.frombuffer(ngrams.names.gather(kept).str.join("\n")[0].encode(), np.uint8)
    return Vocabulary(kind, ngrams.keys[kept], rarity if tf_idf else np.ones(len(kept)), spellings)
