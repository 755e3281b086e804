"""Near-copies: drafts and resubmissions, which would let a model be tested on what it has learnt.

Wording that many texts share, such as a prompt, a form or a quoted passage, says nothing of who wrote one.
So drafts are told by the shingles that few texts hold. One text copied many times would have no such shingle,
which is why texts that differ in single words alone are first joined and counted as one.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.annotation.annotator import MAX_TEXT_BYTES, Annotator, Stage
from prosa.heap import release_memory
from prosa_kernels.hashing import empty_table
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn.copies import (
    Redrafting,
    Retouching,
    Rows,
    count_values,
    first_uses,
    join_redrafted,
    join_retouched,
    shingles,
)
from prosa_kernels.learn.ngrams import number_keys

_RETOUCHING = Retouching(
    fewest_shingles=25, slight=8, slight_share=0.05, most_share=0.55, fewest_runs=4, mean_run=7.0
)
_REDRAFTING = Redrafting(
    gap=25, fewest_shared=15, of_shorter=0.6, of_longer=0.33, fewest_in_short=4, share_in_short=0.7
)
_TRIES = 8
_SOURCES_AT_ONCE = 200
_SHINGLES_AT_ONCE = 2_000_000
_NO_SHINGLES = np.empty(0, np.uint64)
#: A shingle with more holders is common property: a quarter of the texts, within these bounds.
_MOST_HOLDERS = (3, 16)
#: What this share of the texts hold is a form that they were written on.
_NEARLY_ALL = 0.95


class Copies(NamedTuple):
    #: For each text, the first of its near-copies, which may be itself.
    families: Array
    #: Each text's shingles that no other family and no source has.
    distinctive: Rows


def source_shingles(annotator: Annotator, source: str | None, column: pl.Series | None) -> Array:
    """Of the passage that all writers read, or of those in a column."""
    passages = pl.Series([source], dtype=pl.String) if column is None else column.unique().sort()
    passages = passages.filter(passages.str.len_bytes() <= MAX_TEXT_BYTES)
    parts = (
        passages[start : start + _SOURCES_AT_ONCE] for start in range(0, len(passages), _SOURCES_AT_ONCE)
    )
    return np.concatenate(
        [_NO_SHINGLES, *(shingles(annotator.annotate(part, Stage.WORDS)).values for part in parts)]
    )


def _number(hashes: Array, quoted: Array) -> tuple[Array, Array]:
    """A number for each hash, and for each number whether it is among the `quoted`.

    Many hashes are numbered in parts, by one of their bytes, so that the table stays small.
    """
    parts = min(len(hashes) // _SHINGLES_AT_ONCE + 1, 128)
    part_of, part_of_quoted = (each.view(np.uint8)[4::8] % parts for each in (hashes, quoted))
    numbers, is_quoted, width = np.empty(len(hashes), np.int32), [], 0
    for part in range(parts):
        places = np.flatnonzero(part_of == part) if parts > 1 else slice(None)
        own, known = hashes[places], quoted[part_of_quoted == part]
        table = empty_table(len(known) + len(own))
        of_sources = len(number_keys(table, width, known)[1])
        numbers[places], added = number_keys(table, width + of_sources, own)
        is_quoted.append(np.arange(of_sources + len(added)) < of_sources)
        width += len(is_quoted[-1])
    return frozen(numbers), np.concatenate(is_quoted)


def find_copies(hashes: Rows, questions: Array, quoted: Array = _NO_SHINGLES) -> Copies:
    """From each text's shingles. `quoted` has those of the sources, from which any writer may copy.

    A short text is a copy only of one with the same entry in `questions`.
    """
    (numbers, is_quoted), sizes = _number(hashes.values, quoted), hashes.sizes
    texts, width, each = Rows(numbers, hashes.offsets), len(is_quoted), np.arange(len(sizes))
    release_memory()
    written = np.count_nonzero(sizes)
    most = np.clip(written // 4, *_MOST_HOLDERS)

    def holders(owners: Array) -> Array:
        return count_values(numbers, first_uses(texts, owners, width), width)

    is_own = first_uses(texts, each, width)
    is_form = count_values(numbers, is_own, width) > max(_NEARLY_ALL * written, most)
    retouched = join_retouched(texts.only((~is_form)[numbers]), width, _RETOUCHING, _TRIES)
    release_memory()
    is_own &= (~is_quoted)[numbers]
    is_rare = is_own & (holders(retouched) <= most)[numbers] & np.repeat(retouched == each, sizes)
    families = join_redrafted(texts, is_rare, width, questions, _REDRAFTING, retouched)
    return Copies(families, hashes.only(is_own & (holders(families) == 1)[numbers]))
