"""What the tagger and the parser look at, and the parser's moves. Training uses these same functions.

A sentence is a run of nodes in a table, one per token, with FIRST blank nodes before it and PADDING after.
A token's *group* is its coarse tag; its *kind* is its tag with its morphology or, for a common function word,
with the word.
"""

import numpy as np

from prosa_kernels.annotate.feature_table import FeatureTable, family_bits
from prosa_kernels.annotate.vectors import LANES
from prosa_kernels.hashing import SEED, absorb, finish
from prosa_kernels.hints import either
from prosa_kernels.jit import Array, helper, wide
from prosa_kernels.model import relations, shapes

LONGEST_SPAN = 512  # A longer sentence is parsed in spans of this many tokens.
BLANK, FIRST, PADDING = 0, 2, 4

# Columns of the uint32 node table.
WORD_ROWS, SHAPE, GROUP, KIND, AHEAD, CHILDREN, LEFT_KIND, LEFT_RELATION, RIGHT_RELATION = range(9)
FEATURE_COLUMNS, NODE_COLUMNS = 9, 16  # The rest are the caller's.

# Each type has one row of hidden-layer inputs per place where it can stand: five for the tagger, four for
# the parser.
TAGGER_PLACES, PLACES = 5, 9

# A token's group is one of LANES: finite verbs stand apart, and the three rarest tags together.
GROUPS = LANES
(
    ADJECTIVE, ADPOSITION, ADVERB, AUXILIARY, COORDINATOR, DETERMINER, FINITE_VERB, NAME, NON_FINITE_VERB,
    NOUN, NUMBER, OTHER, PARTICLE, PRONOUN, PUNCTUATION, SUBORDINATOR,
) = range(GROUPS)  # fmt: skip
KINDS = 512  # Kind 0 is the blank node's.
COMMON_WORDS = 256  # The first words of the vocabulary, which may have kinds of their own.
AFFIX_BUCKETS = 1 << 14
LONGEST_SUFFIX, LONGEST_PREFIX = 6, 4
AFFIXES = LONGEST_SUFFIX + LONGEST_PREFIX

# The choices that the output layer makes.
GROUP_CHOICE = 0
KIND_CHOICE = 1  # + group
LEFT_RELATION_CHOICE = KIND_CHOICE + GROUPS  # + the dependent's group
RIGHT_RELATION_CHOICE = LEFT_RELATION_CHOICE + GROUPS

SHIFT, LEFT_ARC, RIGHT_ARC = range(3)

_SHAPES, _RELATIONS, _CHILD_SETS, _GAPS = 32, 48, 256, 6

# The packs' weights are stored in this order. First come the tagger's features.
_table = FeatureTable()
_SHAPE_BEFORE = _table.add(_SHAPES)
_SHAPE_HERE = _table.add(_SHAPES)
_SHAPE_AFTER = _table.add(_SHAPES)
_KIND_BEFORE = _table.add(KINDS)
_KIND_TWO_BEFORE = _table.add(KINDS)
_LAST_VERB = _table.add(KINDS)
# The parser sees the top three nodes of its stack, the next four of the input, and what hangs on them.
_TOP = _table.add(KINDS)
_SECOND = _table.add(KINDS)
_THIRD = _table.add(KINDS)
_NEXT = _table.add(KINDS)
_NEXT_2 = _table.add(KINDS)
_NEXT_3 = _table.add(KINDS)
_NEXT_4 = _table.add(KINDS)
_TOP_LEFT = _table.add(KINDS)
_SECOND_LEFT = _table.add(KINDS)
_NEXT_LEFT = _table.add(KINDS)
_TOP_CHILDREN = _table.add(_CHILD_SETS)
_SECOND_CHILDREN = _table.add(_CHILD_SETS)
_NEXT_CHILDREN = _table.add(_CHILD_SETS)
_TOP_RELATION = _table.add(_RELATIONS)
_SECOND_RELATION = _table.add(_RELATIONS)
_NEXT_RELATION = _table.add(_RELATIONS)
_DISTANCES = _table.add(3 * _GAPS**2)
_AHEAD = _table.add(GROUPS**2)
FEATURE_ROWS = _table.rows

_LANDMARKS = sum(
    1 << group for group in (AUXILIARY, FINITE_VERB, NON_FINITE_VERB, COORDINATOR, SUBORDINATOR, PUNCTUATION)
)
VERBS = 1 << AUXILIARY | 1 << FINITE_VERB | 1 << NON_FINITE_VERB
_CHILD_BITS = family_bits("nsubj csubj expl", "obj ccomp xcomp", "aux cop", "mark", "case", "cc", "det conj")
_OPENED_BY_PUNCTUATION = 1 << 7
_GAP_OF = np.array([0, 0, 1, 2, 3, 3, 4, 4, 4, 4, 5], np.uint8)  # by distance


@helper
def affix_bucket(text: Array, start: int, end: int, affix: int) -> int:
    """The embedding row of a type's suffix of `affix` + 1 bytes or, from LONGEST_SUFFIX on, of a prefix."""
    if affix < LONGEST_SUFFIX:
        start = max(start, end - affix - 1)
    else:
        end = min(end, start + affix - LONGEST_SUFFIX + 1)
    state = absorb(SEED, affix)
    for at in range(start, end):
        state = absorb(state, text[at])
    return wide(finish(state)) & AFFIX_BUCKETS - 1


