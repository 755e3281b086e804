"""Which words a pack lists, with their spelling, lemma and frequency."""

import dataclasses
import functools
import gzip
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import simplemma

from prosa_kernels.language.tables import FREQUENCY_STEP, RAREST
from prosa_kernels.model.word_data import NEEDS_CAPITAL, WELL_SPELLED
from recipes.languages import PIVOT, choices, own_lists, own_pairs
from recipes.words.hunspell import Paradigms, read_paradigms
from recipes.words.sources import Sources, frequencies, is_word, without_accents
from recipes.words.wordnet import load_wordnet

ROLE_LISTS = ("hyphenated_prefixes", "solid_prefixes", "clitics", "endings")
_LOWEST = RAREST * FREQUENCY_STEP
#: Zipf values. A word outside the dictionary is kept from this frequency on, unless it looks like a typo.
_COMMON_NAME = 2.5
_TYPO_MARGIN = 1.0
_RUN_TOGETHER = 5.2  # Two words this common make a typo: "atleast", "apartir".
#: A commoner form in "'s" is a contraction with a frequency of its own.
_CONTRACTION = 4.7


@dataclasses.dataclass(frozen=True)
class WordList:
    language: str
    words: list[str]  # commonest first
    frequency: dict[str, float]  # Zipf; absent for a typo
    spelling: dict[str, int]  # flags; absent for a misspelled word
    lemma: dict[str, str]  # always one of `words`
    paradigms: Paradigms

    def inherited(self, values: Mapping[str, Any], default: Any) -> list[Any]:
        """For each word its own value, or else its lemma's."""
        return [values.get(word, values.get(self.lemma[word], default)) for word in self.words]


def spelling_flags(capitalised: bool) -> int:
    return WELL_SPELLED | NEEDS_CAPITAL * capitalised


@functools.cache
def word_list(language: str, sources: Sources) -> WordList:
    counted, lists, chosen = frequencies(language), own_lists(language), choices(language)
    wordnet = load_wordnet(sources.nltk_data).senses[language]
    tokens = own_pairs(language, "token_forms")
    extra = [*tokens, *(word for name in ROLE_LISTS for word in lists[name])]
    roots: dict[str, list[str]] = {}
    if not chosen.hunspell:
        paradigms, spelling = Paradigms(), _listed_spelling(language, sources)
    else:
        paradigms = read_paradigms(sources.share / "hunspell" / chosen.hunspell, lists["additions"])
        spelling = {}
        for word in {*counted, *wordnet, *extra}:
            if found := paradigms.analyses(word):
                spelling[word] = spelling_flags(all(stem.capitalised for stem in found))
            for clitic in lists["trial_clitics"]:
                found = found or paradigms.analyses(f"{word}-{clitic}")
            if found:  # "fazê" is no word, but it is the token before a clitic.
                roots[word] = [stem.root for stem in found]
    spelling |= dict.fromkeys(lists["capitalised"], spelling_flags(True))
    spelling |= dict.fromkeys([*tokens, *lists["lower_case"]], spelling_flags(False))
    for word in lists["misspelled"]:
        spelling.pop(word, None)
        roots.pop(word, None)

    frequency = {word: counted.get(word, _LOWEST) for word in [*spelling, *roots]}
    frequency |= {
        word: counted[word] for word in _names(counted, frequency) if word not in lists["misspelled"]
    }
    frequency |= {token: counted[word] for token, word in tokens.items()}
    listed = {
        *frequency,
        *extra,
        *lists["misspelled"],
        *(word for word in wordnet if "-" in word or language == PIVOT),
    }
    words = sorted(listed, key=lambda word: (-frequency.get(word, 0), word))

    attested = _treebank_lemmas(chosen.lemma_treebank, sources) if chosen.lemma_treebank else {}

    def lemma_of(word: str) -> str:
        if attested.get(word) in frequency:
            return attested[word]
        guess = simplemma.lemmatize(tokens.get(word, word).partition("'")[0], language).lower()
        known = [root for root in roots.get(word, ()) if root in frequency]
        if language != PIVOT and word in wordnet:
            return word
        if guess in frequency and (guess != word or not known or word in known):
            return guess
        return max(known, key=lambda root: (root in wordnet, frequency[root], root), default=word)

    return WordList(language, words, frequency, spelling, {word: lemma_of(word) for word in words}, paradigms)


def _treebank_lemmas(name: str, sources: Sources) -> dict[str, str]:
    """Each form's usual lemma in a treebank."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    with gzip.open(sources.data / "treebanks" / f"{name}-train.conllu.gz", "rt", encoding="utf-8") as lines:
        for _, form, lemma, *_ in (line.lower().split("\t") for line in lines if line[0].isdigit()):
            seen[form][form if lemma == "_" else lemma] += 1
    return {form: lemmas.most_common(1)[0][0] for form, lemmas in seen.items() if lemmas.total() > 1}


def _listed_spelling(language: str, sources: Sources) -> dict[str, int]:
    entries = list(own_lists(language)["additions"])
    for name in choices(language).word_lists:
        entries += (sources.share / "dict" / name).read_text(encoding="utf-8").split()
    entries += [without_accents(entry) for entry in entries if not entry.isascii()]  # "cafe", "naive"
    lower_case, counted = set(entries), frequencies(language)
    return {
        word: spelling_flags(word not in lower_case)
        for word in map(str.lower, entries)
        if is_word(word) and (not word.endswith("'s") or counted.get(word, 0) >= _CONTRACTION)
    }


def _names(counted: dict[str, float], known: dict[str, float]) -> Iterable[str]:
    """Common words outside the dictionary, but for those within a slip of a much commoner word in it."""
    commonest: dict[str, float] = defaultdict(float)
    for word, frequency in known.items():
        if frequency >= _COMMON_NAME + _TYPO_MARGIN:
            for variant in _slips(word):
                commonest[variant] = max(commonest[variant], frequency)
    for word, frequency in counted.items():
        if frequency >= _COMMON_NAME and word not in known and "'" not in word:
            nearest = max(commonest.get(variant, 0) for variant in _slips(word))
            halves = [min(known.get(word[:at], 0), known.get(word[at:], 0)) for at in range(2, len(word) - 1)]
            if nearest < frequency + _TYPO_MARGIN and max(halves, default=0) < _RUN_TOGETHER:
                yield word


def _slips(word: str) -> list[str]:
    """Two words share one of these when a letter was added, dropped, changed or swapped."""
    plain = without_accents(word)
    return [plain, *(plain[:at] + plain[at + 1 :] for at in range(len(plain)))]
