"""Finds where a pack's error rules apply."""

from typing import Any, NamedTuple

import numpy as np

from prosa_kernels.hashing import lookup_all
from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.mechanics.marks import recased_tokens
from prosa_kernels.indices.mechanics.patterns import (
    END,
    GATE_REACH,
    SHAPE_SHIFT,
    START,
    TAG_SHIFT,
    UNLISTED,
    Patterns,
    compiled_patterns,
)
from prosa_kernels.indices.mechanics.usage import type_habits
from prosa_kernels.jit import Array, helper, kernel, span, wide
from prosa_kernels.model import shapes
from prosa_kernels.model.tokens import Tokens

_SHAPE_BITS = shapes.LINE_BEFORE - 1
# The types after the batch's own: blanks, at which a gate may look, stand between the sentences.
_START, _END, _BLANK = range(3)
_EDGES = np.array([START, END, UNLISTED], np.int32)
_STRETCH = 1024  # Sentences are read until they have this many tokens.
# A trial is an item's place, shifted by this much, with the number of a gate.
_GATE_BITS = 32
_GATE_MASK = (1 << _GATE_BITS) - 1


class _Reading(NamedTuple):
    """The sentences in hand, as *items*: START, the words and punctuation marks of one, END, and so on."""

    form: Array  # For each item.
    token: Array  # For each item, its first.
    words: Array  # For each token, its form, or that of the word which it opens.
    trials: Array  # Two rows: one is read while the other is written.
    passed: Array  # The trials that have passed their gates.
    symbols: Array  # For each type.
    habits: Array
    is_habitual: Array  # For each type, whether its habits make it an anchor.
    gates: Array  # For each type, the first gate of its symbol, or -1.


@helper
def _has_ending(tokens: Tokens, endings: Array, form: int, ending: int) -> bool:
    offsets, text = tokens.types.offsets, tokens.types.text
    position, letter = offsets[form + 1] - 1, 0
    while position >= offsets[form] and endings[ending, letter] == text[position]:
        if endings[ending, letter + 1] == 0:
            return True
        position, letter = position - 1, letter + 1
    return False


@helper
def _fits(tokens: Tokens, patterns: Patterns, reading: _Reading, element: int, place: int) -> bool:
    """A word has the features and relations of all its tokens."""
    form, own = wide(reading.form[place]), patterns.elements[element]
    symbol, first = reading.symbols[form], wide(reading.token[place])
    for number in range(own["first_term"], own["end_term"]):
        term = patterns.terms[number]
        holds = (reading.habits[form] & term["habits"] != 0) | patterns.members[term["forms"], symbol]
        if term["reads_tokens"] and symbol != START and symbol != END:
            holds |= patterns.members[term["lemmas"], reading.symbols[tokens.lemma[first]]]
            holds |= wide(tokens.shape[first] & _SHAPE_BITS) << SHAPE_SHIFT & term["features"] != 0
            for token in range(first, reading.token[place + 1]):
                features = wide(tokens.morphology[token]) | 1 << TAG_SHIFT + tokens.tag[token]
                holds |= (
                    features & term["features"] | 1 << wide(tokens.relation[token]) & term["relations"] != 0
                )
            for ending in range(term["first_ending"], term["last_ending"]):
                holds |= _has_ending(tokens, patterns.endings, form, ending)
        if holds == (term["negated"] != 0):
            return False
    return True


@helper
def _match(
    tokens: Tokens, patterns: Patterns, reading: _Reading, number: int, anchor: int
) -> tuple[int, int]:
    """The first and last marked items, or (0, 0). An optional element takes all the words that it can."""
    rule = patterns.rules[number]
    first_marked = last_marked = taken = 0
    element, place, step = wide(rule["anchor"]), anchor, 1
    while True:
        if element == rule["end"]:
            element, place, step = rule["anchor"] - 1, anchor - 1, -1
        if element < rule["first"]:
            return first_marked, last_marked
        place -= step * (reading.form[place] == len(tokens.types.hash) + _BLANK)
        repeats = patterns.elements[element]["repeats"]
        fits = _fits(tokens, patterns, reading, element, place)
        if not fits and not repeats:
            return 0, 0
        first_marked = place if element == rule["first_marked"] else first_marked
        last_marked = place if element == rule["last_marked"] else last_marked
        place += step * fits
        taken += 1
        if not fits or taken >= repeats:
            element, taken = element + step, 0


@helper
def _passes(tokens: Tokens, members: Array, reading: _Reading, gate: Any, anchor: int) -> bool:
    place = anchor + gate["offset"]
    form = reading.form[place]
    habits = reading.habits[form]
    is_listed = members[gate["forms"], reading.symbols[form]] | (habits & gate["any_habit"] != 0)
    is_listed |= members[
        gate["lemmas"], reading.symbols[tokens.lemma[min(reading.token[place], len(tokens.lemma) - 1)]]
    ]
    is_listed &= habits & gate["all_habits"] == gate["all_habits"]
    return is_listed | members[gate["skipped"], reading.symbols[form]]