@helper
def _shape_class(shape: int) -> int:
    if shape & (shapes.PLACEHOLDER | shapes.ADDRESS):
        case = 12 if shape & shapes.PLACEHOLDER else 13
    else:
        capitals = 2 if shape & shapes.ALL_CAPITALS else 1 if shape & shapes.CAPITALISED else 0
        case = capitals + (3 if shape & shapes.HAS_LETTER else 0) + (6 if shape & shapes.HAS_DIGIT else 0)
    return 1 + 2 * case + (shape & shapes.CONTINUES_WORD != 0)


@helper
def reset_nodes(nodes: Array, first: int, shape: Array, token: int, count: int) -> None:
    """Prepare the nodes from `first` on for `count` tokens. The caller fills in their WORD_ROWS."""
    for node in range(first, first + count + PADDING):
        for column in range(NODE_COLUMNS):
            nodes[node, column] = 0
    for step in range(count):
        nodes[first + step, SHAPE] = _shape_class(shape[token + step])


@helper
def tagger_words(nodes: Array, node: int) -> tuple[int, ...]:
    return (
        nodes[node - 2, WORD_ROWS] + 0,
        nodes[node - 1, WORD_ROWS] + 1,
        nodes[node, WORD_ROWS] + 2,
        nodes[node + 1, WORD_ROWS] + 3,
        nodes[node + 2, WORD_ROWS] + 4,
    )


@helper
def tagger_features(nodes: Array, node: int, last_verb: int) -> tuple[int, ...]:
    return (
        _SHAPE_BEFORE + nodes[node - 1, SHAPE],
        _SHAPE_HERE + nodes[node, SHAPE],
        _SHAPE_AFTER + nodes[node + 1, SHAPE],
        _KIND_TWO_BEFORE + nodes[node - 2, KIND],
        _LAST_VERB + nodes[last_verb, KIND],
        _KIND_BEFORE + nodes[node - 1, KIND],
    )


@helper
def set_tag(nodes: Array, node: int, group: int, kind: int, last_verb: int) -> int:
    """Record a tagged node, and return the last verb so far."""
    nodes[node, GROUP], nodes[node, KIND] = group, kind
    return either(VERBS >> group & 1, node, last_verb)


@helper
def look_ahead(nodes: Array, first: int, end: int) -> None:
    """Tell each node of the next two verbs, conjunctions or punctuation marks after it."""
    ahead = wide(0)
    for node in range(end - 1, first - 1, -1):
        nodes[node, AHEAD] = ahead
        group = wide(nodes[node, GROUP])
        ahead = either(_LANDMARKS >> group & 1, (ahead & GROUPS - 1) * GROUPS + group, ahead)


@helper
def _gap(distance: int) -> int:
    return _GAP_OF[min(distance, len(_GAP_OF) - 1)]


@helper
def parser_words(nodes: Array, top: int, second: int, ahead: int) -> tuple[int, ...]:
    """`ahead` is the next to be shifted. Under the stack lies the sentence's first blank node."""
    return (
        nodes[second, WORD_ROWS] + TAGGER_PLACES,
        nodes[top, WORD_ROWS] + TAGGER_PLACES + 1,
        nodes[ahead, WORD_ROWS] + TAGGER_PLACES + 2,
        nodes[ahead + 1, WORD_ROWS] + TAGGER_PLACES + 3,
    )


@helper
def parser_features(nodes: Array, top: int, second: int, third: int, ahead: int) -> tuple[int, ...]:
    distances = _gap(ahead - top) * _GAPS + _gap(top - second)
    return (
        _TOP + nodes[top, KIND],
        _SECOND + nodes[second, KIND],
        _THIRD + nodes[third, KIND],
        _NEXT + nodes[ahead, KIND],
        _NEXT_2 + nodes[ahead + 1, KIND],
        _NEXT_3 + nodes[ahead + 2, KIND],
        _NEXT_4 + nodes[ahead + 3, KIND],
        _AHEAD + nodes[ahead, AHEAD],
        _DISTANCES + distances * 3 + (second != third) + (nodes[third, KIND] != 0),
        _TOP_LEFT + nodes[top, LEFT_KIND],
        _SECOND_LEFT + nodes[second, LEFT_KIND],
        _NEXT_LEFT + nodes[ahead, LEFT_KIND],
        _TOP_CHILDREN + nodes[top, CHILDREN],
        _SECOND_CHILDREN + nodes[second, CHILDREN],
        _NEXT_CHILDREN + nodes[ahead, CHILDREN],
        _TOP_RELATION + nodes[top, RIGHT_RELATION],
        _SECOND_RELATION + nodes[second, RIGHT_RELATION],
        _NEXT_RELATION + nodes[ahead, LEFT_RELATION],
    )


@helper
def attach(nodes: Array, dependent: int, head: int, relation: int) -> None:
    is_left, is_mark = dependent < head, relation == relations.PUNCT
    nodes[head, CHILDREN] |= _CHILD_BITS[relation] | (is_left & is_mark) * _OPENED_BY_PUNCTUATION
    nodes[head, either(is_left, LEFT_RELATION, RIGHT_RELATION)] = relation + 1
    nodes[head, LEFT_KIND] = either(is_left > is_mark, nodes[dependent, KIND], nodes[head, LEFT_KIND])


@helper
def relation_choice(nodes: Array, dependent: int, move: int) -> int:
    return either(move == LEFT_ARC, LEFT_RELATION_CHOICE, RIGHT_RELATION_CHOICE) + nodes[dependent, GROUP]


@helper
def lexical_kind(common_kinds: Array, entry: int, group: int, kind: int) -> int:
    """A common function word's own kind, else `kind`. `entry` is the word's row in the vocabulary."""
    own = common_kinds[entry & COMMON_WORDS - 1, group]
    return either((entry >= 0) & (entry < COMMON_WORDS) & (own != 0), own, kind)
