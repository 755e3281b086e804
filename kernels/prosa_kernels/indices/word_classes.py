"""Parts of speech, verb forms, pronouns and modals."""

import numpy as np

from prosa_kernels.indices import roles
from prosa_kernels.indices.citations import COH_METRIX_PORT, EDUCATION_STUDY
from prosa_kernels.indices.declare import INCIDENCE, SHARE, TAGS, Batch, Bundle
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


def _tag(name: str, what: str, corresponds: str = "", row: int = 0, differs: str | None = None) -> int:
    return CLASSES.add(
        f"{name}_incidence",
        f"{what} per 1,000 words.",
        INCIDENCE,
        corresponds,
        education=(row,) if row else (),
        citation=None if corresponds else _UD,
        differs=differs if corresponds else "",
    )


NOUNS = _tag("noun", "Nouns, common and proper,", "Coh-Metrix WRDNOUN", 6)
PROPER_NOUNS = _tag("proper_noun", "Proper nouns")
VERBS = _tag("verb", "Lexical verbs", "Coh-Metrix WRDVERB", 5, "Auxiliaries and copulas are counted apart.")
ADJECTIVES = _tag(
    "adjective",
    "Adjectives",
    "Coh-Metrix WRDADJ",
    7,
    "Universal Dependencies tags, which find about a tenth more than Coh-Metrix.",
)
ADVERBS = _tag("adverb", "Adverbs", "Coh-Metrix WRDADV", 8)
CONTENT_WORDS = CLASSES.add(
    "content_word_incidence",
    "Nouns, proper nouns, lexical verbs, adjectives and adverbs per 1,000 words: lexical density.",
    INCIDENCE,
    education=(10,),
    citation=COH_METRIX_PORT,
)
PRONOUNS = _tag(
    "pronoun",
    "Pronouns of every kind",
    "Coh-Metrix WRDPRO",
    9,
    "Includes relative, demonstrative and indefinite pronouns, so it is about 1.7 times Coh-Metrix's "
    "values. `personal_pronoun_incidence` is closer to them.",
)
#: Function words are counted by token, so "I'm" has a pronoun and an auxiliary.
_FUNCTION_COLUMNS = (
    (tags.PRON, PRONOUNS),
    (tags.AUX, _tag("auxiliary", "Auxiliary verbs and copulas")),
    (tags.DET, _tag("determiner", "Determiners")),
    (tags.ADP, _tag("preposition", "Prepositions and verb particles")),
    (tags.SCONJ, _tag("subordinator", "Words that introduce a clause (SCONJ), prepositions among them,")),
    (tags.NUM, _tag("numeral", "Numerals")),
    (tags.PART, _tag("particle", "Particles, such as `not`, infinitival `to` and possessive `'s`,")),
    (tags.INTJ, _tag("interjection", "Interjections")),
    (tags.PUNCT, _tag("punctuation", "Punctuation marks outside words")),
    (tags.SYM, _tag("symbol", "Symbols")),
    (tags.X, _tag("unclassified_word", "Foreign and unanalysable words (X)")),
)
DEFINITE_ARTICLES = _tag("definite_article", "Definite articles")
DEMONSTRATIVES = _tag("demonstrative", "Demonstrative determiners and pronouns")

VERB_FORMS = Bundle("word_classes", TAGS, citation=EDUCATION_STUDY)
GERUNDS = VERB_FORMS.add(
    "gerund_ratio",
    "Share of verbs, auxiliaries included, in the -ing or -ndo form.",
    SHARE,
    education=(55,),
    differs="English present participles count as gerunds, as their Portuguese counterparts do.",
)
PARTICIPLES = VERB_FORMS.add(
    "participle_ratio", "Share of verbs that are past participles.", SHARE, education=(56,)
)
INFINITIVES = VERB_FORMS.add(
    "infinitive_ratio", "Share of verbs that are infinitives, bare ones included.", SHARE, education=(57,)
)
NONFINITE = VERB_FORMS.add(
    "nonfinite_verb_incidence",
    "Gerunds, participles and infinitives per 1,000 words.",
    INCIDENCE,
    education=(58,),
    differs="Per 1,000 words, not per word.",
)
PRESENT_TENSE = VERB_FORMS.add(
    "present_tense_ratio", "Share of finite verbs in the present tense.", SHARE, citation=_BIBER
)
PAST_TENSE = VERB_FORMS.add(
    "past_tense_ratio",
    "Share of finite verbs in a past tense: preterite, imperfect or pluperfect.",
    SHARE,
    citation=_BIBER,
)
SUBJUNCTIVES = VERB_FORMS.add(
    "subjunctive_ratio", "Share of finite verbs in the subjunctive.", SHARE, citation=_UD, optional=True
)
CONDITIONALS = VERB_FORMS.add(
    "conditional_ratio", "Share of finite verbs in the conditional.", SHARE, citation=_UD, optional=True
)


@helper
def is_verb(tag: int) -> bool:
    return (tag == tags.VERB) | (tag == tags.AUX)


