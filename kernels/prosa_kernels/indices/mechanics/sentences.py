"""Errors that need a parse: agreement, fragments and run-ons."""

import functools

import numpy as np

from prosa_kernels.indices import clauses, roles
from prosa_kernels.indices.clauses import bit_set, is_in
from prosa_kernels.indices.declare import INCIDENCE, SHARE, TREES, Batch, Block, Lists
from prosa_kernels.indices.mechanics.marks import count_marks, sizes
from prosa_kernels.indices.mechanics.surface import surface_marks
from prosa_kernels.jit import Array, frozen, helper, kernel
from prosa_kernels.model import morphology, relations, shapes, tags
from prosa_kernels.model.morphology import PLURAL, SINGULAR
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import WELL_SPELLED
from prosa_kernels.spans import unsigned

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

_NUMBER = SINGULAR | PLURAL
_GENDER = morphology.MASCULINE | morphology.FEMININE
_REACH = 3  # How many tokens from a subject or determiner its partner is trusted to be.
_BEFORE_NOUN = bit_set(tags.ADJ, tags.ADV, tags.DET)
_BEFORE_VERB = bit_set(tags.ADJ, tags.ADV, tags.PART)
_COMMA, _FULL_STOP = b",."


@helper
def _noun_number(tokens: Tokens, type_roles: Array, token: int) -> int:
    """SINGULAR, PLURAL, or 0 where a noun may agree either way."""
    either = (
        type_roles[unsigned(tokens.form[token])] | type_roles[unsigned(tokens.lemma[token])]
    ) & roles.EITHER_NUMBER
    return 0 if either or tokens.tag[token] != tags.NOUN else tokens.morphology[token] & _NUMBER


@helper
def _verb_number(tokens: Tokens, type_roles: Array, shows_number: int, verb: int) -> int:
    """The number of the third-person subject that a verb's form asks for, or 0."""
    role, features = type_roles[tokens.form[verb]], tokens.morphology[verb]
    if role & (roles.SINGULAR_VERB | roles.PLURAL_VERB):
        return SINGULAR if role & roles.SINGULAR_VERB else PLURAL
    if not features & shows_number or features & morphology.SUBJUNCTIVE:
        return 0
    # A tagger takes the number of "go" from its subject, but a bare lemma is never the third singular.
    return PLURAL if tokens.form[verb] == tokens.lemma[verb] else features & _NUMBER


@helper
def _subject_disagrees(tokens: Tokens, type_roles: Array, shows_number: int, subject: int, end: int) -> bool:
    role, head = type_roles[tokens.form[subject]], tokens.head[subject]
    number = _noun_number(tokens, type_roles, subject)
    if role & roles.PERSONAL and tokens.tag[subject] == tags.PRON:
        number = SINGULAR * (role & roles.THIRD_SINGULAR != 0)
        number |= PLURAL * (role & (roles.FIRST_PLURAL | roles.THIRD_PLURAL) != 0)
    verb = subject + 1
    while verb < min(end - 1, subject + _REACH) and is_in(_BEFORE_VERB, tokens.tag[verb]):
        verb += 1
    if not number or verb == end or tokens.shape[verb] & shapes.CONTINUES_WORD:
        return False
    if verb != head and not (
        tokens.head[verb] == head and is_in(clauses.HELPING_VERBS, tokens.relation[verb])
    ):
        return False
    return _verb_number(tokens, type_roles, shows_number, verb) == _NUMBER - number


@helper
def _determiner_disagrees(tokens: Tokens, type_flags: Array, type_roles: Array, token: int) -> bool:
    noun, role, features = (
        tokens.head[token],
        type_roles[unsigned(tokens.form[token])],
        tokens.morphology[token],
    )
    if not token < noun <= token + _REACH or not type_flags[tokens.form[noun]] & WELL_SPELLED:
        return False
    for between in range(token + 1, noun):
        if not is_in(_BEFORE_NOUN, tokens.tag[between]) or type_roles[tokens.form[between]] & roles.SEVERAL:
            return False  # "a few days"
    features *= tokens.tag[token] == tags.DET
    number = SINGULAR if role & roles.ONE else PLURAL if role & roles.SEVERAL else features & _NUMBER
    own = _noun_number(tokens, type_roles, noun)
    if not own or tokens.shape[noun] & (shapes.CAPITALISED | shapes.ABBREVIATION):
        return False
    gender, own_gender = features & _GENDER, tokens.morphology[noun] & _GENDER
    return number == _NUMBER - own or (gender != 0 and gender == _GENDER - own_gender and own_gender != 0)


@helper
def _first_byte(tokens: Tokens, token: int) -> int:
    return tokens.types.text[tokens.types.offsets[tokens.form[token]]]


@helper
def _is_run_on(tokens: Tokens, facts: Array, first: int, end: int) -> bool:
    """Whether a main clause follows another with no conjunction, no mark but commas, and no list to end."""
    is_open = is_spliced = False
    for token in range(first, end):
        fact = facts[token]
        if tokens.tag[token] == tags.PUNCT and _first_byte(tokens, token) != _COMMA:
            is_open &= tokens.shape[token] & shapes.CONTINUES_WORD != 0
        elif fact & clauses.MAIN:
            is_whole = fact & clauses.FINITE != 0 and fact & clauses.SUBJECT != 0
            if fact & clauses.COORDINATOR:
                is_spliced &= tokens.relation[token] != relations.CONJ
            else:
                is_spliced |= is_open and is_whole
            is_open = is_whole
    return is_spliced


@kernel
def _mark_grammar(
    tokens: Tokens, facts: Array, type_flags: Array, type_roles: Array, shows_number: int, marks: Array
) -> None:
    for sentence in range(len(tokens.sentence_tokens) - 1):
        first, end = tokens.sentence_tokens[sentence], tokens.sentence_tokens[sentence + 1]
        features = main_clauses = 0
        for token in range(first, end):
            relation = tokens.relation[token]
            features |= tokens.morphology[token]
            main_clauses += facts[token] & clauses.MAIN != 0
            if relation == relations.NSUBJ or relation == relations.NSUBJ_PASS:
                if not facts[token] & clauses.CONJUNCT:
                    marks[token] = (
                        _subject_disagrees(tokens, type_roles, shows_number, token, end) << SUBJECT_VERB
                    )
            elif relation == relations.DET or type_roles[unsigned(tokens.form[token])] & roles.SEVERAL:
                marks[token] = _determiner_disagrees(tokens, type_flags, type_roles, token) << DETERMINER_NOUN
        if _first_byte(tokens, end - 1) == _FULL_STOP:
            governor = tokens.head[first]
            is_subordinate = tokens.tag[first] == tags.SCONJ and tokens.head[governor] == governor
            is_subordinate &= main_clauses == 1 and facts[governor] & clauses.FINITE != 0
            marks[end - 1] |= (is_subordinate or not features & morphology.FINITE) << FRAGMENTS
        if main_clauses > 1:
            marks[end - 1] |= _is_run_on(tokens, facts, first, end) << RUN_ONS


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
