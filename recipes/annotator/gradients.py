"""The student's forward and backward pass in floating point, and Adam for rows."""

from typing import NamedTuple

import numba
import numpy as np

from prosa_kernels.annotate import features as view
from prosa_kernels.annotate.features import FIRST, LEFT_ARC, PLACES, RIGHT_ARC, SHIFT, WORD_ROWS
from prosa_kernels.annotate.vectors import SATURATION, WIDTH
from prosa_kernels.jit import Array

ROW_SCALE = 64  # An int8 row is this many times its float row.
ROW_LIMIT = 127 / ROW_SCALE
CEILING = np.float32(SATURATION / ROW_SCALE)
_ZERO, _HALF = np.float32(0), np.float32(0.5)
_EPSILON = np.float32(1e-2)  # Large, so that a rare row with a faint gradient barely moves.
_EXPLORATION = 0.9  # How often the parser follows its own wrong move.
MOVES = 3  # The first rows of the output layer.
TOKENS, RIGHT_GROUPS, RIGHT_KINDS, RIGHT_HEADS, RIGHT_ARCS = range(5)

fast = numba.njit(fastmath=True, error_model="numpy", _nrt=False)


class Rows(NamedTuple):
    """Parameters, their gradient, and which rows have one."""

    value: Array
    gradient: Array
    touched: Array


class Model(NamedTuple):
    words: Rows  # the minibatch's types, projected
    features: Rows
    outputs: Rows  # (outcomes, WIDTH + 1): the last column is the bias
    choice_rows: Array  # offsets into `outputs`
    outcomes: Array
    common_kinds: Array


class Gold(NamedTuple):
    sentence_tokens: Array
    form: Array
    shape: Array
    group: Array
    kind: Array
    head: Array
    relation: Array
    entry: Array  # by type
    slot: Array  # by type: its place in the minibatch


class Work(NamedTuple):
    nodes: Array
    stack: Array
    total: Array
    hidden: Array
    hidden_gradient: Array
    scores: Array
    is_right: Array
    tally: Array


@fast
def _forward(model: Model, words: tuple, features: tuple, work: Work) -> None:
    total = work.total
    for unit in range(WIDTH):
        total[unit] = work.hidden_gradient[unit] = _ZERO
    for row in words:
        for unit in range(WIDTH):
            total[unit] += model.words.value[np.uint64(row), unit]
    for row in features:
        for unit in range(WIDTH):
            total[unit] += model.features.value[np.uint64(row), unit]
    for unit in range(WIDTH):
        clipped = min(max(total[unit], _ZERO), CEILING)
        work.hidden[unit] = _HALF * clipped * clipped


@fast
def _backward(model: Model, words: tuple, features: tuple, work: Work) -> None:
    gradient = work.hidden_gradient
    for unit in range(WIDTH):
        gradient[unit] *= work.total[unit] if _ZERO < work.total[unit] < CEILING else _ZERO
    for row in words:
        for unit in range(WIDTH):
            model.words.gradient[np.uint64(row), unit] += gradient[unit]
    for row in features:
        model.features.touched[row] = True
        for unit in range(WIDTH):
            model.features.gradient[np.uint64(row), unit] += gradient[unit]


@fast
def _score(outputs: Rows, first: int, count: int, work: Work) -> None:
    for option in range(count):
        row = np.uint64(first + option)
        score = outputs.value[row, WIDTH]
        for unit in range(WIDTH):
            score += outputs.value[row, unit] * work.hidden[unit]
        work.scores[option] = score


@fast
def _best(scores: Array, count: int) -> int:
    best = 0
    for option in range(1, count):
        if scores[option] > scores[best]:
            best = option
    return best


@fast
def _learn(outputs: Rows, first: int, count: int, work: Work) -> None:
    """Descend on -log of the probability of all the options marked right. Scores become odds."""
    top, everything, right = work.scores[_best(work.scores, count)], _ZERO, _ZERO
    for option in range(count):
        work.scores[option] = np.exp(max(work.scores[option] - top, np.float32(-50)))
        everything += work.scores[option]
        right += work.scores[option] if work.is_right[option] else _ZERO
    for option in range(count if right > 0 else 0):
        error = work.scores[option] / everything - (
            work.scores[option] / right if work.is_right[option] else _ZERO
        )
        if abs(error) > 1e-3:
            row = np.uint64(first + option)
            outputs.touched[row] = True
            for unit in range(WIDTH):
                work.hidden_gradient[unit] += error * outputs.value[row, unit]
            for unit in range(WIDTH + 1):
                outputs.gradient[row, unit] += error * work.hidden[unit]


