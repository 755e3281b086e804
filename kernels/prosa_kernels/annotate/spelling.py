"""What the tokeniser knows about a language's spelling."""

from typing import NamedTuple

from prosa_kernels.annotate.characters import Characters, spell
from prosa_kernels.hashing import HashTable, bits_of, hash_bytes
from prosa_kernels.jit import Array, subroutine, wide
from prosa_kernels.language.tables import Vocabulary

# The roles of lists/spelling.tsv, which explains them.
ABBREVIATION = 1 << 0
TITLE = 1 << 1
CLOSING = 1 << 2
BEFORE_NUMBER = 1 << 3
PREFIX = 1 << 4
CLITIC = 1 << 5
ENDING = 1 << 6
DOMAIN = 1 << 7
REPORTING = 1 << 8
UNSURE = 1 << 9
LEAD_IN = 1 << 10
OPENER = 1 << 11
DETERMINER = 1 << 12
GREETING = 1 << 13
#: The names above as the list writes them, in the order of their bits.
ROLES = tuple(name.lower() for name in list(globals()) if name.isupper())

KEEPS_FULL_STOP = ABBREVIATION | TITLE | LEAD_IN | CLOSING

# How a word mostly behaves in the training text.
OPENS_SENTENCE = 1 << 0  # With a capital, it starts a sentence rather than being a name.
DANGLES = 1 << 1  # More must follow: an article, preposition or conjunction.
IS_VERB = 1 << 2


class Spelling(NamedTuple):
    roles: HashTable
    habits: HashTable
    contraction_row: HashTable
    contraction_offsets: Array  # int32: row r has the parts 2r and 2r + 1
    contraction_text: Array  # uint8
    splits_hyphens: bool  # Whether "well-known" is three tokens or one.
    vocabulary: Vocabulary


@subroutine
def roles_of(spelling: Spelling, characters: Characters, start: int, end: int) -> int:
    return bits_of(spelling.roles, hash_bytes(characters.utf8, 0, spell(characters, start, end, wide(0))))
