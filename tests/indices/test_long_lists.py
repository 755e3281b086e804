"""The short cuts of the index kernels, on inputs that are large enough to leave their usual path."""

import itertools

import numpy as np
import polars as pl

from prosa.extraction.extractor import Extractor
from prosa.extraction.spec import ExtractionSpec
from prosa_kernels.indices.cohesion import overlap
from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.equal_keys import link_equal_keys
from prosa_kernels.jit import frozen
from prosa_kernels.model import tags
from prosa_kernels.phrases import compile_phrases, match_phrases


def annotated(text):
    return Extractor(ExtractionSpec(indices=("words",))).annotate(pl.Series([text]))[0]


def test_equal_keys_are_linked_within_each_text():
    rng = np.random.default_rng(0)
    keys = rng.choice(rng.integers(0, 2**63, 4000).astype(np.uint64), 12_000)
    offsets = frozen(np.array([0, 0, 1500, 11_000, 12_000], np.int32))
    previous = link_equal_keys(keys, offsets)
    for start, end in itertools.pairwise(offsets):
        latest = {}
        for position in range(start, end):
            assert max(previous[position], start - 1) == latest.get(keys[position], start - 1)
            latest[keys[position]] = position


def test_paragraphs_can_share_hundreds_of_lemmas():
    first, second = (" ".join(f"W{n}x." for n in range(start, start + 200)) for start in (0, 50))
    tokens = annotated(f"{first}\n\n{second}")
    tokens = tokens._replace(tag=frozen(np.full_like(tokens.tag, tags.NOUN)))
    assert Batch(tokens, None, None).values(overlap.PLAIN["content_word_overlap_paragraphs"]) == [0.75]


def test_phrases_are_told_apart_when_their_second_words_share_bits():
    phrases = compile_phrases([(f"a{n}x", f"b{n}x") for n in range(200)])
    tokens = annotated(" ".join(f"a7x b{n}x" for n in range(200)))
    found = match_phrases(phrases, tokens, tokens.word_form)
    assert (found.entry.tolist(), found.first.tolist()) == ([7], [14])
