"""The designs of the three studies. `compare` runs a whole grid, and `train` the first of each list."""

import itertools
from typing import NamedTuple

from prosa.errors import InputError
from prosa.extraction import catalogue


class Preset(NamedTuple):
    learners: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    selections: tuple[str, ...] = ()
    indices: tuple[str, ...] = ()
    hierarchies: tuple[str, ...] = ()


def _literary() -> Preset:
    """Balyan, McCarthy & McNamara: idea units in essays about a story."""
    blocks = ("unigrams", "linguistic", "elaborative")
    sets = tuple(",".join(chosen) for size in (3, 1, 2) for chosen in itertools.combinations(blocks, size))
    learners = ("forest", "svm-rbf", "tree", "maxent", "neural", "boosting", "bagging")
    elaborative = ("elaborative_unigrams", "elaborative_bigrams", "elaborative_trigrams", "cue_phrases")
    return Preset(learners, sets, ("prune",), ("norms", *elaborative))


def _education() -> Preset:
    """Toledo et al.: years of schooling from picture descriptions."""
    learners = ("svm-rbf", "naive-bayes", "tree", "neural", "maxent", "ripper")
    indices = tuple(index.name for index in catalogue() if index.education_rows)
    return Preset(learners, ("linguistic",), ("cfs", "intersection", "none"), indices)


def _difficulty() -> Preset:
    """Balyan, McCarthy & McNamara: the difficulty of expository texts."""
    indices = (
        "flesch_kincaid_grade",
        "l2_readability",
        "ttr",
        "mtld",
        "rare_word_ratio",
        "words_before_main_verb",
    )
    norms = ("concreteness", "imageability", "familiarity", "age_of_acquisition")
    return Preset(("svm-linear", "svm-linear-ova", "lda"), ("linguistic",), (), indices + norms, ("auto",))


_PRESETS = {"literary": _literary, "education": _education, "difficulty": _difficulty}


def find_preset(name: str | None) -> Preset:
    if name is not None and name not in _PRESETS:
        raise InputError(f"unknown preset '{name}': use {', '.join(_PRESETS)}")
    return _PRESETS[name]() if name else Preset()
