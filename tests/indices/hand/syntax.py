from tests.indices.hand.case import Case
from tests.indices.hand.trees import ENGLISH, PORTUGUESE, conllu, incidences

CASES = [
    Case(
        ENGLISH,
        # Clauses: barked, move | broken, sell | tale, want, hoping, agree. All but "hoping" are finite.
        {
            "words_before_main_verb": (10 + 4 + 1) / 3,
            "passive_sentence_ratio": 1 / 3,
            "subordinate_opening_ratio": 1 / 3,
            "coordinate_opening_ratio": 1 / 3,
            "clauses_per_sentence": 8 / 3,
            "clauses_per_sentence_mode": 2,
            "adverbial_adjuncts_per_sentence": 4 / 3,  # When, barked, Ann, hoping
            "t_units_per_sentence": 4 / 3,
            "coordinate_clauses_per_sentence": 1 / 3,
            "words_per_t_unit": 37 / 4,
            "words_per_finite_clause": 37 / 7,
            "dependent_clauses_per_t_unit": 3 / 4,
            "dependent_clause_ratio": 3 / 7,
            "nonfinite_clause_ratio": 1 / 8,
        }
        | incidences(37, agentless_passive=1, coordinating_conjunction=3, subordinating_conjunction=1),
    ),
    Case(
        ENGLISH,
        # Noun phrases: dog, man, farmer | window, we, it, Ann, Bo | It, tale, that, they, you.
        {
            "modifiers_per_noun_phrase": 6 / 13,
            "postmodifiers_per_noun_phrase": 2 / 13,
            "pronouns_per_noun_phrase": 6 / 13,
            "prepositional_phrases_per_sentence": 1 / 3,
            "prepositional_phrases_per_clause": 1 / 8,
            "relative_clauses_per_verb": 1 / 12,
            "appositives_per_sentence": 1 / 3,
            "coordinate_phrases_per_clause": 1 / 8,
            # When, my, dog, barked, old, man, farmer, n't | this, window, we, Ann | they, hoping, you.
            "idea_density": 15 / 37,
        }
        | incidences(37, noun_phrase=13, adverbial_clause=2, complement_clause=2),
    ),
    Case(
        PORTUGUESE,
        # Clauses: quiser, poderá (ser vendido) | foram, queixaram, dizendo, salvaria.
        {
            "words_before_main_verb": (8 + 1) / 2,
            "passive_sentence_ratio": 1 / 2,
            "subordinate_opening_ratio": 1 / 2,
            "clauses_per_sentence": 3,
            "clauses_per_sentence_mode": 2,
            "t_units_per_sentence": 1,
            "prepositional_phrases_per_clause": 1 / 6,
        }
        | incidences(21, subordinating_conjunction=2, noun_phrase=6),
        lang="pt",
    ),
    Case(
        conllu(
            "The/DET/2/det dog/NOUN/3/nsubj saw/VERB/0/root a/DET/5/det cat/NOUN/3/obj +./PUNCT/3/punct",
            "Today/NOUN/6/obl +,/PUNCT/1/punct big/ADJ/5/amod old/ADJ/5/amod dogs/NOUN/6/nsubj "
            "slept/VERB/0/root",
        ),
        {
            "dependency_distance": (1 + 1 + 1 + 2 + 4 + 2 + 1 + 1) / 8,
            "longest_dependency": (2 + 4) / 2,
            "tree_depth": 2,
            "hierarchical_distance": (2 + 1 + 2 + 1 + 1 + 2 + 2 + 1) / 8,
            "structure_similarity_adjacent": 2 / (5 + 5 - 2),  # the root and its subject
        },
    ),
    Case(
        conllu("Even/ADV if/SCONJ tired/ADJ +,/PUNCT go/VERB by/SCONJ running/VERB", "When/ADV +?/PUNCT"),
        {"subordinate_opening_ratio": 1 / 2} | incidences(7, subordinating_conjunction=1),
    ),
    Case(
        conllu("Rain/NOUN/0/root"),
        {
            "words_before_main_verb": None,
            "clauses_per_sentence": 0,
            "t_units_per_sentence": 1,
            "dependency_distance": None,
            "tree_depth": 0,
            "structure_similarity_adjacent": None,
        },
    ),
]
