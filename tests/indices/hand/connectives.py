from tests.indices.hand.case import Case
from tests.indices.hand.trees import ENGLISH, PORTUGUESE, conllu, incidences

CASES = [
    Case(
        conllu(
            # "so" and "since" as connectives; 9 + 10 + 9 words.
            "On/ADP the/DET other/ADJ hand/NOUN +,/PUNCT since/SCONJ it/PRON rained/VERB +,/PUNCT we/PRON "
            "stayed/VERB",
            "So/ADV we/PRON read/VERB until/ADP noon/NOUN and/CCONJ then/ADV ate/VERB +,/PUNCT "
            "although/SCONJ late/ADJ",
            # The same words in other uses.
            "So/ADV many/ADJ came/VERB since/ADP May/PROPN +,/PUNCT I/PRON think/VERB so/ADV too/ADV",
        ),
        incidences(28, connective=8, positive_connective=5, negative_connective=3)
        | incidences(
            28, additive_connective=3, positive_additive_connective=2, negative_additive_connective=1
        )
        | incidences(
            28, temporal_connective=2, positive_temporal_connective=1, negative_temporal_connective=1
        )
        | incidences(28, causal_connective=3, positive_causal_connective=2, negative_causal_connective=1)
        | incidences(28, logical_connective=4, positive_logical_connective=2, negative_logical_connective=2)
        # All but "and" are markers; "since", "so" and "then" are ambiguous.
        | {"discourse_marker_ratio": 7 / 28, "ambiguous_marker_ratio": 3 / 7},
    ),
    Case(
        conllu(
            "Logo/ADV +,/PUNCT como/SCONJ choveu/VERB +,/PUNCT saí/VERB apesar/ADV [disso] de/ADP isso/PRON",
            "Ele/PRON logo/ADV se/PRON vestiu/VERB como/ADP rei/NOUN por/ADP causa/NOUN [da] de/ADP a/DET "
            "festa/NOUN",
        ),
        incidences(16, connective=4, positive_causal_connective=3, negative_causal_connective=1)
        | {"if_incidence": 0, "ambiguous_marker_ratio": 2 / 4},
        lang="pt",
    ),
    Case(
        conllu("Cats/NOUN and/CCONJ so/ADV on/ADV came/VERB in/ADP +,/PUNCT fact/NOUN says/VERB"),
        incidences(8, connective=1) | {"ambiguous_marker_ratio": None},
    ),
    Case(ENGLISH, incidences(37, logical_operator=3, negation=1, **{"and": 1, "or": 1, "if": 0})),
    Case(PORTUGUESE, incidences(21, logical_operator=3, negation=1, **{"and": 1, "or": 0, "if": 1}), "pt"),
    Case(conllu("No/INTJ +,/PUNCT nobody/PRON has/VERB no/DET idea/NOUN"), incidences(5, negation=2)),
]
