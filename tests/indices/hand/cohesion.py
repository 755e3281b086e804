from math import sqrt

from tests.indices.hand.case import Case
from tests.indices.hand.trees import PARAGRAPH, conllu

_TEXT = conllu(
    "Dogs=dog/NOUN/Plur bark/VERB",
    "They/PRON/Prs,Plur fear/VERB a/DET dog/NOUN/Sing",
    PARAGRAPH,
    "Fear/NOUN/Sing keeps=keep/VERB them=they/PRON/Prs,Plur awake/ADJ",
    PARAGRAPH,
    "Dogs=dog/NOUN/Plur keep/VERB barking=bark/VERB",
)

CASES = [
    Case(
        _TEXT,
        # Of sentences 1 to 4 there are three adjacent pairs and six in all. Paragraphs: (1 2), (3), (4).
        {
            "noun_overlap_adjacent": 0,
            "noun_overlap_all": 1 / 6,  # 1-4
            "noun_overlap_paragraphs": 0,
            "argument_overlap_adjacent": 2 / 3,  # 1-2 by "dog", 2-3 by "they"
            "argument_overlap_all": 4 / 6,  # also 1-4 and 2-4
            "argument_overlap_paragraphs": 1 / 2,
            "stem_overlap_adjacent": 2 / 3,  # 1-2, and 2-3 by "fear"; "keep" is no noun
            "stem_overlap_all": 4 / 6,
            "stem_overlap_paragraphs": 1 / 2,
            "content_word_overlap_adjacent": (2 / 4 + 2 / 5 + 2 / 6) / 3,
            "content_word_overlap_all": (2 / 4 + 2 / 5 + 2 / 6 + 0 + 2 / 5 + 4 / 5) / 6,
            "content_word_overlap_paragraphs": (2 / 6 + 2 / 6) / 2,
            "anaphor_reference_adjacent": 2 / 3,
            "anaphor_reference_all": 3 / 6,
            "anaphor_reference_paragraphs": 1 / 2,
            "givenness": 5 / 8,
        },
    ),
    Case(
        _TEXT,
        # The sentences are (3, 0), (3, 4), (0, 4) and (3, 0); the first paragraph is (6, 4).
        {
            "sentence_similarity_adjacent": (0.6 + 0.8 + 0) / 3,
            "sentence_similarity_adjacent_sd": sqrt((0.36 + 0.64 - 1.4**2 / 3) / 2),
            "sentence_similarity_all": (0.6 + 0.8 + 0 + 0 + 0.6 + 1) / 6,
            "semantic_givenness": (0.6 + 4 / sqrt(52) + 0.6) / 3,
            "paragraph_similarity_adjacent": (4 / sqrt(52) + 0) / 2,
        },
        word_data={"vectors": {"dog": (3, 0), "fear": (0, 4), "they": (9, 9)}},
    ),
    Case(
        conllu(
            "A/DET menina/NOUN/Fem,Sing se/PRON/Prs feriu/VERB",
            "Ele/PRON/Prs,Masc,Sing se/PRON/Prs assustou/VERB",
            "Eu/PRON/Prs,Sing o=ele/PRON/Prs,Masc,Sing vi/VERB",
        ),
        # "Ele" cannot be the girl, and "se" is no argument.
        {"anaphor_reference_adjacent": 1 / 2, "anaphor_reference_all": 1 / 3, "argument_overlap_all": 1 / 3},
        lang="pt",
    ),
    Case(
        conllu("Dogs/NOUN", *(f"w{number}/NOUN" for number in range(9)), "Dogs/NOUN", "Cats/NOUN", "w0/NOUN"),
        # 78 pairs, less the 3 that are more than ten apart, among them the two w0.
        {"noun_overlap_all": 1 / 75, "noun_overlap_paragraphs": None},
    ),
]
