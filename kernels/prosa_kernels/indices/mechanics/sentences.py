"""Errors that need a parse: agreement, fragments and run-ons."""

import functools

import numpy as np

from prosa_kernels.indices import clauses, roles
from prosa_kernels.indices.clauses import bit_set, is_in
from prosa_kernels.indices.declare import INCIDENCE, SHARE, TREES, Batch, Block, Lists
from prosa_kernels.indices.mechanics.marks import count_marks, only_byte, sizes
from prosa_kernels.indices.mechanics.surface import surface_marks
from prosa_kernels.jit import Array, frozen, helper, kernel, wide
from prosa_kernels.model import morphology, relations, shapes, tags
from prosa_kernels.model.morphology import PLURAL, SINGULAR
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import WELL_SPELLED
from prosa_kernels.spans import span, unsigned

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
_IN_NOUN_PHRASE = bit_set(relations.DET, relations.AMOD, relations.NMOD_POSS, relations.COMPOUND)
_CONJUNCTIONS = bit_set(tags.CCONJ, tags.SCONJ)
_COMMA, _FULL_STOP = b",."


@helper
def _noun_number(tokens: Tokens, type_flags: Array, type_roles: Array, token: int) -> int:
    """SINGULAR or PLURAL, where the tagger and the form of a known common noun agree on it; else 0."""
    form, lemma, features = tokens.form[token], tokens.lemma[token], tokens.morphology[token]
    if tokens.tag[token] != tags.NOUN or not type_flags[form] & WELL_SPELLED:
        return 0
    if (type_roles[form] | type_roles[lemma]) & roles.EITHER_NUMBER:
        return 0
    return features & (SINGULAR if form == lemma else PLURAL)


@helper
def _verb_number(tokens: Tokens, type_roles: Array, shows_number: int, verb: int) -> int:
    """The number of the third-person subject that a verb's form asks for, or 0."""
    role, features = type_roles[tokens.form[verb]], tokens.morphology[verb]
    if features & morphology.SUBJUNCTIVE:
        return 0
    if role & (roles.SINGULAR_VERB | roles.PLURAL_VERB):
        return SINGULAR if role & roles.SINGULAR_VERB else PLURAL
    if not features & shows_number:
        return 0
    # A tagger takes the number of "go" from its subject, but a bare lemma is never the third singular.
    return PLURAL if tokens.form[verb] == tokens.lemma[verb] else features & _NUMBER


@helper
def _is_whole_subject(tokens: Tokens, subject: int, first: int) -> bool:
    """False where it may be the tail of a longer one: "alone with their thoughts was", "he and she are"."""
    before = subject - 1
    while before >= max(first, subject - _REACH) and is_in(_IN_NOUN_PHRASE, tokens.relation[before]):
        before -= 1
    if before < first:
        return True
    tag = tokens.tag[before]
    if tag == tags.CCONJ:
        return before == first or tokens.tag[before - 1] == tags.PUNCT
    return tag != tags.ADP and tag != tags.NUM and (tag != tags.VERB or tokens.tag[subject] == tags.PRON)


@helper
def _subject_disagrees(
    tokens: Tokens,
    type_flags: Array,
    type_roles: Array,
    shows_number: int,
    subject: int,
    first: int,
    end: int,
) -> bool:
    role, head = type_roles[tokens.form[subject]], tokens.head[subject]
    number = _noun_number(tokens, type_flags, type_roles, subject)
    if role & roles.PERSONAL and tokens.tag[subject] == tags.PRON:
        number = SINGULAR * (role & roles.THIRD_SINGULAR != 0)
        number |= PLURAL * (role & (roles.FIRST_PLURAL | roles.THIRD_PLURAL) != 0)
    verb = subject + 1
    while verb < min(end - 1, subject + _REACH) and is_in(_BEFORE_VERB, tokens.tag[verb]):
        verb += 1
    if not number or verb == end or _verb_number(tokens, type_roles, shows_number, verb) != _NUMBER - number:
        return False
    if verb != head:
        if tokens.head[verb] != head or not is_in(clauses.HELPING_VERBS, tokens.relation[verb]):
            return False
        if tokens.tag[subject] == tokens.tag[head] == tags.NOUN and not tokens.morphology[head] & number:
            return False  # A copula may agree with its predicate: "o ideal são ciclovias".
    return _is_whole_subject(tokens, subject, first)


@helper
def _determiner_disagrees(tokens: Tokens, type_flags: Array, type_roles: Array, token: int, end: int) -> bool:
    noun, role = wide(tokens.head[token]), type_roles[tokens.form[token]]
    features = tokens.morphology[token] * (tokens.tag[token] == tags.DET)
    number = SINGULAR if role & roles.ONE else PLURAL if role & roles.SEVERAL else features & _NUMBER
    if not number or not token < noun <= token + _REACH:
        return False
    own = _noun_number(tokens, type_flags, type_roles, noun)
    genders = (features & _GENDER) | (tokens.morphology[noun] & _GENDER)
    if not own or (number == own and genders != _GENDER):
        return False
    if role & roles.EITHER_NUMBER and not tokens.shape[token] & shapes.CONTINUES_WORD:
        return False
    for between in range(token + 1, noun):
        if not is_in(_BEFORE_NOUN, tokens.tag[between]) or type_roles[tokens.form[between]] & roles.SEVERAL:
            return False  # "a few days"
    if noun + 1 < end and (
        tokens.tag[noun + 1] == tags.NOUN or tokens.shape[noun + 1] & shapes.CONTINUES_WORD
    ):
        return False  # "those body wash bottles", "a children's home"
    return tokens.shape[noun] & (shapes.CAPITALISED | shapes.ABBREVIATION | shapes.HAS_DIGIT) == 0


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
                    is_wrong = _subject_disagrees(
                        tokens, type_flags, type_roles, shows_number, token, first, end
                    )
                    marks[token] = is_wrong << SUBJECT_VERB
            elif relation == relations.DET or type_roles[unsigned(tokens.form[token])] & roles.SEVERAL:
                marks[token] = (
                    _determiner_disagrees(tokens, type_flags, type_roles, token, end) << DETERMINER_NOUN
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
