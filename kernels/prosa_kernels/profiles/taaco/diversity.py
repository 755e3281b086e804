"""Type-token ratios of lemmas, and lexical density."""

import numpy as np

from prosa_kernels.indices.declare import SHARE, TAGS, Batch, Bundle
from prosa_kernels.indices.diversity import WINDOW, moving_ttr
from prosa_kernels.indices.marking import Counted, Marker, Per
from prosa_kernels.jit import Array, kernel, wide
from prosa_kernels.profiles.taaco.repeats import NGRAMS, REPEATS
from prosa_kernels.profiles.taaco.words import CLASSES, PER_TAACO_WORD, ROLES, TAACO_WORD, read_words

TYPES = Bundle("diversity", TAGS, pack=(ROLES,))


def _declare_ttr(name: str, what: str) -> int:
    per = Per(what, lambda batch: np.diff(batch.shared(REPEATS[name]).of_text))
    definition = f"Type-token ratio of the lemmas of {what}."
    return TYPES.add(f"taaco_ttr_{name}", definition, SHARE, marks=Counted(TAACO_WORD, per=per))


_ITEMS = CLASSES | {name: f"runs of {length} words" for name, length in NGRAMS.items()}
_TTR = {name: _declare_ttr(name, what) for name, what in _ITEMS.items()}
_DENSITY = TYPES.add(
    "taaco_density",
    "Share of words that are content words.",
    SHARE,
    marks=Counted(TAACO_WORD, per=PER_TAACO_WORD),
)
_TYPE_DENSITY = TYPES.add(
    "taaco_type_density",
    "Distinct lemmas of content words, as a share of all distinct lemmas.",
    SHARE,
    marks=Counted(_TTR["cw"], per=_TTR["all"]),
)


@TYPES.found_by
def _find_types(batch: Batch, marker: Marker) -> None:
    """A type is marked where it first occurs."""
    for name, kind in _TTR.items():
        repeats = batch.shared(REPEATS[name])
        first = repeats.word.take(np.flatnonzero(repeats.previous < 0))
        marker.add(kind, first, first + NGRAMS.get(name, 1) - 1)
    marker.add(_DENSITY, np.flatnonzero(batch.shared(read_words).classes["cw"]))


MOVING = Bundle("diversity", TAGS, pack=(ROLES,))
_MATTR = {
    name: MOVING.add(
        f"taaco_mattr_{name}",
        f"Mean type-token ratio of the lemmas in every window of {WINDOW} {CLASSES[name]}, or in all of them "
        "if there are fewer.",
        SHARE,
    )
    for name in ("all", "fw")
}


@kernel
def _moving(previous: Array, of_text: Array, column: int, out: Array) -> None:
    for text in range(len(out)):
        start, end = wide(of_text[text]), wide(of_text[text + 1])
        if end - start >= WINDOW:
            out[text, column] = moving_ttr(start, end, previous)
        else:
            types = 0
            for item in range(start, end):
                types += previous[item] < 0
            out[text, column] = types / (end - start)


@MOVING.filled_by
def _fill_moving(batch: Batch, out: Array) -> None:
    for name, column in _MATTR.items():
        repeats = batch.shared(REPEATS[name])
        _moving(repeats.previous, repeats.of_text, column, out)
