"""Phrases, modifiers and propositions, counted by their relations."""

from prosa_kernels.indices import clauses
from prosa_kernels.indices.citations import COH_METRIX_PORT, EDUCATION_STUDY, GRAMMATICAL_COMPLEXITY, L2SCA
from prosa_kernels.indices.clauses import bit_set, is_in
from prosa_kernels.indices.declare import INCIDENCE, SHARE, TREES, Batch, Bundle, Quantity
from prosa_kernels.jit import Array, kernel, span
from prosa_kernels.model import morphology, relations, tags
from prosa_kernels.model.tokens import Tokens

_PER_PHRASE = Quantity("per noun phrase")
_PER_SENTENCE = Quantity("per sentence")
_PER_CLAUSE = Quantity("per clause")

PHRASES = Bundle("syntax", TREES, differs="From Universal Dependencies trees.")
NOUN_PHRASES = PHRASES.add(
    "noun_phrase_incidence",
    "Phrases headed by a noun or pronoun, per 1,000 words.",
    INCIDENCE,
    "Coh-Metrix DRNP",
    education=(13,),
    differs="One phrase for each head, where a constituency parser also counts the phrases that enclose it, "
    "so it is lower than Coh-Metrix's and follows it only loosely.",
)
MODIFIERS = PHRASES.add(
    "modifiers_per_noun_phrase",
    "Mean number of determiners, possessives, numerals, adjectives and compounded nouns in a noun phrase.",
    _PER_PHRASE,
    "Coh-Metrix SYNNP",
    education=(14,),
    differs="From Universal Dependencies trees. About a quarter lower than Coh-Metrix's values.",
)
POSTMODIFIERS = PHRASES.add(
    "postmodifiers_per_noun_phrase",
    "Mean number of prepositional phrases, clauses and appositives that modify a noun phrase's head.",
    _PER_PHRASE,
    citation=GRAMMATICAL_COMPLEXITY,
)
PRONOUN_PHRASES = PHRASES.add(
    "pronouns_per_noun_phrase",
    "Share of noun phrases that a pronoun heads.",
    SHARE,
    education=(33,),
    citation=COH_METRIX_PORT,
)
PREPOSITIONS_PER_SENTENCE = PHRASES.add(
    "prepositional_phrases_per_sentence",
    "Mean number of prepositions with a nominal complement.",
    _PER_SENTENCE,
    education=(59,),
    citation=EDUCATION_STUDY,
)
PREPOSITIONS_PER_CLAUSE = PHRASES.add(
    "prepositional_phrases_per_clause",
    "Prepositional phrases per clause.",
    _PER_CLAUSE,
    education=(60,),
    citation=EDUCATION_STUDY,
)
RELATIVE_CLAUSES = PHRASES.add(
    "relative_clauses_per_verb",
    "Relative clauses, coordinated ones included, per verb or auxiliary.",
    Quantity("per verb"),
    education=(61,),
    citation=EDUCATION_STUDY,
)
APPOSITIVES = PHRASES.add(
    "appositives_per_sentence",
    "Mean number of appositives.",
    _PER_SENTENCE,
    education=(62,),
    citation=EDUCATION_STUDY,
    differs="Counts all appositives, where the study counts restrictive ones.",
)
COORDINATE_PHRASES = PHRASES.add(
    "coordinate_phrases_per_clause",
    "Conjuncts after the first that are not clauses, per clause.",
    _PER_CLAUSE,
    "L2SCA CP/C",
    citation=L2SCA,
    differs="Not on L2SCA's scale. It divides by all clauses, where L2SCA divides by finite clauses only: "
    "`Running fast, he bought apples and pears` is 0.5 here and 1 there. It counts each further conjunct "
    "rather than each coordination, and no verb phrases.",
)
ADVERBIAL_CLAUSES = PHRASES.add(
    "adverbial_clause_incidence",
    "Adverbial clauses, coordinated ones included, per 1,000 words.",
    INCIDENCE,
    citation=GRAMMATICAL_COMPLEXITY,
)
COMPLEMENT_CLAUSES = PHRASES.add(
    "complement_clause_incidence",
    "Clauses that are a subject or a complement, open and coordinated ones included, per 1,000 words.",
    INCIDENCE,
    citation=GRAMMATICAL_COMPLEXITY,
)
IDEA_DENSITY = PHRASES.add(
    "idea_density",
    "Propositions per word. Each subject, modifier, oblique or possessive phrase, appositive and determiner "
    "is one, except articles and the subjects `it` and `this`.",
    Quantity("per word"),
    "DEPID",
    citation="Sirts, Piguet & Johnson 2017",
    differs="Its Stanford relations are mapped to Universal Dependencies, and every demonstrative subject is "
    "left out. A Portuguese verb with an omitted subject adds no proposition.",
)

