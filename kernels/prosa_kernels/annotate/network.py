"""The tagger and the arc-hybrid parser: two greedy networks of one hidden layer each."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate import features as view
from prosa_kernels.annotate.features import FIRST, LEFT_ARC, LONGEST_SPAN, PLACES, RIGHT_ARC, SHIFT, WORD_ROWS
from prosa_kernels.annotate.interning import Strings
from prosa_kernels.annotate.type_rows import WINDOW, Embeddings, TypeRows, load_rows
from prosa_kernels.annotate.vectors import LANES, WIDTH, activate, best_in_block, dot, prefetch
from prosa_kernels.jit import Array, helper, kernel, subroutine, wide
from prosa_kernels.model import relations

_PREFETCH_DISTANCE = 4


class Network(NamedTuple):
    feature_rows: Array  # int8 (FEATURE_ROWS, WIDTH)
    choice_blocks: Array  # int32 offsets: the output blocks of each choice; none when it has one outcome
    choice_defaults: Array  # int32: that outcome
    outcomes: Array  # int32 (blocks, LANES)
    weights: Array  # int16 (blocks, WIDTH / 2, LANES, 2)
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
    nodes: Array
    stack: Array
    hidden: Array
    slots: Array  # of the tokens in the window


def empty_scratch() -> Scratch:
    size = FIRST + LONGEST_SPAN + view.PADDING
    nodes, stack = np.zeros((size, view.NODE_COLUMNS), np.uint32), np.zeros(size, np.uint32)
    return Scratch(nodes, stack, np.zeros(WIDTH, np.int16), np.zeros(WINDOW + _PREFETCH_DISTANCE, np.uint32))


@helper
def _choose(network: Network, choice: int, hidden: Array) -> int:
    outcome, best = wide(network.choice_defaults[choice]), -(1 << 40)
    for block in range(network.choice_blocks[choice], network.choice_blocks[choice + 1]):
        score = best_in_block(hidden, network.weights, network.biases, block)
        if score > best:
            outcome, best = wide(network.outcomes[block, score & LANES - 1]), score
    return outcome


@subroutine
def _tag(network: Network, cache: TypeRows, work: Scratch, slots: Array, kinds: Array, places: int) -> None:
    """Fill `kinds`. `slots` starts at the same token, and runs on into the next sentence."""
    nodes, last_verb = work.nodes, wide(view.BLANK)
    for token in range(len(kinds)):
        nodes[FIRST + token, WORD_ROWS] = slots[token] * PLACES
    for token in range(len(kinds)):
        node = FIRST + token
        for place in range(places):
            prefetch(cache.rows, slots[token + _PREFETCH_DISTANCE] * PLACES + place)
        words, features = view.tagger_words(nodes, node), view.tagger_features(nodes, node, last_verb)
        activate(cache.rows, words, network.feature_rows, features, work.hidden)
        group = _choose(network, wide(view.GROUP_CHOICE), work.hidden)
        kind = kinds[token] = _choose(network, view.KIND_CHOICE + group, work.hidden)
        entry = cache.entries[slots[token]]
        last_verb = view.set_tag(
            nodes, node, group, view.lexical_kind(network.common_kinds, entry, group, kind), last_verb
        )


@helper
def _best_move(network: Network, hidden: Array, can_reduce_right: bool) -> int:
    left = dot(hidden, network.move_weights, LEFT_ARC) + network.move_biases[LEFT_ARC]
    right = dot(hidden, network.move_weights, RIGHT_ARC) + network.move_biases[RIGHT_ARC]
    if can_reduce_right and right > max(left, 0):
        return RIGHT_ARC
    return LEFT_ARC if left > 0 else SHIFT


@subroutine
def _parse(network: Network, cache: TypeRows, work: Scratch, end: int, out: Sentences, offset: int) -> int:
    """Attach every node but the root, whose token is returned. Token = `offset` + node."""
    nodes, stack = work.nodes, work.stack
    view.look_ahead(nodes, end)
    depth = ahead = wide(FIRST)
    while ahead < end or depth > FIRST + 1:
        move = SHIFT
        if depth > FIRST:
            words = view.parser_words(nodes, stack, depth, ahead)
            activate(
                cache.rows,
                words,
                network.feature_rows,
                view.parser_features(nodes, stack, depth, ahead),
                work.hidden,
            )
            move = RIGHT_ARC if ahead == end else _best_move(network, work.hidden, depth > FIRST + 1)
        if move == SHIFT:
            stack[depth] = ahead
            depth, ahead = depth + 1, ahead + 1
            continue
        depth -= 1
        dependent, head = wide(stack[depth]), ahead if move == LEFT_ARC else wide(stack[depth - 1])
        relation = _choose(network, view.relation_choice(nodes, dependent, move), work.hidden)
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
    parses: bool,
) -> None:
    window_start = window_end = 0
    for sentence in range(len(batch.sentence_tokens) - 1):
        start, stop = wide(batch.sentence_tokens[sentence]), wide(batch.sentence_tokens[sentence + 1])
        root = start
        for first in range(start, stop, LONGEST_SPAN):
            count = min(stop - first, LONGEST_SPAN)
            view.reset_nodes(work.nodes, batch.shape, first, count)
            if first + count > window_end:
                window_start, window_end = first, min(first + WINDOW, len(batch.form))
                load_rows(embeddings, cache, types, batch.form[window_start:window_end], work.slots)
            slots, kinds = work.slots[first - window_start :], batch.kind[first : first + count]
            _tag(network, cache, work, slots, kinds, PLACES if parses else view.TAGGER_PLACES)
            if parses:
                top = _parse(network, cache, work, FIRST + count, batch, first - FIRST)
                root = top if first == start else root
                batch.head[top], batch.relation[top] = (
                    root,
                    relations.ROOT if top == root else relations.PARATAXIS,
                )
