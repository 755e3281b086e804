"""Prosa beside an earlier release, and beside itself on a simpler processor. The sides take turns."""

import functools
import itertools
from collections.abc import Callable

import polars as pl

from bench.releases import release_variables
from bench.tables import print_table
from bench.throughput.workbench import Timing, Workbench, count_words

_AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
_TURNS = 5


def _speeds(texts: pl.Series, *runs: Callable[[], Timing]) -> list[float]:
    """The median words a second of each."""
    turns = [[run().seconds for run in runs] for _ in range(_TURNS)]
    return [count_words(texts) / sorted(seconds)[_TURNS // 2] for seconds in zip(*turns, strict=True)]


def _release_row(bench: Workbench, language: str) -> tuple[str, ...]:
    sources = release_variables(bench.release)
    texts, out = bench.texts(language, words=bench.words), bench.folder / "out.parquet"
    options = ("--workers", 1, "-o", out)
    bench.prosa("extract", bench.save(texts[:30]), *options, **sources)  # compiles
    names = [name for name in pl.read_parquet_schema(out) if name not in ("id", "flags")]
    command = ("extract", bench.save(texts), *options)
    now, then = _speeds(
        texts,
        lambda: bench.prosa(*command, "--indices", ",".join(names)),
        lambda: bench.prosa(*command, **sources),
    )
    return language, str(len(names)), f"{now:,.0f}", f"{then:,.0f}", f"{now / then:.2f}x"


def release(bench: Workbench) -> None:
    if bench.release:
        header = ("Language", "Its indices", "Words/s now", "Words/s then", "Ratio")
        rows = (_release_row(bench, language) for language in ("en", "pt"))
        print_table("`extract` beside an earlier release, whole process", header, rows)


def avx2(bench: Workbench) -> None:
    texts, options = (
        bench.texts("en", words=bench.words),
        ("--workers", 1, "-o", bench.folder / "out.parquet"),
    )
    cases = list(itertools.product(({}, _AVX2), (("extract",), ("score", bench.default_model()))))
    for variables, command in cases:
        bench.prosa(*command, bench.save(texts[:300]), *options, **variables)  # compiles
    file = bench.save(texts)
    runs = (
        functools.partial(bench.prosa, *command, file, *options, **variables) for variables, command in cases
    )
    extract, score, narrow_extract, narrow_score = _speeds(texts, *runs)
    rows = [
        (
            "`extract`, words/s",
            f"{extract:,.0f}",
            f"{narrow_extract:,.0f}",
            f"{narrow_extract / extract:.0%}",
        ),
        ("`score`, words/s", f"{score:,.0f}", f"{narrow_score:,.0f}", f"{narrow_score / score:.0%}"),
        (
            "`score` as a share of `extract`",
            f"{score / extract:.0%}",
            f"{narrow_score / narrow_extract:.0%}",
            "",
        ),
    ]
    header = ("English, whole process", "All of the processor", "AVX2 only", "Share")
    print_table("Kernels compiled for AVX2 only", header, rows)
