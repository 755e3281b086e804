"""The syllables of a word in capitals that is read letter by letter: "FBI", but not "NASA"."""

from typing import NamedTuple

from prosa_kernels.hashing import HashTable, bits_of, hash_bytes
from prosa_kernels.jit import Array, helper, subroutine
from prosa_kernels.language.numerals import read_roman
from prosa_kernels.language.syllables import has_vowel, is_vowel
from prosa_kernels.language.tables import find, word_at
from prosa_kernels.model import word_data
from prosa_kernels.utf8 import is_small_letter

# The roles of lists/initialisms.tsv, which explains them.
ONSET = 1 << 0
CODA = 1 << 1
SPELLED = 1 << 2
DOUBTFUL = 1 << 3
SPOKEN = 1 << 4
TWO_SYLLABLES = 1 << 5
THREE_SYLLABLES = 1 << 6
ROLES = ("onset", "coda", "spelled", "doubtful", "spoken", "two_syllables", "three_syllables")

_LONGEST = 6
_S = ord("s")


class Initialisms(NamedTuple):
    roles: HashTable
    doubtful_up_to: int
    words: Array  # `tables.WORD`


@subroutine
def _roles(rules: Initialisms, text: Array, start: int, end: int) -> int:
    return bits_of(rules.roles, hash_bytes(text, start, end))


@helper
def _can_be_spoken(rules: Initialisms, text: Array, start: int, end: int) -> bool:
    first, last = start, end - (text[end - 1] == _S)
    while first < end and not is_vowel(text, first, end):
        first += 1
    if first == end:
        return False
    coda = last
    while not is_vowel(text, coda - 1, end):
        coda -= 1
    opens = first - start < 2 or _roles(rules, text, start, first) & ONSET != 0
    return opens and (last - coda < 2 or _roles(rules, text, coda, last) & CODA != 0)


@subroutine
def syllables_by_letters(rules: Initialisms, text: Array, start: int, end: int) -> int:
    """The syllables of these letters in capitals if they are read one by one, else 0.

    They are negative if it may be a plain word in a passage in capitals ("US").
    """
    if not 2 <= end - start <= _LONGEST or read_roman(text, start, end)[1] == end:
        return 0
    roles = _roles(rules, text, start, end)
    flags = word_at(rules.words, find(rules.words, hash_bytes(text, start, end)))["flags"]
    is_ordinary = flags & (word_data.WELL_SPELLED | word_data.NEEDS_CAPITAL) == word_data.WELL_SPELLED
    if roles & SPOKEN or (is_ordinary and not roles & (SPELLED | DOUBTFUL) and has_vowel(text, start, end)):
        return 0
    syllables = 0
    for at in range(start, end):
        if not is_small_letter(text[at]):
            return 0
        name = _roles(rules, text, at, at + 1)
        syllables += 3 if name & THREE_SYLLABLES else 2 if name & TWO_SYLLABLES else 1
    if roles & DOUBTFUL:
        return -syllables
    if roles & SPELLED or end - start == 2 or not _can_be_spoken(rules, text, start, end):
        return syllables
    return -syllables if end - start <= rules.doubtful_up_to else 0
