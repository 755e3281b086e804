"""How strongly each common word speaks for or against a pack's language."""

import numpy as np

from prosa_kernels.jit import Array
from prosa_kernels.model.word_data import WELL_SPELLED
from recipes.words.sources import frequencies, without_accents
from recipes.words.vocabulary import WordList

# All numbers are Zipf values.
#: The languages likeliest to be met instead of a pack's, and the frequency from which their words are noted.
_NEAR = {"en": 3.3, "pt": 3.3, "es": 3.3, "fr": 3.7, "it": 3.7, "de": 3.7}
#: wordfreq's other languages in Latin letters. They count for less, as many a typo is a word in one of them.
_DISTANT = "ca cs da fi fil hu id is lt lv ms nb nl pl ro sh sk sl sv tr vi"
_DISTANT_NOTED_FROM, _DISTANT_COST = 4.3, 0.8
#: Every list quotes other languages: below this, all frequencies count alike.
_BACKGROUND = 2.0
_UNACCENTED_COST = 1.0
_STRONGEST = 3.0
#: The most that a word of the dictionary counts against its language, if common ("pasta") and if rare.
_COMMON, _AGAINST_COMMON, _AGAINST_RARE = 3.3, 0.3, 1.0


def markers(vocabulary: WordList) -> tuple[list[str], Array]:
    """Words, and their frequency in the pack's language less their highest in any other, in tenths."""
    own = dict(frequencies(vocabulary.language))
    for word, frequency in frequencies(vocabulary.language).items():
        if word in vocabulary.spelling:  # Writers leave accents and apostrophes out.
            plain = without_accents(word).replace("'", "")
            own[plain] = max(own.get(plain, 0), frequency - _UNACCENTED_COST)

    rival: dict[str, float] = {}
    noted = set()
    for other in [*_NEAR, *_DISTANT.split()]:
        for word, frequency in frequencies(other, "small").items():
            if frequency >= _NEAR.get(other, _DISTANT_NOTED_FROM):
                noted.add(word)
            if other != vocabulary.language:
                rival[word] = max(rival.get(word, 0), frequency - _DISTANT_COST * (other not in _NEAR))

    def evidence(word: str) -> float:
        frequency, against = max(own.get(word, 0), _BACKGROUND), _STRONGEST
        if vocabulary.spelling.get(word) == WELL_SPELLED:
            against = _AGAINST_COMMON if frequency >= _COMMON else _AGAINST_RARE
        return min(max(frequency - max(rival.get(word, 0), _BACKGROUND + 0.5), -against), _STRONGEST)

    words = sorted(noted)
    return words, np.round([10 * evidence(word) for word in words])
