"""What each token's dependents make of it: the one definition of a clause that several families share.

A *clause* is headed by a lexical verb or by the predicate of a copula. An open complement ("wants to go",
"pode fazer") belongs to its governor's clause, so English modals and their Portuguese counterparts, which
the treebanks annotate differently, count alike. Clauses are found by tags and by ruling relations out, which
survives most of a parser's mistakes.
"""

import numpy as np

from prosa_kernels.hints import either
from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array, frozen, helper, kernel, wide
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
_KINDS[_NO_CLAUSE >> np.arange(len(_KINDS)) & 1 == 0] |= CLAUSE
_NO_OPENER = -1


@helper
def _first_conjunct(tokens: Tokens, signs: Array, facts: Array, token: int) -> int:
    """The facts of the clause that `token` is coordinated with, even if it was hung on a later verb of it."""
    first = wide(tokens.head[token])
    if facts[first] & _SHARES_SUBJECT or (facts[first] & OPEN and facts[token] & FINITE):
        first = wide(tokens.head[first])
    return wide(facts[first] if first < token else signs[first])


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
def _analyse_alone(tokens: Tokens, signs: Array, openers: Array, facts: Array) -> None:
    """The facts that do not depend on coordination.

    `signs` gets what each token's dependents say of it, and `openers` its subordinator or relative word.
    """
    size = len(facts)
    for token in range(size):  # Apart from the stores to the heads, this loop is vectorised.
        features = tokens.morphology[token]
        denied = FINITE * (features & morphology.FINITE == 0)
        denied |= SUBJECT_FIRST * ((tokens.head[token] < token) | (features & morphology.RELATIVE != 0))
        facts[token] = ~denied
    for token in range(size):
        head, relation = tokens.head[token], tokens.relation[token]
        signs[head] |= _SIGNS[relation] & facts[token]
        is_opener = (relation == relations.MARK) | (tokens.morphology[token] & morphology.RELATIVE != 0)
        openers[either(is_opener, head, size)] = tokens.form[token]
        facts[token] = _KINDS[relation]
    for token in range(size):
        tag, kinds = tokens.tag[token], facts[token]
        fact = signs[token] | FINITE * (tokens.morphology[token] & morphology.FINITE != 0)
        is_predicate = (tag == tags.VERB) | (tag == tags.AUX) | (fact & COPULA != 0)
        kinds &= ~((CLAUSE | COMPLEMENT | OPEN) * (not is_predicate))
        fact &= ~(FINITE * (kinds & CLAUSE == 0))
        kinds &= ~(DEPENDENT * (fact & FINITE == 0))
        facts[token] = fact | kinds | (MAIN | _IN_MAIN_CHAIN) * (tokens.head[token] == token)


@kernel
def _coordinate(tokens: Tokens, signs: Array, openers: Array, joined: Array, facts: Array) -> None:
    """Amend the facts of the tokens that are joined to an earlier one. `joined` is room to list them."""
    count = 0
    for token in range(len(facts)):
        joined[count] = token
        count += is_in(JOINED, tokens.relation[token])
    sentence = searched = 0
    latest = -1  # The latest dependent clause, among the tokens that have been searched for one.
    for token in joined[:count]:
        head, relation, fact = tokens.head[token], tokens.relation[token], wide(facts[token])
        if head >= token:
            continue
        has_opener, repeats_opener = openers[token] != _NO_OPENER, False
        if has_opener and fact & FINITE:
            while tokens.sentence_tokens[sentence + 1] <= token:
                sentence += 1
            first = tokens.sentence_tokens[sentence]
            for earlier in range(max(searched, first), token):
                latest = either(facts[earlier] & DEPENDENT != 0, earlier, latest)
            searched, repeats_opener = token, latest >= first and openers[latest] == openers[token]
        if repeats_opener:
            # "that ... and that ...": the repeated word is surer than the parser's choice of head.
            fact |= facts[latest] & _KIND
        elif facts[head] & _IN_MAIN_CHAIN:
            fact = _as_main_conjunct(fact, wide(facts[head]), relation)
        elif relation == relations.CONJ and fact & CLAUSE:
            fact = _as_conjunct(fact, _first_conjunct(tokens, signs, facts, token), has_opener)
        facts[token] = fact


def analyse_clauses(tokens: Tokens) -> Array:
    """The bits above for each token, as uint32."""
    size = len(tokens.head)
    signs, facts = np.zeros(size, np.uint16), np.empty(size, np.uint32)
    openers = np.full(size + 1, _NO_OPENER, np.int32)
    _analyse_alone(tokens, signs, openers, facts)
    _coordinate(tokens, signs, openers, np.empty(size, np.int32), facts)
    return frozen(facts)


def clause_facts(batch: Batch) -> Array:
    """`analyse_clauses`, for `batch.shared`."""
    return analyse_clauses(batch.tokens)