_NOMINAL = bit_set(tags.NOUN, tags.PROPN, tags.PRON)
_MODIFIER = bit_set(relations.DET, relations.AMOD, relations.NUMMOD, relations.COMPOUND, relations.NMOD_POSS)
_POSTMODIFIER = bit_set(relations.NMOD, relations.ACL, relations.ACL_RELCL, relations.APPOS)
_INSIDE_PHRASE = _MODIFIER | bit_set(relations.FLAT, relations.FIXED, relations.GOESWITH, relations.EXPL)
_PROPOSITION = clauses.SUBJECTS | bit_set(
    relations.ACL,
    relations.ADVCL,
    relations.ADVMOD,
    relations.AMOD,
    relations.APPOS,
    relations.DET,
    relations.NMOD,
    relations.NMOD_POSS,
    relations.NUMMOD,
    relations.OBL,
    relations.OBL_AGENT,
)
_NEUTER = morphology.PERSONAL | morphology.THIRD_PERSON | morphology.SINGULAR
_GENDER = morphology.MASCULINE | morphology.FEMININE


@kernel
def _phrases(tokens: Tokens, facts: Array, out: Array) -> None:
    """Count phrases, modifiers and kinds of clause, from the relations and the `clause_facts` of tokens."""
    for text in range(len(out)):
        phrases = pronouns = modifiers = postmodifiers = prepositions = verbs = 0
        clause_count = conjuncts = appositives = adverbial = complements = relative = propositions = 0
        for token in span(tokens.text_tokens, text):
            tag, relation, features = tokens.tag[token], tokens.relation[token], tokens.morphology[token]
            fact = facts[token]
            is_verb = (tag == tags.VERB) | (tag == tags.AUX)
            heads_phrase = is_in(_NOMINAL, tag) & ~is_in(_INSIDE_PHRASE, relation)
            in_phrase = is_in(_NOMINAL, tokens.tag[tokens.head[token]])
            appositives += relation == relations.APPOS
            phrases += heads_phrase
            pronouns += heads_phrase & (tag == tags.PRON)
            modifiers += in_phrase & is_in(_MODIFIER, relation)
            postmodifiers += in_phrase & is_in(_POSTMODIFIER, relation)
            prepositions += (tag == tags.ADP) & (relation == relations.CASE)
            verbs += is_verb
            clause_count += fact & clauses.CLAUSE != 0
            conjuncts += (relation == relations.CONJ) & (fact & (clauses.CLAUSE | clauses.OPEN) == 0)
            adverbial += fact & clauses.ADVERBIAL != 0
            complements += fact & clauses.COMPLEMENT != 0
            relative += fact & clauses.RELATIVE != 0
            is_vague = (features & morphology.DEMONSTRATIVE != 0) | (
                features & (_NEUTER | _GENDER) == _NEUTER
            )
            is_empty = (features & morphology.ARTICLE != 0) | is_vague & (relation == relations.NSUBJ)
            propositions += is_in(_PROPOSITION, relation) & ~is_empty
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        sentences = tokens.text_sentences[text + 1] - tokens.text_sentences[text]
        out[text, NOUN_PHRASES] = 1000 * phrases / words
        out[text, MODIFIERS] = modifiers / phrases
        out[text, POSTMODIFIERS] = postmodifiers / phrases
        out[text, PRONOUN_PHRASES] = pronouns / phrases
        out[text, PREPOSITIONS_PER_SENTENCE] = prepositions / sentences
        out[text, PREPOSITIONS_PER_CLAUSE] = prepositions / clause_count
        out[text, RELATIVE_CLAUSES] = relative / verbs
        out[text, APPOSITIVES] = appositives / sentences
        out[text, COORDINATE_PHRASES] = conjuncts / clause_count
        out[text, ADVERBIAL_CLAUSES] = 1000 * adverbial / words
        out[text, COMPLEMENT_CLAUSES] = 1000 * complements / words
        out[text, IDEA_DENSITY] = propositions / words


@PHRASES.filled_by
def _fill_phrases(batch: Batch, out: Array) -> None:
    _phrases(batch.tokens, batch.shared(clauses.clause_facts), out)
