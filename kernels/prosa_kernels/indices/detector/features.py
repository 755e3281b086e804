"""What the detector sees around a word or punctuation mark. Training uses these same functions.

A sentence is a table of nodes, one for each whole word or mark from FIRST on, with blank nodes on both sides.
"""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.feature_table import FeatureTable, family_bits
from prosa_kernels.hashing import MISSING
from prosa_kernels.hints import either
from prosa_kernels.jit import Array, helper, subroutine, wide
from prosa_kernels.model import morphology, relations, shapes, tags
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import WELL_SPELLED

BLANK, FIRST, _PADDING = 0, 2, 4

#: A word's entry in the vocabulary is class * TRAITS + trait. A common word is a class of its own, and rarer
#: ones share theirs with words that behave alike. Class 0 is the blank node's.
TRAITS, UNKNOWN_CLASS, COMMA_CLASS = 64, 1, 2
#: Each class has one row of hidden-layer inputs for each place where it can stand.
PLACES = 7

# Columns of the int32 node table. Those from _HEAD on hold other nodes: _STARTS has the head of the longest
# phrase that starts at this one, or else the node itself.
(
    TOKEN, _MAIN, _WORD_ROWS, _TRAIT, _SHAPE, _KIND, _RELATION, _CHILDREN,
    _HEAD, _LAST_VERB, _LEFT_EDGE, _STARTS, _SUBJECT, _DETERMINER, _OPENER, _OTHER_CHILD,
) = range(16)  # fmt: skip
_COLUMNS = 16

# Values of the column _SHAPE. Nodes from _UNJUDGED on are left to the dictionary and the rules.
_COMMA, _LOWER_CASE, _CAPITALISED, _COMPOSITE, _UNJUDGED = range(1, 6)
_UNKNOWN_WORD, _NAME_OR_NUMERAL, _OTHER_MARK = range(_UNJUDGED, _UNJUDGED + 3)

_SHAPES, _KINDS, _RELATIONS, _CHILD_SETS, _GAPS = 8, 400, 48, 256, 4
_VERB_KINDS = 16 * len(tags.NAMES)
_VERBS = 1 << tags.VERB | 1 << tags.AUX

# The packs' weights are stored in this order.
_table = FeatureTable()
_KIND_BEFORE = _table.add(_KINDS)
_KIND_HERE = _table.add(_KINDS)
_KIND_AFTER = _table.add(_KINDS)
_HEAD_KIND = _table.add(_KINDS)
_PARTNER_KIND = _table.add(_KINDS)
_LAST_VERB_KIND = _table.add(_KINDS)
_RELATION_BEFORE = _table.add(_RELATIONS * _SHAPES)
_RELATION_HERE = _table.add(_RELATIONS * 2 * _GAPS)
_RELATION_AFTER = _table.add(_RELATIONS * _SHAPES)
_OWNER_CHILDREN = _table.add(_CHILD_SETS)
_PARTNER_CHILDREN = _table.add(16 * 2 * _GAPS)
_TRAIT_HERE = _table.add(TRAITS * _UNJUDGED)
_PHRASE_HERE = _table.add(_RELATIONS * _GAPS * 2)
FEATURE_ROWS, FEATURES = _table.rows, _table.features

_CHILD_BITS = family_bits(
    "conj", "nummod", "det nmod:poss", "case", "mark", "aux cop", "nsubj csubj expl", "obj ccomp xcomp"
)
_ROLE_COLUMNS = np.array([_OTHER_CHILD, _SUBJECT, _DETERMINER, 0, _OPENER], np.uint8)[
    family_bits("nsubj csubj", "det nummod nmod:poss", "case mark aux cop")
]
_IS_OWNED = family_bits("det nummod nmod:poss case mark aux cop amod compound advmod cc nsubj")
_GAP_OF = np.array([0, 0, 1, 2, 2, 2, 3], np.uint8)  # by distance
_NOT_WORDS = (
    shapes.HAS_DIGIT | shapes.PLACEHOLDER | shapes.ADDRESS | shapes.FOREIGN_SCRIPT | shapes.ABBREVIATION
)


class View(NamedTuple):
    """What is known of a batch's types, and room for one sentence."""

    entries: Array  # int32 by type: its entry in the vocabulary, or MISSING
    flags: Array  # those of WordData
    nodes: Array
    node_of: Array  # by the token's place in its sentence


