"""Subordinating conjunctions.

They are found by list and tag, because the treebanks also tag a preposition before a clause as a conjunction,
and tag "when" and "quando" as adverbs.
"""

import numpy as np

from prosa_kernels.indices import roles
from prosa_kernels.indices.citations import EDUCATION_STUDY
from prosa_kernels.indices.declare import INCIDENCE, SHARE, TAGS, Batch, Bundle
from prosa_kernels.indices.marking import (
    SENTENCE,
    TOKEN,
    Log,
    mark,
)
from prosa_kernels.indices.mechanics.marks import only_byte
from prosa_kernels.jit import Array, kernel, span, wide
from prosa_kernels.model import tags
from prosa_kernels.model.tokens import Tokens

_QUESTION_MARK = ord("?")

SUBORDINATION = Bundle("syntax", TAGS, pack=("roles",), citation=EDUCATION_STUDY)
OPENINGS = SUBORDINATION.add(
    "subordinate_opening_ratio",
    "Share of sentences that open with a subordinating conjunction, alone or after an adverb (`even if`, "
    "`já que`).",
    SHARE,
    education=(49,),
    marks=SENTENCE,
)
CONJUNCTIONS = SUBORDINATION.add(
    "subordinating_conjunction_incidence",
    "Subordinating conjunctions per 1,000 words. `When` and `quando` count outside questions.",
    INCIDENCE,
    education=(54,),
    differs="Per 1,000 words, not per word.",
    marks=TOKEN,
)


@kernel
def _subordination(tokens: Tokens, token_roles: Array, is_found: Array, out: Array, log: Log) -> None:
    for token in range(len(is_found)):
        role, tag = token_roles[token], tokens.tag[token]
        is_found[token] = (role & (roles.SUBORDINATOR | roles.WHEN) != 0) & (tag == tags.SCONJ)
        is_found[token] |= (role & roles.WHEN != 0) & (tag == tags.ADV)
    for text in range(len(out)):
        conjunctions = openings = 0
        for sentence in span(tokens.text_sentences, text):
            last = wide(tokens.sentence_tokens[sentence + 1] - 1)
            if only_byte(tokens, last) == _QUESTION_MARK:
                for token in span(tokens.sentence_tokens, sentence):
                    is_found[token] &= tokens.tag[token] == tags.SCONJ
            opening = tokens.word_first[tokens.sentence_words[sentence]]
            opens = is_found[min(opening + (tokens.tag[opening] == tags.ADV), last)]
            for token in range(tokens.sentence_tokens[sentence], opening + 1):
                opens |= is_found[token]
            openings += mark(log, OPENINGS, sentence, opens)
        for token in span(tokens.text_tokens, text):
            conjunctions += mark(log, CONJUNCTIONS, token, is_found[token])
        out[text, OPENINGS] = openings / (tokens.text_sentences[text + 1] - tokens.text_sentences[text])
        out[text, CONJUNCTIONS] = (
            1000 * conjunctions / (tokens.text_words[text + 1] - tokens.text_words[text])
        )


@SUBORDINATION.counted_by
def _fill_subordination(batch: Batch, out: Array, log: Log) -> None:
    is_found = np.empty(len(batch.tokens.form), np.uint8)
    _subordination(batch.tokens, batch.shared(roles.token_roles), is_found, out, log)
