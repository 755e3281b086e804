"""What each token's dependents make of it: the one definition of a clause that several families share.

A *clause* is headed by a lexical verb or by the predicate of a copula. An open complement ("wants to go",
"pode fazer") belongs to its governor's clause, so English modals and their Portuguese counterparts, which
the treebanks annotate differently, count alike. Clauses are found by tags and by ruling relations out, which
survives most of a parser's mistakes.
"""

import numpy as np

from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array, frozen, helper, kernel
from prosa_kernels.model import morphology, relations, tags
from prosa_kernels.model.tokens import Tokens

CLAUSE = 1 << 0
FINITE = 1 << 1  # Itself or through an auxiliary or copula.
MAIN = 1 << 2  # Heads a T-unit: the root, or a finite clause that is coordinated with a main one.
SUBJECT = 1 << 3
SUBJECT_FIRST = 1 << 4  # Not counting a relative pronoun.
COPULA = 1 << 5
AUXILIARY = 1 << 6
PASSIVE = 1 << 7
AGENT = 1 << 8
COORDINATOR = 1 << 9  # Has a conjunction such as "and".
CONJUNCT = 1 << 10  # Another word is coordinated with it.
SUBORDINATOR = 1 << 11
_IN_MAIN_CHAIN = 1 << 12  # The root, or joined to it by coordination alone.
_SHARES_SUBJECT = 1 << 13


def bit_set(*members: int) -> int:
    """Relations or tags as bits, for `is_in`."""
    return sum(1 << member for member in members)


@helper
def is_in(members: int, member: int) -> bool:
    return members >> member & 1 == 1


SUBJECTS = bit_set(relations.NSUBJ, relations.NSUBJ_PASS, relations.CSUBJ, relations.CSUBJ_PASS)
HELPING_VERBS = bit_set(relations.AUX, relations.AUX_PASS, relations.COP)
JOINED = bit_set(relations.CONJ, relations.PARATAXIS)
_NO_CLAUSE = HELPING_VERBS | bit_set(
    relations.XCOMP,
    relations.AMOD,
    relations.CASE,
    relations.MARK,
    relations.CC,
    relations.COMPOUND,
    relations.FIXED,
    relations.FLAT,
    relations.GOESWITH,
)

#: What a dependent's relation says of its head.
_SIGNS = np.zeros(len(relations.NAMES), np.uint16)
_SIGNS[[relations.NSUBJ, relations.NSUBJ_PASS, relations.CSUBJ, relations.CSUBJ_PASS]] = (
    SUBJECT | SUBJECT_FIRST
)
_SIGNS[relations.EXPL] = SUBJECT_FIRST
_SIGNS[relations.COP] = COPULA | FINITE
_SIGNS[relations.AUX] = AUXILIARY | FINITE
_SIGNS[relations.AUX_PASS] = AUXILIARY | FINITE | PASSIVE
_SIGNS[relations.OBL_AGENT] = AGENT
_SIGNS[relations.CC] = COORDINATOR
_SIGNS[relations.CONJ] = CONJUNCT
_SIGNS[relations.MARK] = SUBORDINATOR


@kernel
def _analyse(tokens: Tokens, facts: Array) -> None:
    for token in range(len(facts)):
        head = tokens.head[token]
        features = tokens.morphology[token]
        denied = FINITE * (features & morphology.FINITE == 0)
        denied |= SUBJECT_FIRST * ((head < token) | (features & morphology.RELATIVE != 0))
        facts[head] |= _SIGNS[tokens.relation[token]] & ~denied
    for token in range(len(facts)):
        tag, relation, head = tokens.tag[token], tokens.relation[token], tokens.head[token]
        fact = facts[token] | FINITE * (tokens.morphology[token] & morphology.FINITE != 0)
        is_predicate = (tag == tags.VERB) | (tag == tags.AUX) | (fact & COPULA != 0)
        fact = fact | CLAUSE if is_predicate & ~is_in(_NO_CLAUSE, relation) else fact & ~FINITE
        fact |= (MAIN | _IN_MAIN_CHAIN) * (head == token)
        if is_in(JOINED, relation) and head < token and facts[head] & _IN_MAIN_CHAIN:
            # A verb that shares the subject before it stays in that T-unit; so does `said he`.
            if relation == relations.CONJ:
                stands_alone = fact & SUBJECT != 0 or facts[head] & (SUBJECT | _SHARES_SUBJECT) == 0
            else:
                stands_alone = fact & SUBJECT != 0 and fact & SUBJECT_FIRST != 0
            fact |= _IN_MAIN_CHAIN | MAIN * (stands_alone and fact & FINITE != 0)
            fact |= _SHARES_SUBJECT * (not stands_alone)
        facts[token] = fact


def analyse_clauses(tokens: Tokens) -> Array:
    """The bits above for each token, as uint16."""
    facts = np.zeros(len(tokens.head), np.uint16)
    _analyse(tokens, facts)
    return frozen(facts)


def clause_facts(batch: Batch) -> Array:
    """`analyse_clauses`, for `batch.shared`."""
    return analyse_clauses(batch.tokens)
