"""How strongly each common word speaks for or against a pack's language."""

import numpy as np
import wordfreq

from prosa_kernels.jit import Array
from prosa_kernels.model.word_data import WELL_SPELLED
from recipes.words.sources import frequencies, is_word, without_accents
from recipes.words.vocabulary import WordList

#: The languages in Latin letters that wordfreq covers, and the Zipf value from which their words are noted.
#: The low ones are those likeliest to be mistaken for English or Portuguese.
_NOTED_FROM = dict.fromkeys(["en", "pt", "es"], 3.3) | dict.fromkeys(["fr", "it", "de"], 3.7)
_DISTANT = "ca cs da fi fil hu id is lt lv ms nb nl pl ro sh sk sl sv tr vi"
_NOTED_FROM |= dict.fromkeys(_DISTANT.split(), 4.5)
#: Every list quotes other languages, and any string may be a typo: below this, all frequencies count alike.
_BACKGROUND = 2.0
_STRONGEST = 3.0
_UNACCENTED_COST = 1.0


def markers(vocabulary: WordList) -> tuple[list[str], Array]:
    """Words, and their Zipf value in the pack's language less their highest in any other, in tenths."""
    language = vocabulary.language
    own, rival, noted = dict(frequencies(language)), {}, set()
    for word, frequency in frequencies(language).items():
        if word in vocabulary.spelling:  # Writers leave accents and apostrophes out.
            plain = without_accents(word).replace("'", "")
            own[plain] = max(own.get(plain, 0), frequency - _UNACCENTED_COST)
    for other, lowest in _NOTED_FROM.items():
        for band, words in enumerate(wordfreq.get_frequency_list(other, "small")):
            frequency = (900 - band) / 100
            for word in filter(is_word, words):
                if frequency >= lowest:
                    noted.add(word)
                if other != language and frequency > rival.get(word, 0):
                    rival[word] = frequency
    words = sorted(noted)
    evidence = np.array(
        [max(own.get(word, 0), _BACKGROUND) - rival.get(word, _BACKGROUND + 0.5) for word in words]
    )
    # A word of the dictionary is never much evidence against: "die", "war", "van".
    least = [-1 if vocabulary.spelling.get(word) == WELL_SPELLED else -_STRONGEST for word in words]
    return words, np.round(10 * np.clip(evidence, least, _STRONGEST))
