"""Syllables: CMUdict, and the model that stands in for it."""

import functools
from pathlib import Path

import numba
import numpy as np

from prosa.language.word_data import types_of
from prosa_kernels.jit import Array
from prosa_kernels.language.syllables import EDGE, LONGEST_GRAM, WEIGHT_UNIT, gram_slot, slide
from recipes.languages import PIVOT, own_pairs
from recipes.words.sources import is_word

_SLOTS, _EPOCHS, _TOLERANCE, _LARGEST_STEP = 1 << 17, 20, 0.1, 0.003


@functools.cache
def pronunciations(nltk_data: Path) -> dict[str, list[str]]:
    """CMUdict's first pronunciation of each word."""
    lines = (nltk_data / "corpora" / "cmudict" / "cmudict").read_text(encoding="utf-8").splitlines()
    entries = [(word.lower(), variant, phones) for word, variant, *phones in map(str.split, lines)]
    found = {word: phones for word, variant, phones in entries if variant == "1" and is_word(word)}
    return found | {word: phones.split("+") for word, phones in own_pairs(PIVOT, "pronunciations").items()}


def is_vowel(phone: str) -> bool:
    return phone[-1].isdigit()


def dictionary_syllables(nltk_data: Path) -> dict[str, int]:
    return {word: max(1, sum(map(is_vowel, phones))) for word, phones in pronunciations(nltk_data).items()}


def starts_with_vowel(word: str, nltk_data: Path) -> bool | None:
    """As the word, or else its longest listed beginning, is spoken; None when that is too short to tell."""
    known = pronunciations(nltk_data)
    beginnings = [word, word.partition("-")[0], *(word[:length] for length in range(len(word), 3, -1))]
    return next((is_vowel(known[start][0]) for start in beginnings if start in known), None)


def fit_weights(syllables: dict[str, int], seed: int) -> Array:
    """Averaged passive-aggressive regression on hashed letter n-grams."""
    words = [word for word in sorted(syllables) if "-" not in word and set(word) & set("aeiouy")]
    types, counts = types_of(words), np.array([syllables[word] for word in words])
    weights, total, generator = np.zeros(_SLOTS), np.zeros(_SLOTS), np.random.default_rng(seed)
    for epoch in range(_EPOCHS):
        _fit_epoch(weights, types.text, types.offsets, counts, generator.permutation(len(words)))
        total += weights * (epoch >= _EPOCHS // 2)
    return np.clip(np.round(total / (_EPOCHS // 2) * WEIGHT_UNIT), -127, 127).astype(np.int8)


@numba.njit
def _fit_epoch(weights: Array, text: Array, offsets: Array, counts: Array, order: Array) -> None:
    for word in order:
        window, slots = np.uint64(0), []
        for position in range(offsets[word], offsets[word + 1] + 1):
            window = slide(window, text[position] if position < offsets[word + 1] else EDGE)
            slots.extend([gram_slot(window, length, _SLOTS) for length in range(1, LONGEST_GRAM + 1)])
        error = counts[word] - sum([weights[slot] for slot in slots])
        step = np.sign(error) * min(max(abs(error) - _TOLERANCE, 0) / len(slots), _LARGEST_STEP)
        for slot in slots:
            weights[slot] += step
