"""Learn the lemma edits: suffix rules from the treebanks, and exceptions from them and from dictionaries."""

from collections import Counter, defaultdict

import numpy as np

from prosa.annotation.draft import concatenate, type_strings
from prosa_kernels.annotate.lemmas import CLASSES, LONGEST_ADDITION, LONGEST_SUFFIX, Edits
from prosa_kernels.hashing import build_table, combine, hash_strings
from prosa_kernels.model import morphology, tags
from recipes.annotator.examples import GOLD, Examples
from recipes.annotator.gradients import fast
from recipes.annotator.priors import Dictionary, edit_between
from recipes.languages import PIVOT, choices

Edit = tuple[str, str]
UNCHANGED = ("", "")
_LONGEST_GROWTH = 3  # letters, as from "tá" to "estar"
_LISTED_WORDS = 250_000  # the commonest, whose lemmas are checked against the dictionary
_OPEN_TAGS = (tags.NOUN, tags.VERB, tags.ADJ)


def lemma_class(language: str, tag: int, features: int) -> int:
    """The tag, and whether the word has one of the language's `inflections`: "saw" is a verb both ways."""
    names = (choices(language).inflections or {}).get(tags.NAMES[tag], ())
    return 2 * tag + any(features & getattr(morphology, name) for name in names)


def _suffixes(word: str) -> list[str]:
    """The longest first."""
    return [word[start:] for start in range(1, len(word)) if len(word[start:].encode()) <= LONGEST_SUFFIX]


def _apply(word: str, edit: Edit) -> str:
    return word.removesuffix(edit[0]) + edit[1]


class _Rules:
    """How often each edit goes with each suffix, within one class."""

    def __init__(self, edits: dict[str, Edit]) -> None:
        self.counts: dict[str, Counter[Edit]] = defaultdict(Counter)
        for word, edit in edits.items():
            for suffix in _suffixes(word):
                if suffix.endswith(edit[0]):
                    self.counts[suffix][edit] += 1
        self.best: dict[str, Edit] = {}
        for suffix in sorted(self.counts, key=len):
            edit, count = self.counts[suffix].most_common(1)[0]
            inherited = self.guess(suffix)
            if edit != inherited and count >= self.counts[suffix][inherited] + 2:
                self.best[suffix] = edit

    def guess(self, word: str) -> Edit:
        return next((self.best[suffix] for suffix in _suffixes(word) if suffix in self.best), UNCHANGED)

    def candidates(self, word: str) -> list[Edit]:
        ranked = (
            edit
            for suffix in _suffixes(word)
            for edit, _ in self.counts.get(suffix, Counter()).most_common(4)
        )
        return [self.guess(word), *ranked]


def _treebank_edits(language: str, examples: Examples) -> dict[int, dict[str, Edit]]:
    tokens, strings = examples.tokens, type_strings(examples.tokens.types)
    gold = examples.token_origin == GOLD
    columns = (column[gold].tolist() for column in (tokens.form, tokens.lemma, tokens.tag, tokens.morphology))
    lemmas: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for form, lemma, tag, features in zip(*columns, strict=True):
        lemmas[lemma_class(language, tag, features), strings[form]][strings[lemma]] += 1
    edits: dict[int, dict[str, Edit]] = defaultdict(dict)
    for (each, word), counts in lemmas.items():
        lemma = counts.most_common(1)[0][0]
        # Treebanks also expand abbreviations and rejoin split words in the lemma, which is no inflection.
        if len(lemma) <= len(word) + _LONGEST_GROWTH and "@" not in lemma:
            edits[each][word] = edit_between(word, lemma)
    return edits


def _dictionary_edits(dictionary: Dictionary, tag: int, rules: _Rules, words: list[str]) -> dict[str, Edit]:
    """For each word, the likeliest edit that gives a known lemma with this tag."""
    forms, lemmas, edits = dictionary.forms, dictionary.lemmas[tag], {}
    for word in words:
        candidates = rules.candidates(word)
        if word in forms and forms[word] != word:
            listed = edit_between(word, forms[word])
            if tag == tags.VERB or (tag == tags.NOUN and dictionary.language == PIVOT):
                candidates.insert(0, listed)
        edit = next((edit for edit in candidates if _apply(word, edit) in lemmas), None)
        if edit is not None and (edit != UNCHANGED or word in lemmas):
            edits[word] = edit
    return edits


@fast
def _combine_all(hashes: np.ndarray, classes: np.ndarray, keys: np.ndarray) -> None:
    for row in range(len(keys)):
        keys[row] = combine(hashes[row], classes[row])


def learn_edits(dictionary: Dictionary, examples: Examples) -> Edits:
    language, words = dictionary.language, dictionary.common_words(_LISTED_WORDS)
    listed: dict[tuple[str, int], Edit] = {}
    for each, edits in sorted(_treebank_edits(language, examples).items()):
        tag, is_inflected = divmod(each, 2)
        inflects = (is_inflected or not choices(language).inflections) and tag in (*_OPEN_TAGS, tags.AUX)
        rules = _Rules(edits if inflects or is_inflected else {})
        if inflects and tag in _OPEN_TAGS:
            edits = _dictionary_edits(dictionary, tag, rules, words) | edits
        listed |= {(suffix, CLASSES + each): edit for suffix, edit in rules.best.items()}
        listed |= {(word, each): edit for word, edit in edits.items() if edit != rules.guess(word)}
    listed = {key: edit for key, edit in listed.items() if len(edit[1].encode()) <= LONGEST_ADDITION}
    rows = {edit: row for row, edit in enumerate(dict.fromkeys([UNCHANGED, *listed.values()]))}
    keys = np.empty(len(listed), np.uint64)
    _combine_all(hash_strings(string for string, _ in listed), np.array([each for _, each in listed]), keys)
    added, offsets = concatenate([addition.encode() for _, addition in rows])
    removed = np.array([len(cut.encode()) for cut, _ in rows], np.int32)
    return Edits(
        build_table(keys, np.array([rows[edit] for edit in listed.values()])),
        removed,
        offsets.astype(np.int32),
        added,
    )
