"""What a model keeps of its training texts in order to know their near-copies.

A mark is a salted hash of three words, cut so short that countless phrases have the same one. A text's
marks neither touch each other nor keep their order, so they cannot be chained into its words. Only several
marks of one text together mean anything.
"""

import functools
import hashlib
from dataclasses import dataclass

import numpy as np

from prosa.stored import Bytes, Ints, Stored, require
from prosa_kernels.hashing import build_table
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn.copies import MarkIndex, Rows, find_marked, shorten

_BITS = 20
_SPACING = 4  # Words from one mark to the next, at least.
_FEWEST_MARKS, _MOST_MARKS = 4, 32
#: A copy has this share of a text's marks and this many, or all. A quotation has a few that lie together.
_ENOUGH_SHARE, _ENOUGH = 0.4, 8
_REACH = 60  # Words.
_CHANCE = 1e-4  # That an unrelated text passes for a copy because short hashes collide.


def _salted(contexts: Array, salt: str) -> Array:
    return contexts + np.frombuffer(hashlib.blake2b(salt.encode(), digest_size=8).digest(), "<u8")


@dataclass(frozen=True, eq=False)
class Marks(Stored):
    #: Each text's marks in turn, ascending within it.
    marks: Ints
    sizes: Bytes

    def check(self) -> None:
        require(self.sizes.sum() == len(self.marks) and (self.marks >= 0).all(), "wrong marks of texts")

    @functools.cached_property
    def _index(self) -> MarkIndex:
        order, sizes = np.argsort(self.marks, kind="stable"), self.sizes.astype(np.int64)
        marks, owners = self.marks[order].astype(np.uint32), np.repeat(np.arange(len(sizes)), sizes)[order]
        enough = np.minimum(sizes, np.maximum(np.ceil(_ENOUGH_SHARE * sizes), _ENOUGH))
        table = build_table(marks.astype(np.uint64))
        return MarkIndex(table, frozen(marks), frozen(owners), frozen(enough), _REACH)

    @functools.cached_property
    def _longest(self) -> Array:
        """For each number of hits from _FEWEST_MARKS on, the longest text in which they are no accident.

        Hits on one marked text are Poisson, and k or more have a chance under mean ** k / k!.
        """
        hits = np.arange(1, _MOST_MARKS + 1)
        means = (_CHANCE / max(len(self.sizes), 1) * np.cumprod(hits, dtype=float)) ** (1 / hits)
        return means[_FEWEST_MARKS - 1 :] * 2**_BITS / _MOST_MARKS

    def has_copies(self, shingles: Rows, contexts: Array, salt: str) -> Array:
        """Whether each text is a near-copy of a marked one with the same entry in `contexts`."""
        fewest = _FEWEST_MARKS + np.searchsorted(self._longest, shingles.sizes)
        return find_marked(shorten(shingles, _salted(contexts, salt), _BITS), self._index, fewest)


def fit_marks(distinctive: Rows, rows: Array, contexts: Array, salt: str) -> Marks:
    """Of these `rows`. Each one's marks are spread evenly over the shingles that set it apart."""
    short = shorten(distinctive, _salted(contexts, salt), _BITS)
    sizes = np.minimum((short.sizes + _SPACING - 1) // _SPACING, _MOST_MARKS)
    marked = rows[sizes[rows] >= _FEWEST_MARKS]
    sizes = sizes[marked]
    owners = np.repeat(np.arange(len(marked)), sizes)
    ranks = np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]
    places = ranks * (short.sizes[marked] - 1)[owners] // (sizes - 1)[owners]
    marks = short.values[short.offsets[marked][owners] + places]
    return Marks(marks[np.lexsort((marks, owners))], sizes)
