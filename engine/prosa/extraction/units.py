"""Paragraphs, sentences and idea units as rows of their own."""

import numpy as np
import polars as pl

from prosa_kernels.indices.ideas import split_ideas
from prosa_kernels.jit import Array, frozen
from prosa_kernels.model.tokens import Tokens

UNIT_SCHEMA = pl.Schema({"unit": pl.Int64, "start": pl.Int64, "end": pl.Int64, "unit_text": pl.String})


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


def locate_units(units: Tokens, rows: Array, texts: pl.Series) -> pl.DataFrame:
    """Each unit's number in its text, from 1, and its span there; nulls for an empty unit."""
    filled = np.diff(units.text_tokens) > 0
    number, start, end = np.full((3, len(rows)), np.nan)
    number[filled] = (np.arange(1, len(rows) + 1) - np.searchsorted(rows, rows))[filled]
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
