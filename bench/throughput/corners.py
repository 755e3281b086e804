"""Prosa against itself: every interface, size, shape of text and file format."""

import functools
import logging
import os
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import polars as pl

import prosa
from bench.tables import print_table
from bench.throughput.workbench import Timing, Workbench, count_words, regroup, time_call, time_process
from prosa.sklearn import Indices

_PROFILES = {"biber": "en", "cohmetrix": "en", "l2sca": "en", "taaco": "en", "nilcmetrix": "pt"}
_LEVELS = ("ele", "int", "adv")  # As the training texts of difficulty-en have them.
_ANSWER_WORDS = 25


def _speed(texts: pl.Series, timing: Timing) -> float:
    return count_words(texts) / timing.seconds


def _run(bench: Workbench, *command: object, suffix: str = ".parquet", repeats: int = 1) -> Timing:
    return bench.prosa(*command, "--workers", 1, "-o", f"{bench.folder}/out{suffix}", repeats=repeats)


class _Work(NamedTuple):
    name: str
    language: str
    call: Callable[..., object]
    #: None if there is only a Python function.
    command: tuple[object, ...] | None
    suffix: str | None = ".parquet"
    fewest: int = 1
    most: int = sys.maxsize
    has_ray: bool = True


def _works() -> Iterator[_Work]:
    models = {language: f"difficulty-{language}" for language in ("en", "pt")}
    for language, name in models.items():
        yield _Work("`extract`", language, functools.partial(prosa.extract, lang=language), ("extract",))
        yield _Work("`score`", language, prosa.load(name).score, ("score", name))
    for profile, language in _PROFILES.items():
        call = functools.partial(prosa.extract, lang=language, profile=profile)
        yield _Work(f"`--profile {profile}`", language, call, ("extract", "--profile", profile))
    name, model = models["en"], prosa.load(models["en"])
    yield _Work("`mark`", "en", prosa.mark, ("mark",))
    yield _Work("`explain`", "en", functools.partial(prosa.explain, model), ("explain", name))
    yield _Work("`annotate`", "en", prosa.annotate, ("annotate",), ".conllu", has_ray=False)
    yield _Work("`evaluate`", "en", functools.partial(prosa.evaluate, model), ("evaluate", name), None, 1000)
    describe, train = (functools.partial(call, label="level") for call in (prosa.describe, prosa.train))
    yield _Work("`describe`", "en", describe, ("describe", "--label", "level"), fewest=1000)
    yield _Work("`train`", "en", train, ("train", "--label", "level"), ".prosa", 1000, 1000)
    yield _Work("`count_ngrams`", "en", prosa.count_ngrams, None)
    transformer = Indices(lang="en", workers=1).fit(["A b."])
    yield _Work("scikit-learn", "en", lambda rows, workers: transformer.transform(rows["text"]), None)


def _labelled(texts: pl.Series) -> pl.DataFrame:
    """With a `level` that follows the length of the words. Only its cost matters."""
    length = texts.str.len_chars() / texts.str.count_matches(r"\S+")
    third = (length.rank("ordinal") - 1) * len(_LEVELS) // len(texts)
    return pl.DataFrame({"text": texts, "level": pl.Series(_LEVELS).gather(third)})


def _interface_rows(bench: Workbench, work: _Work, inputs: list[pl.DataFrame]) -> Iterator[list[str]]:
    warm_up, *inputs = inputs
    work.call(warm_up, workers=1)  # It also compiles for the command.
    for rows in (rows for rows in inputs if work.fewest <= len(rows) <= work.most):
        rows.write_parquet(file := bench.folder / "labelled.parquet")
        command = on_ray = None
        if work.command:
            arguments = [*work.command, file, "--workers", 1]
            arguments += ["-o", bench.folder / f"out{work.suffix}"] if work.suffix else []
            command = bench.prosa(*arguments)
            # On few texts Ray's time is that of starting it, which one work shows.
            if work.has_ray and (rows is inputs[-1] or (work.command, work.language) == (("extract",), "en")):
                on_ray = bench.prosa(*arguments, "--executor", "ray")
        call = time_call(functools.partial(work.call, rows, workers=1), 5 if len(rows) == 1 else 1)
        seconds = [f"{each.seconds:.3g}" if each else "" for each in (command, call, on_ray)]
        sizes = f"{len(rows):,}", f"{count_words(rows['text']):,}"
        yield [
            f"{work.name}, {work.language}",
            *sizes,
            *seconds,
            f"{command.megabytes:,.0f}" if command else "",
        ]


