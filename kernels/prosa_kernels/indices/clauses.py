"""What each token's dependents make of it: the one definition of a clause that several families share.

A *clause* is headed by a lexical verb or by the predicate of a copula. An open complement ("wants to go",
"pode fazer") belongs to its governor's clause, so English modals and their Portuguese counterparts, which
the treebanks annotate differently, count alike. Clauses are found by tags and by ruling relations out, which
survives most of a parser's mistakes.
"""

import numpy as np

from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array, frozen, helper, kernel, span, wide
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
# The kinds of dependent clause. A coordinated one is of the kind of the first.
DEPENDENT = 1 << 14  # Any finite one.
ADVERBIAL = 1 << 15
COMPLEMENT = 1 << 16  # A subject or a complement, open complements included.
RELATIVE = 1 << 17
OPEN = 1 << 18  # An open complement.
_KIND = DEPENDENT | ADVERBIAL | COMPLEMENT | RELATIVE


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
_SIGNS = np.zeros(len(relations.NAMES), np.uint32)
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

#: What a token's own relation says of it.
_KINDS = np.zeros(len(relations.NAMES), np.uint32)
_KINDS[:] = DEPENDENT
_KINDS[[relations.ROOT, relations.CONJ, relations.PARATAXIS]] = 0
_KINDS[relations.ADVCL] |= ADVERBIAL
_KINDS[[relations.CCOMP, relations.XCOMP, relations.CSUBJ, relations.CSUBJ_PASS]] |= COMPLEMENT
_KINDS[relations.XCOMP] |= OPEN
_KINDS[[relations.ACL_RELCL, relations.ADVCL_RELCL]] |= RELATIVE
_NO_OPENER = -1


@helper
def _first_conjunct(tokens: Tokens, facts: Array, token: int, fact: int) -> int:
    """The facts of the clause that `token` is coordinated with, even if it was hung on a later verb of it."""
    first = wide(tokens.head[token])
    is_later_verb = facts[first] & _SHARES_SUBJECT or (facts[first] & OPEN and fact & FINITE)
    return wide(facts[tokens.head[first] if is_later_verb else first])


@helper
def _as_conjunct(fact: int, first: int, has_opener: bool) -> int:
    """The facts of a clause that is coordinated with one whose facts are `first`, outside the main chain.

    As with T-units, verbs that share a written subject are one dependent clause.
    """
    if not fact & FINITE:
        if first & OPEN and not fact & SUBJECT:
            return fact & ~CLAUSE | OPEN | COMPLEMENT * has_opener
        return fact | (first & _KIND & ~DEPENDENT) * has_opener
    if has_opener or (first & FINITE and (fact & SUBJECT or not first & (SUBJECT | _SHARES_SUBJECT))):
        return fact | first & _KIND
    return fact | _SHARES_SUBJECT


@helper
def _as_main_conjunct(fact: int, first: int, relation: int) -> int:
    """A verb that shares the subject before it stays in that T-unit; so does `said he`."""
    if relation == relations.CONJ:
        stands_alone = fact & SUBJECT != 0 or first & (SUBJECT | _SHARES_SUBJECT) == 0
    else:
        stands_alone = fact & SUBJECT != 0 and fact & SUBJECT_FIRST != 0
    if stands_alone:
        return fact | _IN_MAIN_CHAIN | MAIN * (fact & FINITE != 0)
    return fact | _IN_MAIN_CHAIN | _SHARES_SUBJECT


@kernel
def _analyse(tokens: Tokens, openers: Array, facts: Array) -> None:
    """`openers` gets the form of each token's subordinator or relative word."""
    for token in range(len(facts)):
        head, relation, features = tokens.head[token], tokens.relation[token], tokens.morphology[token]
        is_relative = features & morphology.RELATIVE != 0
        denied = FINITE * (features & morphology.FINITE == 0)
        denied |= SUBJECT_FIRST * ((head < token) | is_relative)
        facts[head] |= _SIGNS[relation] & ~denied
        if (relation == relations.MARK) | is_relative:
            openers[head] = tokens.form[token]
    for sentence in range(len(tokens.sentence_tokens) - 1):
        latest = -1  # The sentence's latest dependent clause.
        for token in span(tokens.sentence_tokens, sentence):
            tag, relation, head = tokens.tag[token], tokens.relation[token], tokens.head[token]
            fact = wide(facts[token] | FINITE * (tokens.morphology[token] & morphology.FINITE != 0))
            is_predicate = (tag == tags.VERB) | (tag == tags.AUX) | (fact & COPULA != 0)
            fact = fact | CLAUSE if is_predicate & ~is_in(_NO_CLAUSE, relation) else fact & ~FINITE
            denied = DEPENDENT * (fact & FINITE == 0) | (COMPLEMENT | OPEN) * (not is_predicate)
            fact |= _KINDS[relation] & ~denied | (MAIN | _IN_MAIN_CHAIN) * (head == token)
            if is_in(JOINED, relation) and head < token:
                has_opener = openers[token] != _NO_OPENER
                if fact & FINITE and has_opener and latest >= 0 and openers[latest] == openers[token]:
                    # "that ... and that ...": the repeated word is surer than the parser's choice of head.
                    fact |= facts[latest] & _KIND
                elif facts[head] & _IN_MAIN_CHAIN:
                    fact = _as_main_conjunct(fact, wide(facts[head]), relation)
                elif relation == relations.CONJ and fact & CLAUSE:
                    fact = _as_conjunct(fact, _first_conjunct(tokens, facts, token, fact), has_opener)
            facts[token] = fact
            latest = token if fact & DEPENDENT else latest


def analyse_clauses(tokens: Tokens) -> Array:
    """The bits above for each token, as uint32."""
    facts = np.zeros(len(tokens.head), np.uint32)
    _analyse(tokens, np.full(len(facts), _NO_OPENER, np.int32), facts)
    return frozen(facts)


def clause_facts(batch: Batch) -> Array:
    """`analyse_clauses`, for `batch.shared`."""
    return analyse_clauses(batch.tokens)
