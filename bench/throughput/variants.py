"""Prosa beside an earlier release, and beside itself on a simpler processor. The two sides take turns."""

from collections.abc import Callable, Iterator

import polars as pl

from bench.releases import release_variables
from bench.tables import print_table
from bench.throughput.workbench import Timing, Workbench, count_words

_AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
_TURNS = 3


def _speeds(texts: pl.Series, first: Callable[[], Timing], second: Callable[[], Timing]) -> list[float]:
    """The median words a second of each."""
    turns = [(first().seconds, second().seconds) for _ in range(_TURNS)]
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


def _avx2_rows(bench: Workbench) -> Iterator[tuple[str, ...]]:
    texts = bench.texts("en", words=bench.words)
    options = ("--workers", 1, "-o", bench.folder / "out.parquet")
    for command in (("extract",), ("score", bench.default_model())):
        bench.prosa(*command, bench.save(texts[:300]), *options, **_AVX2)  # compiles
        whole = (*command, bench.save(texts), *options)
        narrow, own = _speeds(
            texts, lambda whole=whole: bench.prosa(*whole, **_AVX2), lambda whole=whole: bench.prosa(*whole)
        )
        yield f"`{command[0]}`", f"{narrow:,.0f}", f"{own:,.0f}", f"{narrow / own:.0%}"


def avx2(bench: Workbench) -> None:
    header = ("Work", "Words/s with AVX2", "With all that the processor has", "Share")
    print_table("Kernels compiled for AVX2 only, English, whole process", header, _avx2_rows(bench))
