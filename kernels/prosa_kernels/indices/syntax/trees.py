"""The shape of dependency trees, without their punctuation."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import SEED, combine
from prosa_kernels.indices.declare import SHARE, TREES, Batch, Block, Scale
from prosa_kernels.jit import Array, helper, kernel, wide
from prosa_kernels.model import relations
from prosa_kernels.model.tokens import Tokens

SHAPES = Block("syntax", TREES)
DISTANCE = SHAPES.add(
    "dependency_distance",
    "Mean distance from a token to its head; 1 for neighbours. Punctuation is skipped.",
    Scale("tokens"),
    citation="Liu 2008",
)
LONGEST = SHAPES.add(
    "longest_dependency",
    "Each sentence's longest dependency distance, averaged.",
    Scale("tokens"),
    citation="Brunato, Cimino, Dell'Orletta, Venturi & Montemagni 2020",
)
DEPTH = SHAPES.add(
    "tree_depth",
    "Each sentence's longest path down from its root, averaged.",
    Scale("dependencies"),
    citation="Brunato, Cimino, Dell'Orletta, Venturi & Montemagni 2020",
)
MEAN_DEPTH = SHAPES.add(
    "hierarchical_distance",
    "Mean length of the path from the root to each other token.",
    Scale("dependencies"),
    citation="Jing & Liu 2015",
)
SIMILARITY = SHAPES.add(
    "structure_similarity_adjacent",
    "Mean, over adjacent sentences, of the nodes that their trees share, divided by the nodes in either. Two "
    "nodes match when the same relations, on the same sides of their heads, lead to them from the root.",
    SHARE,
    "Coh-Metrix SYNSTRUTa",
    differs="Dependency trees in place of constituency trees.",
)

_UNKNOWN = -1


class _Scratch(NamedTuple):
    # One entry per token of a sentence.
    depth: Array
    path: Array  # uint64 hash of the steps from the root
    place: Array  # position among the tokens that are not punctuation
    stack: Array
    # Two hash tables, for the paths of even and odd sentences.
    keys: Array
    counts: Array
    stamps: Array  # the sentence that filled each slot


@helper
def _trace(tokens: Tokens, first: int, end: int, scratch: _Scratch) -> None:
    """Fill `depth`, `path` and `place`. Each token is on the stack once, so this is linear."""
    depth, path = scratch.depth, scratch.path
    place = 0
    for at in range(end - first):
        depth[at] = 0 if tokens.head[first + at] == first + at else _UNKNOWN
        path[at] = SEED
        place += tokens.relation[first + at] != relations.PUNCT
        scratch.place[at] = place
    for start in range(end - first):
        at, height = start, 0
        while depth[at] == _UNKNOWN and height < end - first:
            scratch.stack[height] = at
            height += 1
            at = tokens.head[first + at] - first
        for level in range(height - 1, -1, -1):
            child = scratch.stack[level]
            depth[child] = depth[at] + 1
            path[child] = combine(path[at], 2 * tokens.relation[first + child] + (child < at))
            at = child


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
    for text in range(len(out)):
        first_sentence, end_sentence = tokens.text_sentences[text], tokens.text_sentences[text + 1]
        dependencies = distances = longest = deepest = depths = previous_nodes = 0
        similarity = 0.0
        for sentence in range(first_sentence, end_sentence):
            first, end = tokens.sentence_tokens[sentence], tokens.sentence_tokens[sentence + 1]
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
    depth, place, stack = np.empty((3, length), np.int32)
    table = np.empty(slots, np.uint64), np.empty(slots, np.int32), np.full(slots, -2, np.int32)
    _shapes(batch.tokens, _Scratch(depth, np.empty(length, np.uint64), place, stack, *table), out)
