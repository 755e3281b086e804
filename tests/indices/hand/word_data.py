"""The families that average the pack's figures: frequency, norms, semantics and sentiment."""

from statistics import mean, stdev

from prosa_kernels.model.word_data import NEGATIVE, POSITIVE, SIMPLE
from tests.indices.hand.case import Case, tagged

NORM_NAMES = ("concreteness", "imageability", "familiarity", "age_of_acquisition")
NORMS = {"the": (1, 2, 7, 1.5), "dog": (7, 6, 6, 1), "run": (4, 5, 5, 3), "up": (2, 3, 6.5, 2)}
# "dogs" falls back on its lemma, "up" is both a content and a function word, and "zorp" has no norms.
NORM_TEXT = tagged("The/DET dogs/dog/NOUN run/VERB up/ADV", "The/DET dogs/dog/NOUN run/VERB up/ADP zorp/NOUN")


def norms(suffix, words):
    return {
        name + suffix: mean(NORMS[word][at] for word in words.split()) for at, name in enumerate(NORM_NAMES)
    }


CASES = [
    Case(
        tagged(
            "Thy/DET dog/NOUN eats/eat/VERB becuase/NOUN",
            "The/DET quokka/NOUN met/meet/VERB Oslo/PROPN",
            "It/PRON",
        ),
        {
            "word_frequency": (3 + 5 + 4.5 + 7.5 + 2 + 5.25 + 3.25 + 7) / 8,
            "content_word_frequency": (5 + 4.5 + 2 + 5.25 + 3.25) / 5,
            "minimum_word_frequency": (3 + 2 + 7) / 3,
            "minimum_content_word_frequency": (4.5 + 2) / 2,
            "first_thousand_word_ratio": 3 / 9,
            "second_thousand_word_ratio": 1 / 9,
            "mid_frequency_word_ratio": 2 / 9,
            "rare_word_ratio": 1 / 9,
        },
        word_data={
            "frequency": {
                "thy": 3,
                "dog": 5,
                "eats": 4.5,
                "the": 7.5,
                "quokka": 2,
                "met": 5.25,
                "oslo": 3.25,
                "it": 7,
            },
            "rank": {
                "thy": 9000,
                "dog": 1001,
                "eats": 2001,
                "the": 1,
                "quokka": 9001,
                "met": 1000,
                "oslo": 12000,
                "it": 9,
            },
        },
    ),
    Case(
        tagged("It/PRON eats/eat/VERB this/PRON").replace("PRON\t_\t_", "PRON\t_\tPronType=Prs", 1),
        {"content_and_pronoun_frequency": (7 + 4.5) / 2},
        word_data={"frequency": {"it": 7, "eats": 4.5, "this": 6}},
    ),
    Case(
        tagged("Ann/PROPN ate/eat/VERB 3/NUM red/ADJ quinces/quince/NOUN"),
        {"simple_word_ratio": 2 / 5, "difficult_word_ratio": 1 / 5},
        word_data={"flags": {"eat": SIMPLE, "red": SIMPLE}},
    ),
    Case(
        NORM_TEXT,
        norms("", "the dog run up the dog run up")
        | norms("_content", "dog run up dog run")
        | norms("_function", "the the up")
        | norms("_type", "the dog run up")
        | norms("_content_type", "dog run up")
        | norms("_function_type", "the up")
        | {"norm_coverage": 8 / 9, "norm_coverage_content": 5 / 6},
        word_data={"norms": NORMS},
    ),
    Case(
        NORM_TEXT,
        norms("_without_keywords", "the run up the run up")
        | norms("_content_without_keywords", "run up run")
        | norms("_type_without_keywords", "the run up"),
        source=tagged("The/DET dog/NOUN slept/sleep/VERB"),
        word_data={"norms": NORMS},
    ),
    Case(
        tagged("Old/ADJ dogs/dog/NOUN often/ADV run/VERB", "A/DET run/NOUN is/be/AUX zorp/NOUN"),
        {
            "senses_per_noun": (7 + 16) / 2,
            "senses_per_verb": 41,
            "senses_per_adjective": 8,
            "senses_per_adverb": 3,
            "senses_per_content_word": (8 + 7 + 3 + 41 + 16) / 5,
            "hypernyms_per_noun": (9 + 6.5) / 2,
            "hypernyms_per_verb": 2,
            "hypernyms_per_noun_and_verb": (9 + 6.5 + 2) / 3,
        },
        word_data={
            "senses": {
                "old": (1, 0, 8, 0),
                "dog": (7, 1, 0, 0),
                "often": (0, 0, 0, 3),
                "run": (16, 41, 0, 0),
                "be": (1, 13, 0, 0),
            },
            "hypernyms": {"dog": (9, 3), "run": (6.5, 2), "be": (8, 1)},
        },
    ),
    Case(
        tagged("We/PRON loved/love/VERB good/ADJ wars/war/NOUN", "Yes/INTJ"),
        {
            "positive_word_ratio": 2 / 5,
            "negative_word_ratio": 1 / 5,
            "valence": 2.5 / 3,
            "valence_sd": stdev([3, 2, -2.5]),
        },
        word_data={
            "valence": {"loved": 3, "love": 3.5, "good": 2, "war": -2.5},
            "flags": {"loved": POSITIVE, "love": POSITIVE, "good": POSITIVE, "war": NEGATIVE},
        },
    ),
]
