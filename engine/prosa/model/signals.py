"""The few measures of a text that its flags are judged by, whichever features its model uses."""

import dataclasses
import functools
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.annotation import Stage, open_annotator
from prosa.extraction import Extraction, ExtractionSpec, Extractor
from prosa.language.pack import find_pack, load_pack
from prosa_kernels.hashing import HashTable, build_table, hash_strings, lookup_all
from prosa_kernels.jit import Array
from prosa_kernels.learn.screening import sum_pairs

_OF_TEXT = ("repeated_trigram_ratio",)
_OF_SOURCE = ("copied_word_ratio", "elaborative_unigram_ratio")
_TENTHS = 10


class Signals(NamedTuple):
    """A value for each text; NaN without the source or the language pack that it needs."""

    words: Array
    repeated: Array  # The share of words in triples that occurred before.
    copied: Array  # The share of words in runs that the source has.
    own_words: Array  # The share of content words that the source lacks.
    order: Array  # The log odds that the words stand in their own order and not in a random one.
    function_words: Array  # The share of the language's commonest ones.

    def take(self, rows: Array) -> "Signals":
        return Signals(*(values[rows] for values in self))


def with_tags(spec: ExtractionSpec) -> ExtractionSpec:
    """Models read tags where the annotator gives them. Without, they have words, letters and any encoder."""
    reached = open_annotator(spec.annotator, spec.lang).stage
    return dataclasses.replace(spec, stage=max(spec.stage, min(Stage.TAGS, reached)))


def needed_indices(spec: ExtractionSpec) -> tuple[str, ...]:
    return _OF_TEXT + _OF_SOURCE * spec.has_source


@functools.cache
def _word_order(language: str) -> tuple[HashTable, Array]:
    names, rows = zip(*load_pack(language).rows("word_order"), strict=True)
    # Tags are in capitals and forms never are, so no form finds a tag's row.
    return build_table(hash_strings(names)), np.array([row.split() for row in rows], np.int8)


def read_signals(extraction: Extraction, language: str) -> Signals:
    """From an extraction that has the `needed_indices`."""
    tokens, names = extraction.tokens, [index.name for index in extraction.indices]
    words = np.diff(tokens.text_words)
    order = function_words = unknown = np.full(len(words), np.nan)
    if find_pack(language, "word_order"):
        table, odds = _word_order(language)
        sums = sum_pairs(tokens, lookup_all(table, tokens.types.hash), odds)
        order, function_words = sums[:, 0] / _TENTHS, sums[:, 1] / np.maximum(words, 1)
    repeated, copied, own_words = (
        extraction.values[:, names.index(name)].copy() if name in names else unknown
        for name in _OF_TEXT + _OF_SOURCE
    )
    return Signals(words, repeated, copied, own_words, order, function_words)


def measure_signals(
    extractor: Extractor, extraction: Extraction, texts: pl.Series, sources: pl.Series | None
) -> Signals:
    """From any extraction of whole texts: the indices that it lacks are computed from its tokens."""
    spec = extractor.spec
    if not set(needed := needed_indices(spec)) <= set(extractor.names):
        spec = dataclasses.replace(spec, indices=needed, lexicons=())
        extraction = Extractor(spec, extractor.annotator).from_tokens(extraction.tokens, texts, sources)
    return read_signals(extraction, spec.lang)
