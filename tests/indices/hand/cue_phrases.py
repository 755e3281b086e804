from tests.indices.hand.case import Case
from tests.indices.hand.trees import conllu

CASES = [
    Case(
        conllu("This/PRON shows=show/VERB that/SCONJ clocks=clock/NOUN stood=stand/VERB for/ADP rules/NOUN"),
        {"cue_phrases": 2, "cue_phrase_incidence": 2000 / 7},
        source=conllu("Clocks/NOUN"),
    ),
    Case(
        conllu("Os=o/DET sinos=sino/NOUN simbolizam=simbolizar/VERB a=o/DET memória/NOUN"),
        {"cue_phrases": 1},
        lang="pt",
        source=conllu("Sinos/NOUN"),
    ),
]
