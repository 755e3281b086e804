"""The blocks of counted n-grams. Model files name their kinds, so a kind's definition never changes."""

from types import MappingProxyType

from prosa.features import ngrams
from prosa.features.blocks.protocol import Block, without_prefix
from prosa.features.ngrams import Kind
from prosa_kernels.learn.texts import CLASS_NAMES

#: The kind that is also counted for the flag off_topic, whichever blocks a model uses.
CONTENT_WORDS = "unigram"

_TAGS = {
    "ADJ": "adjective", "ADP": "preposition", "ADV": "adverb", "AUX": "auxiliary", "CCONJ": "conjunction",
    "DET": "determiner", "INTJ": "interjection", "NOUN": "noun", "NUM": "number", "PART": "particle",
    "PRON": "pronoun", "PROPN": "name", "PUNCT": "punctuation", "SCONJ": "subordinator", "SYM": "symbol",
    "VERB": "verb", "X": "other",
}  # fmt: skip


class Unigrams(Block):
    """Content words as plain counts, as in the literary study."""

    name = "unigrams"
    kinds = MappingProxyType(
        {CONTENT_WORDS: Kind(ngrams.content_words, 1, 1, title="content words", tf_idf=False)}
    )
    usual_for_others = True
    title = "words"

    def describe(self, column: str) -> str:
        return f"“{without_prefix(column)}”"


class MixedNgrams(Block):
    """Short runs of words, of tags and of letters."""

    name = "ngrams"
    kinds = MappingProxyType(
        {
            "words": Kind(ngrams.words_and_punctuation, 1, 2, title="words and word pairs"),
            "tags": Kind(ngrams.tags, 1, 3, title="sequences of tags"),
            "letters": Kind(ngrams.letters, 2, 4, separator="", title="letter sequences"),
        }
    )
    usual_for_auto = True

    def group(self, column: str) -> str:
        groups = {"words": "words", "tags": "grammar patterns", "letters": "letter sequences"}
        return groups[column.partition(":")[0]]

    def is_nameable(self, column: str) -> bool:
        """One run of letters tells a reader nothing."""
        return not column.startswith("letters:")

    def describe(self, column: str) -> str:
        spelling = without_prefix(column)
        if column.startswith("tags:"):
            return f"the pattern “{' '.join(map(_spelled_out, spelling.split(' ')))}”"
        return f"“{spelling}”"


def _spelled_out(symbol: str) -> str:
    if symbol not in CLASS_NAMES:
        return symbol
    tag, _, inflection = symbol.partition("-")
    return f"[{inflection.replace('third', 'third-person')} {_TAGS[tag]}]".replace("[ ", "[")
