from math import sqrt

from tests.indices.hand.case import Case, tagged

CASES = [
    # 7 words, 2 sentences, 11 syllables, 30 letters; two words are both long and polysyllabic.
    Case(
        "Elephants like to run. We ate bananas.",
        {
            "flesch_reading_ease": 206.835 - 1.015 * 3.5 - 84.6 * 11 / 7,
            "flesch_kincaid_grade": 0.39 * 3.5 + 11.8 * 11 / 7 - 15.59,
            "smog_grade": 1.043 * sqrt(2 * 30 / 2) + 3.1291,
            "gunning_fog": 0.4 * (3.5 + 200 / 7),
            "automated_readability_index": 4.71 * 30 / 7 + 0.5 * 3.5 - 21.43,
            "coleman_liau_index": 0.0588 * 3000 / 7 - 0.296 * 200 / 7 - 15.8,
            "lix": 3.5 + 200 / 7,
            "rix": 1,
        },
    ),
    Case("O menino comeu pão.", {"flesch_reading_ease": 248.835 - 1.015 * 4 - 84.6 * 7 / 4}, lang="pt"),
    Case(
        tagged("Zelda/PROPN likes/like/VERB entropy/NOUN", "Dogs/dog/NOUN run/VERB"),
        {"dale_chall_score": 0.1579 * 20 + 0.0496 * 2.5 + 3.6365},
    ),
    Case(tagged("Dogs/dog/NOUN run/VERB"), {"dale_chall_score": 0.0496 * 2}),
    # Two sentences with the same content words and the same tree.
    Case(
        tagged("Dogs/dog/NOUN run/VERB", "Dogs/dog/NOUN run/VERB"),
        {"l2_readability": -45.032 + 52.230 + 61.306 + 22.205 * (5 - 2.7)},
        word_data={"frequency": {"dogs": 4.5, "run": 5.5}},
    ),
]
