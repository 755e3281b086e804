"""What the look-ups cost, in CPU time, and how much of real text they cover."""

import time
import zlib
from collections.abc import Callable

import numpy as np

from bench.words.corpora import Rows, corpus_texts, tokenised
from prosa.language.detect import choose_language, wrong_language
from prosa.language.pack import load_pack
from prosa.language.word_data import word_data
from recipes.words.sources import Sources

_ESSAYS = 600  # a batch of about 1.3 MB


def _seconds(function: Callable[..., object], *arguments: object) -> float:
    times = []
    for _ in range(7):
        np.ones(1 << 23)  # Push the tables out of the processor's caches, as annotating a batch would.
        start = time.process_time()
        function(*arguments)
        times.append(time.process_time() - start)
    return float(np.median(times))


def measure(sources: Sources, limit: int | None) -> Rows:
    yield "Essays", "`word_data`", "`wrong_language`", "`choose_language`", "Words with norms", "Compressed"
    for language, name in (("en", "ellipse"), ("pt", "essay_br")):
        texts, pack = corpus_texts(sources, name, limit or _ESSAYS), load_pack(language)
        tokens = tokenised(language, texts)
        size = sum(len(zlib.compress(file.read_bytes())) for file in (pack.folder / "words").iterdir())
        yield (
            name,
            f"{_seconds(word_data, pack, tokens.types) / len(tokens.types.hash) * 1e9:.0f} ns a type",
            f"{_seconds(wrong_language, tokens, pack) / len(tokens.word_form) * 1e9:.0f} ns a word",
            f"{_seconds(choose_language, texts) * 1e3:.0f} ms",
            f"{np.mean(~np.isnan(word_data(pack, tokens.types).norms[tokens.word_form, 0])):.1%}",
            f"{size / 1e6:.1f} MB",
        )
