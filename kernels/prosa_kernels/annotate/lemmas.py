"""Lemmas by edit: a word's own if the pack lists one, else that of its longest listed suffix."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.interning import Strings, intern_hashed
from prosa_kernels.annotate.word_heads import append_type
from prosa_kernels.hashing import MISSING, Hash, HashTable, combine, hash_bytes, lookup, prefetch_slot
from prosa_kernels.hints import either
from prosa_kernels.jit import Array, frozen, helper, kernel, span, wide
from prosa_kernels.model import morphology, shapes, tags

LONGEST_SUFFIX = 7  # bytes
LONGEST_ADDITION = 32
CLASSES = 64  # Kinds that inflect alike share a class. Suffix keys use CLASSES + class.
_MEMO_MULTIPLIER = 0x9E3779B1
_KEY, _PAIR = range(2)  # Columns of the memo.
_TOGETHER = 32
_FILTER_BITS = 20
_FILTER_SHIFT = np.uint64(64 - _FILTER_BITS)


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


class Work(NamedTuple):
    """A *pair* is a form with a class. Each is numbered when it is first met, and lemmatised once."""

    # int32 rows of a key and a pair. Each type has a row for its first pair. Later pairs share the other
    # rows, and are numbered again if they lose theirs.
    memo: Array
    types: int
    keys: Array  # int64 for each pair: form * CLASSES + class
    lemmas: Array  # int32 for each pair
    # A few pairs go through each step together, so that what the next step reads can be fetched meanwhile.
    edit_keys: Array  # uint64 (_TOGETHER, keys)
    lemma_keys: Array  # uint64
    edits: Array  # int32
    text: Array  # uint8


def empty_work(types: int, tokens: int, longest: int) -> Work:
    memo = np.full((types + (1 << (types // 2).bit_length()), 2), MISSING, np.int32)
    pairs = np.empty(tokens + 1, np.int64), np.empty(tokens, np.int32)
    keys = np.empty((_TOGETHER, 2 + LONGEST_SUFFIX), np.uint64), np.empty(_TOGETHER, np.uint64)
    return Work(memo, types, *pairs, *keys, np.empty(_TOGETHER, np.int32), np.empty(longest, np.uint8))


def key_filter(edits: Edits) -> Array:
    """A bit for the first _FILTER_BITS of each listed key. Most keys are absent, which this tells at once."""
    bits = np.zeros(1 << _FILTER_BITS, np.bool_)
    bits[edits.rows.keys[edits.rows.values != MISSING] >> _FILTER_SHIFT] = True
    return frozen(np.packbits(bits, bitorder="little"))


@helper
def _may_be_listed(listed: Array, key: Hash) -> int:
    bit = wide(key >> _FILTER_SHIFT)
    return listed[bit >> 3] >> (bit & 7) & 1


@helper
def _request_edit(edits: Edits, listed: Array, types: Strings, pair_key: int, keys: Array) -> None:
    """List the keys that may have the pair's edit, the best first and with 0 after the last."""
    form, lemma_class = pair_key // CLASSES, pair_key % CLASSES
    start, end = wide(types.offsets[form]), wide(types.offsets[form + 1])
    keys[0] = key = combine(types.hash[form], lemma_class)
    count = _may_be_listed(listed, key)
    for suffix in range(min(end - start - 1, LONGEST_SUFFIX), 0, -1):
        keys[count] = key = combine(hash_bytes(types.text, end - suffix, end), CLASSES + lemma_class)
        count += _may_be_listed(listed, key)
    keys[count] = 0
    prefetch_slot(edits.rows, keys[0])


@helper
def _find_edit(edits: Edits, keys: Array) -> int:
    """Edit 0 changes nothing."""
    edit, tried = MISSING, 0
    while edit == MISSING and keys[tried]:
        edit, tried = lookup(edits.rows, keys[tried]), tried + 1
    return max(edit, 0)


@helper
def _spell_lemma(edits: Edits, types: Strings, form: int, edit: int, text: Array) -> int:
    length = append_type(types, form, text, 0) - edits.removed[edit]
    for at in span(edits.offsets, edit):
        text[length] = edits.added[at]
        length += 1
    return length


@helper
def _lemmatise(edits: Edits, listed: Array, types: Strings, work: Work, first: int, end: int) -> None:
    """Fill in the lemmas of these pairs."""
    for row in range(end - first):
        _request_edit(edits, listed, types, work.keys[first + row], work.edit_keys[row])
    for row in range(end - first):
        work.lemmas[first + row] = form = work.keys[first + row] // CLASSES
        work.edits[row] = edit = _find_edit(edits, work.edit_keys[row])
        if edit:
            work.lemma_keys[row] = hash_bytes(work.text, 0, _spell_lemma(edits, types, form, edit, work.text))
            prefetch_slot(types.ids, work.lemma_keys[row])
    for row in range(end - first):
        if work.edits[row]:
            lemma = lookup(types.ids, work.lemma_keys[row])
            if lemma == MISSING:
                length = _spell_lemma(edits, types, work.lemmas[first + row], work.edits[row], work.text)
                lemma = intern_hashed(types, work.lemma_keys[row], work.text, 0, length)
            work.lemmas[first + row] = lemma


@helper
def _number_pairs(kinds: Kinds, work: Work, tokens: Readings) -> int:
    """Leave each token's pair in place of its lemma, and return how many pairs there are."""
    memo, mask, pairs = work.memo, len(work.memo) - work.types - 1, 0
    for token in range(len(tokens.kind)):
        kind, form = tokens.kind[token], wide(tokens.form[token])
        tokens.tag[token], tokens.morphology[token] = kinds.tag[kind], kinds.morphology[kind]
        key = form * CLASSES + kinds.lemma_class[kind]
        is_first = (memo[form, _PAIR] == MISSING) | (memo[form, _KEY] == np.int32(key))
        row = either(is_first, form, work.types + (key * _MEMO_MULTIPLIER >> 20 & mask))
        is_new = memo[row, _KEY] != np.int32(key)
        tokens.lemma[token] = pair = either(is_new, pairs, memo[row, _PAIR])
        memo[row, _KEY], memo[row, _PAIR], work.keys[pairs] = key, pair, key
        pairs += is_new
    return pairs


@kernel
def read_kinds(
    kinds: Kinds, edits: Edits, listed: Array, types: Strings, work: Work, tokens: Readings
) -> None:
    """Give each token the tag, morphology and lemma that the tagger's kind stands for."""
    pairs = _number_pairs(kinds, work, tokens)
    for first in range(0, pairs, _TOGETHER):
        _lemmatise(edits, listed, types, work, first, min(first + _TOGETHER, pairs))
    for token in range(len(tokens.kind)):
        tokens.lemma[token] = work.lemmas[tokens.lemma[token]]
        if tokens.shape[token] & (shapes.PLACEHOLDER | shapes.ADDRESS):
            tokens.lemma[token] = tokens.form[token]
            if tokens.shape[token] & shapes.PLACEHOLDER:
                tokens.tag[token], tokens.morphology[token] = tags.PROPN, morphology.SINGULAR
