"""The tagger and the arc-hybrid parser: two greedy networks of one hidden layer each."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate import features as view
from prosa_kernels.annotate.features import (
    FIRST,
    GROUP,
    LEFT_ARC,
    LONGEST_SPAN,
    PLACES,
    RIGHT_ARC,
    SHIFT,
    WORD_ROWS,
)
from prosa_kernels.annotate.interning import Strings
from prosa_kernels.annotate.type_rows import WINDOW, Embeddings, TypeRows, load_rows
from prosa_kernels.annotate.vectors import LANES, WIDTH, activate, best_in_block, dot, prefetch
from prosa_kernels.jit import Array, helper, kernel, subroutine, wide
from prosa_kernels.model import relations

#: Spans that are tagged side by side. Each tag waits for the one before it, and the others fill that time.
_SPANS = 8


class Network(NamedTuple):
    feature_rows: Array  # int8 (FEATURE_ROWS, WIDTH)
    choice_blocks: Array  # int32 offsets: the output blocks of each choice; none when it has one outcome
    choice_defaults: Array  # int32: that outcome
    outcomes: Array  # int32 (blocks, LANES)
    weights: Array  # int16 (blocks, WIDTH / RUN, LANES, RUN)
    biases: Array  # int32 (blocks, LANES)
    move_weights: Array  # int16 (3, WIDTH); SHIFT always scores 0
    move_biases: Array  # int32
    common_kinds: Array  # int32 (COMMON_WORDS, GROUPS)


class Sentences(NamedTuple):
    """A batch: the like-named fields of `Tokens`, and `kind`, which stands for tag and morphology."""

    sentence_tokens: Array
    form: Array
    shape: Array
    kind: Array  # uint16
    head: Array
    relation: Array


class Scratch(NamedTuple):
    stack: Array
    slots: Array  # of the spans' tokens
    active: Array  # the spans that have tokens left to tag
    # One entry per span.
    nodes: Array
    hidden: Array
    offset: Array  # token = offset + node
    end: Array  # the node after its last
    opens_sentence: Array
    last_verb: Array


def empty_scratch() -> Scratch:
    size = FIRST + LONGEST_SPAN + view.PADDING
    active, offset, end, opens_sentence, last_verb = np.empty((5, _SPANS), np.int64)
    stack, slots = np.zeros(size, np.uint32), np.empty(WINDOW, np.uint32)
    nodes = np.zeros((_SPANS, size, view.NODE_COLUMNS), np.uint32)
    hidden = np.empty((_SPANS, WIDTH), np.int16)
    return Scratch(stack, slots, active, nodes, hidden, offset, end, opens_sentence, last_verb)


@helper
def _choose(network: Network, choice: int, hidden: Array) -> int:
    outcome, best = wide(network.choice_defaults[choice]), -(1 << 40)
    for block in range(network.choice_blocks[choice], network.choice_blocks[choice + 1]):
        score = best_in_block(hidden, network.weights, network.biases, block)
        if score > best:
            outcome, best = wide(network.outcomes[block, score & LANES - 1]), score
    return outcome


@subroutine
def _tag(network: Network, cache: TypeRows, work: Scratch, spans: int, kinds: Array, places: int) -> None:
    """Fill `kinds`, taking the same node of each span in turn. Short loops let the processor overlap them."""
    for span in range(spans):
        work.active[span], work.last_verb[span] = span, view.BLANK
    active, node = spans, wide(FIRST)
    while active:
        for at in range(active):
            span = work.active[at]
            nodes = work.nodes[span]
            for place in range(places):
                prefetch(cache.rows, nodes[node + view.PADDING, WORD_ROWS] + place)
            features = view.tagger_features(nodes, node, work.last_verb[span])
            activate(
                cache.rows, view.tagger_words(nodes, node), network.feature_rows, features, work.hidden[span]
            )
        for at in range(active):
            span = work.active[at]
            work.nodes[span, node, GROUP] = _choose(network, wide(view.GROUP_CHOICE), work.hidden[span])
        unfinished = 0
        for at in range(active):
            span = work.active[at]
            nodes = work.nodes[span]
            group = wide(nodes[node, GROUP])
            kind = _choose(network, view.KIND_CHOICE + group, work.hidden[span])
            kinds[work.offset[span] + node] = kind
            entry = cache.entries[nodes[node, WORD_ROWS] // PLACES]
            kind = view.lexical_kind(network.common_kinds, entry, group, kind)
            work.last_verb[span] = view.set_tag(nodes, node, group, kind, work.last_verb[span])
            work.active[unfinished] = span
            unfinished += node + 1 < work.end[span]
        active, node = unfinished, node + 1


@helper
def _best_move(network: Network, hidden: Array, can_reduce_right: bool) -> int:
    left = dot(hidden, network.move_weights, LEFT_ARC) + network.move_biases[LEFT_ARC]
    right = dot(hidden, network.move_weights, RIGHT_ARC) + network.move_biases[RIGHT_ARC]
    if can_reduce_right and right > max(left, 0):
        return RIGHT_ARC
    return LEFT_ARC if left > 0 else SHIFT


@subroutine
def _parse(network: Network, cache: TypeRows, work: Scratch, span: int, out: Sentences) -> int:
    """Attach every node but the root, whose token is returned."""
    nodes, stack, hidden = work.nodes[span], work.stack, work.hidden[span]
    end, offset = work.end[span], work.offset[span]
    view.look_ahead(nodes, end)
    depth = ahead = wide(FIRST)
    while ahead < end or depth > FIRST + 1:
        move = SHIFT
        if depth > FIRST:
            words = view.parser_words(nodes, stack, depth, ahead)
            features = view.parser_features(nodes, stack, depth, ahead)
            activate(cache.rows, words, network.feature_rows, features, hidden)
            move = RIGHT_ARC if ahead == end else _best_move(network, hidden, depth > FIRST + 1)
        if move == SHIFT:
            stack[depth] = ahead
            depth, ahead = depth + 1, ahead + 1
            continue
        depth -= 1
        dependent, head = wide(stack[depth]), ahead if move == LEFT_ARC else wide(stack[depth - 1])
        relation = _choose(network, view.relation_choice(nodes, dependent, move), hidden)
        view.attach(nodes, dependent, head, relation)
        out.head[offset + dependent], out.relation[offset + dependent] = offset + head, relation
    return offset + stack[FIRST]


@kernel
def tag_and_parse(
    embeddings: Embeddings,
    network: Network,
    cache: TypeRows,
    work: Scratch,
    types: Strings,
    batch: Sentences,
    with_trees: bool,
) -> None:
    """Fill each token's kind and, if `with_trees`, its head and relation, a few sentences at a time."""
    token = sentence = root = wide(0)
    while token < len(batch.form):
        start, spans = token, wide(0)
        while spans < _SPANS and token < len(batch.form) and token - start + LONGEST_SPAN <= WINDOW:
            sentence += token == batch.sentence_tokens[sentence + 1]
            count = min(batch.sentence_tokens[sentence + 1] - token, LONGEST_SPAN)
            view.reset_nodes(work.nodes[spans], batch.shape, token, count)
            work.offset[spans], work.end[spans] = token - FIRST, FIRST + count
            work.opens_sentence[spans] = token == batch.sentence_tokens[sentence]
            token, spans = token + count, spans + 1
        load_rows(embeddings, cache, types, batch.form[start:token], work.slots)
        for span in range(spans):
            for node in range(FIRST, work.end[span]):
                work.nodes[span, node, WORD_ROWS] = work.slots[work.offset[span] + node - start] * PLACES
        _tag(network, cache, work, spans, batch.kind, PLACES if with_trees else view.TAGGER_PLACES)
        if with_trees:
            for span in range(spans):
                top = _parse(network, cache, work, span, batch)
                root = top if work.opens_sentence[span] else root
                batch.head[top] = root
                batch.relation[top] = relations.ROOT if top == root else relations.PARATAXIS
