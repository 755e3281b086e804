"""The roles that a pack's list of closed-class words gives to each type, one bit each."""

import functools

import numpy as np

from prosa_kernels.hashing import HashTable, lookup_all, role_table
from prosa_kernels.indices.declare import Batch, Pack
from prosa_kernels.indices.gathering import gather
from prosa_kernels.jit import Array, frozen, helper, kernel
from prosa_kernels.model import morphology, tags
from prosa_kernels.model.tokens import Tokens

# Pronouns.
PERSONAL = 1 << 0
POSSESSIVE = 1 << 1
FIRST_SINGULAR = 1 << 2
FIRST_PLURAL = 1 << 3
SECOND_PERSON = 1 << 4
THIRD_SINGULAR = 1 << 5
THIRD_PLURAL = 1 << 6
# Verbs.
MODAL = 1 << 7  # A lemma.
FUTURE = 1 << 8  # As an auxiliary, it forms the future.
# Logical operators.
NEGATION = 1 << 9
AND = 1 << 10
OR = 1 << 11
IF = 1 << 12
# For finding errors.
DOUBLES = 1 << 13  # Can rightly stand twice in a row.
BEFORE_VOWEL = 1 << 14  # The form of an article before a vowel sound.
BEFORE_CONSONANT = 1 << 15
ONE = 1 << 16  # Takes a singular noun.
SEVERAL = 1 << 17  # Takes a plural noun, or is one that does not show it.
SINGULAR_VERB = 1 << 18  # Shows that number, whatever the tagger says.
PLURAL_VERB = 1 << 19
EITHER_NUMBER = 1 << 20  # A noun that can agree either way, or a determiner that is easily mistaken.
MISSPELT = 1 << 21  # A slip for a common word, even if the dictionary has it as a rare one.
# Conjunctions.
SUBORDINATOR = 1 << 22
WHEN = 1 << 23  # A subordinator that is also a question word.
# Asides.
REPORTS = 1 << 24  # The lemma of a verb that can stand beside what is said or thought: ", I think."

#: The names above as the list writes them, in the order of their bits.
ROLES = tuple(name.lower() for name in list(globals()) if name.isupper())
_PERSON = FIRST_SINGULAR | FIRST_PLURAL | SECOND_PERSON | THIRD_SINGULAR | THIRD_PLURAL


@functools.cache
def _table(pack: Pack) -> HashTable:
    return role_table(pack.roles("roles", ROLES).values())


def type_roles(batch: Batch) -> Array:
    """The roles of each type, as int32. Ask for them through `batch.shared`."""
    return frozen(np.maximum(lookup_all(_table(batch.pack), batch.tokens.types.hash), 0))


def token_roles(batch: Batch) -> Array:
    """The roles of each token's form. Ask for them through `batch.shared`."""
    return frozen(gather(batch.shared(type_roles), batch.tokens.form))


@helper
def _pronoun_roles(role: int, tag: int, features: int) -> int:
    """A token's person with either PERSONAL or POSSESSIVE, or 0 if it is used as neither.

    The list decides, because treebanks differ in their features; those only separate look-alikes, such as
    the two uses of "her", or the Portuguese "o" as pronoun, demonstrative and article.
    """
    personal = (role & PERSONAL != 0) & (tag == tags.PRON)
    personal &= features & (morphology.DEMONSTRATIVE | morphology.ARTICLE) == 0
    possessive = (role & POSSESSIVE != 0) & ((tag == tags.PRON) | (tag == tags.DET))
    possessive &= (role & PERSONAL == 0) | (features & morphology.POSSESSIVE != 0)
    kind = POSSESSIVE if possessive else PERSONAL
    return (role & _PERSON | kind) * (personal | possessive)


@kernel
def _find_pronouns(tokens: Tokens, of_token: Array, out: Array) -> None:
    for token in range(len(out)):
        out[token] = _pronoun_roles(of_token[token], tokens.tag[token], tokens.morphology[token])


def token_pronouns(batch: Batch) -> Array:
    """The `_pronoun_roles` of each token, as uint8. Ask for them through `batch.shared`."""
    out = np.empty(len(batch.tokens.form), np.uint8)
    _find_pronouns(batch.tokens, batch.shared(token_roles), out)
    return frozen(out)
