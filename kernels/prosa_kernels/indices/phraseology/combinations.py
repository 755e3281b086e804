"""Which words, pairs and triples of a text are judged, and their keys. The recipe counts the same ones.

A *plain* word is in the dictionary, and is no name or numeral. Only combinations of plain words are judged,
so that a slip of the pen or an unusual name is not taken for unusual phrasing.
"""

from typing import NamedTuple

import numpy as np

from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array, frozen, kernel
from prosa_kernels.model import relations, shapes
from prosa_kernels.model.morphology import NEGATIVE
from prosa_kernels.model.tags import ADJ, ADV, NOUN, PROPN, VERB
from prosa_kernels.model.word_data import WELL_SPELLED

_NO_WORD = shapes.HAS_DIGIT | shapes.PLACEHOLDER | shapes.ADDRESS
_CONTINUES = shapes.CONTINUES_WORD
#: The key of a sequence is that of all but its last word, times this, plus the hash of that word.
MIXER = np.uint64(0x9E3779B97F4A7C15)

#: For each kind of dependency pair: the relation, the tag of its dependent and the tags of its head.
DEPENDENCIES = (
    (relations.OBJ, NOUN, (VERB,)),
    (relations.AMOD, ADJ, (NOUN,)),
    (relations.ADVMOD, ADV, (VERB, ADJ, ADV)),
)
# The same by relation, with the head's tags as bits.
_KIND, _DEPENDENT_TAG, _HEAD_TAGS = range(3)
_RULES = np.full((len(relations.NAMES), 3), -1, np.int32)
for _kind, (_relation, _tag, _head_tags) in enumerate(DEPENDENCIES):
    _RULES[_relation] = _kind, _tag, sum(1 << tag for tag in _head_tags)


class Sequences(NamedTuple):
    """One entry for each word. A key is that of the sequence that ends there, or 0 if none does."""

    plain: Array
    pairs: Array
    triples: Array


class Dependencies(NamedTuple):
    """The dependency pairs of one kind, in the order of their dependents."""

    heads: Array
    dependents: Array
    head_lemmas: Array
    dependent_lemmas: Array
    keys: Array


@kernel
def _chain(
    form: Array, first: Array, head: Array, tag: Array, shape: Array, keys: Array, opens: Array,
    plain: Array, pairs: Array, triples: Array,
) -> None:  # fmt: skip
    single = pair = np.uint64(0)
    start = -1
    for word in range(len(form)):
        token, key = first[word], keys[form[word]]
        is_plain = (key != 0) & (tag[head[word]] != PROPN) & (shape[token] & _NO_WORD == 0)
        # Punctuation is in no word, so it would be a token that neither opens the last word nor continues it.
        touches = (token == start + 1) | (shape[token - (token > 0)] & _CONTINUES != 0)
        joins = is_plain & touches & ~opens[word]
        triples[word] = (pair * MIXER + key) * np.uint64(joins & (pair != 0))
        pairs[word] = pair = (single * MIXER + key) * np.uint64(joins & (single != 0))
        plain[word], single, start = is_plain, key * np.uint64(is_plain), token


def sequences(batch: Batch) -> Sequences:
    """The pairs and triples of plain words that neither punctuation nor a sentence's end divides."""
    tokens, words = batch.tokens, len(batch.tokens.word_form)
    keys = tokens.types.hash * (batch.word_data.flags & WELL_SPELLED != 0)
    opens = np.zeros(words + 1, np.bool_)
    opens[tokens.sentence_words] = True
    found = np.empty(words, np.bool_), np.empty(words, np.uint64), np.empty(words, np.uint64)
    columns = tokens.word_form, tokens.word_first, tokens.word_head, tokens.tag, tokens.shape
    _chain(*columns, frozen(keys), frozen(opens), *found)
    return Sequences(*map(frozen, found))


@kernel
def _relate(
    form: Array, lemma: Array, tag: Array, shape: Array, morphology: Array, head: Array, relation: Array,
    hashes: Array, flags: Array, rules: Array, has_case: Array, queue: Array, sizes: Array, ends: Array,
    keys: Array,
) -> None:  # fmt: skip
    queued = 0
    for token in range(len(form)):
        has_case[head[token]] |= relation[token] == relations.CASE
        queue[queued] = token
        queued += rules[relation[token], _DEPENDENT_TAG] == tag[token]
    for place in range(queued):
        token = queue[place]
        link, above = relation[token], head[token]
        kept = (rules[link, _HEAD_TAGS] >> tag[above] & 1) & (morphology[token] & NEGATIVE == 0)
        kept &= flags[form[token]] & flags[form[above]] & WELL_SPELLED != 0
        kept &= (shape[token] | shape[above]) & _NO_WORD == 0
        # Treebanks disagree on whether a noun with a preposition can be an object.
        kept &= (link != relations.OBJ) | ~has_case[token]
        kind = rules[link, _KIND]
        size = sizes[kind]
        ends[kind, 0, size], ends[kind, 1, size] = above, token
        ends[kind, 2, size], ends[kind, 3, size] = lemma[above], lemma[token]
        keys[kind, size] = (hashes[lemma[above]] + np.uint64(link)) * MIXER + hashes[lemma[token]]
        sizes[kind] += kept


def dependencies(batch: Batch) -> list[Dependencies]:
    """The pairs of each of DEPENDENCIES, keyed by their lemmas. A word of negation is in none."""
    tokens, room, kinds = batch.tokens, len(batch.tokens.form), len(DEPENDENCIES)
    words = tokens.form, tokens.lemma, tokens.tag, tokens.shape, tokens.morphology
    given = *words, tokens.head, tokens.relation, tokens.types.hash, batch.word_data.flags, frozen(_RULES)
    sizes = np.zeros(kinds, np.int64)
    most = max(np.count_nonzero(tokens.relation == relation) for relation, *_ in DEPENDENCIES)
    ends, keys = np.empty((kinds, 4, most), np.int32), np.empty((kinds, most), np.uint64)
    _relate(*given, np.zeros(room, np.bool_), np.empty(room, np.int32), sizes, ends, keys)
    return [Dependencies._make([*ends[kind, :, :size], keys[kind, :size]]) for kind, size in enumerate(sizes)]
