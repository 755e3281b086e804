"""Whether two main clauses run together with no conjunction."""

import functools

import numpy as np

from prosa_kernels.indices import clauses, roles
from prosa_kernels.indices.clauses import bit_set, is_in
from prosa_kernels.indices.declare import Batch, Pack
from prosa_kernels.indices.mechanics.marks import only_byte
from prosa_kernels.jit import Array, frozen, helper, wide
from prosa_kernels.model import morphology, relations, shapes, tags
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.phrases import Phrases, compile_phrases, expand_alternatives, match_phrases

# The kinds of lists/clause_links.tsv, which explains them.
_KINDS = ("", "joins", "splices", "anticipates")
_JOINS, _SPLICES, _ANTICIPATES = range(1, len(_KINDS))

_CONJUNCTIONS = bit_set(tags.CCONJ, tags.SCONJ)
_WH_WORD = morphology.RELATIVE | morphology.INTERROGATIVE
_WHOLE = clauses.FINITE | clauses.SUBJECT
_COMMA = ord(",")
# The signs of a run-on: what may be a whole main clause, one with no conjunction, and a word like "however".
WHOLE_MAIN, _BARE_MAIN, _ADVERB = 1, 2, 4


@functools.cache
def _links(pack: Pack) -> tuple[Phrases, Array]:
    kinds = {
        phrase: _KINDS.index(kind)
        for kind, lines in pack.rows("clause_links", 2, _KINDS[1:])
        for line in lines.split(",")
        for phrase in expand_alternatives(line)
    }
    return compile_phrases(list(kinds)), np.array(list(kinds.values()), np.uint8)


def clause_links(batch: Batch) -> Array:
    """For each token, the kind of the listed phrase that it opens, or 0."""
    tokens, (phrases, kinds) = batch.tokens, _links(batch.pack)
    matches = match_phrases(phrases, tokens, tokens.word_form)
    links = np.zeros(len(tokens.form), np.uint8)
    links[tokens.word_first[matches.first]] = kinds[matches.entry]
    return frozen(links)


@helper
def _is_mark(tokens: Tokens, token: int) -> bool:
    return tokens.tag[token] == tags.PUNCT and not tokens.shape[token] & shapes.CONTINUES_WORD


@helper
def _may_be_main(tokens: Tokens, facts: Array, type_roles: Array, token: int) -> bool:
    """The parser often reads the first of two spliced clauses as speech that the second reports."""
    head = tokens.head[token]
    if tokens.relation[token] == relations.CCOMP and token < head and facts[head] & clauses.MAIN:
        return not type_roles[tokens.lemma[head]] & roles.REPORTS
    return facts[token] & clauses.MAIN != 0


@helper
def run_on_signs(tokens: Tokens, facts: Array, links: Array, token: int) -> int:
    """The bits from which `may_run_on` rules out most sentences. This has no branch."""
    fact = facts[token]
    is_reported = (tokens.relation[token] == relations.CCOMP) & (token < tokens.head[token])
    is_whole = ((fact & clauses.MAIN != 0) | is_reported) & (fact & _WHOLE == _WHOLE)
    is_bare = is_whole & (fact & clauses.COORDINATOR == 0)
    return WHOLE_MAIN * is_whole | _BARE_MAIN * is_bare | _ADVERB * (links[token] == _SPLICES)


@helper
def may_run_on(once: int, later: int) -> bool:
    """From the signs of a sentence, and those of its tokens after its first WHOLE_MAIN."""
    return (once & _ADVERB) | (later & _BARE_MAIN) != 0


@helper
def is_run_on(tokens: Tokens, facts: Array, type_roles: Array, links: Array, first: int, end: int) -> bool:
    """Whether a main clause follows a whole one with no link, and not as an item of a list.

    Both the tree and the words must say so: its subject follows a comma or is a personal pronoun, and no
    conjunction or relative word stands between that comma, or else the earlier clause, and its verb. After
    a comma and a word such as "however", the words are enough.
    """
    is_open = is_linked = has_comma = has_subject = has_adverb = is_spliced = is_sure = False
    is_leaning = has_condition = False
    last_link = misread = -1
    for token in range(first, end):
        fact, relation, head = wide(facts[token]), tokens.relation[token], tokens.head[token]
        if token == misread:
            fact &= ~(clauses.COORDINATOR | clauses.SUBORDINATOR)
        has_condition |= type_roles[tokens.form[token]] & (roles.IF | roles.WHEN) != 0
        if links[token] == _SPLICES and not is_linked:
            has_adverb |= token > first and only_byte(tokens, token - 1) == _COMMA
            if has_adverb and (relation == relations.CC or relation == relations.MARK):
                misread = wide(head)  # The parser took the adverb for this clause's conjunction.
        is_leaning |= links[token] == _ANTICIPATES
        if _is_mark(tokens, token):
            has_comma = only_byte(tokens, token) == _COMMA
            is_open &= has_comma
            is_linked &= last_link >= token - 2
            has_subject = False
        elif (
            links[token] == _JOINS
            or is_in(_CONJUNCTIONS, tokens.tag[token])
            or tokens.morphology[token] & _WH_WORD
        ):
            is_linked, has_adverb = True, False
            is_connective = links[token] == _JOINS or is_in(_CONJUNCTIONS, tokens.tag[token])
            last_link = token - (links[token] != _JOINS) if is_connective else last_link
        elif is_in(clauses.SUBJECTS, relation) or (relation == relations.EXPL and has_comma and token < head):
            if _may_be_main(tokens, facts, type_roles, head) or (has_adverb and token < head):
                has_subject = has_comma or tokens.morphology[token] & morphology.PERSONAL != 0
        elif _may_be_main(tokens, facts, type_roles, token):
            # ", he said," and "I think," stand beside a clause and are not whole.
            is_aside = token + 1 == end or _is_mark(tokens, token + 1)
            is_aside = is_aside and type_roles[tokens.lemma[token]] & roles.REPORTS != 0
            is_aside |= (
                has_comma and has_subject and token + 1 < end and only_byte(tokens, token + 1) == _COMMA
            )
            is_whole = fact & _WHOLE == _WHOLE and not is_aside
            if fact & clauses.COORDINATOR:
                is_spliced &= relation != relations.CONJ
            elif is_open and is_whole and has_subject and not is_linked:
                is_spliced, is_sure = True, is_sure or has_adverb
            is_open = is_whole and not is_leaning and not fact & clauses.SUBORDINATOR
            is_linked = has_comma = has_subject = has_adverb = is_leaning = has_condition = False
        elif fact & clauses.FINITE:
            is_free = not (is_linked or has_condition or fact & clauses.SUBORDINATOR)
            is_sure |= is_open and has_adverb and has_subject and is_free
            has_adverb = False
    return is_spliced or is_sure
