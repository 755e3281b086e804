"""Parts of speech, verb forms, pronouns and modals."""

from typing import Any

import numpy as np

from prosa_kernels.indices import roles
from prosa_kernels.indices.citations import COH_METRIX_PORT, EDUCATION_STUDY
from prosa_kernels.indices.declare import INCIDENCE, SHARE, TAGS, Batch, Bundle
from prosa_kernels.indices.marking import (
    TOKEN,
    WORD,
    Counted,
    Log,
    Place,
    mark,
)
from prosa_kernels.jit import Array, helper, kernel, span
from prosa_kernels.model import morphology, tags
from prosa_kernels.model.shapes import CONTINUES_WORD
from prosa_kernels.model.tokens import Tokens

_UD = "de Marneffe, Manning, Nivre & Zeman 2021"
_BIBER = "Biber 1988"
_PAST = morphology.PAST | morphology.IMPERFECT | morphology.PLUPERFECT
_TENSE = _PAST | morphology.PRESENT | morphology.FUTURE
_TAG_COUNT = len(tags.NAMES)

CLASSES = Bundle("word_classes", TAGS, differs="Universal Dependencies tags.")
#: For each tag, the kind of mark of a word that has it, and that of a token.
_WORDS_OF, _TOKENS_OF = (
    np.array([CLASSES.kind(name, place) for name in tags.NAMES]) for place in (WORD, TOKEN)
)


def _words_of(*counted: int) -> Counted:
    return Counted(tuple(_WORDS_OF[list(counted)].tolist()))


def _tag(
    name: str,
    marks: Counted | Place | int,
    what: str,
    corresponds: str = "",
    row: int = 0,
    differs: str | None = None,
) -> int:
    return CLASSES.add(
        f"{name}_incidence",
        f"{what} per 1,000 words.",
        INCIDENCE,
        corresponds,
        education=(row,) if row else (),
        citation=None if corresponds else _UD,
        differs=differs if corresponds else "",
        marks=marks,
    )


def _function_tag(tag: int, name: str, *described: Any) -> tuple[int, int]:
    return tag, _tag(name, int(_TOKENS_OF[tag]), *described)


NOUNS = _tag("noun", _words_of(tags.NOUN, tags.PROPN), "Nouns, common and proper,", "Coh-Metrix WRDNOUN", 6)
PROPER_NOUNS = _tag("proper_noun", _words_of(tags.PROPN), "Proper nouns")
VERBS = _tag(
    "verb",
    _words_of(tags.VERB),
    "Lexical verbs",
    "Coh-Metrix WRDVERB",
    5,
    "Auxiliaries and copulas are counted apart.",
)
ADJECTIVES = _tag(
    "adjective",
    _words_of(tags.ADJ),
    "Adjectives",
    "Coh-Metrix WRDADJ",
    7,
    "Universal Dependencies tags, which find about a tenth more than Coh-Metrix.",
)
ADVERBS = _tag("adverb", _words_of(tags.ADV), "Adverbs", "Coh-Metrix WRDADV", 8)
CONTENT_WORDS = CLASSES.add(
    "content_word_incidence",
    "Nouns, proper nouns, lexical verbs, adjectives and adverbs per 1,000 words: lexical density.",
    INCIDENCE,
    education=(10,),
    citation=COH_METRIX_PORT,
    marks=_words_of(tags.NOUN, tags.PROPN, tags.VERB, tags.ADJ, tags.ADV),
)
PRONOUNS = _tag(
    "pronoun",
    int(_TOKENS_OF[tags.PRON]),
    "Pronouns of every kind",
    "Coh-Metrix WRDPRO",
    9,
    "Includes relative, demonstrative and indefinite pronouns, so it is about 1.7 times Coh-Metrix's "
    "values. `personal_pronoun_incidence` is closer to them.",
)
#: Function words are counted by token, so "I'm" has a pronoun and an auxiliary.
_FUNCTION_COLUMNS = (
    (tags.PRON, PRONOUNS),
    _function_tag(tags.AUX, "auxiliary", "Auxiliary verbs and copulas"),
    _function_tag(tags.DET, "determiner", "Determiners"),
    _function_tag(tags.ADP, "preposition", "Prepositions and verb particles"),
    _function_tag(
        tags.SCONJ, "subordinator", "Words that introduce a clause (SCONJ), prepositions among them,"
    ),
    _function_tag(tags.NUM, "numeral", "Numerals"),
    _function_tag(tags.PART, "particle", "Particles, such as `not`, infinitival `to` and possessive `'s`,"),
    _function_tag(tags.INTJ, "interjection", "Interjections"),
    _function_tag(tags.PUNCT, "punctuation", "Punctuation marks outside words"),
    _function_tag(tags.SYM, "symbol", "Symbols"),
    _function_tag(tags.X, "unclassified_word", "Foreign and unanalysable words (X)"),
)
DEFINITE_ARTICLES = _tag("definite_article", TOKEN, "Definite articles")
DEMONSTRATIVES = _tag("demonstrative", TOKEN, "Demonstrative determiners and pronouns")

