"""The noisy channel: find the words that a writer most probably meant by a string.

A cost is minus the logarithm of a probability, in tenths. A candidate's cost is that of the word plus that of
the cheapest slips that turn it into the string (Brill & Moore 2000, with up to two letters on one side).
Letters are numbers into the pack's alphabet, and every word begins with a 0, so slips can tell its start.
"""

from typing import Any, NamedTuple

import numpy as np

from prosa_kernels.hashing import MISSING, SEED, HashTable, absorb, finish, lookup
from prosa_kernels.jit import Array, helper, kernel, wide

LONGEST = 30  # Letters in a word.
CANDIDATES = 4
NEVER = 10_000
FIRST_LETTER = 15  # The further cost of a slip in the first letter, which writers seldom get wrong.
WORD_WEIGHT = 0.8  # Rare words are misspelt more often than common ones.
_MARGIN = 28  # How much dearer than the best a candidate may be, for context to choose it.
_DEAREST = 420
_PER_LETTER = 42  # The search supposes that each letter that is missing or left over costs this much.
_MOST_LETTERS = 4
_SPACE = 50  # The cost of leaving out a space.
_BLOCK = 64  # Words that are sifted together.
_ONE = np.uint64(1)


class Slips(NamedTuple):
    """The cost of each slip. The letters that were meant come first, then those that were written."""

    change: Array  # [a, x]
    shorten: Array  # [a, b, x], of which dropping a letter is the case x = a
    lengthen: Array  # [a, x, y]
    swap: Array  # [a, b]


class Lexicon(NamedTuple):
    """The words that may be suggested, by first letter, then by length, and then the commonest first."""

    letters: Array  # uint8
    offsets: Array  # int32
    cost: Array  # uint8
    bag: Array  # uint64, from `bag_of`
    groups: Array  # int32 offsets: group (plain first letter) * (LONGEST + 1) + length
    plain: Array  # uint8: each letter without its accent
    table: HashTable  # from the hash of a word's letters


class Candidates(NamedTuple):
    """Each is int32 (strings, CANDIDATES), the cheapest first."""

    cost: Array  # NEVER where there is none
    word: Array
    second: Array  # The second of two words that were run together, or MISSING.


@helper
def bag_of(plain: Array, word: Array) -> Any:
    """A bit for each plain letter of a word, and another if it has that letter twice."""
    bag = np.uint64(0)
    for position in range(1, len(word)):
        bit = _ONE << np.uint64(plain[word[position]])
        bag |= bit | (bag & bit) << np.uint64(32)
    return bag


