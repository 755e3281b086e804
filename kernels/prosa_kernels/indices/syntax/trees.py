"""The shape of dependency trees, without their punctuation."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import SEED, absorb
from prosa_kernels.hints import either
from prosa_kernels.indices.declare import SHARE, TREES, Batch, Bundle, Quantity
from prosa_kernels.indices.equal_keys import link_equal_keys
from prosa_kernels.jit import Array, kernel, wide
from prosa_kernels.model import relations
from prosa_kernels.model.tokens import Tokens

SHAPES = Bundle("syntax", TREES)
DISTANCE = SHAPES.add(
    "dependency_distance",
    "Mean distance from a token to its head; 1 for neighbours. Punctuation is skipped.",
    Quantity("tokens"),
    citation="Liu 2008",
)
LONGEST = SHAPES.add(
    "longest_dependency",
    "Each sentence's longest dependency distance, averaged.",
    Quantity("tokens"),
    citation="Brunato, Cimino, Dell'Orletta, Venturi & Montemagni 2020",
)
DEPTH = SHAPES.add(
    "tree_depth",
    "Each sentence's longest path down from its root, averaged.",
    Quantity("dependencies"),
    citation="Brunato, Cimino, Dell'Orletta, Venturi & Montemagni 2020",
)
MEAN_DEPTH = SHAPES.add(
    "hierarchical_distance",
    "Mean length of the path from the root to each other token.",
    Quantity("dependencies"),
    citation="Jing & Liu 2015",
)
SIMILARITY = SHAPES.add(
    "structure_similarity_adjacent",
    "Mean, over adjacent sentences, of the nodes that their trees share, divided by the nodes in either. Two "
    "nodes match when the same relations, on the same sides of their heads, lead to them from the root.",
    SHARE,
    "Coh-Metrix SYNSTRUTa",
    differs="Dependency trees in place of constituency trees, so it follows Coh-Metrix only loosely.",
)


_TRACED_TOGETHER = 64  # sentences
_HALF = 32


class _Traces(NamedTuple):
    """One entry per token."""

    path: Array  # uint64 hash of the steps from the root
    depth: Array
    place: Array  # position among the tokens that are not punctuation


@kernel
def _trace(tokens: Tokens, queue: Array, traces: _Traces) -> None:
    """Fill `traces`, from the roots down.

    Leaves are peeled off into a queue, and a head follows its last dependent: read backwards, the queue has
    each head before its dependents. Unlike walking up from each token, this needs no unpredictable branch,
    and with many trees in the queue no step waits for the one before it.
    """
    heads, (path, depth, place) = tokens.head, traces
    waiting = depth  # The dependents that are not in the queue yet. None are left when depths are written.
    sentences, placed = len(tokens.sentence_tokens) - 1, 0
    for sentence in range(0, sentences, _TRACED_TOGETHER):
        first = wide(tokens.sentence_tokens[sentence])
        end = wide(tokens.sentence_tokens[min(sentence + _TRACED_TOGETHER, sentences)])
        for token in range(first, end):
            path[token], waiting[token] = SEED, 0
        for token in range(first, end):
            waiting[heads[token]] += 1  # A root waits for itself, for ever.
            placed += tokens.relation[token] != relations.PUNCT
            place[token] = placed
        queued = peeled = 0
        for token in range(first, end):
            queue[queued] = token
            queued += waiting[token] == 0
        while peeled < queued:
            head = heads[queue[peeled]]
            left = waiting[head] - 1
            waiting[head], queue[queued] = left, head
            queued += left == 0
            peeled += 1
        for token in range(first, end):
            depth[token] = 0
        for position in range(queued - 1, -1, -1):
            token = queue[position]
            head = heads[token]
            depth[token] = depth[head] + 1
            path[token] = absorb(path[head], 2 * tokens.relation[token] + (token < head))


@kernel
def _shapes(tokens: Tokens, traces: _Traces, twins: Array, counts: Array, out: Array) -> None:
    """Dependency distance, depth, and the similarity of adjacent trees. Punctuation is left out.

    A token's twin is the last one with the same path. The low half of its count says how often that path has
    occurred so far in its sentence, and the high half how often in the sentence before.
    """
    for text in range(len(out)):
        first_sentence, end_sentence = tokens.text_sentences[text], tokens.text_sentences[text + 1]
        dependencies = distances = longest = deepest = depths = previous_nodes = 0
        similarity, previous_first = 0.0, wide(tokens.text_tokens[text])
        nodes_before = wide(traces.place[previous_first - 1]) if previous_first else 0
        for sentence in range(first_sentence, end_sentence):
            first, end = wide(tokens.sentence_tokens[sentence]), wide(tokens.sentence_tokens[sentence + 1])
            shared = farthest = lowest = 0
            for token in range(first, end):
                is_node = -wide(tokens.relation[token] != relations.PUNCT)
                distance = abs(traces.place[token] - traces.place[tokens.head[token]]) & is_node
                depth = traces.depth[token] & is_node
                distances += distance
                depths += depth
                farthest, lowest = max(farthest, distance), max(lowest, depth)
                twin = wide(twins[token])
                count = counts[max(twin, previous_first)]
                count = either(twin >= first, count, either(twin >= previous_first, count << _HALF, 0)) + 1
                counts[token] = count
                shared += (np.int32(count) <= count >> _HALF) & is_node
            nodes = traces.place[end - 1] - nodes_before
            if sentence > first_sentence:
                similarity += shared / (nodes + previous_nodes - shared)
            previous_nodes, previous_first = nodes, first
            nodes_before += nodes
            dependencies += nodes - 1
            longest += farthest
            deepest += lowest
        sentences = end_sentence - first_sentence
        out[text, DISTANCE] = distances / dependencies
        out[text, LONGEST] = longest / sentences
        out[text, DEPTH] = deepest / sentences
        out[text, MEAN_DEPTH] = depths / dependencies
        out[text, SIMILARITY] = similarity / (sentences - 1)


@SHAPES.filled_by
def _fill_shapes(batch: Batch, out: Array) -> None:
    tokens, size = batch.tokens, len(batch.tokens.head)
    traces = _Traces(np.empty(size, np.uint64), np.empty(size, np.int32), np.empty(size, np.int32))
    _trace(tokens, np.empty(size, np.int32), traces)
    twins = link_equal_keys(traces.path, tokens.text_tokens)
    _shapes(tokens, traces, twins, traces.path.view(np.int64), out)  # The paths are no longer needed.