VERB_FORMS = Bundle("word_classes", TAGS, citation=EDUCATION_STUDY)
_VERBS, _FINITE_VERBS = (
    VERB_FORMS.kind("verbs and auxiliaries", TOKEN),
    VERB_FORMS.kind("finite verbs", TOKEN),
)
_OF_VERBS, _OF_FINITE = Counted(TOKEN, per=_VERBS), Counted(TOKEN, per=_FINITE_VERBS)
GERUNDS = VERB_FORMS.add(
    "gerund_ratio",
    "Share of verbs, auxiliaries included, in the -ing or -ndo form.",
    SHARE,
    education=(55,),
    differs="English present participles count as gerunds, as their Portuguese counterparts do.",
    marks=_OF_VERBS,
)
PARTICIPLES = VERB_FORMS.add(
    "participle_ratio",
    "Share of verbs that are past participles.",
    SHARE,
    education=(56,),
    marks=_OF_VERBS,
)
INFINITIVES = VERB_FORMS.add(
    "infinitive_ratio",
    "Share of verbs that are infinitives, bare ones included.",
    SHARE,
    education=(57,),
    marks=_OF_VERBS,
)
NONFINITE = VERB_FORMS.add(
    "nonfinite_verb_incidence",
    "Gerunds, participles and infinitives per 1,000 words.",
    INCIDENCE,
    education=(58,),
    differs="Per 1,000 words, not per word.",
    marks=Counted((GERUNDS, PARTICIPLES, INFINITIVES)),
)
PRESENT_TENSE = VERB_FORMS.add(
    "present_tense_ratio",
    "Share of finite verbs in the present tense.",
    SHARE,
    citation=_BIBER,
    marks=_OF_FINITE,
)
PAST_TENSE = VERB_FORMS.add(
    "past_tense_ratio",
    "Share of finite verbs in a past tense: preterite, imperfect or pluperfect.",
    SHARE,
    citation=_BIBER,
    marks=_OF_FINITE,
)
SUBJUNCTIVES = VERB_FORMS.add(
    "subjunctive_ratio",
    "Share of finite verbs in the subjunctive.",
    SHARE,
    citation=_UD,
    optional=True,
    marks=_OF_FINITE,
)
CONDITIONALS = VERB_FORMS.add(
    "conditional_ratio",
    "Share of finite verbs in the conditional.",
    SHARE,
    citation=_UD,
    optional=True,
    marks=_OF_FINITE,
)


@helper
def is_verb(tag: int) -> bool:
    return (tag == tags.VERB) | (tag == tags.AUX)


