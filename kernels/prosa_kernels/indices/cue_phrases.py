"""Phrases that signal an interpretation of the source."""

import functools

import numpy as np

from prosa_kernels.indices.declare import COUNT, INCIDENCE, TAGS, Batch, Bundle, Pack
from prosa_kernels.jit import Array
from prosa_kernels.phrases import Phrases, compile_phrases, expand_alternatives, match_phrases

CUES = Bundle(
    "source",
    TAGS,
    pack=("cue_phrases",),
    citation="Balyan, McCarthy & McNamara 2017",
    differs="The study does not publish its list; this one is Prosa's own.",
)
CUE_COUNT = CUES.add(
    "cue_phrases",
    "Number of phrases that signal an interpretation, such as `the theme`, `stands for` or `this shows`.",
    COUNT,
    "the literary study's cue words",
)
CUE_INCIDENCE = CUES.add("cue_phrase_incidence", "Cue phrases per 1,000 words.", INCIDENCE)


@functools.cache
def _cues(pack: Pack) -> Phrases:
    return compile_phrases(
        [phrase for (line,) in pack.rows("cue_phrases", 1) for phrase in expand_alternatives(line)]
    )


@CUES.filled_by
def _fill_cues(batch: Batch, out: Array) -> None:
    tokens = batch.tokens
    out[:, CUE_COUNT] = np.diff(match_phrases(_cues(batch.pack), tokens, tokens.word_lemma).text_matches)
    out[:, CUE_INCIDENCE] = 1000 * out[:, CUE_COUNT] / np.maximum(np.diff(tokens.text_words), 1)