@kernel
def _classes(tokens: Tokens, by_word: Array, by_token: Array, out: Array) -> None:
    """Count the tags of words and of tokens, with `by_word` and `by_token` as scratch space."""
    for text in range(len(out)):
        for tag in range(_TAG_COUNT):
            by_word[tag] = by_token[tag] = 0
        definite = demonstrative = 0
        for word in span(tokens.text_words, text):
            by_word[tokens.tag[tokens.word_head[word]]] += 1
        for token in span(tokens.text_tokens, text):
            tag, features = tokens.tag[token], tokens.morphology[token]
            by_token[tag] += (tag != tags.PUNCT) | (tokens.shape[token] & CONTINUES_WORD == 0)
            definite += (tag == tags.DET) & (features & morphology.DEFINITE != 0)
            demonstrative += (tag != tags.ADV) & (features & morphology.DEMONSTRATIVE != 0)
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


@CLASSES.filled_by
def _fill_classes(batch: Batch, out: Array) -> None:
    _classes(batch.tokens, np.empty(_TAG_COUNT, np.int64), np.empty(_TAG_COUNT, np.int64), out)


@kernel
def _verb_forms(tokens: Tokens, out: Array) -> None:
    for text in range(len(out)):
        verbs = gerunds = participles = infinitives = finite = present = past = subjunctive = conditional = 0
        for token in span(tokens.text_tokens, text):
            verb = is_verb(tokens.tag[token])
            features = tokens.morphology[token] * verb
            participle = features & morphology.PARTICIPLE != 0
            gerund = (features & morphology.GERUND != 0) | participle & (features & morphology.PRESENT != 0)
            verbs += verb
            gerunds += gerund
            participles += participle & ~gerund
            infinitives += features & morphology.INFINITIVE != 0
            features *= features & morphology.FINITE != 0
            finite += features != 0
            present += features & morphology.PRESENT != 0
            # Bosque gives no tense to the plural that preterite and pluperfect share: "foram".
            tenseless = features & (_TENSE | morphology.INDICATIVE) == morphology.INDICATIVE
            past += (features & _PAST != 0) | tenseless
            subjunctive += features & morphology.SUBJUNCTIVE != 0
            conditional += features & morphology.CONDITIONAL != 0
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        out[text, GERUNDS] = gerunds / verbs
        out[text, PARTICIPLES] = participles / verbs
        out[text, INFINITIVES] = infinitives / verbs
        out[text, NONFINITE] = 1000 * (gerunds + participles + infinitives) / words
        out[text, PRESENT_TENSE] = present / finite
        out[text, PAST_TENSE] = past / finite
        out[text, SUBJUNCTIVES] = subjunctive / finite
        out[text, CONDITIONALS] = conditional / finite


@VERB_FORMS.filled_by
def _fill_verb_forms(batch: Batch, out: Array) -> None:
    _verb_forms(batch.tokens, out)


LISTED = Bundle("word_classes", TAGS, pack=("roles",))
PERSONAL_PRONOUNS = LISTED.add(
    "personal_pronoun_incidence",
    "Subject, object and reflexive personal pronouns per 1,000 words. Portuguese `se` is not counted.",
    INCIDENCE,
    education=(32, 64),
    citation=COH_METRIX_PORT,
)
POSSESSIVES = LISTED.add(
    "possessive_pronoun_incidence",
    "Possessive pronouns and determiners per 1,000 words.",
    INCIDENCE,
    education=(65,),
    citation=EDUCATION_STUDY,
    differs="Per 1,000 words, not per word.",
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
)
FUTURES = LISTED.add(
    "future_incidence",
    "Verbs in the future indicative, and the auxiliaries `will`, `shall` and `ir`, per 1,000 words.",
    INCIDENCE,
    citation=_UD,
)


@kernel
def _listed(tokens: Tokens, type_roles: Array, out: Array) -> None:
    simple_future = morphology.FUTURE | morphology.INDICATIVE
    for text in range(len(out)):
        personal = possessive = singular = plural = second = third = third_plural = modals = futures = 0
        for token in span(tokens.text_tokens, text):
            tag, features, role = (
                tokens.tag[token],
                tokens.morphology[token],
                type_roles[tokens.form[token]],
            )
            pronoun = roles.pronoun_roles(role, tag, features)
            if pronoun:
                personal += pronoun & roles.PERSONAL != 0
                possessive += pronoun & roles.POSSESSIVE != 0
                singular += pronoun & roles.FIRST_SINGULAR != 0
                plural += pronoun & roles.FIRST_PLURAL != 0
                second += pronoun & roles.SECOND_PERSON != 0
                third += pronoun & roles.THIRD_SINGULAR != 0
                third_plural += pronoun & roles.THIRD_PLURAL != 0
            modals += is_verb(tag) & (type_roles[tokens.lemma[token]] & roles.MODAL != 0)
            futures += (features & simple_future == simple_future) | (tag == tags.AUX) & (
                role & roles.FUTURE != 0
            )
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


@LISTED.filled_by
def _fill_listed(batch: Batch, out: Array) -> None:
    _listed(batch.tokens, batch.shared(roles.type_roles), out)
