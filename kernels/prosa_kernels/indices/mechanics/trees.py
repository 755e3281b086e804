"""Errors that need a parse: agreement, fragments and run-ons."""

import functools

import numpy as np

from prosa_kernels.hints import prefetch
from prosa_kernels.indices import clauses, roles
from prosa_kernels.indices.clauses import is_in
from prosa_kernels.indices.declare import INCIDENCE, SHARE, TREES, Batch, Bundle, Pack
from prosa_kernels.indices.marking import SENTENCE, TOKEN, Marker
from prosa_kernels.indices.mechanics.agreement import determiner_disagrees, disagreeing_verb
from prosa_kernels.indices.mechanics.marks import (
    Suggestions,
    count_marks,
    only_byte,
    open_suggester,
    recased_tokens,
    sizes,
    with_bit,
    word_ends,
)
from prosa_kernels.indices.mechanics.run_ons import (
    WHOLE_MAIN,
    clause_links,
    is_run_on,
    may_run_on,
    run_on_signs,
)
from prosa_kernels.indices.mechanics.surface import surface_marks
from prosa_kernels.jit import Array, frozen, helper, kernel, wide
from prosa_kernels.model import morphology, relations, tags
from prosa_kernels.model.tokens import Tokens

# A column's number is also its bit in the marks.
GRAMMAR = Bundle(
    "mechanics",
    TREES,
    pack=("words", "roles", "clause_links", "agreement"),
    citation="Attali & Burstein 2006",
    differs="Rules over dependency trees, which report only clear cases.",
)
SUBJECT_VERB = GRAMMAR.add(
    "subject_verb_error_incidence",
    "Verbs that differ in number from the subject just before them (`he go`, `eles foi`), per 1,000 words.",
    INCIDENCE,
    marks=TOKEN,
)
DETERMINER_NOUN = GRAMMAR.add(
    "determiner_noun_error_incidence",
    "Determiners that differ in number or gender from their noun (`this things`, `os menino`), per 1,000 "
    "words.",
    INCIDENCE,
    marks=TOKEN,
)
FRAGMENTS = GRAMMAR.add(
    "fragment_ratio",
    "Share of sentences that end in a full stop and have no finite verb, or only a subordinate clause "
    "(`Because it rained.`).",
    SHARE,
    marks=SENTENCE,
)
RUN_ONS = GRAMMAR.add(
    "run_on_ratio",
    "Share of sentences in which two main clauses, each with a subject, are joined by a comma alone or by "
    "nothing. `So` joins them rightly; `however`, `therefore` and `then` do not.",
    SHARE,
    marks=SENTENCE,
)
ERROR_FREE = GRAMMAR.add(
    "error_free_sentence_ratio",
    "Share of sentences in which no check of this family finds an error.",
    SHARE,
    citation="Polio 1997",
    differs="Counts sentences, not T-units, and only the errors that these checks can find.",
    marks=SENTENCE,
)
WANTS_PLURAL = ERROR_FREE + 1  # A further bit, on a verb that disagrees.

_COMMA, _FULL_STOP = b",."
_AHEAD = 96  # tokens
# The signs of a token, after those of `run_on_signs`.
_MAIN, _FINITE, _SUBJECT, _DETERMINER = (1 << bit for bit in range(3, 7))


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


@helper
def _find_signs(tokens: Tokens, facts: Array, type_roles: Array, links: Array, signs: Array) -> None:
    """LLVM does the second loop for many tokens at once, and what follows then reads one byte for each."""
    for token in range(len(signs)):
        signs[token] = type_roles[tokens.form[token]] & roles.SEVERAL != 0
    for token in range(len(signs)):
        fact, relation = facts[token], tokens.relation[token]
        is_subject = (relation == relations.NSUBJ) | (relation == relations.NSUBJ_PASS)
        sign = run_on_signs(tokens, facts, links, token)
        sign |= _MAIN * (fact & clauses.MAIN != 0) | _FINITE * (fact & clauses.FINITE != 0)
        sign |= _SUBJECT * (is_subject & (fact & clauses.CONJUNCT == 0))
        is_several = (signs[token] != 0) & (not is_subject)
        signs[token] = sign | _DETERMINER * ((relation == relations.DET) | is_several)


@helper
def _prefetch_token(tokens: Tokens, token: int) -> None:
    """Start loading the columns that are read too seldom for the processor to see them coming."""
    prefetch(tokens.lemma, token)
    prefetch(tokens.morphology, token)
    prefetch(tokens.shape, token)
    prefetch(tokens.tag, token)


