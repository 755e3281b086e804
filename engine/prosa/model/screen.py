"""What the training texts of one --by value were like, and the flags of texts that are not like that."""

import functools

import numpy as np
import polars as pl

from prosa.extraction import Extraction
from prosa.features import Features
from prosa.features.ngrams import content_words
from prosa.model.padding import Finder
from prosa.model.signals import Signals
from prosa.stored import Doubles, Floats, Hashes, Stored, require
from prosa_kernels.hashing import HashTable, build_table, lookup_all
from prosa_kernels.jit import Array
from prosa_kernels.learn.ngrams import count_rows
from prosa_kernels.learn.screening import mean_squares, weigh_topic
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import WordData

#: Fewer words say too little of their topic or of their share of function words.
FEWEST_JUDGED = 20
_MOSTLY = 0.8
_SHORTEST_REPEAT = 4  # Words.
_LARGEST_SQUARE = 25.0


def copied_words(signals: Signals) -> Array:
    """The words that each text has from its source, if they are most of it; else 0."""
    return np.where(signals.copied >= _MOSTLY, signals.copied * signals.words, 0)


def repeated_units(rows: Array, hashes: Array) -> Array:
    """Whether each unit has the words of an earlier one of its text."""
    return ~pl.Series(hashes + rows.astype(np.uint64)).is_first_distinct().to_numpy()


def may_be_repetitive(signals: Signals) -> Array:
    """Whether each unit is long enough for its repeat to be flagged."""
    return (signals.words >= _SHORTEST_REPEAT) & np.isfinite(signals.repeated)


def general_chances(data: WordData) -> Array:
    """Each type's share of the language's running words, or 0 if that is unknown."""
    return np.nan_to_num(10 ** (data.frequency.astype(np.float64) - 9))


def on_topic(own: Array, foreign: Array, words: Array, foreign_weight: float, few_words: float) -> Array:
    """From the columns of `weigh_topic`, and the fields of a `Topic`."""
    return (own - foreign_weight * foreign) * (1 + few_words / np.maximum(words, 1))


class Topic(Stored):
    """The content words that several writers used far more than is usual, each weighted by how much."""

    keys: Hashes
    weights: Floats
    #: The mean weight under which a text is on another topic.
    least: float
    #: Ascending fingerprints of the sources whose topic this is, in a model with sources.
    sources: Hashes
    #: What is taken off for the keywords of another topic. Texts on many prompts all have some, so it is 0.
    foreign_weight: float = 0.0
    #: A text of this many content words needs only half the weight, since a few words may miss the keywords.
    few_words: float = 0.0

    @functools.cached_property
    def table(self) -> HashTable:
        return build_table(self.keys)

    def weigh(self, tokens: Tokens, data: WordData, rows: Array) -> Array:
        """How much each of these texts is on the topic."""
        content = content_words(tokens)
        counts = count_rows(content.symbols, content.offsets, 1, len(tokens.types.hash))
        weights = np.append(self.weights, 0)[lookup_all(self.table, tokens.types.hash)]
        own, foreign, words = weigh_topic(counts, rows, weights, general_chances(data)).T
        return on_topic(own, foreign, words, self.foreign_weight, self.few_words)


class Centre(Stored):
    """The mean and deviation of each index that the model reads."""

    names: list[str]
    means: Doubles
    deviations: Doubles

    def distances(self, features: Features, rows: Array) -> Array:
        """Mean squared z-scores: about 1 for a usual text."""
        position = {name: column for column, name in enumerate(features.names)}
        columns = np.array([position[name] for name in self.names])
        return mean_squares(features.dense, rows, columns, self.means, self.deviations, _LARGEST_SQUARE)


class Screen(Stored):
    """The limits past which a text is flagged."""

    by: str | None
    fewest_words: float
    most_words: float | None
    most_repeated: float
    most_copied_words: float
    most_own_words: float
    least_order: float
    least_function_words: float
    centre: Centre
    farthest: float
    #: None where the training texts have no topic in common.
    topic: Topic | None
    #: None where any passage is fair input.
    padding: Finder | None = None

    def check(self, measured: set[str]) -> None:
        if self.padding:
            self.padding.check()
        centre = self.centre
        require(len(centre.names) == len(centre.means) == len(centre.deviations), "wrong limits of flags")
        require((centre.deviations > 0).all() and measured.issuperset(centre.names), "wrong limits of flags")
        require(
            not self.topic or len(self.topic.keys) == len(self.topic.weights), "a topic of the wrong shape"
        )

    def raised(
        self, extraction: Extraction, features: Features, signals: Signals, sources: Array | None, rows: Array
    ) -> Array:
        """bool (SCREENED, rows). `sources` has the fingerprint of each text's source."""
        own = signals.take(rows)
        too_short, judged = own.words < self.fewest_words, own.words >= FEWEST_JUDGED
        off_topic = own.own_words > self.most_own_words
        if (topic := self.topic) and (data := extraction.word_data):
            # The training texts say nothing of the topic of a new source.
            known = True if sources is None else np.isin(sources[rows], topic.sources)
            off_topic |= known & (topic.weigh(extraction.tokens, data, rows) < topic.least)
        unlike = own.order < np.where(judged, self.least_order, min(self.least_order, 0))
        unlike |= judged & (own.function_words < self.least_function_words)
        unlike |= own.words > (self.most_words or np.inf)
        unlike |= self.centre.distances(features, rows) > self.farthest
        repetitive, copied = own.repeated > self.most_repeated, copied_words(own) > self.most_copied_words
        return np.array([too_short, repetitive, copied, judged & off_topic, unlike & ~too_short])
