"""Paragraphs, sentences and idea units as rows of their own."""

import itertools

import numpy as np
import polars as pl

from prosa_kernels.indices.ideas import split_ideas
from prosa_kernels.jit import Array, frozen
from prosa_kernels.model.tokens import Tokens

UNIT_SCHEMA = pl.Schema({"unit": pl.Int64, "start": pl.Int64, "end": pl.Int64, "unit_text": pl.String})
#: The fields of `Tokens` that have an entry for each token, and for each word.
OF_TOKENS = ("form", "lemma", "shape", "tag", "morphology", "head", "relation", "start", "end")
OF_WORDS = ("word_form", "word_lemma", "word_first", "word_head")
#: The units that are measured at once. Each takes some 5 kB, and a text may have millions.
_PORTION = 8_000


def split_units(tokens: Tokens, unit: str) -> tuple[Tokens, Array]:
    """`tokens` with each unit as a text, and the text that each came from.

    A text without words stays, as one empty unit.
    """
    if unit == "text":
        return tokens, np.arange(len(tokens.text_words) - 1)
    if unit == "idea":
        tokens = split_ideas(tokens)
    if unit == "paragraph":
        text_units, unit_sentences = tokens.text_paragraphs, tokens.paragraph_sentences
    else:
        text_units, unit_sentences = (
            tokens.text_sentences,
            np.arange(len(tokens.sentence_words), dtype=np.int32),
        )
    counts = np.diff(text_units)
    rows = np.repeat(np.arange(len(counts)), np.maximum(counts, 1))
    paragraphs = np.zeros(len(rows) + 1, np.int32)
    np.cumsum(counts[rows] > 0, out=paragraphs[1:])
    sentences = unit_sentences[paragraphs]
    return tokens._replace(
        paragraph_sentences=frozen(unit_sentences),
        text_paragraphs=frozen(paragraphs),
        text_sentences=frozen(sentences),
        text_words=frozen(tokens.sentence_words[sentences]),
        text_tokens=frozen(tokens.sentence_tokens[sentences]),
    ), rows


def divide_units(rows: Array) -> list[slice]:
    """Runs of units that are few enough to measure at once. Each is whole texts, or a part of one."""
    cuts = [0]
    while len(rows) - (first := cuts[-1]) > _PORTION:
        cuts.append(max(int(np.searchsorted(rows, rows[first + _PORTION])), first))
        if cuts[-1] == first:
            end = int(np.searchsorted(rows, rows[first], "right"))
            cuts[-1:] = [*range(first + _PORTION, end, _PORTION), end]
    return list(itertools.starmap(slice, itertools.pairwise(dict.fromkeys([*cuts, len(rows)]))))


def texts_in(rows: Array, portion: slice) -> slice:
    return slice(rows[portion.start], rows[portion.stop - 1] + 1)


def take_texts(tokens: Tokens, texts: slice) -> Tokens:
    """A run of the texts as a batch of its own, with the same types."""

    def cut(offsets: Array, run: slice) -> tuple[Array, slice]:
        own = offsets[run.start : run.stop + 1]
        return frozen(own - own[0]), slice(own[0], own[-1])

    text_paragraphs, paragraphs = cut(tokens.text_paragraphs, texts)
    text_sentences, sentences = cut(tokens.text_sentences, texts)
    text_words, words = cut(tokens.text_words, texts)
    text_tokens, own = cut(tokens.text_tokens, texts)
    fields = {name: getattr(tokens, name)[own] for name in OF_TOKENS}
    fields |= {name: getattr(tokens, name)[words] for name in OF_WORDS}
    return Tokens(
        **fields | {name: frozen(fields[name] - own.start) for name in ("head", "word_first", "word_head")},
        sentence_tokens=cut(tokens.sentence_tokens, sentences)[0],
        sentence_words=cut(tokens.sentence_words, sentences)[0],
        paragraph_sentences=cut(tokens.paragraph_sentences, paragraphs)[0],
        text_paragraphs=text_paragraphs,
        text_sentences=text_sentences,
        text_words=text_words,
        text_tokens=text_tokens,
        types=tokens.types,
    )


def locate_units(units: Tokens, rows: Array, texts: pl.Series, earlier: int = 0) -> pl.DataFrame:
    """Each unit's number in its text, from 1, and its span there; nulls for an empty unit.

    The first text has `earlier` units before these.
    """
    filled = np.diff(units.text_tokens) > 0
    number, start, end = np.full((3, len(rows)), np.nan)
    number[filled] = (np.arange(1, len(rows) + 1) - np.searchsorted(rows, rows))[filled]
    number[rows == rows[:1]] += earlier
    starts = start[filled] = units.start[units.text_tokens[:-1][filled]]
    ends = end[filled] = units.end[units.text_tokens[1:][filled] - 1]
    # Polars would count code points from the text's start for each unit, which is quadratic in a book.
    strings = texts.to_list()
    cut = (
        strings[row][a:b]
        for row, a, b in zip(rows[filled].tolist(), starts.tolist(), ends.tolist(), strict=True)
    )
    pieces = [next(cut) if has_words else None for has_words in filled.tolist()]
    numbers = [pl.Series(column, nan_to_null=True) for column in (number, start, end)]
    return pl.DataFrame([*numbers, pl.Series(pieces, dtype=pl.String)], schema=UNIT_SCHEMA)
