"""Prosa against itself: every interface, size, shape of text and file format."""

import functools
from collections.abc import Callable, Iterator

import polars as pl

import prosa
from bench.tables import print_table
from bench.throughput.workbench import Timing, Workbench, count_words, regroup, time_call
from prosa.sklearn import Indices


def _speed(texts: pl.Series, timing: Timing) -> float:
    return count_words(texts) / timing.seconds


def _extract(bench: Workbench, file: object, *options: object, suffix: str = ".parquet") -> Timing:
    return bench.prosa("extract", file, "--workers", 1, "-o", f"{bench.folder}/out{suffix}", *options)


def _interface_rows(bench: Workbench) -> Iterator[list[str]]:
    for language in ("en", "pt"):
        extract = functools.partial(prosa.extract, lang=language, workers=1)
        transformer = Indices(lang=language, workers=1).fit(["A b."])
        extract(bench.texts(language, rows=1100)[1000:])
        for rows in (1, 1000, bench.essays):
            texts = bench.texts(language, rows=rows)
            file, repeats = bench.save(texts), 3 if rows <= 1000 else 1
            timings = (
                _extract(bench, file),
                time_call(functools.partial(extract, texts), repeats),
                time_call(functools.partial(transformer.transform, texts), repeats),
                _extract(bench, file, "--executor", "ray") if rows == bench.essays else None,
            )
            cells = [
                f"{each.seconds:.3g} s, {_speed(texts, each):,.0f}/s" if each else "" for each in timings
            ]
            yield [language, f"{rows:,}", *cells, f"{timings[0].megabytes:,.0f}"]


def interfaces(bench: Workbench) -> None:
    header = ("Language", "Essays", "Command", "Python", "scikit-learn", "Command on Ray", "Command, MB")
    print_table("Interfaces: time and words/s", header, _interface_rows(bench))


def _relative(cases: dict[str, tuple[pl.Series, Callable[[], Timing]]]) -> Iterator[tuple[str, ...]]:
    first = None
    for name, (texts, run) in cases.items():
        timing = run()
        speed = _speed(texts, timing)
        first = first or speed
        yield name, f"{speed:,.0f}", f"{speed / first:.0%}", f"{timing.megabytes:,.0f}"


def shapes(bench: Workbench) -> None:
    essays = bench.texts("en", words=bench.words // 2)
    source = bench.folder / "source.txt"
    source.write_text(essays[0], encoding="utf-8")

    def case(texts: pl.Series, *options: object) -> tuple[pl.Series, Callable[[], Timing]]:
        _extract(bench, bench.save(texts[:1]), *options)  # compiles
        return texts, lambda: _extract(bench, bench.save(texts), *options)

    cases = {
        "Essays": case(essays),
        "15-word texts": case(regroup(essays, 15)),
        "Books of 200,000 words": case(regroup(essays, 200_000)),
        "Essays, `--unit sentence`": case(essays, "--unit", "sentence"),
        "Essays, `--source`": case(essays, "--source", source),
    }
    print_table("Shapes of text, whole process", ("Input", "Words/s", "Of essays", "MB"), _relative(cases))


def formats(bench: Workbench) -> None:
    texts = bench.texts("en", words=bench.words // 2)
    texts = texts.filter(texts.str.len_chars() < 32_000)  # A workbook's cell holds no more.
    documents = bench.folder / "documents"
    documents.mkdir()
    for number, text in enumerate(texts):
        (documents / f"{number}.txt").write_text(text, encoding="utf-8")

    def case(source: str, suffix: str) -> tuple[pl.Series, Callable[[], Timing]]:
        return texts, lambda: _extract(
            bench, documents if source == "txt" else bench.save(texts, source), suffix=suffix
        )

    pairs = [(name, f".{name}") for name in ("parquet", "csv", "jsonl")]
    pairs += [
        ("xlsx", ".parquet"),
        ("txt", ".parquet"),
        ("parquet", ".xlsx"),
        ("parquet", ".arff"),
        ("parquet", "/"),
    ]
    cases = {
        f"{source} to {suffix.strip('./') or 'a dataset'}": case(source, suffix) for source, suffix in pairs
    }
    print_table("Formats, whole process", ("Files", "Words/s", "Of Parquet", "MB"), _relative(cases))


def start(bench: Workbench) -> None:
    file, cache = bench.save(bench.texts("en", rows=30)), {"PROSA_CACHE_DIR": str(bench.folder / "cache")}
    score = ("score", "difficulty-en", file, "-o", bench.folder / "out.csv")
    timings = {
        "`prosa --help`": bench.prosa("--help", repeats=5),
        "The very first `prosa score`, which compiles": bench.prosa(*score, **cache),
        "The second": bench.prosa(*score, **cache),
    }
    rows = ((name, f"{timing.seconds:.2f}", f"{timing.megabytes:,.0f}") for name, timing in timings.items())
    print_table("Starting", ("Command", "Seconds", "MB"), rows)
