"""What the tokeniser knows about a language's spelling."""

from typing import NamedTuple

from prosa_kernels.annotate.characters import Characters, spell
from prosa_kernels.hashing import Hash, HashTable, hash_bytes, lookup
from prosa_kernels.jit import Array, helper, subroutine, wide
from prosa_kernels.language.tables import Vocabulary

# The roles of lists/spelling.tsv, which explains them.
ROLES = (
    "abbreviation", "title", "closing", "before_number", "prefix", "clitic", "ending", "domain", "reporting",
    "unsure", "lead_in", "opener", "determiner", "greeting",
)  # fmt: skip
(
    ABBREVIATION, TITLE, CLOSING, BEFORE_NUMBER, PREFIX, CLITIC, ENDING, DOMAIN, REPORTING,
    UNSURE, LEAD_IN, OPENER, DETERMINER, GREETING,
) = (1 << bit for bit in range(len(ROLES)))  # fmt: skip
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


@helper
def bits_of(table: HashTable, key: Hash) -> int:
    return max(lookup(table, key), 0)


@subroutine
def roles_of(spelling: Spelling, characters: Characters, start: int, end: int) -> int:
    return bits_of(spelling.roles, hash_bytes(characters.utf8, 0, spell(characters, start, end, wide(0))))
