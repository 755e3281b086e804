"""The limits of the flags, from training texts.

Each limit lets nearly all of those texts pass, within bounds that hold whatever they are like: training on a
few pasted essays must not make pasting acceptable, nor a very uniform class make ordinary essays doubtful.
"""

import math

import numpy as np

from prosa.features import Design, block_of
from prosa.features.design import shared_ngrams
from prosa.language.pack import find_pack, load_pack
from prosa.language.word_data import types_of, word_data
from prosa.learners.folds import number
from prosa.model.screen import FEWEST_JUDGED, Centre, Screen, Topic, copied_words
from prosa.model.trained import fingerprint_sources
from prosa.training.examples import Examples
from prosa.training.limits import lower_limit, upper_limit
from prosa.training.targets import Target
from prosa_kernels.jit import Array
from prosa_kernels.learn import sparse

_SOMETIMES = 0.012  # Where real and gamed texts overlap more: copying.
_OFF_TOPIC = 0.01
_SELDOM = 0.008  # A new source may share fewer words with its answers than the old ones did.
_CLEAR_ORDER = 2.0  # Nats.
_LONGEST_TOO_SHORT = 50
_REPEATED = (0.4, 0.6)  # Text pasted twice has 0.5, and three times 0.67.
_COPIED_WORDS = (12, 150)
_LEAST_FUNCTION_WORDS = 0.15  # Prose has 0.3 to 0.6.
_NEAREST_UNLIKE = 4.0  # Two deviations in the average index.
_DISTANCE_MARGIN = 1.5

_FEWEST_ON_A_TOPIC = 15
_TOPIC_FOLDS = 10
_GENERAL_SHARE = 0.2
_CONTENT_SHARE = 0.5  # Of running words.
_KEYWORD = 2.0  # Nats.
_CLEAR_TOPIC = 0.2  # Nats a word.
_FAR_MORE, _PLAINLY_MORE = 4, 12  # Times the weight of an unrelated text: a topic, and a text that is on it.
_PLAINLY_ON = 0.6  # Of the median text's weight.
_SLIGHT = 0.1  # Keeps the logarithm of a text without topic words finite.
_MOST_TOPIC_WORDS = 5000


def _topic_weights(examples: Examples, target: Target, members: Array, general: Array) -> Array:
    """(words, 2): ln(a word's chance in the topic / in the language), less that of an unlisted word; and
    how far that passes _KEYWORD, which leaves out the words that pupils use on any topic.

    The topic is the training texts' words, mixed with _GENERAL_SHARE of the language's.
    """
    rows = target.rows[members]
    kept, _, totals = shared_ngrams(
        examples.unigrams, rows, target.writers[members], target.groups[members], 1
    )
    kept, weights = kept[general[kept] > 0][:_MOST_TOPIC_WORDS], np.zeros(len(general))
    shares = totals[kept] / max(examples.content_words[rows].sum(), 1) * _CONTENT_SHARE
    weights[kept] = np.log1p((1 / _GENERAL_SHARE - 1) * shares / general[kept])
    return np.stack([weights, np.maximum(weights - _KEYWORD, 0)], axis=1)


def _fit_topic(examples: Examples, target: Target, members: Array, salt: str) -> Topic | None:
    """None unless other writers' words foretell a held-out text's clearly better than the language's do."""
    sources = np.empty(0, np.uint64)
    if (each := fingerprint_sources(examples.spec, examples.columns, examples.frame, salt)) is not None:
        distinct, sizes = np.unique_counts(each[target.rows[members]])
        sources = distinct[sizes >= _FEWEST_ON_A_TOPIC]
        members = members[np.isin(each[target.rows[members]], sources)]
    unigrams, rows = examples.unigrams, target.rows[members]
    judged = (examples.signals.words[rows] >= FEWEST_JUDGED) & (examples.content_words[rows] > 0)
    folds = number(target.groups[members]) % _TOPIC_FOLDS
    if not find_pack(examples.spec.lang, "words") or judged.sum() < _FEWEST_ON_A_TOPIC or not folds.any():
        return None
    zipf = word_data(load_pack(examples.spec.lang), types_of(unigrams.names.to_list())).frequency
    general = np.nan_to_num(10 ** (zipf.astype(np.float64) - 9))
    held_out = []
    for fold in np.unique(folds[judged]):
        held = rows[judged & (folds == fold)]
        weights, sums = (
            _topic_weights(examples, target, members[folds != fold], general),
            np.zeros((len(held), 2)),
        )
        sparse.add_product(sparse.take(unigrams.counts, held, np.arange(len(general))), weights, sums)
        held_out.append(sums / examples.content_words[held, None])
    means, even = np.concatenate(held_out), -math.log(_GENERAL_SHARE)  # At `even`, topic and language tie.
    weights = _topic_weights(examples, target, members, general)
    # A few texts share too few words to beat the language, yet may far outweigh a text on anything else.
    unrelated = general @ weights / _CONTENT_SHARE
    kept = np.flatnonzero(weights[:, 1])
    if np.median(means[:, 0]) <= min(even + _CLEAR_TOPIC, _FAR_MORE * unrelated[0]) or not len(kept):
        return None
    least = math.exp(lower_limit(np.log(means[:, 1] + _SLIGHT), _OFF_TOPIC)) - _SLIGHT
    kept = kept[np.argsort(unigrams.keys[kept])]
    least = min(least, _PLAINLY_MORE * unrelated[1], _PLAINLY_ON * np.median(means[:, 1]))
    return Topic(unigrams.keys[kept], weights[kept, 1], float(least), sources)


def fit_screen(examples: Examples, target: Target, design: Design, salt: str) -> Screen:
    """From the rows of `target` that `design` was fitted on."""
    members = target.trained
    rows = target.rows[members]
    signals = examples.signals.take(rows)
    judged, length = signals.words >= FEWEST_JUDGED, np.log(signals.words)
    indices = [column for column, name in enumerate(design.dense_names) if block_of(name).holds_indices]
    names = [design.dense_names[column] for column in indices]
    centre = Centre(names, design.centre[indices], design.spread[indices])
    return Screen(
        by=target.by,
        fewest_words=min(math.exp(lower_limit(length)) / 2, float(_LONGEST_TOO_SHORT)),
        most_words=2 * math.exp(upper_limit(length)) if "words" in names else None,
        most_repeated=float(np.clip(upper_limit(signals.repeated), *_REPEATED)),
        # Where raters have scored many short copies, the model has learnt what they are worth.
        most_copied_words=float(np.clip(upper_limit(copied_words(signals), _SOMETIMES), *_COPIED_WORDS)),
        most_own_words=upper_limit(signals.own_words[judged], _SELDOM, otherwise=1.0),
        least_order=min(lower_limit(signals.order), _CLEAR_ORDER),
        least_function_words=min(
            lower_limit(signals.function_words[judged], otherwise=1.0) / 2, _LEAST_FUNCTION_WORDS
        ),
        centre=centre,
        farthest=max(
            _DISTANCE_MARGIN * upper_limit(centre.distances(examples.features, rows)), _NEAREST_UNLIKE
        ),
        topic=_fit_topic(examples, target, members, salt),
        padding=examples.finders.get(target.by),
    )
