"""How common the words are."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hints import either
from prosa_kernels.indices.declare import SHARE, TAGS, Batch, Bundle, Quantity
from prosa_kernels.indices.gathering import gather
from prosa_kernels.indices.marking import (
    WORD,
    Log,
    mark,
)
from prosa_kernels.jit import Array, kernel, span, subroutine
from prosa_kernels.model.morphology import PERSONAL
from prosa_kernels.model.tags import NUM, PRON, PROPN, is_content
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import SIMPLE

FIRST_BAND, SECOND_BAND, MIDDLE_BAND = 1000, 2000, 9000

_ZIPF = Quantity("Zipf: log10 per billion words", 0, 9)
_STUDY = "difficulty study, rare words"
_BANDS = "Ranks are those of word forms in wordfreq, not of word families."

_WORDFREQ = (
    "Frequencies come from wordfreq, not CELEX, and the scale differs: Zipf values are 2.5 to 3 above "
    "Coh-Metrix's. Words that the dictionary lacks are left out, so a typing error is not a rare word."
)

FREQUENCY = Bundle("frequency", TAGS, pack=("words",), differs=_WORDFREQ)
ALL = FREQUENCY.add("word_frequency", "Mean log frequency of words.", _ZIPF, "Coh-Metrix WRDFRQa")
CONTENT = FREQUENCY.add(
    "content_word_frequency",
    "Mean log frequency of content words.",
    _ZIPF,
    f"Coh-Metrix WRDFRQc; {_STUDY}",
    education=(16,),
)
WITH_PRONOUNS = FREQUENCY.add(
    "content_and_pronoun_frequency",
    "Mean log frequency of content words and personal pronouns: the frequency term of l2_readability.",
    _ZIPF,
    citation="Crossley, Greenfield & McNamara 2008",
)
MINIMUM = FREQUENCY.add(
    "minimum_word_frequency", "Log frequency of each sentence's rarest word, averaged over sentences.", _ZIPF
)
MINIMUM_CONTENT = FREQUENCY.add(
    "minimum_content_word_frequency",
    "Log frequency of each sentence's rarest content word, averaged over sentences.",
    _ZIPF,
    "Coh-Metrix WRDFRQmc",
    education=(17,),
    differs=f"It hardly follows Coh-Metrix's values, and cannot stand in for them. {_WORDFREQ}",
)
FIRST_THOUSAND = FREQUENCY.add(
    "first_thousand_word_ratio",
    "Share of words that are among the language's 1,000 commonest.",
    SHARE,
    "Lexical Frequency Profile, K1",
    citation="Laufer & Nation 1995",
    differs=_BANDS,
    marks=WORD,
)
SECOND_THOUSAND = FREQUENCY.add(
    "second_thousand_word_ratio",
    "Share of words of ranks 1,001 to 2,000.",
    SHARE,
    "Lexical Frequency Profile, K2",
    citation="Laufer & Nation 1995",
    differs=_BANDS,
    marks=WORD,
)
MIDDLE = FREQUENCY.add(
    "mid_frequency_word_ratio",
    "Share of words of ranks 2,001 to 9,000.",
    SHARE,
    citation="Schmitt & Schmitt 2014",
    differs=f"Starts where the second thousand ends, not at 3,000. {_BANDS}",
    marks=WORD,
)
RARE = FREQUENCY.add(
    "rare_word_ratio",
    "Share of words that are in the dictionary but not among the 9,000 commonest; names are not rare words.",
    SHARE,
    _STUDY,
    citation="Schmitt & Schmitt 2014",
    differs=_BANDS,
    marks=WORD,
)


# Zipf values are summed as whole numbers of this unit, which is exact and can be vectorised.
_UNIT = 2.0**-27
_UNKNOWN = (1 << 31) - 1


class _Words(NamedTuple):
    """One entry per word."""

    tag: Array
    features: Array
    zipf: Array  # int32, in _UNITs
    rank: Array


@subroutine
def _mean_minima(tokens: Tokens, words: _Words, text: int) -> tuple[float, float]:
    """The mean over sentences of their lowest value, among all words and among content words."""
    minima = content_minima = sentences = content_sentences = 0
    for sentence in span(tokens.text_sentences, text):
        lowest = content_lowest = _UNKNOWN
        for word in span(tokens.sentence_words, sentence):
            zipf = words.zipf[word]
            lowest = min(lowest, zipf)
            content_lowest = min(content_lowest, either(is_content(words.tag[word]), zipf, _UNKNOWN))
        minima += lowest * (lowest != _UNKNOWN)
        sentences += lowest != _UNKNOWN
        content_minima += content_lowest * (content_lowest != _UNKNOWN)
        content_sentences += content_lowest != _UNKNOWN
    return minima * _UNIT / sentences, content_minima * _UNIT / content_sentences


@kernel
def _frequency(tokens: Tokens, words: _Words, out: Array, log: Log) -> None:
    """Means and sentence minima of Zipf values, and shares of rank bands, over the known words."""
    for text in range(len(out)):
        total = content_total = pronoun_total = 0
        known = content_known = pronouns = first = second = middle = rare = 0
        for word in span(tokens.text_words, text):
            tag, is_known = words.tag[word], words.zipf[word] != _UNKNOWN
            zipf, rank = words.zipf[word] * is_known, words.rank[word] * is_known
            first += mark(log, FIRST_THOUSAND, word, is_known & (rank <= FIRST_BAND))
            second += mark(log, SECOND_THOUSAND, word, (rank > FIRST_BAND) & (rank <= SECOND_BAND))
            middle += mark(log, MIDDLE, word, (rank > SECOND_BAND) & (rank <= MIDDLE_BAND))
            rare += mark(log, RARE, word, (rank > MIDDLE_BAND) & (tag != PROPN))
            content, pronoun = is_content(tag), (tag == PRON) & (words.features[word] & PERSONAL != 0)
            total += zipf
            known += is_known
            content_total += zipf * content
            content_known += is_known & content
            pronoun_total += zipf * pronoun
            pronouns += is_known & pronoun
        size = tokens.text_words[text + 1] - tokens.text_words[text]
        out[text, ALL] = total * _UNIT / known
        out[text, CONTENT] = content_total * _UNIT / content_known
        out[text, WITH_PRONOUNS] = (content_total + pronoun_total) * _UNIT / (content_known + pronouns)
        out[text, MINIMUM], out[text, MINIMUM_CONTENT] = _mean_minima(tokens, words, text)
        out[text, FIRST_THOUSAND] = first / size
        out[text, SECOND_THOUSAND] = second / size
        out[text, MIDDLE] = middle / size
        out[text, RARE] = rare / size


@FREQUENCY.counted_by
def _fill_frequency(batch: Batch, out: Array, log: Log) -> None:
    tokens, data = batch.tokens, batch.word_data
    in_units = np.fmin(data.frequency.astype(np.float64) / _UNIT, _UNKNOWN).astype(np.int32)
    words = _Words(
        tag=gather(tokens.tag, tokens.word_head),
        features=gather(tokens.morphology.view(np.int32), tokens.word_head),
        zipf=gather(in_units, tokens.word_form),
        rank=gather(data.rank, tokens.word_form),
    )
    _frequency(tokens, words, out, log)


FAMILIAR = Bundle("frequency", TAGS, pack=("words",), citation="Chall & Dale 1995")
SIMPLE_WORDS = FAMILIAR.add(
    "simple_word_ratio",
    "Share of words whose form or lemma is on the list of simple words.",
    SHARE,
    education=(47,),
    differs="The list is Dale-Chall's in English; in Portuguese a frequency band, not Biderman's.",
    marks=WORD,
)
DIFFICULT_WORDS = FAMILIAR.add(
    "difficult_word_ratio",
    "Share of words that are not simple words, names or numbers.",
    SHARE,
    marks=WORD,
)


@kernel
def _familiar(tokens: Tokens, flags: Array, out: Array, log: Log) -> None:
    """A word is simple if its form or lemma is listed, and otherwise difficult unless a name or number."""
    for text in range(len(out)):
        simple = difficult = 0
        for word in span(tokens.text_words, text):
            listed = (flags[tokens.word_form[word]] | flags[tokens.word_lemma[word]]) & SIMPLE
            tag = tokens.tag[tokens.word_head[word]]
            simple += mark(log, SIMPLE_WORDS, word, listed != 0)
            difficult += mark(log, DIFFICULT_WORDS, word, (listed == 0) & (tag != PROPN) & (tag != NUM))
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        out[text, SIMPLE_WORDS] = simple / words
        out[text, DIFFICULT_WORDS] = difficult / words


@FAMILIAR.counted_by
def _fill_familiar(batch: Batch, out: Array, log: Log) -> None:
    _familiar(batch.tokens, batch.word_data.flags, out, log)