@kernel
def _mark_grammar(
    tokens: Tokens, facts: Array, type_flags: Array, type_roles: Array, links: Array, shows_number: int,
    signs: Array, subjects: Array, determiners: Array, marks: Array,
) -> None:  # fmt: skip
    """`subjects` and `determiners` are queues for the tokens of a sentence."""
    _find_signs(tokens, facts, type_roles, links, signs)
    for sentence in range(len(tokens.sentence_tokens) - 1):
        first, end = wide(tokens.sentence_tokens[sentence]), wide(tokens.sentence_tokens[sentence + 1])
        _prefetch_token(tokens, first + _AHEAD)
        _prefetch_token(tokens, end + _AHEAD - (end - first) // 2)
        once = twice = later = subject_count = determiner_count = 0
        for token in range(first, end):
            sign = wide(signs[token])
            once, twice, later = once | sign, twice | once & sign, later | sign & -(once & WHOLE_MAIN)
            subjects[subject_count] = determiners[determiner_count] = token
            subject_count += sign & _SUBJECT != 0
            determiner_count += sign & _DETERMINER != 0
        for token in subjects[:subject_count]:
            verb, number = disagreeing_verb(
                tokens, type_flags, type_roles, shows_number, wide(token), first, end
            )
            if number:
                marks[verb] |= 1 << SUBJECT_VERB | (number == morphology.PLURAL) << WANTS_PLURAL
        for token in determiners[:determiner_count]:
            if determiner_disagrees(tokens, type_flags, type_roles, wide(token), end):
                marks[token] |= 1 << DETERMINER_NOUN
        if may_run_on(once, later) and twice & _FINITE:
            marks[end - 1] |= is_run_on(tokens, facts, type_roles, links, first, end) << RUN_ONS
        lacks_clause = not once & _FINITE or _opens_root(tokens, first)
        if lacks_clause and not twice & _MAIN and only_byte(tokens, end - 1) == _FULL_STOP:
            marks[end - 1] |= _is_fragment(tokens, first, end) << FRAGMENTS


@functools.cache
def _shows_number(pack: Pack) -> int:
    rows = pack.rows("agreement", 1, list(morphology.FEATURES))
    return sum(morphology.FEATURES[feature] for (feature,) in rows)


def grammar_marks(batch: Batch) -> Array:
    marks = np.zeros(len(batch.tokens.form), np.uint8)
    facts, type_roles = batch.shared(clauses.clause_facts), batch.shared(roles.type_roles)
    tokens, flags = batch.shared(recased_tokens), batch.word_data.flags
    subjects, determiners = np.empty((2, len(marks)), np.int32)
    scratch = np.empty_like(marks), subjects, determiners
    _mark_grammar(
        tokens, facts, flags, type_roles, clause_links(batch), _shows_number(batch.pack), *scratch, marks
    )
    return frozen(marks)


def _clean_sentences(batch: Batch) -> Array:
    marks = batch.shared(grammar_marks) | batch.shared(surface_marks)
    return np.flatnonzero(np.bitwise_or.reduceat(marks, batch.tokens.sentence_tokens[:-1]) == 0)


@GRAMMAR.filled_by
def _fill_grammar(batch: Batch, out: Array) -> None:
    tokens, marks = batch.tokens, batch.shared(grammar_marks)
    counts = count_marks(marks, tokens)
    words, sentences = sizes(tokens.text_words), sizes(tokens.text_sentences)
    for column in (SUBJECT_VERB, DETERMINER_NOUN):
        out[:, column] = 1000 * counts[:, column] / words
    for column in (FRAGMENTS, RUN_ONS):
        out[:, column] = counts[:, column] / sentences
    out[:, ERROR_FREE] = np.diff(np.searchsorted(_clean_sentences(batch), tokens.text_sentences)) / sentences


def verb_suggestions(batch: Batch, marker: Marker, verbs: Array) -> Suggestions:
    """The form of each disagreeing verb that its subject asks for."""
    if not (suggester := open_suggester(batch, marker)):
        return None
    plural = batch.shared(grammar_marks)[verbs] >> WANTS_PLURAL & 1
    return suggester.rewritten(
        [("{1:singular_verb}", "{1:plural_verb}")[each] for each in plural],
        verbs,
        word_ends(batch.tokens, verbs),
    )


@GRAMMAR.marked_by
def _list_grammar(batch: Batch, marker: Marker) -> None:
    tokens, marks = batch.tokens, batch.shared(grammar_marks)
    verbs, determiners = with_bit(marks, SUBJECT_VERB), with_bit(marks, DETERMINER_NOUN)
    marker.add(SUBJECT_VERB, verbs, word_ends(tokens, verbs), verb_suggestions(batch, marker, verbs))
    marker.add(DETERMINER_NOUN, determiners, tokens.head[determiners])
    for kind in (FRAGMENTS, RUN_ONS):
        marker.add(kind, np.searchsorted(tokens.sentence_tokens, with_bit(marks, kind), "right") - 1)
    marker.add(ERROR_FREE, _clean_sentences(batch))
