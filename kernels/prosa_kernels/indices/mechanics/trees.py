"""Errors that need a parse: agreement, fragments and run-ons."""

import functools

import numpy as np

from prosa_kernels.indices import clauses, roles
from prosa_kernels.indices.clauses import bit_set, is_in
from prosa_kernels.indices.declare import INCIDENCE, SHARE, TREES, Batch, Block, Lists
from prosa_kernels.indices.mechanics.agreement import determiner_disagrees, subject_disagrees
from prosa_kernels.indices.mechanics.marks import count_marks, only_byte, sizes
from prosa_kernels.indices.mechanics.surface import surface_marks
from prosa_kernels.jit import Array, frozen, helper, kernel, span, wide
from prosa_kernels.model import morphology, relations, shapes, tags
from prosa_kernels.model.tokens import Tokens

# A column's number is also its bit in the marks.
GRAMMAR = Block(
    "mechanics",
    TREES,
    pack=True,
    citation="Attali & Burstein 2006",
    differs="Rules over dependency trees, which report only clear cases.",
)
SUBJECT_VERB = GRAMMAR.add(
    "subject_verb_error_incidence",
    "Verbs that differ in number from the subject just before them (`he go`, `eles foi`), per 1,000 words.",
    INCIDENCE,
)
DETERMINER_NOUN = GRAMMAR.add(
    "determiner_noun_error_incidence",
    "Determiners that differ in number or gender from their noun (`this things`, `os menino`), per 1,000 "
    "words.",
    INCIDENCE,
)
FRAGMENTS = GRAMMAR.add(
    "fragment_ratio",
    "Share of sentences that end in a full stop and have no finite verb, or only a subordinate clause "
    "(`Because it rained.`).",
    SHARE,
)
RUN_ONS = GRAMMAR.add(
    "run_on_ratio",
    "Share of sentences in which two main clauses, each with a subject, are joined by a comma alone or by "
    "nothing.",
    SHARE,
)
ERROR_FREE = GRAMMAR.add(
    "error_free_sentence_ratio",
    "Share of sentences in which no check of this family finds an error.",
    SHARE,
    citation="Polio 1997",
    differs="Only the errors that these checks can find.",
)

_CONJUNCTIONS = bit_set(tags.CCONJ, tags.SCONJ)
_COMMA, _FULL_STOP = b",."


@helper
def _is_run_on(tokens: Tokens, facts: Array, first: int, end: int) -> bool:
    """Whether a main clause follows a whole one with no link, and not as an item of a list.

    Both the tree and the words must say so: its subject follows a comma or is a personal pronoun, and no
    conjunction or relative word stands between that comma, or else the earlier clause, and its verb.
    """
    is_open = is_linked = has_comma = has_subject = is_spliced = False
    for token in range(first, end):
        fact, tag, features = facts[token], tokens.tag[token], tokens.morphology[token]
        if tag == tags.PUNCT and not tokens.shape[token] & shapes.CONTINUES_WORD:
            has_comma = only_byte(tokens, token) == _COMMA
            is_open &= has_comma
            is_linked &= token > first and is_in(_CONJUNCTIONS, tokens.tag[token - 1])
            has_subject = False
        elif is_in(_CONJUNCTIONS, tag) or features & (morphology.RELATIVE | morphology.INTERROGATIVE):
            is_linked = True
        elif is_in(clauses.SUBJECTS, tokens.relation[token]) and facts[tokens.head[token]] & clauses.MAIN:
            has_subject = has_comma or features & morphology.PERSONAL != 0
        elif fact & clauses.MAIN:
            is_whole = fact & clauses.FINITE != 0 and fact & clauses.SUBJECT != 0
            is_aside = has_comma and has_subject and token + 1 < end  # ", he said,"
            is_aside = is_aside and only_byte(tokens, token + 1) == _COMMA
            if fact & clauses.COORDINATOR:
                is_spliced &= tokens.relation[token] != relations.CONJ
            else:
                is_spliced |= is_open and is_whole and has_subject and not is_linked and not is_aside
            is_open = is_whole and not is_aside and not fact & clauses.SUBORDINATOR
            is_linked = has_comma = has_subject = False
    return is_spliced


@helper
def _is_fragment(tokens: Tokens, first: int, end: int) -> bool:
    """A missed finite verb usually still has a subject, and a missed main clause follows a comma."""
    has_clause = has_comma = False
    for token in range(first, end):
        has_clause |= tokens.morphology[token] & morphology.FINITE != 0
        has_clause |= is_in(clauses.SUBJECTS, tokens.relation[token])
        has_comma |= only_byte(tokens, token) == _COMMA
    return not has_clause or (_opens_root(tokens, first) and not has_comma)


@helper
def _opens_root(tokens: Tokens, token: int) -> bool:
    head = tokens.head[token]
    return tokens.tag[token] == tags.SCONJ and tokens.head[head] == head


@kernel
def _mark_grammar(
    tokens: Tokens, facts: Array, type_flags: Array, type_roles: Array, shows_number: int, marks: Array
) -> None:
    for sentence in range(len(tokens.sentence_tokens) - 1):
        first, end = wide(tokens.sentence_tokens[sentence]), wide(tokens.sentence_tokens[sentence + 1])
        present = main_clauses = 0
        for token in span(tokens.sentence_tokens, sentence):
            relation = tokens.relation[token]
            present |= facts[token]
            main_clauses += facts[token] & clauses.MAIN != 0
            if relation == relations.NSUBJ or relation == relations.NSUBJ_PASS:
                if not facts[token] & clauses.CONJUNCT:
                    is_wrong = subject_disagrees(
                        tokens, type_flags, type_roles, shows_number, token, first, end
                    )
                    marks[token] = is_wrong << SUBJECT_VERB
            elif relation == relations.DET or type_roles[tokens.form[token]] & roles.SEVERAL:
                marks[token] = (
                    determiner_disagrees(tokens, type_flags, type_roles, token, end) << DETERMINER_NOUN
                )
        if main_clauses > 1:
            marks[end - 1] |= _is_run_on(tokens, facts, first, end) << RUN_ONS
        elif only_byte(tokens, end - 1) == _FULL_STOP and (
            not present & clauses.FINITE or _opens_root(tokens, first)
        ):
            marks[end - 1] |= _is_fragment(tokens, first, end) << FRAGMENTS


@functools.cache
def _shows_number(pack: Lists) -> int:
    return sum(morphology.FEATURES[feature] for (feature,) in pack.rows("agreement"))


def grammar_marks(batch: Batch) -> Array:
    marks = np.zeros(len(batch.tokens.form), np.uint8)
    facts, type_roles = batch.shared(clauses.clause_facts), batch.shared(roles.type_roles)
    _mark_grammar(batch.tokens, facts, batch.word_data.flags, type_roles, _shows_number(batch.pack), marks)
    return frozen(marks)


@GRAMMAR.filled_by
def _fill_grammar(batch: Batch, out: Array) -> None:
    tokens, marks = batch.tokens, grammar_marks(batch)
    counts = count_marks(marks, tokens)
    words, sentences = sizes(tokens.text_words), sizes(tokens.text_sentences)
    for column in (SUBJECT_VERB, DETERMINER_NOUN):
        out[:, column] = 1000 * counts[:, column] / words
    for column in (FRAGMENTS, RUN_ONS):
        out[:, column] = counts[:, column] / sentences
    found = np.bitwise_or.reduceat(marks | batch.shared(surface_marks), tokens.sentence_tokens[:-1])
    out[:, ERROR_FREE] = (
        np.diff(np.searchsorted(np.flatnonzero(found == 0), tokens.text_sentences)) / sentences
    )
