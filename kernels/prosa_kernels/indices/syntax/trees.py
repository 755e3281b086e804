"""The shape of dependency trees, without their punctuation."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import SEED, combine
from prosa_kernels.indices.declare import SHARE, TREES, Batch, Bundle, Quantity
from prosa_kernels.jit import Array, helper, kernel, wide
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


class _Scratch(NamedTuple):
    # One entry per token of a sentence.
    depth: Array
    path: Array  # uint64 hash of the steps from the root
    place: Array  # position among the tokens that are not punctuation
    waiting: Array  # dependents not yet in the queue
    queue: Array
    # Two hash tables, for the paths of even and odd sentences.
    keys: Array
    counts: Array
    stamps: Array  # the sentence that filled each slot


@helper
def _trace(tokens: Tokens, first: int, end: int, scratch: _Scratch) -> None:
    """Fill `depth`, `path` and `place`, from the root down.

    Leaves are peeled off into a queue, and a head follows its last dependent: read backwards, the queue has
    each head before its dependents. Unlike walking up from each token, this needs no unpredictable branch.
    """
    depth, path, waiting, queue = scratch.depth, scratch.path, scratch.waiting, scratch.queue
    place = queued = peeled = 0
    for at in range(end - first):
        depth[at], path[at], waiting[at] = 0, SEED, 0
        place += tokens.relation[first + at] != relations.PUNCT
        scratch.place[at] = place
    for at in range(end - first):
        waiting[tokens.head[first + at] - first] += 1  # The root waits for itself, for ever.
    for at in range(end - first):
        queue[queued] = at
        queued += waiting[at] == 0
    while peeled < queued:
        head = tokens.head[first + queue[peeled]] - first
        waiting[head] -= 1
        queue[queued] = head
        queued += waiting[head] == 0
        peeled += 1
    for position in range(queued - 1, -1, -1):
        at = queue[position]
        head = tokens.head[first + at] - first
        depth[at] = depth[head] + 1
        path[at] = combine(path[head], 2 * tokens.relation[first + at] + (at < head))


@helper
def _find_path(scratch: _Scratch, sentence: int, path: int) -> int:
    """The slot of a path in a sentence's table, or the free one where it belongs."""
    mask = len(scratch.keys) - 1
    slot = (wide(path) << 1 | sentence & 1) & mask
    while scratch.stamps[slot] == sentence and scratch.keys[slot] != path:
        slot = (slot + 2) & mask
    return slot


@kernel
def _shapes(tokens: Tokens, scratch: _Scratch, out: Array) -> None:
    """Dependency distance, depth, and the similarity of adjacent trees. Punctuation is left out."""
    for text in range(len(out)):
        first_sentence, end_sentence = tokens.text_sentences[text], tokens.text_sentences[text + 1]
        dependencies = distances = longest = deepest = depths = previous_nodes = 0
        similarity = 0.0
        for sentence in range(first_sentence, end_sentence):
            first, end = wide(tokens.sentence_tokens[sentence]), wide(tokens.sentence_tokens[sentence + 1])
            _trace(tokens, first, end, scratch)
            nodes = shared = farthest = lowest = 0
            for at in range(end - first):
                if tokens.relation[first + at] == relations.PUNCT:
                    continue
                distance = abs(scratch.place[at] - scratch.place[tokens.head[first + at] - first])
                nodes += 1
                distances += distance
                depths += scratch.depth[at]
                farthest, lowest = max(farthest, distance), max(lowest, scratch.depth[at])
                path = scratch.path[at]
                slot = _find_path(scratch, sentence, path)
                count = scratch.counts[slot] * (scratch.stamps[slot] == sentence) + 1
                scratch.keys[slot], scratch.counts[slot], scratch.stamps[slot] = path, count, sentence
                slot = _find_path(scratch, sentence - 1, path)
                shared += (scratch.stamps[slot] == sentence - 1) & (scratch.counts[slot] >= count)
            if sentence > first_sentence:
                similarity += shared / (nodes + previous_nodes - shared)
            previous_nodes = nodes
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
    length = int(np.diff(batch.tokens.sentence_tokens).max(initial=0))
    slots = max(4 << length.bit_length(), 2048)  # Nearly empty tables seldom need a second probe.
    depth, place, waiting, queue = np.empty((4, length), np.int32)
    table = np.empty(slots, np.uint64), np.empty(slots, np.int32), np.full(slots, -2, np.int32)
    _shapes(batch.tokens, _Scratch(depth, np.empty(length, np.uint64), place, waiting, queue, *table), out)
