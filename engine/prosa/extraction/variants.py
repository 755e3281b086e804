"""The other forms in which a text can mention a word: inflected, diminutive, or with its accents amiss.

A pack's lists/variants.tsv has these kinds of row:

    accents     groups of a letter and its accented forms
    plural      endings, and what replaces them; `+s` is added instead
    diminutive  the same
    unstressed  accented letters that lose their accent in a diminutive
    feminine    endings of feminine plurals whose singular only lacks the last letter
    same        a word, and other forms of it
    unrelated   words that only look like a form of another: "galinha" is no small "gala"
"""

import functools
import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from prosa.annotation import Annotator, Stage
from prosa.annotation.draft import type_strings
from prosa.language.pack import Pack
from prosa.language.word_data import types_of, word_data
from prosa_kernels.hashing import HashTable, build_table, hash_strings
from prosa_kernels.indices.lexicon import Variants
from prosa_kernels.model import morphology, tags
from prosa_kernels.model.word_data import AS_NOUN, NEEDS_CAPITAL, WELL_SPELLED

#: In Zipf units. A word this much rarer than its accented twin is mostly a slip for it: "arvore".
_MUCH_RARER = 1.0
_LONGEST_WORD = 40
_KINDS = ("accents", "plural", "diminutive", "unstressed", "feminine", "same", "unrelated")


def _bare(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


class _Rules:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._rows: dict[str, list[list[list[str]]]] = defaultdict(list)
        for kind, *fields in pack.rows("variants", kinds=_KINDS):
            self._rows[kind].append([field.split() for field in fields])
        self._accents = {group[0]: group[1:] for group in self._listed("accents")}
        self.unrelated = set(self._listed("unrelated"))
        self._unstressed = {ord(letter): _bare(letter) for letter in self._listed("unstressed")}

    def _listed(self, kind: str) -> tuple[str, ...]:
        return tuple(string for (strings,) in self._rows[kind] for string in strings)

    def frequencies(self, words: Iterable[str]) -> dict[str, float]:
        """The Zipf value of each of these that is a common word of the language."""
        words = list(words)
        data = word_data(self._pack, types_of(words))
        is_word = data.flags & (WELL_SPELLED | NEEDS_CAPITAL) == WELL_SPELLED
        return dict(itertools.compress(zip(words, data.frequency.tolist(), strict=True), is_word))

    def _endings(self, kind: str, word: str) -> Iterator[str]:
        for endings, replacements in self._rows[kind]:
            for ending, new in itertools.product(endings, replacements):
                if word.endswith(ending):
                    yield word + new[1:] if new.startswith("+") else word.removesuffix(ending) + new

    def _diminutives(self, word: str) -> Iterator[str]:
        """Without those that another common word has: "pontinho" is from "ponto", not from "ponte"."""
        for small in self._endings("diminutive", word):
            rival = word[:-1] + small[-1] if small[:-4] == word[:-1] else word
            known = self.frequencies([word, rival])
            if rival == word or rival not in known or known[rival] <= known.get(word, 0) - _MUCH_RARER / 2:
                yield small.translate(self._unstressed)

    def forms(self, word: str) -> set[str]:
        """The word, its diminutives, and the plurals of both."""
        singulars = {word, *self._diminutives(word)} - (self.unrelated - {word})
        for first, others in self._rows["same"]:
            if word in first + others:
                singulars.update(first + others)
        plurals = {plural for singular in singulars for plural in self._endings("plural", singular)}
        return singulars | (plurals - self.unrelated)

    def respellings(self, word: str) -> set[str]:
        """The word without accents, without any one of them, and with one accent anywhere."""
        bare = _bare(word)
        found = {bare, *(word[:at] + _bare(letter) + word[at + 1 :] for at, letter in enumerate(word))}
        for at, letter in enumerate(bare):
            found.update(bare[:at] + accented + bare[at + 1 :] for accented in self._accents.get(letter, ""))
        return found - {word}

    def spellings(self, word: str) -> set[str]:
        """The word, and the one that it stands for if a table was typed without accents."""
        known = self.frequencies([word, *self.respellings(word)])
        least = known[word] + _MUCH_RARER if word in known else 0
        meant = [other for other, zipf in known.items() if zipf >= least and other != _bare(other)]
        return {word, *meant} if len(meant) == 1 else {word}

    def slips(self, word: str) -> set[str]:
        """Respellings that are no word, or a much rarer word that could be a slip for no other."""
        others = self.respellings(word)
        known = self.frequencies([word, *others])
        least = known.pop(word, 0) - _MUCH_RARER
        return others if all(zipf <= least for zipf in known.values()) else others - known.keys()

    def lemmas(self, words: list[str], annotator: Annotator) -> dict[str, str]:
        """The lemma of each word that is surely inflected. Alone, "casa" could be taken for a verb."""
        tokens = annotator.annotate(pl.Series(words, dtype=pl.String), min(Stage.TAGS, annotator.stage))
        strings, senses = type_strings(tokens.types), word_data(self._pack, tokens.types).senses
        found = {}
        for form, lemma, head in zip(tokens.word_form, tokens.word_lemma, tokens.word_head, strict=True):
            word, tag, features = strings[form], tokens.tag[head], int(tokens.morphology[head])
            if word in self.unrelated:
                continue
            if tag == tags.NOUN and features & morphology.PLURAL:
                is_regular = features & morphology.FEMININE and word.endswith(self._listed("feminine"))
                found[word] = word[:-1] if is_regular else strings[lemma]
            elif tag == tags.VERB and (features & morphology.GERUND or not senses[form, AS_NOUN]):
                found[word] = strings[lemma]
        return found


_rules = functools.cache(_Rules)


def _table(owners: dict[str, set[int]]) -> HashTable:
    """A form that could stand for two listed words stands for neither."""
    sole = {form: min(symbols) for form, symbols in owners.items() if len(symbols) == 1}
    return build_table(hash_strings(sole), np.array(list(sole.values()), np.int32))


def find_variants(symbols: dict[str, int], pack: Pack, annotator: Annotator) -> Variants:
    """`symbols` has the words of a table's entries."""
    rules = _rules(pack)
    words = [word for word in symbols if word.isalpha() and 1 < len(word) <= _LONGEST_WORD]
    lemma_of = rules.lemmas(words, annotator)
    forms: dict[str, set[int]] = defaultdict(set)
    lemmas: dict[str, set[int]] = defaultdict(set)
    for word in words:
        for base in rules.spellings(word) | {lemma_of.get(word, word)}:
            lemmas[base].add(symbols[word])
            for form in rules.forms(base):
                for spelling in {form} | rules.slips(form):
                    forms[spelling].add(symbols[word])
    known = rules.frequencies(forms)
    return Variants(
        slips=_table({form: owners for form, owners in forms.items() if form not in known}),
        words=_table({form: forms[form] for form in known}),
        lemmas=_table(lemmas),
    )
