"""What a model keeps of its training texts in order to know their near-copies.

A text's sketch is a few salted hashes of three words each, cut so short that countless phrases have the same
one. The triples neither touch each other nor keep their order, so they cannot be chained into the text's
words. Only several hashes of one sketch together mean anything.
"""

import functools
import hashlib

import numpy as np

from prosa.stored import Bytes, Ints, Stored, require
from prosa_kernels.hashing import build_table
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn.copies import Rows, SketchIndex, find_sketched, shorten

_BITS = 20
_SPACING = 4  # Words from one triple to the next, at least.
_FEWEST_HASHES, _MOST_HASHES = 4, 32
#: A copy has this share of a text's hashes and this many, or all. A quotation has a few that lie together.
_ENOUGH_SHARE, _ENOUGH = 0.4, 8
_REACH = 60  # Words.
_CHANCE = 1e-4  # That an unrelated text passes for a copy because short hashes collide.


def _salted(contexts: Array, salt: str) -> Array:
    return contexts + np.frombuffer(hashlib.blake2b(salt.encode(), digest_size=8).digest(), "<u8")


class Sketches(Stored):
    #: Each text's hashes in turn, ascending within it.
    hashes: Ints
    sizes: Bytes

    def check(self) -> None:
        require(self.sizes.sum() == len(self.hashes) and (self.hashes >= 0).all(), "wrong sketches of texts")

    @functools.cached_property
    def _index(self) -> SketchIndex:
        order, sizes = np.argsort(self.hashes, kind="stable"), self.sizes.astype(np.int64)
        hashes, owners = self.hashes[order].astype(np.uint32), np.repeat(np.arange(len(sizes)), sizes)[order]
        enough = np.minimum(sizes, np.maximum(np.ceil(_ENOUGH_SHARE * sizes), _ENOUGH))
        table = build_table(hashes.astype(np.uint64))
        present = np.zeros(2**_BITS, bool)
        present[hashes[hashes < 2**_BITS]] = True
        return SketchIndex(
            frozen(np.packbits(present, bitorder="little")),
            table,
            frozen(hashes),
            frozen(owners),
            frozen(enough),
            _REACH,
        )

    @functools.cached_property
    def _longest(self) -> Array:
        """For each number of hits from _FEWEST_HASHES on, the longest text in which they are no accident.

        Hits on one sketched text are Poisson, and k or more have a chance under mean ** k / k!.
        """
        hits = np.arange(1, _MOST_HASHES + 1)
        means = (_CHANCE / max(len(self.sizes), 1) * np.cumprod(hits, dtype=float)) ** (1 / hits)
        return means[_FEWEST_HASHES - 1 :] * 2**_BITS / _MOST_HASHES

    def has_copies(self, shingles: Rows, contexts: Array, salt: str) -> Array:
        """Whether each text is a near-copy of a sketched one with the same entry in `contexts`."""
        fewest = _FEWEST_HASHES + np.searchsorted(self._longest, shingles.sizes)
        return find_sketched(shorten(shingles, _salted(contexts, salt), _BITS), self._index, fewest)


def fit_sketches(distinctive: Rows, rows: Array, contexts: Array, salt: str) -> Sketches:
    """Of these `rows`. Each one's hashes are spread evenly over the shingles that set it apart."""
    short = shorten(distinctive, _salted(contexts, salt), _BITS)
    sizes = np.minimum((short.sizes + _SPACING - 1) // _SPACING, _MOST_HASHES)
    sketched = rows[sizes[rows] >= _FEWEST_HASHES]
    sizes = sizes[sketched]
    owners = np.repeat(np.arange(len(sketched)), sizes)
    ranks = np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]
    places = ranks * (short.sizes[sketched] - 1)[owners] // (sizes - 1)[owners]
    hashes = short.values[short.offsets[sketched][owners] + places]
    return Sketches(hashes[np.lexsort((hashes, owners))], sizes)