@helper
def _bits(bag: Any) -> int:
    """LLVM makes one instruction of this."""
    bag = bag - (bag >> _ONE & np.uint64(0x5555555555555555))
    bag = (bag & np.uint64(0x3333333333333333)) + (bag >> np.uint64(2) & np.uint64(0x3333333333333333))
    bag = bag + (bag >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return wide(bag * np.uint64(0x0101010101010101) >> np.uint64(56))


@helper
def _key(letters: Array, start: int, end: int) -> Any:
    state = SEED
    for position in range(start, end):
        state = absorb(state, letters[position])
    return finish(state)


@kernel
def describe_words(letters: Array, offsets: Array, plain: Array, keys: Array, bags: Array) -> None:
    for word in range(len(keys)):
        keys[word] = _key(letters, offsets[word] + 1, offsets[word + 1])
        bags[word] = bag_of(plain, letters[offsets[word] : offsets[word + 1]])


@helper
def _without_common_ends(one: Array, other: Array) -> tuple[Array, Array]:
    """But for a letter or two, as the context of a slip."""
    shortest, start, end = min(len(one), len(other)), 0, 0
    while start < shortest and one[start] == other[start]:
        start += 1
    while start + end < shortest and one[len(one) - end - 1] == other[len(other) - end - 1]:
        end += 1
    start, end = max(start - 2, 0), max(end - 1, 0)
    return one[start : len(one) - end], other[start : len(other) - end]


@helper
def slip_cost(slips: Slips, meant: Array, written: Array, limit: int, grid: Array) -> int:
    """The cheapest slips from `meant` to `written`, or NEVER as soon as they must cost over `limit`.

    grid[i + 1, j + 1] is the cost of their first i and j letters. The first two rows and columns are NEVER,
    but for grid[1, 1], which is 0.
    """
    meant, written = _without_common_ends(meant, written)
    least_before = 0
    for i in range(len(meant)):
        a, b = meant[max(i - 1, 0)], meant[i]
        change, shorten, lengthen = slips.change[b], slips.shorten[a, b], slips.lengthen[b]
        older, old, new = grid[i], grid[i + 1], grid[i + 2]
        least = cost = NEVER
        x = written[0]
        for j in range(len(written)):
            y = written[j]
            # A run of dropped or added letters costs what each would cost alone.
            cost = min(
                min(old[j + 1] + change[y], older[j + 1] + shorten[y]),
                min(old[j] + lengthen[x, y], old[j + 2] + shorten[a]),
                cost + slips.lengthen[x, x, y],
            )
            if (a ^ y) | (b ^ x) == 0:
                cost = min(cost, older[j] + slips.swap[a, b])
            new[j + 2], least, x = cost, min(least, cost), y
        if min(least, least_before) > limit:
            return NEVER
        least_before = least
    return wide(grid[len(meant) + 1, len(written) + 1])


def new_grid() -> Array:
    grid = np.full((LONGEST + 3, LONGEST + 3), NEVER, np.int32)
    grid[1, 1] = 0
    return grid


@helper
def _offer(found: Candidates, row: int, cost: int, word: int, second: int) -> None:
    place = CANDIDATES
    while place and cost < found.cost[row, place - 1]:
        place -= 1
        if place + 1 < CANDIDATES:
            for column in found:
                column[row, place + 1] = column[row, place]
    if place < CANDIDATES:
        found.cost[row, place], found.word[row, place], found.second[row, place] = cost, word, second


@helper
def _apart(bag: Any, other: Any, longer: int) -> int:
    """The fewest letters in which two words differ, if one is `longer` by so many."""
    return max(_bits(bag & ~other), _bits(other & ~bag), longer)


@helper
def _sift(bags: Array, costs: Array, bag: Any, fewest: int, most: int, longer: int, limit: int) -> int:
    """A bit for each word that is near enough, and not too dear. LLVM tests many at once."""
    chosen = 0
    for word in range(len(bags)):
        apart = _apart(bag, bags[word], longer)
        chosen |= (
            wide((fewest <= apart) & (apart <= most) & (costs[word] + _PER_LETTER * apart <= limit)) << word
        )
    return chosen


@kernel
def search(
    lexicon: Lexicon, slips: Slips, letters: Array, offsets: Array, grid: Array, found: Candidates
) -> None:
    """Fill `found` for each string. Near words are tried first, so that far ones can mostly be ruled out."""
    firsts = (len(lexicon.groups) - 1) // (LONGEST + 1)
    for row in range(len(offsets) - 1):
        written = letters[offsets[row] : offsets[row + 1]]
        size, bag, own = len(written) - 1, bag_of(lexicon.plain, written), lexicon.plain[written[1]]
        for cut in range(2, size + 1):
            left = lookup(lexicon.table, _key(written, 1, cut))
            right = lookup(lexicon.table, _key(written, cut, size + 1))
            if left != MISSING and right != MISSING:
                _offer(found, row, wide(lexicon.cost[left]) + lexicon.cost[right] + _SPACE, left, right)
        for turn in range(2 * firsts):
            first, is_far = (own + turn) % firsts, turn >= firsts
            surcharge = FIRST_LETTER * (first != own)
            fewest, most = 2 * is_far, 1 + is_far * (1 if surcharge else _MOST_LETTERS - 1)
            for length in range(max(size - most, 1), min(size + most, LONGEST) + 1):
                floor = surcharge + _PER_LETTER * max(fewest, abs(length - size), surcharge > 0)
                group, longer = first * (LONGEST + 1) + length, abs(length - size)
                start, end = wide(lexicon.groups[group]), wide(lexicon.groups[group + 1])
                origin = lexicon.offsets[start] - start * (length + 1)  # A group's words are equally long.
                limit = min(found.cost[row, 0] + _MARGIN, _DEAREST)
                while start < end and lexicon.cost[start] + floor <= limit:
                    stop = min(start + _BLOCK, end)
                    bags, costs = lexicon.bag[start:stop], lexicon.cost[start:stop]
                    chosen = _sift(bags, costs, bag, fewest, most, longer, limit - surcharge)
                    while chosen:
                        word = start + _bits(np.uint64(~chosen & chosen - 1))
                        chosen &= chosen - 1
                        cost = surcharge + lexicon.cost[word]
                        # The limit may have fallen since the block was sifted.
                        if (
                            max(
                                lexicon.cost[word] + floor,
                                cost + _PER_LETTER * _apart(bag, lexicon.bag[word], longer),
                            )
                            > limit
                        ):
                            continue
                        meant = lexicon.letters[origin + word * (length + 1) :][: length + 1]
                        cost += slip_cost(slips, meant, written, limit - cost, grid)
                        if cost <= limit:
                            _offer(found, row, cost, word, wide(MISSING))
                            limit = min(found.cost[row, 0] + _MARGIN, _DEAREST)
                    start = stop
