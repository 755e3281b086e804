"""How much memory training will take, and whether there is enough."""

from collections.abc import Sequence
from typing import NamedTuple

from prosa.errors import InputError
from prosa.features import Features
from prosa.limits import memory_limit
from prosa.training.candidates import Candidate
from prosa_kernels.learn.packing import parts_of

_GIGABYTE = 1e9

# The sizes below are in bytes.
#: The libraries and the language's pack; and the batches in hand, for each byte of text and at most.
_FIXED, _SCRATCH_PER_BYTE, _MOST_SCRATCH = 350e6, 30, 350e6
_PER_CELL, _PER_COUNT, _PER_WEIGHTED = 4, 3.5, 8
#: For each word: while near-copies are sought, and what stays of that.
_PER_WORD_SOUGHT, _PER_WORD_KEPT = 20, 4
#: A fit holds its matrix, and a copy of some of it.
_COPIES = 2
#: Fits run side by side while they take no more than this together, or than two of them do.
_FOR_FITS = 800e6
#: No corpus takes more than this for each byte of text and each row, and none less than this for a byte.
_MOST_PER_BYTE, _MOST_PER_ROW, _LEAST_PER_BYTE = 100, 200_000, 3


class Size(NamedTuple):
    """What a corpus's memory grows with."""

    bytes: float
    words: float
    cells: float  # Of the dense features.
    counts: float  # Of n-grams: one for each text that has each.

    def of_fit(self, candidates: Sequence[Candidate]) -> float:
        """The bytes that the largest fit adds. The default scorer reads the counts where they are."""
        copies_counts = any((each.learner, each.select) != ("auto", "none") for each in candidates)
        matrix = _PER_CELL * self.cells + _PER_WEIGHTED * self.counts * copies_counts
        return _COPIES * matrix * bool(candidates)

    @property
    def overhead(self) -> float:
        return _FIXED + min(_SCRATCH_PER_BYTE * self.bytes, _MOST_SCRATCH)

    @property
    def held(self) -> float:
        return self.overhead + self.bytes + _PER_CELL * self.cells + _PER_COUNT * self.counts

    def peak(self, candidates: Sequence[Candidate]) -> float:
        """With one fit at a time."""
        fitting = _PER_WORD_KEPT * self.words + self.of_fit(candidates)
        return self.held + max(_PER_WORD_SOUGHT * self.words, fitting)


def may_not_fit(text_bytes: float, rows: int) -> bool:
    """Whether it is worth measuring a sample to find out."""
    return _FIXED + _MOST_PER_BYTE * text_bytes + _MOST_PER_ROW * rows > memory_limit()


def _refusal(need: str, share: float) -> InputError:
    fewer = f"at most {share:.0%} of the rows" if share >= 0.01 else "far fewer rows"
    return InputError(
        f"{need} of memory, and this machine or container has {memory_limit() / _GIGABYTE:.1f} GB: "
        f"use {fewer}, or a machine with more memory"
    )


def check_readable(text_bytes: float) -> None:
    """Refuse texts that are too many even to be read for an estimate."""
    if (need := _LEAST_PER_BYTE * text_bytes) > memory_limit():
        raise _refusal(f"{text_bytes / _GIGABYTE:.1f} GB of texts need over {need / _GIGABYTE:.1f} GB", 0)


def check_memory(size: Size, rows: int, candidates: Sequence[Candidate]) -> None:
    if (need := size.peak(candidates)) > (limit := memory_limit()):
        share = 0.9 * (limit - size.overhead) / (need - size.overhead)
        raise _refusal(f"{rows:,} texts need about {need / _GIGABYTE:.1f} GB", share)


def fits_at_once(features: Features, text_bytes: int, words: int, candidates: Sequence[Candidate]) -> int:
    """How many fits may run side by side."""
    counts = sum(len(part.values) for each in features.ngrams.values() for part in parts_of(each.counts))
    size = Size(text_bytes, words, features.dense.size, counts)
    each, room = max(size.of_fit(candidates), 1), memory_limit() - size.held - _PER_WORD_KEPT * words
    return max(1, int(min(max(_FOR_FITS, 2 * each), room) // each))
