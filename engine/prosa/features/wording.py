"""Features in plain words."""

import functools
import re

import numpy as np

from prosa.extraction import catalogue
from prosa.features.design import Design
from prosa_kernels.jit import Array
from prosa_kernels.learn.texts import CLASS_NAMES

_GROUPS = {
    "unigram": "words",
    "words": "words",
    "pattern": "grammar patterns",
    "tags": "grammar patterns",
    "letters": "letter sequences",
    "vector": "word meanings",
    "extra": "your columns",
}
#: One axis of a vector or one run of letters tells a reader nothing, so these are only given as groups.
_UNNAMED = ("vector", "letters")
#: Families whose definitions are mostly formulas, and what a sentence calls their members.
_FORMULAS = {
    "diversity": "A measure of variety or repetition in the words",
    "readability": "A readability formula",
}
_TAGS = {
    "ADJ": "adjective", "ADP": "preposition", "ADV": "adverb", "AUX": "auxiliary", "CCONJ": "conjunction",
    "DET": "determiner", "INTJ": "interjection", "NOUN": "noun", "NUM": "number", "PART": "particle",
    "PRON": "pronoun", "PROPN": "name", "PUNCT": "punctuation", "SCONJ": "subordinator", "SYM": "symbol",
    "VERB": "verb", "X": "other",
}  # fmt: skip


@functools.cache
def _indices() -> dict[str, tuple[str, str]]:
    return {index.name: (index.family.replace("_", " "), index.definition) for index in catalogue()}


def group_of(name: str) -> str:
    kind, colon, _ = name.partition(":")
    if colon and kind in _GROUPS:
        return _GROUPS[kind]
    return _indices()[name][0] if name in _indices() else "your lexicons"


def nameable(design: Design) -> Array:
    """Whether each column means something alone."""
    marks = [[name.partition(":")[0] not in _UNNAMED for name in design.dense_names]]
    marks += [[vocabulary.kind not in _UNNAMED] * len(vocabulary.keys) for vocabulary in design.vocabularies]
    return np.concatenate(marks).astype(bool)


def _spelled_out(symbol: str) -> str:
    if symbol not in CLASS_NAMES:
        return symbol
    tag, _, inflection = symbol.partition("-")
    return f"[{inflection.replace('third', 'third-person')} {_TAGS[tag]}]".replace("[ ", "[")


def mention(name: str) -> str:
    """A dense column as the subject of a sentence: an index comes with its definition's main clause."""
    if name not in _indices():
        return describe(name).removesuffix(".")
    family, definition = _indices()[name]
    if family in _FORMULAS and not definition.startswith(("Number of", "Share of")):
        return f"{_FORMULAS[family]} ({name})"
    clause = re.split(r"[.;:] (?![^(]*\))|\.$", definition)[0]
    return f"{clause} ({name})"


def describe(name: str) -> str:
    """An index's definition, or what another column stands for."""
    if name in _indices():
        return _indices()[name][1]
    kind, _, spelling = name.partition(":")
    if kind == "extra":
        return f"Your column {spelling}."
    if kind in ("pattern", "tags"):
        return f"the pattern “{' '.join(map(_spelled_out, spelling.split(' ')))}”"
    return f"“{spelling}”" if kind in ("unigram", "words") else f"Your lexicon's index {name}."
