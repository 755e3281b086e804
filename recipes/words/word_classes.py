"""Simple words, and positive and negative ones."""

import re
import statistics
from collections import Counter, defaultdict

import numpy as np

from prosa_kernels.jit import Array
from prosa_kernels.model.word_data import WELL_SPELLED
from recipes.languages import PIVOT, choices, own_lists
from recipes.words.sources import Sources, package_file, without_accents
from recipes.words.vocabulary import WordList

_SIMPLE_LEMMAS = 3000  # about as many as Dale and Chall list
_GLASGOW_NEUTRAL, _CONFIRMING = 5.1, 0.5  # its mean valence, and the least distance that takes a side


def simple_words(vocabulary: WordList, sources: Sources) -> set[str]:
    """The forms of Dale and Chall's words, or of the commonest lemmas."""
    if choices(vocabulary.language).dale_chall:
        script = (sources.dale_chall / "index.js").read_text(encoding="utf-8").lower()
        lemmas = {word.rstrip(".") for word in re.findall(r"^ +['\"](.+)['\"],?$", script, re.MULTILINE)}
        lemmas.update(own_lists(vocabulary.language)["simple"])
    else:
        totals: Counter[str] = Counter()
        for word in vocabulary.words:
            if vocabulary.spelling.get(word) == WELL_SPELLED and "-" not in word:
                totals[vocabulary.lemma[word]] += 10 ** vocabulary.frequency[word]
        lemmas = {lemma for lemma, _ in totals.most_common(_SIMPLE_LEMMAS)}
    return {word for word in vocabulary.words if word in lemmas or vocabulary.lemma[word] in lemmas}


def valences(vocabulary: WordList, estimated: Array) -> Array:
    """VADER's or LeIA's rating of each word, or else of its lemma; NaN when there is none.

    LeIA has repeats, no accents and many mistranslations ("ideia" and "autor" are negative), so its ratings
    stand only where the valence `estimated` from the Glasgow norms is on the same side.
    """
    file = package_file(*choices(vocabulary.language).sentiment)
    ratings = defaultdict(list)
    for line in file.read_text(encoding="utf-8").splitlines():
        word, rating = line.split("\t")[:2]
        ratings[word].append(float(rating))
    plain = {word: without_accents(word) for word in vocabulary.spelling}
    found = {word: statistics.fmean(ratings[form]) for word, form in plain.items() if form in ratings}
    neutral = set(own_lists(vocabulary.language)["neutral"])
    values = np.array(vocabulary.inherited(found, np.nan))
    values[[word in neutral or vocabulary.lemma[word] in neutral for word in vocabulary.words]] = np.nan
    if vocabulary.language != PIVOT:
        values[~(np.sign(values) * (estimated - _GLASGOW_NEUTRAL) >= _CONFIRMING)] = np.nan
    return values
