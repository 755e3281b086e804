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


def _run(bench: Workbench, *command: object, suffix: str = ".parquet", repeats: int = 1) -> Timing:
    return bench.prosa(*command, "--workers", 1, "-o", f"{bench.folder}/out{suffix}", repeats=repeats)


def _interface_rows(bench: Workbench, language: str, command: tuple[str, ...]) -> Iterator[list[str]]:
    scores = command[0] == "score"
    call = prosa.load(command[1]).score if scores else functools.partial(prosa.extract, lang=language)
    transformer = Indices(lang=language, workers=1).fit(["A b."])
    call(bench.texts(language, rows=1100)[1000:])
    for rows in (1, 1000, bench.essays):
        texts = bench.texts(language, rows=rows)
        file, repeats = bench.save(texts), 3 if rows <= 1000 else 1
        timings = (
            _run(bench, *command, file, repeats=repeats),
            time_call(functools.partial(call, texts, workers=1), repeats),
            None if scores else time_call(functools.partial(transformer.transform, texts), repeats),
            _run(bench, *command, file, "--executor", "ray") if rows == bench.essays else None,
        )
        cells = [f"{each.seconds:.3g}" if each else "" for each in timings]
        sizes = f"{rows:,}", f"{count_words(texts):,}"
        yield [f"`{command[0]}`, {language}", *sizes, *cells, f"{timings[0].megabytes:,.0f}"]


def interfaces(bench: Workbench) -> None:
    header = ("Work", "Essays", "Words", "Command", "Python", "scikit-learn", "Command on Ray", "Command, MB")
    rows = (
        row
        for language in ("en", "pt")
        for command in (("extract",), ("score", f"difficulty-{language}"))
        for row in _interface_rows(bench, language, command)
    )
    print_table("Interfaces, in seconds", header, rows)


def _relative(cases: dict[str, tuple[pl.Series, Callable[[], Timing]]]) -> Iterator[tuple[str, ...]]:
    first = None
    for name, (texts, run) in cases.items():
        timing = run()
        speed = _speed(texts, timing)
        first = first or speed
        yield name, f"{speed:,.0f}", f"{speed / first:.0%}", f"{timing.megabytes:,.0f}"


def shapes(bench: Workbench) -> None:
    essays = bench.texts("en", words=bench.words // 2)
    source, lexicon, pairs = (bench.folder / name for name in ("source.txt", "words.txt", "pairs.parquet"))
    source.write_text(essays[0], encoding="utf-8")
    words = essays[:300].str.extract_all("[a-z]+").explode().drop_nulls().unique()
    lexicon.write_text("\n".join(words), encoding="utf-8")
    pl.DataFrame({"text": essays, "source": essays.reverse()}).write_parquet(pairs)

    def case(
        texts: pl.Series, command: tuple[object, ...] = ("extract",), suffix: str = ".parquet"
    ) -> tuple[pl.Series, Callable[[], Timing]]:
        _run(bench, *command, bench.save(texts[:1]), suffix=suffix)  # compiles
        return texts, lambda: _run(bench, *command, bench.save(texts), suffix=suffix, repeats=3)

    cases = {
        "Essays": case(essays),
        "15-word texts": case(regroup(essays, 15)),
        "Books of 200,000 words": case(regroup(essays, 200_000)),
        "`--unit sentence`": case(essays, ("extract", "--unit", "sentence")),
        "`--unit idea`": case(essays, ("extract", "--unit", "idea")),
        "`--lexicon`": case(essays, ("extract", "--lexicon", lexicon)),
        "`--source`": case(essays, ("extract", "--source", source)),
        "`--source-column`, another essay for each": (
            essays,
            lambda: _run(bench, "extract", pairs, "--source-column", "source"),
        ),
        "`--report`": case(essays, ("extract", "--report", bench.folder / "report.html")),
        "`score`": case(essays, ("score", "difficulty-en")),
        "`explain`": case(essays, ("explain", "difficulty-en")),
        "`annotate`": case(essays, ("annotate",), ".conllu"),
    }
    print_table("Texts and options, whole process", ("Work", "Words/s", "Of essays", "MB"), _relative(cases))


def formats(bench: Workbench) -> None:
    texts = bench.texts("en", words=bench.words // 2)
    texts = texts.filter(texts.str.len_chars() < 32_000)  # A workbook's cell holds no more.

    def case(source: str, suffix: str) -> tuple[pl.Series, Callable[[], Timing]]:
        some = texts[: len(texts) // 8] if source == "pdf" else texts  # They are slow to make.
        repeats = 3 if suffix == f".{source}" else 1
        return some, lambda: _run(bench, "extract", bench.save(some, source), suffix=suffix, repeats=repeats)

    pairs = [(name, f".{name}") for name in ("parquet", "csv", "jsonl")]
    pairs += [(name, ".parquet") for name in ("arrow", "json", "xlsx", "txt", "md", "docx", "pdf")]
    pairs += [("parquet", suffix) for suffix in (".xlsx", ".arff", ".npz", "/")]
    _run(bench, "extract", bench.save(texts[:9]), suffix=".npz")  # compiles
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
