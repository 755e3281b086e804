"""Prosa beside the fastest peer for each kind of work."""

import functools
from collections.abc import Callable, Iterator

import polars as pl

import prosa
from bench.tables import print_table
from bench.throughput.workbench import Timing, Workbench, count_words, time_call

_HEADER = ("Work", "Words", "Prosa, words/s", "MB", "Peer", "Peer, words/s", "MB", "Ratio")
_WORD_DIVERSITY = "ttr,root_ttr,log_ttr,maas,mattr,msttr,mtld,hdd,vocd,yule_k,simpson,honore,brunet,entropy"
_FORMULAS = (
    "flesch_reading_ease,flesch_kincaid_grade,smog_grade,automated_readability_index,coleman_liau_index"
)
_SAMPLE_WORDS = 120_000  # for peers that parse


def _row(work: str, texts: pl.Series, ours: Timing, peer: str, sample: pl.Series, *theirs: Timing) -> tuple:
    """A peer that rests on spaCy has two timings: as installed, and tuned."""
    speed, speeds = count_words(texts) / ours.seconds, [count_words(sample) / each.seconds for each in theirs]
    memory = [f"{timing.megabytes:,.0f}" if timing.megabytes else "" for timing in (ours, theirs[0])]
    return (
        *(work, f"{count_words(texts):,}", f"{speed:,.0f}", memory[0], peer),
        *(" / ".join(f"{each:,.0f}" for each in speeds), memory[1]),
        " / ".join(f"{speed / each:,.{0 if speed > 20 * each else 1}f}x" for each in speeds),
    )


def _both_ways(time: Callable[..., Timing], *arguments: object) -> list[Timing]:
    return [time(*arguments), time(*arguments, "tuned")]


def _whole_processes(bench: Workbench, language: str) -> Iterator[tuple]:
    output = ("--workers", 1, "-o", bench.folder / "out.parquet")
    sample = bench.texts(language, words=min(_SAMPLE_WORDS, bench.words))
    peer = "TextDescriptives", sample, *_both_ways(bench.peer, "textdescriptives", language, sample)
    bench.prosa("extract", bench.save(sample), *output)  # compiles
    for words in (bench.words // 2, bench.words) if language == "en" else (bench.words,):
        texts = bench.texts(language, words=words)
        file = bench.save(texts)
        extracting = bench.prosa("extract", file, *output, repeats=3)
        yield _row(f"`extract`, {language}", texts, extracting, *peer)
    if language != "en":
        return
    model = bench.default_model()
    yield _row("`score`, default model", texts, bench.prosa("score", model, file, *output, repeats=3), *peer)
    for name, rows in (("elfen", 60), ("LFTK", 3)):
        if name != "elfen" or bench.elfen:
            theirs = _both_ways(bench.peer, name.lower(), "en", sample[:rows])
            yield _row("`extract`, en", texts, extracting, name, sample[:rows], *theirs)
    few = sample[:30]
    ours = bench.prosa("score", model, bench.save(few), *output, repeats=3)
    theirs = _both_ways(bench.peer_process, "textdescriptives", "en", few)
    title = f"`score`, 30 essays in {ours.seconds:.2f} s; the peer with its start-up"
    yield _row(title, few, ours, "TextDescriptives", few, *theirs)


def _warm_calls(bench: Workbench) -> Iterator[tuple]:
    texts = bench.texts("en", words=min(2_000_000, bench.words))
    options = {"lang": "en", "workers": 1}
    extract, count = (
        functools.partial(prosa.extract, **options),
        functools.partial(prosa.count_ngrams, **options),
    )
    for work, call, peer, name, rows in (
        (
            "Diversity of words",
            lambda some: extract(some, indices=_WORD_DIVERSITY),
            "LexicalRichness",
            "lexicalrichness",
            400,
        ),
        (
            "Five readability formulas",
            lambda some: extract(some, indices=_FORMULAS),
            "textstat-rs",
            "textstat_rs",
            None,
        ),
        ("1-3-gram matrix", lambda some: count(some, (1, 3)), "CountVectorizer", "count_trigrams", None),
        ("Unigram matrix", count, "CountVectorizer", "count_unigrams", None),
    ):
        call(texts[:5])
        ours = time_call(functools.partial(call, texts))
        yield _row(work, texts, ours, peer, texts[:rows], bench.peer(name, "en", texts[:rows]))
    essays = texts[:100]
    extract(texts[-200:])
    ours = time_call(lambda: [extract([essay]) for essay in essays], repeats=1)
    yield _row(
        "One essay per call",
        essays,
        ours,
        "TextDescriptives",
        essays,
        *_both_ways(bench.peer, "textdescriptives_singly", "en", essays),
    )


def headline(bench: Workbench) -> None:
    rows = (row for language in ("en", "pt") for row in _whole_processes(bench, language))
    print_table("Whole processes, all indices", _HEADER, rows)


def calls(bench: Workbench) -> None:
    print_table("Warm Python calls, English", _HEADER, _warm_calls(bench))
