"""The limits of the flags, from training texts.

Each limit lets nearly all of those texts pass, within bounds that hold whatever they are like: training on a
few pasted essays must not make pasting acceptable, nor a very uniform class make ordinary essays doubtful.
"""

import math

import numpy as np

from prosa.features import Design, block_of
from prosa.features.design import shared_ngrams
from prosa.language.pack import find_pack
from prosa.learners.folds import number
from prosa.model.screen import FEWEST_JUDGED, Centre, Screen, Topic, copied_words, on_topic
from prosa.model.trained import fingerprint_sources
from prosa.training.examples import Examples
from prosa.training.limits import lower_limit, upper_limit
from prosa.training.targets import Target
from prosa_kernels.jit import Array
from prosa_kernels.learn.packing import in_portions
from prosa_kernels.learn.screening import CONTENT_SHARE, KEYWORD, weigh_topic

_SOMETIMES = 0.012  # Where real and gamed texts overlap more: copying.
_OFF_TOPIC = (0.004, 0.02)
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
_CLEAR_TOPIC = 0.2  # Nats a word.
_FAR_MORE, _PLAINLY_MORE = 4, 6.5  # Times the weight of an unrelated text: a topic, and a text that is on it.
_ONE_PROMPT = 9  # The same, of the median text. Essays on one prompt have 12 or more, and on many 6.
_FOREIGN_WEIGHT, _FEWEST_FOR_FOREIGN = 0.6, 40
_FEW_WORDS = 25.0
_PLAINLY_OFF, _PLAINLY_ON = 0.4, 0.6  # Of the median text's weight.
_SLIGHT = 0.1  # Keeps the logarithm of a text without topic words finite.
_MOST_TOPIC_WORDS = 5000


def _topic_weights(examples: Examples, target: Target, members: Array) -> Array:
    """For each word: ln(its chance in the topic / in the language), less that of an unlisted word.

    The topic is the training texts' words, mixed with _GENERAL_SHARE of the language's.
    """
    rows, general = target.rows[members], examples.general
    kept, _, totals = shared_ngrams(
        examples.unigrams, rows, target.writers[members], target.groups[members], 1
    )
    kept, weights = kept[general[kept] > 0][:_MOST_TOPIC_WORDS], np.zeros(len(general))
    shares = totals[kept] / max(totals[general > 0].sum(), 1) * CONTENT_SHARE
    weights[kept] = np.log1p((1 / _GENERAL_SHARE - 1) * shares / general[kept])
    return weights


def _keywords(weights: Array) -> Array:
    """This leaves out the words that pupils favour on any topic."""
    return np.maximum(weights - KEYWORD, 0)


def _weigh_held_out(examples: Examples, target: Target, members: Array, judged: Array, folds: Array) -> Array:
    """(4, texts): by other writers' words, the mean weight of all, and then `weigh_topic` of keywords."""
    found = []
    for fold in np.unique(folds[judged]):
        held = target.rows[members][judged & (folds == fold)]
        weights = _topic_weights(examples, target, members[folds != fold])
        keywords = _keywords(weights)
        for _, counts, rows in in_portions(examples.unigrams.counts, held):
            of_all, of_keywords = (
                weigh_topic(counts, rows, own, examples.general) for own in (weights, keywords)
            )
            found.append(np.hstack([of_all[:, :1], of_keywords]))
    return np.nan_to_num(np.concatenate(found)).T


def _fit_topic(examples: Examples, target: Target, members: Array, salt: str) -> Topic | None:
    """None unless other writers' words foretell a held-out text's clearly better than the language's do."""
    sources = np.empty(0, np.uint64)
    if (each := fingerprint_sources(examples.spec, examples.columns, examples.frame, salt)) is not None:
        distinct, sizes = np.unique_counts(each[target.rows[members]])
        sources = distinct[sizes >= _FEWEST_ON_A_TOPIC]
        members = members[np.isin(each[target.rows[members]], sources)]
    judged = examples.signals.words[target.rows[members]] >= FEWEST_JUDGED
    folds = number(target.groups[members]) % _TOPIC_FOLDS
    if not find_pack(examples.spec.lang, "words") or judged.sum() < _FEWEST_ON_A_TOPIC or not folds.any():
        return None
    means, own, foreign, words = _weigh_held_out(examples, target, members, judged, folds)
    weights, even = _topic_weights(examples, target, members), -math.log(_GENERAL_SHARE)
    keywords, usual = _keywords(weights), examples.general / CONTENT_SHARE
    # At `even`, topic and language tie. A few texts share too few words to beat the language, yet may far
    # outweigh a text on anything else.
    if np.median(means) <= min(even + _CLEAR_TOPIC, _FAR_MORE * (weights @ usual)) or not keywords.any():
        return None
    unrelated, median = float(keywords @ usual), float(np.median(own))
    least = math.exp(lower_limit(np.log(own + _SLIGHT))) - _SLIGHT
    foreign_weight = _FOREIGN_WEIGHT * (median > _ONE_PROMPT * unrelated and len(own) >= _FEWEST_FOR_FOREIGN)
    few_words = _FEW_WORDS * bool(foreign_weight)
    if foreign_weight:
        weighed = on_topic(own, foreign, words, foreign_weight, few_words)
        # The lowest few are often off topic themselves, and are not to drag the limit down with them.
        surety = len(own) / (len(own) + _FEWEST_FOR_FOREIGN)
        low, high = (lower_limit(weighed, share * surety) for share in _OFF_TOPIC)
        least = float(np.clip(_PLAINLY_OFF * median, low, high))
    least = min(least, _PLAINLY_MORE * unrelated, _PLAINLY_ON * median)
    kept = np.flatnonzero(keywords)
    kept = kept[np.argsort(examples.unigrams.keys[kept])]
    return Topic(
        examples.unigrams.keys[kept], keywords[kept], float(least), sources, float(foreign_weight), few_words
    )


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
