"""A suffix automaton: for each word of a text, the longest run ending there that a source also has.

Building is linear in the source and matching is linear in the text, however repetitive either is.
"""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import MISSING, Hash, HashTable, combine, empty_table, find_slot, lookup
from prosa_kernels.jit import Array, frozen, helper, kernel, wide

_ROOT = 0


class Substrings(NamedTuple):
    """A state stands for the runs that end at the same places of the source."""

    moves: HashTable  # (state, word) -> state
    length: Array  # int32 per state: its longest run
    shorter: Array  # int32 per state: the state of the next shorter run, MISSING at the root


class _Edges(NamedTuple):
    """Each state's moves as a linked list, needed only while states are being copied."""

    latest: Array  # per state
    earlier: Array  # per edge
    word: Array  # per edge


@helper
def _add_move(moves: HashTable, edges: _Edges, edge: int, state: int, word: Hash, target: int) -> None:
    key = combine(state, word)
    slot = find_slot(moves, key)
    moves.keys[slot] = key
    moves.values[slot] = target
    edges.word[edge] = word
    edges.earlier[edge] = edges.latest[state]
    edges.latest[state] = edge


@kernel
def _build(words: Array, runs: Substrings, edges: _Edges) -> None:
    """Build the suffix automaton of `words`, one word at a time, in time linear in their number."""
    moves, length, shorter = runs
    last, states, edge_count = wide(_ROOT), wide(1), wide(0)
    shorter[_ROOT] = MISSING
    for word in words:
        state, last = last, states
        states += 1
        length[last] = length[state] + 1
        while state != MISSING and lookup(moves, combine(state, word)) == MISSING:
            _add_move(moves, edges, edge_count, state, word, last)
            edge_count += 1
            state = wide(shorter[state])
        if state == MISSING:
            continue
        target = wide(lookup(moves, combine(state, word)))
        if length[target] == length[state] + 1:
            shorter[last] = target
            continue
        copy = states
        states += 1
        length[copy], shorter[copy] = length[state] + 1, shorter[target]
        shorter[target] = shorter[last] = copy
        edge = edges.latest[target]
        while edge != MISSING:
            onward = wide(lookup(moves, combine(target, edges.word[edge])))
            _add_move(moves, edges, edge_count, copy, edges.word[edge], onward)
            edge_count += 1
            edge = edges.earlier[edge]
        while state != MISSING and lookup(moves, combine(state, word)) == target:
            moves.values[find_slot(moves, combine(state, word))] = copy
            state = wide(shorter[state])


def index_substrings(words: Array) -> Substrings:
    """Index a sequence of word hashes."""
    states, moves = 2 * len(words) + 1, 3 * len(words)
    runs = Substrings(empty_table(moves), np.zeros(states, np.int32), np.zeros(states, np.int32))
    edges = _Edges(np.full(states, MISSING, np.int32), np.empty(moves, np.int32), np.empty(moves, np.uint64))
    _build(frozen(words), runs, edges)
    return Substrings(HashTable(*map(frozen, runs.moves)), frozen(runs.length), frozen(runs.shorter))


@helper
def extend_run(runs: Substrings, state: int, length: int, word: Hash) -> tuple[int, int]:
    """The state and length of the longest shared run after one more word. Start from (0, 0)."""
    while True:
        target = wide(lookup(runs.moves, combine(state, word)))
        if target != MISSING:
            return target, length + 1
        if state == _ROOT:
            return state, 0
        state = wide(runs.shorter[state])
        length = wide(runs.length[state])
