"""Lemmas by edit: a word's own if the pack lists one, else that of its longest listed suffix."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.interning import Strings, intern
from prosa_kernels.annotate.word_heads import append_type
from prosa_kernels.hashing import MISSING, HashTable, combine, hash_bytes, lookup
from prosa_kernels.jit import Array, kernel, subroutine, wide
from prosa_kernels.model import morphology, shapes, tags

LONGEST_SUFFIX = 7  # bytes
LONGEST_ADDITION = 32
CLASSES = 64  # Kinds that inflect alike share a class. Suffix keys use CLASSES + class.
_MEMO_MULTIPLIER = 0x9E3779B1
_KEY, _LEMMA = range(2)  # Columns of the memo.


class Kinds(NamedTuple):
    """What each of the tagger's kinds stands for."""

    tag: Array  # uint8
    morphology: Array  # uint32
    lemma_class: Array  # uint8


class Edits(NamedTuple):
    rows: HashTable  # by combine(hash of the word or suffix, class)
    removed: Array  # int32: bytes cut from the end
    offsets: Array  # int32 into `added`
    added: Array  # uint8


class Readings(NamedTuple):
    """The like-named fields of `Tokens`; the last three are filled."""

    kind: Array
    form: Array
    shape: Array
    tag: Array
    morphology: Array
    lemma: Array


def empty_memo(types: int) -> Array:
    """Recent lemmas as rows of (form and class, lemma), at a position that follows from the first."""
    return np.full((1 << (2 * types).bit_length(), 2), MISSING, np.int64)


@subroutine
def _find_lemma(edits: Edits, types: Strings, form: int, lemma_class: int, scratch: Array) -> int:
    start, end = wide(types.offsets[form]), wide(types.offsets[form + 1])
    edit = lookup(edits.rows, combine(types.hash[form], lemma_class))
    suffix = min(end - start - 1, LONGEST_SUFFIX)
    while edit == MISSING and suffix > 0:
        edit = lookup(edits.rows, combine(hash_bytes(types.text, end - suffix, end), CLASSES + lemma_class))
        suffix -= 1
    if edit == MISSING or edit == 0:  # Edit 0 changes nothing.
        return form
    length = append_type(types, form, scratch, wide(0)) - edits.removed[edit]
    for at in range(edits.offsets[edit], edits.offsets[edit + 1]):
        scratch[length] = edits.added[at]
        length += 1
    return intern(types, scratch, length)


@kernel
def read_kinds(
    kinds: Kinds, edits: Edits, types: Strings, memo: Array, scratch: Array, tokens: Readings
) -> None:
    """Give each token the tag, morphology and lemma that the tagger's kind stands for."""
    for token in range(len(tokens.kind)):
        kind, form = tokens.kind[token], wide(tokens.form[token])
        tokens.tag[token], tokens.morphology[token] = kinds.tag[kind], kinds.morphology[kind]
        if tokens.shape[token] & (shapes.PLACEHOLDER | shapes.ADDRESS):
            tokens.lemma[token] = form
            if tokens.shape[token] & shapes.PLACEHOLDER:
                tokens.tag[token] = tags.PROPN
                tokens.morphology[token] = morphology.SINGULAR
            continue
        key = form * CLASSES + kinds.lemma_class[kind]
        position = key * _MEMO_MULTIPLIER >> 20 & len(memo) - 1
        if memo[position, _KEY] != key:
            memo[position, _KEY] = key
            memo[position, _LEMMA] = _find_lemma(edits, types, form, wide(kinds.lemma_class[kind]), scratch)
        tokens.lemma[token] = memo[position, _LEMMA]