@helper
def _read_sentences(tokens: Tokens, reading: _Reading, first: int, end: int) -> int:
    """Fill in the items of these sentences, and return how many they are."""
    types, origin, place = len(tokens.types.hash), wide(tokens.sentence_tokens[first]), 0
    for token in range(origin, wide(tokens.sentence_tokens[end])):
        reading.words[token - origin] = tokens.form[token]
    for word in range(wide(tokens.sentence_words[first]), wide(tokens.sentence_words[end])):
        reading.words[tokens.word_first[word] - origin] = tokens.word_form[word]
    for sentence in range(first, end + 1):
        for _ in range(GATE_REACH):
            reading.form[place], place = types + _BLANK, place + 1
        if sentence == end:
            break
        reading.form[place], place = types + _START, place + 1
        for token in span(tokens.sentence_tokens, sentence):
            reading.form[place], reading.token[place] = reading.words[token - origin], token
            place += tokens.shape[token] & shapes.CONTINUES_WORD == 0
        reading.form[place], reading.token[place] = types + _END, tokens.sentence_tokens[sentence + 1]
        place += 1
    return place


@helper
def _first_trials(reading: _Reading, items: int, by_habit: int) -> int:
    """List the first gate of each anchor, and return how many they are."""
    trials = 0
    for place in range(items):
        form = reading.form[place]
        reading.trials[0, trials] = place << _GATE_BITS | reading.gates[form]
        trials += reading.gates[form] >= 0
        reading.trials[0, trials] = place << _GATE_BITS | by_habit
        trials += reading.is_habitual[form]
    return trials


@helper
def _try_gates(
    tokens: Tokens, patterns: Patterns, reading: _Reading, trials: Array, later: Array
) -> tuple[int, int]:
    """Move each trial on to its anchor's next gate. Return how many are left, and how many have passed."""
    left = passed = 0
    for number in range(len(trials)):
        trial = trials[number]
        gate = patterns.gates[trial & _GATE_MASK]
        reading.passed[passed], later[left] = trial, trial + 1
        passed += _passes(tokens, patterns.members, reading, gate, trial >> _GATE_BITS)
        left += 1 - gate["is_last"]
    return left, passed


@kernel
def _match_rules(tokens: Tokens, patterns: Patterns, reading: _Reading, found: Array) -> int:
    """Few trials pass their gates, and nobody could guess which, so they are listed without a branch."""
    bounds, types = tokens.sentence_tokens, len(tokens.types.hash)
    count = end = earlier_items = wide(0)
    while end < len(bounds) - 1:
        first = end
        while end < len(bounds) - 1 and bounds[end] - bounds[first] < _STRETCH:
            end += 1
        items = _read_sentences(tokens, reading, first, end)
        trials = _first_trials(reading, items, patterns.gate_offsets[-2])
        turn = 0
        while trials:
            trials, passed = _try_gates(
                tokens, patterns, reading, reading.trials[turn, :trials], reading.trials[1 - turn]
            )
            turn = 1 - turn
            for trial in reading.passed[:passed]:
                rule, anchor = wide(patterns.gates[trial & _GATE_MASK]["rule"]), trial >> _GATE_BITS
                opening, last = _match(tokens, patterns, reading, rule, anchor)
                if opening <= last and max(reading.form[opening], reading.form[last]) < types:
                    if count < len(found):
                        found[count, 0], found[count, 1] = reading.token[opening], reading.token[last + 1] - 1
                        found[count, 2], found[count, 3] = rule, earlier_items + anchor
                    count += 1
        earlier_items += items
    return count


def match_rules(batch: Batch) -> Array:
    """A row for each match: its first token, its last, and its rule. They are in the order of the rules."""
    tokens, patterns = batch.shared(recased_tokens), compiled_patterns(batch.pack)
    symbols = np.append(np.maximum(lookup_all(patterns.symbols, tokens.types.hash), UNLISTED), _EDGES)
    habits = np.append(batch.shared(type_habits), np.zeros_like(_EDGES))
    offsets = patterns.gate_offsets
    gates = np.where(offsets[1:] > offsets[:-1], offsets[:-1], -1).astype(np.int32).take(symbols)
    # A sentence has a token at least, and with it come START, END and the blanks.
    room = np.diff(tokens.sentence_tokens).max(initial=0) + (_STRETCH + 2) * (3 + GATE_REACH)
    form, token, words = np.zeros((3, room), np.int32)
    trials, passed = np.empty((2, 2 * room), np.int64), np.empty(2 * room, np.int64)
    is_habitual = habits & patterns.anchor_habits != 0
    reading = _Reading(form, token, words, trials, passed, symbols, habits, is_habitual, gates)
    found = np.empty((len(tokens.form) // 8, 4), np.int64)
    while (count := _match_rules(tokens, patterns, reading, found)) > len(found):
        found = np.empty((count, 4), np.int64)
    return found[np.argsort(found[:count, 2] << 40 | found[:count, 3]), :3]
