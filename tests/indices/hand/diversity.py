from math import log, log2, sqrt

from tests.indices.hand.case import Case, tagged

# 25 words, the same 25 again, then 10 new ones: N = 60, V = 35.
WORDS = [first + second for first in "bcdfghj" for second in "aeiou"]
STREAM = WORDS[:25] * 2 + WORDS[25:]


def expected_ttr(draws):
    return (10 * draws / 60 + 25 * (1 - (60 - draws) * (59 - draws) / (60 * 59))) / draws


def vocd_by_bisection():
    def misfit(d):
        return sum((d / n * (sqrt(1 + 2 * n / d) - 1) - expected_ttr(n)) ** 2 for n in range(35, 51))

    low, high = 1, 200
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if misfit(middle + 1e-4) < misfit(middle - 1e-4) else (low, middle)
    return low


VALUES = {
    "types": 35,
    "ttr": 35 / 60,
    "root_ttr": 35 / sqrt(60),
    "log_ttr": log(35) / log(60),
    "maas": (log(60) - log(35)) / log(60) ** 2,
    "mattr": 30 / 50,  # The eleven windows have 25 to 35 types.
    "msttr": 25 / 50,
    "mtld": 60,  # One run each way, of 35 and 49 words, and no repeat in what is left.
    "hdd": expected_ttr(42),
    "vocd": vocd_by_bisection(),
    "yule_k": 1e4 * (25 * 4 + 10 - 60) / 60**2,
    "simpson": 25 * 2 / (60 * 59),
    "honore": 100 * log(60) / (1 - 10 / 35),
    "brunet": 60 ** (35**-0.165),
    "hapax_ratio": 10 / 60,
    "entropy": 10 / 60 * log2(60) + 50 / 60 * log2(30),
}

CASES = [
    Case(" ".join(STREAM), VALUES),
    Case(
        tagged(" ".join(f"{word}{'s' * (at >= 25)}/{word}/NOUN" for at, word in enumerate(STREAM))),
        {f"{name}_lemma": value for name, value in VALUES.items()} | {"ttr": 1},
    ),
    Case(
        tagged(" ".join(f"the/DET {word}/thing/NOUN" for word in STREAM)),
        {f"{name}_content": value for name, value in VALUES.items()},
    ),
    Case(
        " ".join(WORDS + [word + "s" for word in WORDS]),
        {"mtld": None, "vocd": None, "honore": None, "hdd": 1},
    ),
    Case(tagged("It/PRON is/be/AUX"), {"types_content": 0, "ttr_content": None}),
    Case("Go.", {"log_ttr": None, "maas": None, "simpson": None, "entropy": 0, "bigram_ttr": None}),
    Case(
        "We go home now. We go home now too. Now we go.",
        {"bigram_ttr": 5 / 9, "trigram_ttr": 4 / 6, "repeated_trigram_ratio": 4 / 12},
    ),
]
