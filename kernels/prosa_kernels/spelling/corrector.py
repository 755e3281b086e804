"""A pack's corrector: from misspelt strings to the words that were probably meant."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import MISSING, build_table, lookup_all
from prosa_kernels.indices.declare import Pack
from prosa_kernels.jit import Array, frozen
from prosa_kernels.spelling.search import (
    CANDIDATES,
    LONGEST,
    NEVER,
    Candidates,
    Lexicon,
    Slips,
    describe_words,
    new_grid,
    search,
)

#: The first letter of an alphabet, with which each word begins.
START = "\0"


class Candidate(NamedTuple):
    cost: int
    text: str  # As the dictionary writes it: "London". It may be two words.
    word_cost: int  # The part of `cost` that is due to its rarity.


class Corrector:
    """`spelt` has the words in the order of a `Lexicon`, each after START, in Latin-1.

    `alphabet` is uint8 (2, letters): the Latin-1 code of each letter, and its number without an accent.
    """

    def __init__(self, alphabet: Array, spelt: Array, costs: Array, slips: Slips) -> None:
        codes, plain = alphabet
        self._alphabet = frozenset(codes[1:].tobytes().decode("latin-1"))
        self._numbers = np.zeros(256, np.uint8)
        for number, letter in enumerate(codes.tobytes().decode("latin-1")):
            cases = [ord(case) for case in (letter, letter.upper()) if len(case) == 1 and ord(case) < 256]
            self._numbers[cases] = number
        self._spelt, self._slips = spelt.tobytes().decode("latin-1"), Slips(*map(frozen, slips))
        letters, offsets = self._numbered(spelt)
        self._offsets, self._costs = offsets.data, costs.data
        keys, bags = _described(letters, offsets, frozen(plain))
        group = plain[letters[offsets[:-1] + 1]].astype(np.int32) * (LONGEST + 1) + np.diff(offsets) - 1
        groups = np.searchsorted(group, np.arange((int(plain.max()) + 1) * (LONGEST + 1) + 1))
        self._lexicon = Lexicon(
            letters, offsets, frozen(costs), frozen(bags), frozen(groups), frozen(plain), build_table(keys)
        )

    def _numbered(self, spelt: Array) -> tuple[Array, Array]:
        offsets = np.concatenate(((spelt == 0).nonzero()[0], (len(spelt),)), dtype=np.int32)
        return frozen(self._numbers.take(spelt)), frozen(offsets)

    def _usable(self, strings: Sequence[str]) -> tuple[list[str], Array, Array]:
        """The distinct strings that the alphabet can write, with their letters and offsets."""
        usable = [
            string
            for string in dict.fromkeys(strings)
            if 0 < len(string) <= LONGEST and self._alphabet.issuperset(string)
        ]
        spelt = "".join(START + string for string in usable).encode("latin-1")
        return usable, *self._numbered(np.frombuffer(spelt, np.uint8))

    def _word(self, word: int) -> str:
        return self._spelt[self._offsets[word] + 1 : self._offsets[word + 1]]

    def listed(self, strings: Sequence[str]) -> dict[str, Candidate]:
        """Those of these lower-case strings that may be suggested."""
        if not strings:
            return {}
        usable, letters, offsets = self._usable(strings)
        words = lookup_all(self._lexicon.table, _described(letters, offsets, self._lexicon.plain)[0])
        return {
            string: Candidate(self._costs[word], self._word(word), self._costs[word])
            for string, word in zip(usable, words.tolist(), strict=True)
            if word != MISSING
        }

    def candidates(self, strings: Sequence[str]) -> dict[str, list[Candidate]]:
        """What each lower-case string may stand for, the likeliest first. It is never its own candidate."""
        # Strings of one length and first letter search the same words, which then stay in the cache.
        usable, letters, offsets = self._usable(sorted(sorted(strings), key=len))
        found = Candidates(*np.full((3, len(usable), CANDIDATES), NEVER, np.int32))
        search(self._lexicon, self._slips, letters, offsets, new_grid(), found)
        result: dict[str, list[Candidate]] = {string: [] for string in strings}
        rows, places = np.nonzero(found.cost != NEVER)
        for row, cost, word, second in zip(
            rows.tolist(), *(each[rows, places].tolist() for each in found), strict=True
        ):
            text, rarity = self._word(word), self._costs[word]
            if second != MISSING:
                text, rarity = f"{text} {self._word(second)}", rarity + self._costs[second]
            if text.lower() != usable[row]:
                result[usable[row]].append(Candidate(cost, text, rarity))
        return result


def _described(letters: Array, offsets: Array, plain: Array) -> tuple[Array, Array]:
    keys, bags = np.empty((2, len(offsets) - 1), np.uint64)
    describe_words(letters, offsets, plain, keys, bags)
    return keys, bags


@functools.cache
def open_corrector(pack: Pack) -> Corrector:
    alphabet, spelt, costs = (
        pack.array(f"words/suggested.{name}") for name in ("alphabet", "words", "costs")
    )
    return Corrector(alphabet, spelt, costs, Slips(*(pack.array(f"words/slips.{n}") for n in Slips._fields)))