@fast
def _choose(model: Model, choice: int, truth: int, work: Work) -> int:
    """The likeliest outcome; learns `truth` if it is among them."""
    first, count = model.choice_rows[choice], model.choice_rows[choice + 1] - model.choice_rows[choice]
    if count == 1:
        return model.outcomes[first]
    _score(model.outputs, first, count, work)
    best = _best(work.scores, count)
    for option in range(count):
        work.is_right[option] = model.outcomes[first + option] == truth
    _learn(model.outputs, first, count, work)
    return model.outcomes[first + best]


@fast
def _tag(model: Model, gold: Gold, offset: int, end: int, work: Work) -> None:
    nodes, last_verb = work.nodes, np.int64(view.BLANK)
    for node in range(FIRST, end):
        token = offset + node
        true_group, true_kind = np.int64(gold.group[token]), np.int64(gold.kind[token])
        words, features = view.tagger_words(nodes, node), view.tagger_features(nodes, node, last_verb)
        _forward(model, words, features, work)
        # Without morphology, a verb's group is unknown.
        is_unknown = true_kind < 0 and true_group == view.NON_FINITE_VERB
        group = _choose(model, np.int64(view.GROUP_CHOICE), -1 if is_unknown else true_group, work)
        kind = _choose(model, view.KIND_CHOICE + group, true_kind, work)
        if group != true_group:
            _choose(model, view.KIND_CHOICE + true_group, true_kind, work)
        _backward(model, words, features, work)
        both_verbs = (
            group + true_group == view.FINITE_VERB + view.NON_FINITE_VERB and abs(group - true_group) == 2
        )
        work.tally[RIGHT_GROUPS] += group == true_group or both_verbs
        work.tally[RIGHT_KINDS] += kind == true_kind
        kind = view.lexical_kind(model.common_kinds, gold.entry[gold.form[token]], group, kind)
        last_verb = view.set_tag(nodes, node, group, kind, last_verb)


@fast
def _mark_best_moves(gold: Gold, offset: int, end: int, depth: int, ahead: int, work: Work) -> None:
    """The dynamic oracle of Goldberg and Nivre (2013): the moves that lose the fewest gold arcs."""
    top, second = np.int64(work.stack[depth - 1]), np.int64(work.stack[depth - 2])
    top_head, next_head = gold.head[offset + top] - offset, gold.head[offset + ahead] - offset
    is_root = top_head == top
    orphans = 0
    for node in range(ahead, end):
        orphans += gold.head[offset + node] == offset + top
    left = orphans + (top_head != ahead and (top_head == second or top_head > ahead or is_root))
    right = orphans + (top_head >= ahead or is_root) if depth > FIRST + 1 else 1 << 20
    shift = np.int64(next_head == ahead)
    for level in range(FIRST, depth):
        shift += gold.head[offset + work.stack[level]] == offset + ahead
        shift += level < depth - 1 and next_head == work.stack[level]
    least = min(shift, left, right)
    work.is_right[SHIFT], work.is_right[LEFT_ARC] = shift == least, left == least
    work.is_right[RIGHT_ARC] = right == least


@fast
def _choose_move(model: Model, can_reduce_right: bool, exploration: float, work: Work) -> int:
    count = np.int64(MOVES if can_reduce_right else MOVES - 1)
    _score(model.outputs, np.int64(0), count, work)
    move = _best(work.scores, count)
    _learn(model.outputs, np.int64(0), count, work)
    if not work.is_right[move] and np.random.random() >= exploration:
        for option in range(count):
            work.scores[option] = work.scores[option] if work.is_right[option] else -1
        return _best(work.scores, count)
    return move


