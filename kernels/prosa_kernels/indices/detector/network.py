"""The detector's network. Like the annotator's, it has one hidden layer, and computes in integers."""

import functools
from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.vectors import WIDTH, activate, dot, project, score_block
from prosa_kernels.hashing import HashTable, lookup_all
from prosa_kernels.hints import aligned
from prosa_kernels.indices.declare import Pack
from prosa_kernels.indices.detector import features
from prosa_kernels.indices.detector.features import FIRST, PLACES, TOKEN, View
from prosa_kernels.jit import Array, frozen, helper, kernel, wide
from prosa_kernels.model.tokens import Tokens

SCORE_UNIT = 1 << 20  # Scores are natural log-odds times this.
NO_EDIT, _MOST_EDITS = -1, 256
_DOUBT, _NEEDS_EDIT = -2 * SCORE_UNIT, -SCORE_UNIT // 2
_AT_ONCE = 48  # nodes


class Weights(NamedTuple):
    """The arrays in a pack's folder `detector`. An *edit* is a way to mend an error, such as adding "the"."""

    keys: Array  # These two are the vocabulary's hash table.
    entries: Array
    classes: Array  # int16 (classes, EMBEDDING)
    projection: Array  # int16 blocks, from a class's embedding to its rows
    feature_rows: Array  # int8 (FEATURE_ROWS, WIDTH)
    error_weights: Array  # int16 (1, WIDTH), for the log-odds of an error
    error_bias: Array  # one int32
    edit_weights: Array  # int16 blocks
    edit_biases: Array  # int32 (blocks, LANES)


class Network(NamedTuple):
    weights: Weights
    word_rows: Array  # int8 (classes * PLACES, WIDTH)


class Doubts(NamedTuple):
    """The words and marks that may be wrong, in order."""

    token: Array  # a word's first token
    score: Array  # the log-odds that it is wrong
    edit: Array  # the likeliest edit, or NO_EDIT if the doubt is too weak ever to be marked
    lead: Array  # how far that edit's score is above the next one's


@kernel
def _project_classes(classes: Array, projection: Array, rows: Array) -> None:
    for row in range(len(classes)):
        for block in range(len(projection)):
            project(classes, row, projection, block, rows, row * len(projection) + block)


def build_network(weights: Weights) -> Network:
    rows = aligned((len(weights.classes) * PLACES, WIDTH), np.int8)
    _project_classes(weights.classes, weights.projection, rows)
    return Network(weights, frozen(rows))


@functools.cache
def load_network(pack: Pack) -> Network:
    return build_network(Weights(*(pack.array(f"detector/{name}") for name in Weights._fields)))


@helper
def _best_edit(weights: Weights, hidden: Array, at: int, scores: Array) -> tuple[int, int]:
    for block in range(len(weights.edit_biases)):
        score_block(hidden, at, weights.edit_weights, weights.edit_biases, block, scores, block)
    # Each score carries its edit in its lowest bits, so that the loops have no branches.
    best = second = -(1 << 40)
    for edit in range(len(scores)):
        best = max(best, wide(scores[edit]) * _MOST_EDITS + edit)
    for edit in range(len(scores)):
        score = wide(scores[edit]) * _MOST_EDITS + edit
        second = max(second, score if score != best else -(1 << 40))
    return best & _MOST_EDITS - 1, best // _MOST_EDITS - second // _MOST_EDITS


@kernel
def _find_doubts(
    tokens: Tokens, view: View, network: Network, chosen: Array, hidden: Array, scores: Array, found: Doubts
) -> int:
    weights, nodes, count = network.weights, view.nodes, wide(0)
    for sentence in range(len(tokens.sentence_tokens) - 1):
        end = features.read_sentence(tokens, view, sentence)
        if not features.has_known_width(nodes):
            break
        for first in range(FIRST, end, len(hidden)):
            # Loops without branches let the processor work on several nodes at once.
            judged = wide(0)
            for node in range(first, min(first + len(hidden), end)):
                chosen[judged] = node
                judged += features.is_judged(nodes, node)
            for at in range(judged):
                words, rows = features.inputs(nodes, chosen[at], end)
                activate(network.word_rows, words, weights.feature_rows, rows, hidden, at)
            doubts = count
            for at in range(judged):
                score = dot(hidden, at, weights.error_weights, 0) + weights.error_bias[0]
                found.token[count], found.score[count] = nodes[chosen[at], TOKEN], score
                chosen[count - doubts] = at
                count += score > _DOUBT
            for doubt in range(doubts, count):
                found.edit[doubt], found.lead[doubt] = NO_EDIT, 0
                if found.score[doubt] > _NEEDS_EDIT:
                    found.edit[doubt], found.lead[doubt] = _best_edit(
                        weights, hidden, chosen[doubt - doubts], scores
                    )
    return count


def view_of(tokens: Tokens, flags: Array, vocabulary: HashTable) -> View:
    return features.empty_view(tokens, lookup_all(vocabulary, tokens.types.hash), flags)


def find_doubts(network: Network, tokens: Tokens, flags: Array) -> Doubts:
    """`flags` are those of the tokens' word data. Scores are returned as natural log-odds."""
    weights = network.weights
    view = view_of(tokens, flags, HashTable(weights.keys, weights.entries))
    found = Doubts(*np.empty((len(Doubts._fields), len(tokens.form)), np.int64))
    hidden, scores = aligned((_AT_ONCE, WIDTH), np.int16), np.empty(weights.edit_biases.size, np.int32)
    count = _find_doubts(tokens, view, network, np.empty(len(hidden), np.int64), hidden, scores, found)
    token, score, edit, lead = (column[:count] for column in found)
    return Doubts(token, score / SCORE_UNIT, edit, lead / SCORE_UNIT)
