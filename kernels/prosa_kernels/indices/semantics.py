"""How specific and how ambiguous the words are, by WordNet."""

import numpy as np

from prosa_kernels.indices.cohesion.content import Content, content_words
from prosa_kernels.indices.declare import TAGS, Batch, Bundle, Quantity
from prosa_kernels.jit import Array, frozen, kernel
from prosa_kernels.model import tags
from prosa_kernels.model.word_data import AS_ADJECTIVE, AS_ADVERB, AS_NOUN, AS_VERB

_SENSES = Quantity("senses", 1)
_LEVELS = Quantity("levels")
_TAGS = (tags.NOUN, tags.VERB, tags.ADJ, tags.ADV)
_WITH_HYPERNYMS = 2
_CLASS_OF_TAG = np.zeros(len(tags.NAMES), np.uint8)
_CLASS_OF_TAG[list(_TAGS)] = AS_NOUN, AS_VERB, AS_ADJECTIVE, AS_ADVERB
# Depths are whole numbers of this unit, or -1, because a choice between floats can compile to a branch.
_UNIT = 2.0**-27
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
def _semantics(content: Content, senses_of: Array, depth_of: Array, sums: Array, out: Array) -> None:
    """Mean senses and hypernym depth for each word class, over the words whose lemma WordNet has."""
    words, of_text = content.sentences
    for text in range(len(out)):
        for word in range(words[of_text[text]], words[of_text[text + 1]]):
            # Every word adds to the sums of its tag, which spares a branch; only some sums are then read.
            tag, lemma = content.tag[word], content.lemma[word]
            group = _CLASS_OF_TAG[tag]
            senses, depth = senses_of[lemma, group], depth_of[lemma, group % _WITH_HYPERNYMS]
            sums[tag, _SENSE_SUM] += senses
            sums[tag, _SENSE_WORDS] += senses > 0
            sums[tag, _DEPTH_SUM] += max(depth, 0)
            sums[tag, _DEPTH_WORDS] += depth >= 0
        all_senses = sense_words = depths = depth_words = 0
        for group, tag in enumerate(_TAGS):
            out[text, SENSES + group] = sums[tag, _SENSE_SUM] / sums[tag, _SENSE_WORDS]
            all_senses += sums[tag, _SENSE_SUM]
            sense_words += sums[tag, _SENSE_WORDS]
            if group < _WITH_HYPERNYMS:
                out[text, HYPERNYMS + group] = sums[tag, _DEPTH_SUM] * _UNIT / sums[tag, _DEPTH_WORDS]
                depths += sums[tag, _DEPTH_SUM]
                depth_words += sums[tag, _DEPTH_WORDS]
            for part in range(4):
                sums[tag, part] = 0
        out[text, ALL_SENSES] = all_senses / sense_words
        out[text, ALL_HYPERNYMS] = depths * _UNIT / depth_words


@WORDNET.filled_by
def _fill(batch: Batch, out: Array) -> None:
    data, sums = batch.word_data, np.zeros((len(tags.NAMES), 4), np.int64)
    depths = np.fmax(data.hypernyms / _UNIT, -1).astype(np.int64)
    _semantics(batch.shared(content_words), data.senses, frozen(depths), sums, out)