@kernel
def _classes(tokens: Tokens, by_word: Array, by_token: Array, out: Array, log: Log) -> None:
    """Count the tags of words and of tokens, with `by_word` and `by_token` as scratch space."""
    for text in range(len(out)):
        for tag in range(_TAG_COUNT):
            by_word[tag] = by_token[tag] = 0
        definite = demonstrative = 0
        for word in span(tokens.text_words, text):
            tag = tokens.tag[tokens.word_head[word]]
            by_word[tag] += mark(log, _WORDS_OF[tag], word, 1)
        for token in span(tokens.text_tokens, text):
            tag, features = tokens.tag[token], tokens.morphology[token]
            counts = (tag != tags.PUNCT) | (tokens.shape[token] & CONTINUES_WORD == 0)
            by_token[tag] += mark(log, _TOKENS_OF[tag], token, counts)
            definite += mark(
                log, DEFINITE_ARTICLES, token, (tag == tags.DET) & (features & morphology.DEFINITE != 0)
            )
            demonstrative += mark(
                log, DEMONSTRATIVES, token, (tag != tags.ADV) & (features & morphology.DEMONSTRATIVE != 0)
            )
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        nouns = by_word[tags.NOUN] + by_word[tags.PROPN]
        content = nouns + by_word[tags.VERB] + by_word[tags.ADJ] + by_word[tags.ADV]
        out[text, NOUNS] = 1000 * nouns / words
        out[text, PROPER_NOUNS] = 1000 * by_word[tags.PROPN] / words
        out[text, VERBS] = 1000 * by_word[tags.VERB] / words
        out[text, ADJECTIVES] = 1000 * by_word[tags.ADJ] / words
        out[text, ADVERBS] = 1000 * by_word[tags.ADV] / words
        out[text, CONTENT_WORDS] = 1000 * content / words
        out[text, DEFINITE_ARTICLES] = 1000 * definite / words
        out[text, DEMONSTRATIVES] = 1000 * demonstrative / words
        for function_tag, column in _FUNCTION_COLUMNS:
            out[text, column] = 1000 * by_token[function_tag] / words


@CLASSES.counted_by
def _fill_classes(batch: Batch, out: Array, log: Log) -> None:
    _classes(batch.tokens, np.empty(_TAG_COUNT, np.int64), np.empty(_TAG_COUNT, np.int64), out, log)


@kernel
def _verb_forms(tokens: Tokens, out: Array, log: Log) -> None:
    for text in range(len(out)):
        verbs = gerunds = participles = infinitives = finite = present = past = subjunctive = conditional = 0
        for token in span(tokens.text_tokens, text):
            verb = is_verb(tokens.tag[token])
            features = tokens.morphology[token] * verb
            participle = features & morphology.PARTICIPLE != 0
            gerund = (features & morphology.GERUND != 0) | participle & (features & morphology.PRESENT != 0)
            verbs += mark(log, _VERBS, token, verb)
            gerunds += mark(log, GERUNDS, token, gerund)
            participles += mark(log, PARTICIPLES, token, participle & ~gerund)
            infinitives += mark(log, INFINITIVES, token, features & morphology.INFINITIVE != 0)
            features *= features & morphology.FINITE != 0
            finite += mark(log, _FINITE_VERBS, token, features != 0)
            present += mark(log, PRESENT_TENSE, token, features & morphology.PRESENT != 0)
            # Bosque gives no tense to the plural that preterite and pluperfect share: "foram".
            tenseless = features & (_TENSE | morphology.INDICATIVE) == morphology.INDICATIVE
            past += mark(log, PAST_TENSE, token, (features & _PAST != 0) | tenseless)
            subjunctive += mark(log, SUBJUNCTIVES, token, features & morphology.SUBJUNCTIVE != 0)
            conditional += mark(log, CONDITIONALS, token, features & morphology.CONDITIONAL != 0)
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        out[text, GERUNDS] = gerunds / verbs
        out[text, PARTICIPLES] = participles / verbs
        out[text, INFINITIVES] = infinitives / verbs
        out[text, NONFINITE] = 1000 * (gerunds + participles + infinitives) / words
        out[text, PRESENT_TENSE] = present / finite
        out[text, PAST_TENSE] = past / finite
        out[text, SUBJUNCTIVES] = subjunctive / finite
        out[text, CONDITIONALS] = conditional / finite


@VERB_FORMS.counted_by
def _fill_verb_forms(batch: Batch, out: Array, log: Log) -> None:
    _verb_forms(batch.tokens, out, log)


LISTED = Bundle("word_classes", TAGS, pack=("roles",))
PERSONAL_PRONOUNS = LISTED.add(
    "personal_pronoun_incidence",
    "Subject, object and reflexive personal pronouns per 1,000 words. Portuguese `se` is not counted.",
    INCIDENCE,
    education=(32, 64),
    citation=COH_METRIX_PORT,
    marks=TOKEN,
)
POSSESSIVES = LISTED.add(
    "possessive_pronoun_incidence",
    "Possessive pronouns and determiners per 1,000 words.",
    INCIDENCE,
    education=(65,),
    citation=EDUCATION_STUDY,
    differs="Per 1,000 words, not per word.",
    marks=TOKEN,
)


