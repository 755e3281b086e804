"""Whether a subject agrees with its verb, and a determiner with its noun.

Nearly all do, and are let go by one branch: the tests before it are written to need none.
"""

from prosa_kernels.hints import either
from prosa_kernels.indices import clauses, roles
from prosa_kernels.indices.clauses import bit_set, is_in
from prosa_kernels.jit import Array, helper, wide
from prosa_kernels.model import morphology, relations, shapes, tags
from prosa_kernels.model.morphology import PLURAL, SINGULAR
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import WELL_SPELLED

_NUMBER = SINGULAR | PLURAL
_GENDER = morphology.MASCULINE | morphology.FEMININE
_PLURAL_ENDING = ord("s")
_REACH = 3  # How many tokens from a subject or determiner its partner is trusted to be.
_BEFORE_NOUN = bit_set(tags.ADJ, tags.ADV, tags.DET)
_BEFORE_VERB = bit_set(tags.ADJ, tags.ADV, tags.PART)
_IN_NOUN_PHRASE = bit_set(relations.DET, relations.AMOD, relations.NMOD_POSS, relations.COMPOUND)


@helper
def _noun_number(tokens: Tokens, type_flags: Array, type_roles: Array, token: int) -> int:
    """SINGULAR or PLURAL, where the tagger and the form of a known common noun agree on it; else 0."""
    form, lemma, features = tokens.form[token], tokens.lemma[token], tokens.morphology[token]
    is_known = (tokens.tag[token] == tags.NOUN) & (type_flags[form] & WELL_SPELLED != 0)
    is_known &= (type_roles[form] | type_roles[lemma]) & roles.EITHER_NUMBER == 0
    is_inflected = (form != lemma) | (type_roles[form] & roles.SEVERAL != 0)
    # The tagger may go by the article in "os menino". But nouns that have a gender show their plural too.
    last = tokens.types.text[max(tokens.types.offsets[form + 1] - 1, 0)]
    has_no_ending = (features & _GENDER != 0) & (last != _PLURAL_ENDING)
    number = either(is_inflected, features & PLURAL, either(has_no_ending, SINGULAR, features & SINGULAR))
    return either(is_known, number, 0)


@helper
def _verb_number(tokens: Tokens, type_roles: Array, shows_number: int, verb: int) -> int:
    """The number of the third-person subject that a verb's form asks for, or 0."""
    role, features = type_roles[tokens.form[verb]], tokens.morphology[verb]
    # A tagger takes the number of "go" from its subject, but a bare lemma is never the third singular.
    number = either(tokens.form[verb] == tokens.lemma[verb], PLURAL, features & _NUMBER)
    number = either(features & shows_number != 0, number, 0)
    number = either(role & roles.PLURAL_VERB != 0, PLURAL, number)
    number = either(role & roles.SINGULAR_VERB != 0, SINGULAR, number)
    return either(features & morphology.SUBJUNCTIVE != 0, 0, number)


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
def disagreeing_verb(
    tokens: Tokens,
    type_flags: Array,
    type_roles: Array,
    shows_number: int,
    subject: int,
    first: int,
    end: int,
) -> tuple[int, int]:
    """The subject's verb and the number that it should have; that is 0 if they agree."""
    role, head = type_roles[tokens.form[subject]], tokens.head[subject]
    personal = SINGULAR * (role & roles.THIRD_SINGULAR != 0)
    personal |= PLURAL * (role & (roles.FIRST_PLURAL | roles.THIRD_PLURAL) != 0)
    is_personal = (role & roles.PERSONAL != 0) & (tokens.tag[subject] == tags.PRON)
    number = either(is_personal, personal, _noun_number(tokens, type_flags, type_roles, subject))
    verb = min(subject + 1, end - 1)
    for _ in range(_REACH - 1):
        verb += (verb < end - 1) & is_in(_BEFORE_VERB, tokens.tag[verb])
    wanted = either((number != 0) & (verb > subject), _NUMBER - number, -1)
    if _verb_number(tokens, type_roles, shows_number, verb) != wanted:
        return verb, 0
    if verb != head:
        if tokens.head[verb] != head or not is_in(clauses.HELPING_VERBS, tokens.relation[verb]):
            return verb, 0
        if tokens.tag[subject] == tokens.tag[head] == tags.NOUN and not tokens.morphology[head] & number:
            return verb, 0  # A copula may agree with its predicate: "o ideal são ciclovias".
    return verb, number * _is_whole_subject(tokens, subject, first)


@helper
def determiner_disagrees(tokens: Tokens, type_flags: Array, type_roles: Array, token: int, end: int) -> bool:
    noun, role = wide(tokens.head[token]), type_roles[tokens.form[token]]
    features = tokens.morphology[token] * (tokens.tag[token] == tags.DET)
    number = either(role & roles.SEVERAL != 0, PLURAL, features & _NUMBER)
    number = either(role & roles.ONE != 0, SINGULAR, number)
    is_judged = (number != 0) & (tokens.tag[token] != tags.NOUN) & (token < noun) & (noun <= token + _REACH)
    own = either(is_judged, _noun_number(tokens, type_flags, type_roles, noun), 0)
    has_two_genders = (features | tokens.morphology[noun]) & _GENDER == _GENDER
    if either(has_two_genders | (number != own), own, 0) == 0:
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
