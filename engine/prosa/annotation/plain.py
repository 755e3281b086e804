"""The text that a pipeline or an encoder reads: normalised as the built-in annotator does."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from prosa.annotation.annotator import Stage
from prosa.annotation.builtin import BuiltinAnnotator
from prosa.annotation.draft import alphabet, type_strings
from prosa.language.pack import default_language, find_pack, load_pack
from prosa_kernels.jit import Array
from prosa_kernels.model import shapes
from prosa_kernels.model.tokens import Tokens

# spaCy's tokeniser is quadratic in a run without spaces, and its parser's memory grows with the passage.
_LONGEST_RUN = 200
_LONGEST_PASSAGE = 10_000
_CUT = re.compile(r"([-‐]?)\s+")


class Outline(NamedTuple):
    """Where the built-in tokeniser starts things in one text, in code points."""

    paragraphs: list[int]
    sentences: list[int]
    #: Both edges of the punctuation between two words, as in "today.She".
    word_edges: frozenset[int]
    #: What is not text: list markers, footnote marks, and the break in a word that is cut in two.
    omitted: frozenset[int]


class Passage(NamedTuple):
    text: str
    #: For each character, the span of the original text that it came from.
    starts: list[int]
    ends: list[int]


@functools.cache
def builtin_for(language: str) -> BuiltinAnnotator:
    """The default pack's rules find paragraphs in any language that has no pack."""
    return BuiltinAnnotator(find_pack(language) or load_pack(default_language()))


def outlines(texts: pl.Series, language: str) -> Iterator[Outline]:
    tokens = builtin_for(language).annotate(texts, Stage.WORDS)
    sentences = tokens.start[tokens.sentence_tokens[:-1]]
    paragraphs = sentences[tokens.paragraph_sentences[:-1]]

    def per_text(values: Array, offsets: Array) -> Iterator[list[int]]:
        return (values[first:end].tolist() for first, end in itertools.pairwise(offsets))

    words = per_text(tokens.start[tokens.word_first], tokens.text_words)
    strings = type_strings(tokens.types)
    for row, (text, own_paragraphs, own_sentences, own_words) in enumerate(
        zip(
            texts,
            per_text(paragraphs, tokens.text_paragraphs),
            per_text(sentences, tokens.text_sentences),
            words,
            strict=True,
        )
    ):
        edges = _edges(text, own_words) if find_pack(language) else ()
        yield Outline(
            own_paragraphs, own_sentences, frozenset(edges), frozenset(_omitted(text, tokens, row, strings))
        )


def _omitted(text: str, tokens: Tokens, row: int, strings: list[str]) -> Iterator[int]:
    own = slice(*tokens.text_tokens[row : row + 2])
    previous = 0
    columns = (tokens.start, tokens.end, tokens.shape, tokens.form)
    for start, end, shape, form in zip(*(column[own].tolist() for column in columns), strict=True):
        if shape & shapes.CONTINUES_WORD:
            yield from (at for at in range(previous, start) if text[at].isspace())
        else:
            yield from (
                at
                for at in range(previous, start)
                if not (text[at].isspace() and shape & shapes.SPACE_BEFORE)
            )
        for cut in _CUT.finditer(text, start, end):
            kept = "-" in strings[form] and bool(cut[1])
            yield from range(cut.start() + kept, cut.end())
        previous = end
    yield from range(previous, len(text)) if previous else ()


def _edges(text: str, word_starts: list[int]) -> Iterator[int]:
    for previous, start in itertools.pairwise(word_starts):
        gap = start
        while gap > previous and not text[gap - 1].isspace() and not _is_in_word(text[gap - 1]):
            gap -= 1
        if previous < gap and _is_in_word(text[gap - 1]):
            yield from (gap, start)


def _is_in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


@functools.cache
def _replacements() -> dict[int, str]:
    pairs = zip(alphabet().replaced.tolist(), alphabet().replacements.tolist(), strict=True)
    return {code: "".join(chr(part) for part in parts if part) for code, parts in pairs}


def plain_form(form: str) -> str:
    return unicodedata.normalize("NFC", form.translate(_replacements()))


def passages(text: str, outline: Outline) -> Iterator[Passage]:
    """Each paragraph, a long one in parts, with single spaces for white space and between glued words."""
    paragraphs, sentences = set(outline.paragraphs), set(outline.sentences)
    characters: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    run = 0
    for at, written in enumerate(text):
        if at in outline.omitted:
            if written.isspace() and run and text[at + 1 : at + 2].isalpha():
                ends[-1] = at + 1  # The parts of a word have to touch.
            continue
        is_long = len(characters) > _LONGEST_PASSAGE * (1 if at in sentences else 2)
        if characters and (at in paragraphs or is_long):
            yield Passage("".join(characters).rstrip(), starts, ends)
            characters, starts, ends, run = [], [], [], 0
        parts = " " if written.isspace() else written.translate(_replacements())
        if at in outline.word_edges or (run >= _LONGEST_RUN and not _is_unspaced_script(written)):
            parts = f" {parts}"
        for part in parts:
            if run and not part.isascii() and len(merged := plain_form(characters[-1] + part)) == 1:
                characters[-1], ends[-1] = merged, at + 1
            elif run or part != " ":
                characters.append(part)
                starts.append(at)
                ends.append(at + 1)
                run = 0 if part == " " else run + 1
    if characters:
        yield Passage("".join(characters).rstrip(), starts, ends)


def plain_texts(texts: pl.Series, language: str) -> Iterator[str]:
    """Each text with a line for each paragraph, the same however it was laid out.

    >>> list(plain_texts(pl.Series(["1. The govern-\\nment  acts.[4]\\n\\n2. It is late."]), "en"))
    ['The government acts.\\nIt is late.']
    """
    for text, outline in zip(texts, outlines(texts, language), strict=True):
        yield "\n".join(part.text for part in passages(text, outline._replace(word_edges=frozenset())))


def _is_unspaced_script(character: str) -> bool:
    return unicodedata.category(character) == "Lo"