def empty_view(tokens: Tokens, entries: Array, flags: Array) -> View:
    longest = np.diff(tokens.sentence_tokens).max(initial=0)
    nodes = np.zeros((FIRST + longest + _PADDING, _COLUMNS), np.int32)
    return View(entries, flags, nodes, np.empty(longest, np.int32))


@helper
def _kind(tag: int, features: int) -> int:
    """A tag with its number and gender or, for a verb, with its form, number and person or gender."""
    number = features // morphology.PLURAL & 3
    form = features // morphology.FINITE & 7  # Finite, gerund or infinitive; a participle is none of them.
    form += 2 * (form == 1) * (features & morphology.PRESENT != 0)
    form += 4 * (form & 1) * (features & morphology.SUBJUNCTIVE != 0)
    detail = features & (morphology.THIRD_PERSON | morphology.FEMININE) != 0
    of_verb = _VERB_KINDS + 64 * (tag == tags.AUX) + 8 * (form & 7) + 2 * number + detail
    of_other = 1 + 16 * tag + 4 * number + (features // morphology.FEMININE & 3)
    return either(_VERBS >> tag & 1, of_verb, of_other)


@helper
def _shape(shape: int, flags: int, entry: int, is_composite: bool) -> int:
    known = either(shape & shapes.CAPITALISED, _CAPITALISED, either(is_composite, _COMPOSITE, _LOWER_CASE))
    unknown = either(shape & (shapes.CAPITALISED | shapes.HAS_DIGIT), _NAME_OR_NUMERAL, _UNKNOWN_WORD)
    mark = either(entry // TRAITS == COMMA_CLASS, _COMMA, _OTHER_MARK)
    word = either((shape & _NOT_WORDS == 0) & (flags & WELL_SPELLED != 0), known, unknown)
    return either(shape & (shapes.HAS_LETTER | shapes.HAS_DIGIT), word, mark)


@helper
def _list_nodes(tokens: Tokens, view: View, sentence: int) -> int:
    nodes, first = view.nodes, wide(tokens.sentence_tokens[sentence])
    word, node, last_verb = wide(tokens.sentence_words[sentence]), wide(FIRST - 1), wide(BLANK)
    for token in range(first, wide(tokens.sentence_tokens[sentence + 1])):
        shape = wide(tokens.shape[token])
        if node < FIRST or not shape & shapes.CONTINUES_WORD:
            node, main, form = node + 1, token, wide(tokens.form[token])
            at = min(word, len(tokens.word_first) - 1)
            is_word = tokens.word_first[at] == token
            main = either(is_word, tokens.word_head[at], main)
            form = either(is_word, tokens.word_form[at], form)
            word += is_word
            entry = wide(view.entries[form])
            of_main = max(wide(view.entries[tokens.form[main]]), UNKNOWN_CLASS * TRAITS)
            entry = either(entry == MISSING, of_main, entry)
            tag, features = wide(tokens.tag[main]), wide(tokens.morphology[main])
            nodes[node, TOKEN], nodes[node, _MAIN] = token, main
            nodes[node, _WORD_ROWS], nodes[node, _TRAIT] = entry // TRAITS * PLACES, entry & TRAITS - 1
            nodes[node, _SHAPE] = _shape(shape, wide(view.flags[form]), entry, form != tokens.form[token])
            nodes[node, _KIND], nodes[node, _RELATION] = _kind(tag, features), tokens.relation[main] + 1
            nodes[node, _CHILDREN], nodes[node, _LAST_VERB] = 0, last_verb
            nodes[node, _LEFT_EDGE] = nodes[node, _STARTS] = node
            nodes[node, _SUBJECT] = nodes[node, _DETERMINER] = nodes[node, _OPENER] = BLANK
            last_verb = either(features & morphology.FINITE, node, last_verb)
        view.node_of[token - first] = node
    for column in range(_COLUMNS):
        nodes[node + 1, column] = 0
    return node + 1


@subroutine
def read_sentence(tokens: Tokens, view: View, sentence: int) -> int:
    """Fill the table of nodes, and return the node after the last."""
    nodes, first = view.nodes, wide(tokens.sentence_tokens[sentence])
    if not has_known_width(nodes):
        return FIRST
    end = _list_nodes(tokens, view, sentence)
    for node in range(FIRST, end):
        main, relation = nodes[node, _MAIN], nodes[node, _RELATION] - 1
        head = wide(view.node_of[tokens.head[main] - first])
        nodes[node, _HEAD] = head = either(head != node, head, BLANK)
        nodes[nodes[node, _LEFT_EDGE], _STARTS] = node
        if head != BLANK:
            edge = either(relation == relations.PUNCT, head, nodes[node, _LEFT_EDGE])
            nodes[head, _LEFT_EDGE] = min(nodes[head, _LEFT_EDGE], edge)
            nodes[head, _CHILDREN] |= _CHILD_BITS[relation]
            nodes[head, _ROLE_COLUMNS[relation]] = node
        if relation == relations.ACL_RELCL:
            subject = nodes[node, _SUBJECT]
            if subject != BLANK and tokens.morphology[nodes[subject, _MAIN]] & morphology.RELATIVE:
                nodes[node, _SUBJECT] = head  # The verb agrees with the noun that "who" stands for.
        elif relation == relations.CONJ and nodes[node, _SUBJECT] == BLANK:
            nodes[node, _SUBJECT] = nodes[head, _SUBJECT]
    return end


@helper
def has_known_width(nodes: Array) -> bool:
    """Always true. Code behind this test finds a node by a shift, and not by a multiplication."""
    return nodes.shape[1] == _COLUMNS


@helper
def is_judged(nodes: Array, node: int) -> bool:
    return nodes[node, _SHAPE] < _UNJUDGED


@helper
def _gap(distance: int) -> int:
    return _GAP_OF[min(distance, len(_GAP_OF) - 1)]


@helper
def _reach(node: int, other: int) -> int:
    return 2 * _gap(abs(other - node)) + (other > node)


@helper
def inputs(nodes: Array, node: int, end: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The rows of the word table and of the feature table whose sum describes a node.

    A function word or modifier is seen as part of its *owner*, the head of its phrase, and a comma as part of
    the next word's. The *partner* is what the owner agrees with. The *governor* is what chooses a word's
    form: "to" for a verb, "depend" for "on".
    """
    shape = wide(nodes[node, _SHAPE])
    anchor = min(node + (shape == _COMMA), end - 1)
    head, relation = wide(nodes[anchor, _HEAD]), wide(nodes[anchor, _RELATION])
    is_owned = _IS_OWNED[relation - 1] != 0
    owner = either(is_owned, head, anchor)
    governor = wide(nodes[owner, either(is_owned, _HEAD, _OPENER)])
    subject, determiner = wide(nodes[owner, _SUBJECT]), wide(nodes[owner, _DETERMINER])
    partner = either((determiner == BLANK) | (relation - 1 == relations.COP), subject, determiner)
    opener, phrase = wide(nodes[owner, _OPENER]), wide(nodes[anchor, _STARTS])
    partner = either(partner == anchor, opener, partner)
    position = _gap(node - FIRST) * 2 + (nodes[end - 1, _SHAPE] == _OTHER_MARK)  # A heading has no last mark.
    words = (
        nodes[node - 2, _WORD_ROWS] + 0,
        nodes[node - 1, _WORD_ROWS] + 1,
        nodes[node, _WORD_ROWS] + 2,
        nodes[node + 1, _WORD_ROWS] + 3,
        nodes[head, _WORD_ROWS] + 4,
        nodes[partner, _WORD_ROWS] + 5,
        nodes[governor, _WORD_ROWS] + 6,
    )
    return words, (
        _KIND_BEFORE + nodes[node - 1, _KIND],
        _KIND_HERE + nodes[node, _KIND],
        _KIND_AFTER + nodes[node + 1, _KIND],
        _HEAD_KIND + nodes[head, _KIND],
        _PARTNER_KIND + nodes[partner, _KIND],
        _LAST_VERB_KIND + nodes[nodes[node, _LAST_VERB], _KIND],
        _RELATION_BEFORE + nodes[node - 1, _RELATION] * _SHAPES + nodes[node - 1, _SHAPE],
        _RELATION_HERE + relation * 2 * _GAPS + _reach(anchor, head),
        _RELATION_AFTER + nodes[node + 1, _RELATION] * _SHAPES + nodes[node + 1, _SHAPE],
        _OWNER_CHILDREN + nodes[owner, _CHILDREN],
        _PARTNER_CHILDREN + (nodes[partner, _CHILDREN] & 15) * 2 * _GAPS + _reach(anchor, partner),
        _TRAIT_HERE + nodes[node, _TRAIT] * _UNJUDGED + shape,
        _PHRASE_HERE + nodes[phrase, _RELATION] * _GAPS * 2 + position,
    )