@fast
def _parse(model: Model, gold: Gold, offset: int, end: int, exploration: float, work: Work) -> None:
    nodes, stack = work.nodes, work.stack
    view.look_ahead(nodes, np.int64(FIRST), end)
    depth = ahead = np.int64(FIRST)
    while ahead < end or depth > FIRST + 1:
        if depth == FIRST:
            stack[depth] = ahead
            depth, ahead = depth + 1, ahead + 1
            continue
        top, second = np.int64(stack[depth - 1]), np.int64(stack[depth - 2])
        third = np.int64(stack[depth - 3])
        words = view.parser_words(nodes, top, second, ahead)
        features = view.parser_features(nodes, top, second, third, ahead)
        _forward(model, words, features, work)
        move = np.int64(RIGHT_ARC)
        if ahead < end:
            _mark_best_moves(gold, offset, end, depth, ahead, work)
            move = _choose_move(model, depth > FIRST + 1, exploration, work)
        if move == SHIFT:
            stack[depth] = ahead
            depth, ahead = depth + 1, ahead + 1
        else:
            depth -= 1
            dependent, head = (
                np.int64(stack[depth]),
                ahead if move == LEFT_ARC else np.int64(stack[depth - 1]),
            )
            is_right = gold.head[offset + dependent] == offset + head
            truth = np.int64(gold.relation[offset + dependent]) if is_right else -1
            relation = _choose(model, view.relation_choice(nodes, dependent, move), truth, work)
            view.attach(nodes, dependent, head, relation)
            work.tally[RIGHT_HEADS] += is_right
            work.tally[RIGHT_ARCS] += relation == truth
        _backward(model, words, features, work)
    for column in (RIGHT_HEADS, RIGHT_ARCS):
        work.tally[column] += gold.head[offset + stack[FIRST]] == offset + stack[FIRST]


@numba.njit(error_model="numpy")
def accumulate(
    model: Model, gold: Gold, sentences: Array, explores_always: bool, seed: int, work: Work
) -> None:
    """Add the sentences' gradients to `model`, and how much it got right to `work.tally`."""
    np.random.seed(seed)
    for sentence in sentences:
        first = np.int64(gold.sentence_tokens[sentence])
        count = gold.sentence_tokens[sentence + 1] - first
        view.reset_nodes(work.nodes, np.int64(FIRST), gold.shape, first, count)
        for step in range(count):
            work.nodes[FIRST + step, WORD_ROWS] = gold.slot[gold.form[first + step]] * PLACES
        _tag(model, gold, first - FIRST, FIRST + count, work)
        _parse(model, gold, first - FIRST, FIRST + count, 1.0 if explores_always else _EXPLORATION, work)
        work.tally[TOKENS] += count


@fast
def adam(
    rows: Rows, mean: Array, variance: Array, steps: Array, rate: float, decay: float, limit: float
) -> None:
    """Update the touched rows, each with its own count of steps, and clear their gradient."""
    first, second, one = np.float32(0.8), np.float32(0.99), np.float32(1)
    shrink, bound = np.float32(1 - rate * decay), np.float32(limit)
    for row in range(len(rows.touched)):
        if rows.touched[row]:
            rows.touched[row] = False
            steps[row] += 1
            size = np.float32(
                rate * np.sqrt(1 - 0.99 ** min(steps[row], 999)) / (1 - 0.8 ** min(steps[row], 99))
            )
            for column in range(rows.value.shape[1]):
                gradient = rows.gradient[row, column] + np.float32(
                    1e-12
                )  # keeps the moments out of denormals
                rows.gradient[row, column] = 0
                mean[row, column] = first * mean[row, column] + (one - first) * gradient
                variance[row, column] = second * variance[row, column] + (one - second) * gradient * gradient
                step = size * mean[row, column] / (np.sqrt(variance[row, column]) + _EPSILON)
                rows.value[row, column] = min(max(shrink * rows.value[row, column] - step, -bound), bound)


@fast
def gather(table: Array, chosen: Array, out: Array) -> None:
    """Add to each row of `out` the rows of `table` that `chosen` lists for it; -1 is none."""
    for row in range(len(chosen)):
        for source in chosen[row]:
            for column in range(out.shape[1] if source >= 0 else 0):
                out[row, column] += table[source, column]


@fast
def scatter(rows: Rows, chosen: Array, gradient: Array) -> None:
    """The backward pass of `gather`."""
    for row in range(len(chosen)):
        for target in chosen[row]:
            if target >= 0:
                rows.touched[target] = True
                for column in range(gradient.shape[1]):
                    rows.gradient[target, column] += gradient[row, column]


@fast
def list_affixes(text: Array, offsets: Array, out: Array) -> None:
    for row in range(len(out)):
        for affix in range(view.AFFIXES):
            out[row, affix] = view.affix_bucket(
                text, np.int64(offsets[row]), np.int64(offsets[row + 1]), affix
            )
