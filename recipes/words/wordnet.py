"""WordNet 3.0, and the other languages' lemmas that the Open Multilingual Wordnet attaches to its synsets."""

import functools
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from recipes.languages import PIVOT, choices, recipe_languages
from recipes.words.sources import is_word

#: In the order of `WordData.senses`.
PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SUPERSENSES = 45


class Synset(NamedTuple):
    supersense: int
    hypernyms: list[str]


class WordNet:
    """Synsets are named like `02084071-n`."""

    def __init__(self, nltk_data: Path) -> None:
        folder = nltk_data / "corpora"
        self.synsets: dict[str, Synset] = {}
        #: By language and lemma. English senses come commonest first within each part of speech.
        self.senses: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._uses: dict[str, Counter[str]] = defaultdict(Counter)  # in SemCor, by synset and lemma
        self.depth = functools.cache(self._depth)
        for letter, name in PARTS_OF_SPEECH.items():
            for line in _entries(folder / "wordnet" / f"data.{name}"):
                fields = line.partition(" | ")[0].split()
                above = [
                    f"{fields[at + 1]}-{letter}" for at, mark in enumerate(fields) if mark in ("@", "@i")
                ]
                self.synsets[f"{fields[0]}-{letter}"] = Synset(int(fields[1]), above)
            for fields in map(str.split, _entries(folder / "wordnet" / f"index.{name}")):
                for offset in fields[-int(fields[2]) :]:
                    self._add(PIVOT, fields[0], f"{offset}-{letter}")
        for key, offset, _, count in map(str.split, _entries(folder / "wordnet" / "index.sense")):
            lemma, _, sense = key.partition("%")
            self._uses[f"{offset}-{' nvara'[int(sense[0])]}"][lemma] = int(count)
        for language in recipe_languages():
            if code := choices(language).wordnet:
                for line in _entries(folder / "omw-1.4" / code / f"wn-data-{code}.tab"):
                    synset, _, lemma = line.split("\t")[:3]
                    self._add(language, lemma.strip().lower(), synset)

    def shares(self, language: str, lemma: str) -> dict[str, float]:
        """How a lemma's uses divide among its senses, going by SemCor's counts and the order of senses."""
        synsets = self.senses[language].get(lemma, [])
        if language == PIVOT:
            before = [
                sum(other[-1] == synset[-1] for other in synsets[:at]) for at, synset in enumerate(synsets)
            ]
            weights = [
                self._uses[synset][lemma] + 1 / (1 + at) for synset, at in zip(synsets, before, strict=True)
            ]
        else:
            weights = [(1 + self._uses[synset].total()) ** 0.5 for synset in synsets]
        total = sum(weights)
        return {synset: weight / total for synset, weight in zip(synsets, weights, strict=True)}

    def _add(self, language: str, lemma: str, synset: str) -> None:
        if is_word(lemma) and synset in self.synsets and synset not in self.senses[language].get(lemma, ()):
            self.senses[language][lemma].append(synset)

    def _depth(self, synset: str, below: frozenset[str] = frozenset()) -> int:
        """The links on the shortest path to a root. `below` guards against WordNet 3.0's one cycle."""
        above = [hypernym for hypernym in self.synsets[synset].hypernyms if hypernym not in below]
        return min((self._depth(hypernym, below | {synset}) + 1 for hypernym in above), default=0)


def _entries(file: Path) -> list[str]:
    return [line for line in file.read_text(encoding="utf-8").splitlines() if line[:1] not in (" ", "#", "")]


load_wordnet = functools.cache(WordNet)
