"""Portuguese spelling against Hunspell itself (Debian's libhunspell-1.7-0), with the same dictionary."""

import ctypes
import random
from collections import Counter
from collections.abc import Callable

import numpy as np

from bench.words.corpora import Rows, corpus_texts, look_up, tokenised
from prosa.annotation.draft import type_strings
from prosa_kernels.model.word_data import WELL_SPELLED
from recipes.words.sources import Sources, is_word, without_accents


def open_hunspell(sources: Sources) -> Callable[[str], bool]:
    library = ctypes.CDLL("libhunspell-1.7.so.0")
    library.Hunspell_create.restype = ctypes.c_void_p
    files = (bytes(sources.share / "hunspell" / f"pt_BR.{suffix}") for suffix in ("aff", "dic"))
    handle = ctypes.c_void_p(library.Hunspell_create(*files))
    return lambda word: any(library.Hunspell_spell(handle, form.encode()) for form in (word, word.upper()))


def essay_words(sources: Sources, limit: int | None) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name in ("essay_br", "uol_essays"):
        tokens = tokenised("pt", corpus_texts(sources, name, limit))
        uses = np.bincount(tokens.word_form, minlength=len(tokens.types.hash)).tolist()
        counts.update({word: n for word, n in zip(type_strings(tokens.types), uses, strict=True) if n})
    return Counter({word: count for word, count in counts.items() if is_word(word)})


def measure(sources: Sources, limit: int | None) -> Rows:
    yield "Words", "Hunspell accepts", "of which Prosa rejects", "Hunspell rejects", "of which Prosa accepts"
    accepts, words, generator = open_hunspell(sources), sorted(essay_words(sources, limit)), random.Random(0)
    plain = [word for word in words if "-" not in word]
    right = [word for word in plain if len(word) > 3 and accepts(word)]
    cuts = [(word, generator.randrange(len(word))) for word in right]
    for name, sample in (
        ("the essays' types, without a hyphen", plain),
        ("the essays' types, with a hyphen", [word for word in words if "-" in word]),
        ("one letter dropped", [word[:at] + word[at + 1 :] for word, at in cuts]),
        (
            "one letter changed",
            [word[:at] + generator.choice("aeioucnrsz") + word[at + 1 :] for word, at in cuts],
        ),
        ("accents dropped", [without_accents(word) for word in right if not word.isascii()]),
    ):
        theirs, ours = np.array(list(map(accepts, sample))), look_up("pt", sample).flags & WELL_SPELLED > 0
        yield name, *(int(group.sum()) for group in (theirs, theirs & ~ours, ~theirs, ours & ~theirs))
