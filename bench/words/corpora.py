"""The texts and look-ups that the sections share."""

from collections.abc import Iterator

import polars as pl

from prosa.annotation import Stage, open_annotator
from prosa.language.pack import load_pack
from prosa.language.word_data import types_of, word_data
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import WordData
from recipes.words.sources import Sources

Rows = Iterator[tuple[str | int, ...]]


def corpus_texts(sources: Sources, name: str, limit: int | None) -> pl.Series:
    return pl.read_parquet(sources.data / "corpora" / f"{name}.parquet", n_rows=limit)["text"]


def tokenised(language: str, texts: pl.Series) -> Tokens:
    return open_annotator("builtin", language).annotate(texts, Stage.WORDS)


def look_up(language: str, words: list[str]) -> WordData:
    return word_data(load_pack(language), types_of(words))
