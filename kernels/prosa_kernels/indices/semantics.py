"""How specific and how ambiguous the words are, by WordNet."""

import math

import numpy as np

from prosa_kernels.indices.declare import TAGS, Batch, Bundle, Quantity
from prosa_kernels.jit import Array, frozen, kernel, span
from prosa_kernels.model import tags
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import AS_ADJECTIVE, AS_ADVERB, AS_NOUN, AS_VERB, WordData

_SENSES = Quantity("senses", 1)
_LEVELS = Quantity("levels")
_CLASSES, _WITH_HYPERNYMS = 4, 2
_CLASS_OF_TAG = np.full(len(tags.NAMES), -1, np.int8)
_CLASS_OF_TAG[[tags.NOUN, tags.VERB, tags.ADJ, tags.ADV]] = AS_NOUN, AS_VERB, AS_ADJECTIVE, AS_ADVERB
_SENSE_SUM, _SENSE_WORDS, _DEPTH_SUM, _DEPTH_WORDS = range(4)

_SOURCE = "From WordNet 3.0 and OpenWordNet-PT. Lemmas that these lack are left out."

WORDNET = Bundle("semantics", TAGS, pack=("words",), differs=_SOURCE)
# The kernel relies on each run of columns being in the order of WordData's classes.
SENSES = WORDNET.add("senses_per_noun", "Mean number of senses of nouns.", _SENSES, education=(37,))
WORDNET.add("senses_per_verb", "Mean number of senses of lexical verbs.", _SENSES, education=(36,))
WORDNET.add("senses_per_adjective", "Mean number of senses of adjectives.", _SENSES, education=(38,))
WORDNET.add("senses_per_adverb", "Mean number of senses of adverbs.", _SENSES, education=(39,))
ALL_SENSES = WORDNET.add(
    "senses_per_content_word",
    "Mean number of senses over those four classes.",
    _SENSES,
    "Coh-Metrix WRDPOLc",
    differs=f"The scale differs: about 1.8 times Coh-Metrix's values. {_SOURCE}",
)
HYPERNYMS = WORDNET.add(
    "hypernyms_per_noun",
    "Mean hypernym depth of nouns. Higher is more specific.",
    _LEVELS,
    "Coh-Metrix WRDHYPn",
    differs=f"Common nouns only. It hardly follows Coh-Metrix's values. {_SOURCE}",
)
WORDNET.add(
    "hypernyms_per_verb",
    "Mean hypernym depth of lexical verbs.",
    _LEVELS,
    "Coh-Metrix WRDHYPv",
    education=(35,),
    differs=f"About a fifth higher than Coh-Metrix's values, which it follows only loosely. {_SOURCE}",
)
ALL_HYPERNYMS = WORDNET.add(
    "hypernyms_per_noun_and_verb",
    "Mean hypernym depth of nouns and verbs.",
    _LEVELS,
    "Coh-Metrix WRDHYPnv",
    differs="The scale differs: this is a mean over nouns and verbs, where Coh-Metrix divides their sum by "
    f"all words, so it is about 2.5 times as high. {_SOURCE}",
)


@kernel
def _semantics(tokens: Tokens, data: WordData, class_of_tag: Array, sums: Array, out: Array) -> None:
    """Mean senses and hypernym depth for each word class, over the words whose lemma WordNet has."""
    for text in range(len(out)):
        for word in span(tokens.text_words, text):
            word_class = class_of_tag[tokens.tag[tokens.word_head[word]]]
            if word_class < 0:
                continue
            lemma = tokens.word_lemma[word]
            sums[word_class, _SENSE_SUM] += data.senses[lemma, word_class]
            sums[word_class, _SENSE_WORDS] += data.senses[lemma, word_class] > 0
            if word_class < _WITH_HYPERNYMS and not math.isnan(data.hypernyms[lemma, word_class]):
                sums[word_class, _DEPTH_SUM] += data.hypernyms[lemma, word_class]
                sums[word_class, _DEPTH_WORDS] += 1
        senses = sense_words = depths = depth_words = 0.0
        for group in range(_CLASSES):
            out[text, SENSES + group] = sums[group, _SENSE_SUM] / sums[group, _SENSE_WORDS]
            if group < _WITH_HYPERNYMS:
                out[text, HYPERNYMS + group] = sums[group, _DEPTH_SUM] / sums[group, _DEPTH_WORDS]
            senses += sums[group, _SENSE_SUM]
            sense_words += sums[group, _SENSE_WORDS]
            depths += sums[group, _DEPTH_SUM]
            depth_words += sums[group, _DEPTH_WORDS]
            for part in range(4):
                sums[group, part] = 0
        out[text, ALL_SENSES] = senses / sense_words
        out[text, ALL_HYPERNYMS] = depths / depth_words


@WORDNET.filled_by
def _fill(batch: Batch, out: Array) -> None:
    _semantics(batch.tokens, batch.word_data, frozen(_CLASS_OF_TAG), np.zeros((_CLASSES, 4)), out)
