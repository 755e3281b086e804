"""A pack's lists/syllables.tsv, as tables for the kernels.

A rule has four fields: a verdict, what stands before a letter, the letter, and what stands after it. Before
and after are up to two and three places with spaces between them. A place is the letters that fit there; `V`
stands for every vowel, and `#` for the edge of the word. The first rule that fits a letter gives its verdict:

    apart   It starts a syllable.
    joined  It starts one unless the letter before it does. This is the verdict when no rule fits.
    silent  It starts none.

Without word data that has syllable weights, a word has a syllable for each vowel that starts one. With them,
a learned model reads the word, and the rules only help it with accents. For that model a row `sounds`, with a
letter in its third field and two plain letters in its fourth, respells the letter. In either case, a rule for
the apostrophe says whether an ending such as "'s" adds a syllable.
"""

import numpy as np

from prosa.errors import InputError
from prosa.language.pack import Pack
from prosa_kernels.jit import frozen
from prosa_kernels.language.syllables import AFTER, BEFORE, VERDICTS, VOWELS, SyllableRules

_MOST_RULES = 63  # Each is a bit of an int64.
_LETTERS = 256


def load_syllable_rules(pack: Pack) -> SyllableRules:
    rows = pack.rows("syllables", 4, (*VERDICTS, "sounds"))
    rules = [row for row in rows if row[0] in VERDICTS]
    fits, sounds = np.zeros((BEFORE + 1 + AFTER, _LETTERS), np.int64), np.zeros((_LETTERS, 2), np.uint8)
    try:
        if len(rules) > _MOST_RULES:
            raise ValueError(f"there can be {_MOST_RULES} rules at most")
        for bit, (_, before, letter, after) in enumerate(rules):
            for place, letters in enumerate(_places(before.split(), letter, after.split())):
                fits[place, _codes(letters) if letters else slice(None)] |= 1 << bit
        for kind, _, letter, spelling in rows:
            if kind == "sounds":
                sounds[_codes(letter)] = list(spelling.encode("ascii"))
    except ValueError as error:
        raise InputError(f"{pack.folder / 'lists' / 'syllables.tsv'}: {error}") from error
    verdicts = np.array([VERDICTS.index(verdict) for verdict, *_ in rules], np.uint8)
    return SyllableRules(frozen(fits), frozen(verdicts), frozen(sounds))


def _places(before: list[str], letter: str, after: list[str]) -> list[str]:
    """The letters of each place round `letter`; empty where anything fits."""
    if len(before) > BEFORE or len(after) > AFTER:
        raise ValueError(f"the rule for '{letter}' looks more than {BEFORE} places back or {AFTER} ahead")
    return [""] * (BEFORE - len(before)) + [*before, letter, *after] + [""] * (AFTER - len(after))


def _codes(letters: str) -> list[int]:
    return list(letters.replace("V", VOWELS).replace("#", "\0").encode("latin-1"))
