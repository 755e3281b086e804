from tests.indices.hand.case import Case
from tests.indices.hand.trees import ENGLISH, PORTUGUESE, conllu, incidences

CASES = [
    Case(
        ENGLISH,
        incidences(37, noun=7, proper_noun=2, verb=8, adjective=1, adverb=1, content_word=17, pronoun=7)
        | incidences(37, auxiliary=4, determiner=4, preposition=1, particle=2, punctuation=8)
        | incidences(37, definite_article=1, demonstrative=1, nonfinite_verb=5, modal=1, future=1)
        | incidences(37, personal_pronoun=5, possessive_pronoun=1, first_person_singular=1)
        | incidences(
            37, first_person_plural=1, second_person=1, third_person_singular=2, third_person_plural=1
        )
        # 12 verbs, of which 7 are finite; "will" has no tense.
        | {"gerund_ratio": 1 / 12, "participle_ratio": 1 / 12, "infinitive_ratio": 3 / 12}
        | {"present_tense_ratio": 3 / 7, "past_tense_ratio": 3 / 7},
    ),
    Case(
        PORTUGUESE,
        # "do" holds a preposition and an article; "se" is a pronoun, but not a personal one.
        incidences(21, preposition=1, determiner=3, definite_article=2, subordinator=2, pronoun=5, verb=7)
        | incidences(21, personal_pronoun=3, possessive_pronoun=1, second_person=1, third_person_singular=1)
        | incidences(21, modal=1, future=1)
        # 8 verbs, of which 5 are finite; "foram" is past although it has no tense.
        | {"gerund_ratio": 1 / 8, "past_tense_ratio": 2 / 5, "present_tense_ratio": 0}
        | {"subjunctive_ratio": 1 / 5, "conditional_ratio": 1 / 5},
        lang="pt",
    ),
    Case(
        conllu(
            "Oh/INTJ +,/PUNCT two/NUM well/ADV +-/PUNCT +known/ADJ $/SYM voilà/X her/PRON/Prs "
            "her/PRON/Poss,Prs US/PROPN can/NOUN"
        ),
        incidences(8, interjection=1, numeral=1, symbol=1, unclassified_word=1, punctuation=1, adverb=0)
        | incidences(8, adjective=1, personal_pronoun=1, possessive_pronoun=1, first_person_plural=0, modal=0)
        | {"gerund_ratio": None, "past_tense_ratio": None},
    ),
    Case(
        conllu("Vou=ir/AUX/Fin,Ind,Pres ver/VERB/Inf o/PRON/Dem que/PRON/Rel há=haver/VERB/Fin,Ind,Pres"),
        incidences(5, future=1, personal_pronoun=0, demonstrative=1),
        lang="pt",
    ),
]
