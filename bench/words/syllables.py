"""Syllable counts against CMUdict and the Portal da Língua Portuguesa."""

import numba
import numpy as np
import polars as pl

from bench.words.corpora import Rows, look_up
from prosa.language.pack import load_pack
from prosa.language.syllable_rules import load_syllable_rules
from prosa.language.word_data import types_of
from prosa_kernels.jit import Array
from prosa_kernels.language.syllables import SyllableRules, guess_syllables
from recipes.words.sources import Sources, frequencies
from recipes.words.syllables import dictionary_syllables, fit_weights


@numba.njit
def _guess_each(weights: Array, rules: SyllableRules, text: Array, offsets: Array, counts: Array) -> None:
    for word in range(len(counts)):
        counts[word] = guess_syllables(weights, rules, text, offsets[word], offsets[word + 1])


def measure(sources: Sources, limit: int | None) -> Rows:
    yield "Words", "Number", "Right count"
    known = {word: count for word, count in dictionary_syllables(sources.nltk_data).items() if word.isalpha()}
    # Words with the same first five letters stay together, or a plural would give its singular away.
    held_out = [word for word in known if sum(word[:5].encode()) % 10 == 0]
    weights = fit_weights({word: known[word] for word in known.keys() - held_out}, seed=0)
    common = [word for word in held_out if frequencies("en").get(word, 0) >= 3]
    for name, words in (("held-out CMUdict", held_out), ("those of Zipf 3 or more", common)):
        types, counts = types_of(words), np.empty(len(words), np.int64)
        _guess_each(weights, load_syllable_rules(load_pack("en")), types.text, types.offsets, counts)
        yield (
            f"English fallback, {name}",
            len(words),
            f"{np.mean(counts == [known[word] for word in words]):.1%}",
        )

    table = pl.read_csv(sources.data / "norms" / "pt_syllables.csv")
    expected = table["syllables"].str.count_matches("-").to_numpy() + 1
    right = look_up("pt", table["word"].str.to_lowercase().to_list()).syllables == expected
    for name, half in (
        ("the half that the rules were written on", right[::2]),
        ("the other half", right[1::2]),
    ):
        yield f"Portuguese, {name}", len(half), f"{half.mean():.2%}"
