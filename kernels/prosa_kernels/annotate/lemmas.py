"""Lemmas by edit: a word's own if the pack lists one, else that of its longest listed suffix."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.interning import Strings, intern
from prosa_kernels.annotate.word_heads import append_type
from prosa_kernels.hashing import MISSING, Hash, HashTable, combine, hash_bytes, lookup, prefetch_slot
from prosa_kernels.hints import either
from prosa_kernels.jit import Array, frozen, helper, kernel, wide
from prosa_kernels.model import morphology, shapes, tags

LONGEST_SUFFIX = 7  # bytes
LONGEST_ADDITION = 32
CLASSES = 64  # Kinds that inflect alike share a class. Suffix keys use CLASSES + class.
_MEMO_MULTIPLIER = 0x9E3779B1
_KEY, _PAIR = range(2)  # Columns of the memo.
_AHEAD = 8  # Pairs between the request for an edit and its use.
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
    waiting: Array  # uint64 (_AHEAD, keys): the keys of the next pairs' edits
    text: Array  # uint8


def empty_work(types: int, tokens: int, longest: int) -> Work:
    memo = np.full((types + (1 << (types // 2).bit_length()), 2), MISSING, np.int32)
    pairs = np.empty(tokens + 1, np.int64), np.empty(tokens, np.int32)
    waiting = np.empty((_AHEAD, 2 + LONGEST_SUFFIX), np.uint64)
    return Work(memo, types, *pairs, waiting, np.empty(longest, np.uint8))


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
def _find_lemma(edits: Edits, types: Strings, form: int, keys: Array, scratch: Array) -> int:
    edit, tried = MISSING, 0
    while edit == MISSING and keys[tried]:
        edit, tried = lookup(edits.rows, keys[tried]), tried + 1
    if edit == MISSING or edit == 0:  # Edit 0 changes nothing.
        return form
    length = append_type(types, form, scratch, wide(0)) - edits.removed[edit]
    for at in range(edits.offsets[edit], edits.offsets[edit + 1]):
        scratch[length] = edits.added[at]
        length += 1
    return intern(types, scratch, length)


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
    for pair in range(pairs + _AHEAD):
        keys, earlier = work.waiting[pair % _AHEAD], pair - _AHEAD
        if earlier >= 0:
            work.lemmas[earlier] = _find_lemma(edits, types, work.keys[earlier] // CLASSES, keys, work.text)
        if pair < pairs:
            _request_edit(edits, listed, types, work.keys[pair], keys)
    for token in range(len(tokens.kind)):
        tokens.lemma[token] = work.lemmas[tokens.lemma[token]]
        if tokens.shape[token] & (shapes.PLACEHOLDER | shapes.ADDRESS):
            tokens.lemma[token] = tokens.form[token]
            if tokens.shape[token] & shapes.PLACEHOLDER:
                tokens.tag[token], tokens.morphology[token] = tags.PROPN, morphology.SINGULAR
