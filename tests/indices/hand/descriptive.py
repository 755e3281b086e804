from statistics import stdev

from tests.indices.hand.case import Case, tagged

CASES = [
    Case(
        "Elephants didn't run. We ate 3 bananas.\n\nStop!",
        {
            "words": 8,
            "sentences": 3,
            "paragraphs": 2,
            "letters": 34,
            "words_per_sentence": 8 / 3,
            "words_per_sentence_sd": stdev([3, 4, 1]),
            "sentences_per_paragraph": 1.5,
            "sentences_per_paragraph_sd": stdev([2, 1]),
            "letters_per_word": 34 / 8,
            "letters_per_word_sd": stdev([9, 5, 3, 2, 3, 1, 7, 4]),
            "long_word_ratio": 2 / 8,
            "syllables": 13,
            "syllables_per_word": 13 / 8,
            "syllables_per_word_sd": stdev([3, 2, 1, 1, 1, 1, 3, 1]),
            "polysyllabic_word_ratio": 2 / 8,
        },
    ),
    Case("In 1914-1918 a 17-year-old paid 46,586.", {"syllables": 1 + 2 + 1 + 3 + 1 + 1}),
    Case("Stop!", {"words_per_sentence_sd": None, "letters_per_word_sd": None}),
    Case(tagged("The/DET elephant/NOUN ran/run/VERB into/ADP it/PRON"), {"syllables_per_content_word": 2}),
    Case(tagged("It/PRON is/be/AUX"), {"syllables_per_content_word": None}),
]