def interfaces(bench: Workbench) -> None:
    """The small inputs are essays. The large one has short answers, which keeps the run short."""
    logging.getLogger("prosa").setLevel(logging.ERROR)
    inputs = {}
    for language in ("en", "pt"):
        essays = bench.texts(language, rows=1060)
        answers = regroup(bench.texts(language, words=2 * bench.essays * _ANSWER_WORDS), _ANSWER_WORDS)
        inputs[language] = list(
            map(_labelled, (essays[1000:], essays[:1], essays[:1000], answers[: bench.essays]))
        )
    header = ("Work", "Texts", "Words", "Command", "Python", "Command on Ray", "Command, MB")
    rows = (row for work in _works() for row in _interface_rows(bench, work, inputs[work.language]))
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
        texts: pl.Series,
        command: tuple[object, ...] = ("extract",),
        suffix: str = ".parquet",
        repeats: int = 1,
    ) -> tuple[pl.Series, Callable[[], Timing]]:
        _run(bench, *command, bench.save(essays[:1]), suffix=suffix)  # compiles
        return texts, lambda: _run(bench, *command, bench.save(texts), suffix=suffix, repeats=repeats)

    def books(words: int) -> tuple[pl.Series, Callable[[], Timing]]:
        """The words of both books count."""
        two = regroup(bench.texts("en", words=3 * words), words)[:2]
        (book := bench.folder / f"{words}.txt").write_text(two[1], encoding="utf-8")
        return two, case(two[:1], ("extract", "--source", book))[1]

    cases = {
        "Essays": case(essays, repeats=3),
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
        **{
            f"A book as `--source` of a book, {words:,} words each": books(words)
            for words in (bench.words // 20, bench.words // 10)
        },
        "`--report`": case(essays, ("extract", "--report", bench.folder / "report.html")),
        "`score`": case(essays, ("score", "difficulty-en")),
        "`explain`": case(essays, ("explain", "difficulty-en")),
        "`explain`, a default trained model": case(essays, ("explain", bench.default_model())),
        "`explain --json`": (
            essays,
            lambda: bench.prosa("explain", "difficulty-en", bench.save(essays), "--json", "--workers", 1),
        ),
        "`mark`": case(essays, ("mark",)),
        "`annotate`": case(essays, ("annotate",), ".conllu"),
    }
    print_table("Texts and options, whole process", ("Work", "Words/s", "Of essays", "MB"), _relative(cases))


def formats(bench: Workbench) -> None:
    texts = bench.texts("en", words=bench.words // 2)
    texts = texts.filter(texts.str.len_chars() < 32_000)  # A workbook's cell holds no more.

    def case(source: str, suffix: str) -> tuple[pl.Series, Callable[[], Timing]]:
        some = texts[: len(texts) // 8] if source == "pdf" else texts  # They are slow to make.
        repeats = 3 if (source, suffix) == ("parquet", ".parquet") else 1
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
    every_core = ("taskset", "--cpu-list", f"0-{os.cpu_count() - 1}", sys.executable, "-m", "prosa", *score)
    timings[f"The very first, on {os.cpu_count()} cores"] = time_process(
        *every_core, "--workers", os.cpu_count(), PROSA_CACHE_DIR=str(bench.folder / "other-cache")
    )
    rows = ((name, f"{timing.seconds:.2f}", f"{timing.megabytes:,.0f}") for name, timing in timings.items())
    print_table("Starting", ("Command", "Seconds", "MB"), rows)