def _person(name: str, corresponds: str, note: str = "", differs: str = "") -> int:
    definition = f"Personal and possessive pronouns of the {name.replace('_', ' ')} per 1,000 words. {note}"
    differs = f"{differs} Counts the pronoun in `we’re`, which Coh-Metrix misses before a curly apostrophe."
    return LISTED.add(
        f"{name}_incidence",
        definition.strip(),
        INCIDENCE,
        f"Coh-Metrix {corresponds}",
        differs=differs.strip(),
        marks=TOKEN,
    )


_SEU = "Portuguese `seu`, which does not show its owner's number, is not counted."
FIRST_SINGULAR = _person("first_person_singular", "WRDPRP1s")
FIRST_PLURAL = _person("first_person_plural", "WRDPRP1p")
SECOND_PERSON = _person("second_person", "WRDPRP2", "Portuguese `você` is one.")
THIRD_SINGULAR = _person(
    "third_person_singular",
    "WRDPRP3s",
    _SEU,
    "Counts `it` and `its`, which Coh-Metrix does not, so it is over twice as high.",
)
THIRD_PLURAL = _person("third_person_plural", "WRDPRP3p", _SEU)
MODALS = LISTED.add(
    "modal_incidence",
    "Modal verbs per 1,000 words; in Portuguese, `poder` and `dever`.",
    INCIDENCE,
    citation=_BIBER,
    marks=TOKEN,
)
FUTURES = LISTED.add(
    "future_incidence",
    "Verbs in the future indicative, and the auxiliaries `will`, `shall` and `ir`, per 1,000 words.",
    INCIDENCE,
    citation=_UD,
    marks=TOKEN,
)


@kernel
def _listed(tokens: Tokens, type_roles: Array, pronouns: Array, out: Array, log: Log) -> None:
    simple_future = morphology.FUTURE | morphology.INDICATIVE
    for text in range(len(out)):
        personal = possessive = singular = plural = second = third = third_plural = modals = futures = 0
        for token in span(tokens.text_tokens, text):
            tag, features, role = (
                tokens.tag[token],
                tokens.morphology[token],
                type_roles[tokens.form[token]],
            )
            pronoun = pronouns[token]
            personal += mark(log, PERSONAL_PRONOUNS, token, pronoun & roles.PERSONAL != 0)
            possessive += mark(log, POSSESSIVES, token, pronoun & roles.POSSESSIVE != 0)
            singular += mark(log, FIRST_SINGULAR, token, pronoun & roles.FIRST_SINGULAR != 0)
            plural += mark(log, FIRST_PLURAL, token, pronoun & roles.FIRST_PLURAL != 0)
            second += mark(log, SECOND_PERSON, token, pronoun & roles.SECOND_PERSON != 0)
            third += mark(log, THIRD_SINGULAR, token, pronoun & roles.THIRD_SINGULAR != 0)
            third_plural += mark(log, THIRD_PLURAL, token, pronoun & roles.THIRD_PLURAL != 0)
            modals += mark(
                log, MODALS, token, is_verb(tag) & (type_roles[tokens.lemma[token]] & roles.MODAL != 0)
            )
            forms_future = (tag == tags.AUX) & (role & roles.FUTURE != 0)
            futures += mark(log, FUTURES, token, (features & simple_future == simple_future) | forms_future)
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        out[text, PERSONAL_PRONOUNS] = 1000 * personal / words
        out[text, POSSESSIVES] = 1000 * possessive / words
        out[text, FIRST_SINGULAR] = 1000 * singular / words
        out[text, FIRST_PLURAL] = 1000 * plural / words
        out[text, SECOND_PERSON] = 1000 * second / words
        out[text, THIRD_SINGULAR] = 1000 * third / words
        out[text, THIRD_PLURAL] = 1000 * third_plural / words
        out[text, MODALS] = 1000 * modals / words
        out[text, FUTURES] = 1000 * futures / words


@LISTED.counted_by
def _fill_listed(batch: Batch, out: Array, log: Log) -> None:
    _listed(batch.tokens, batch.shared(roles.type_roles), batch.shared(roles.token_pronouns), out, log)
