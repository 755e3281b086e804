"""Texts to time on, and clocks for processes, calls and peers."""

import functools
import itertools
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from bench.throughput import files

_CORPORA = {
    "en": ("ellipse", "clear", "onestopenglish"),
    "pt": ("uol_essays", "essay_br", "school_stages_pt", "porsimples"),
}
_PEER_SCRIPT = Path(__file__).with_name("peers.py")
# A small go-between, because a child's peak memory starts at its parent's.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float | None = None  # peak resident memory
    printed: str = ""  # its last word


def count_words(texts: pl.Series) -> int:
    """Runs between white space, so that one count serves every tool."""
    return int(texts.str.count_matches(r"\S+").sum())


def time_process(*command: object, **variables: str) -> Timing:
    measured = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
    done = subprocess.run(measured, env=os.environ | variables, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    *printed, seconds, kilobytes = done.stdout.split()
    return Timing(float(seconds), int(kilobytes) / 1000, printed[-1] if printed else "")


def time_call(call: Callable[[], object], repeats: int = 3) -> Timing:
    """The median. The caller has warmed it up."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return Timing(sorted(seconds)[repeats // 2])


@dataclass(frozen=True)
class Workbench:
    data: Path
    folder: Path
    peers: Path
    elfen: Path | None
    words: int
    essays: int
    release: Path | None = None

    @functools.cache  # noqa: B019 - one workbench lives as long as the process
    def _shuffled(self, language: str) -> pl.Series:
        files = [self.data / "corpora" / f"{name}.parquet" for name in _CORPORA[language]]
        texts = pl.concat([pl.read_parquet(file)["text"] for file in files])
        return texts.unique(maintain_order=True).shuffle(seed=0)

    def texts(self, language: str, *, words: int = 0, rows: int = 0) -> pl.Series:
        """Real texts in one random order, begun again when they run out: no batch holds a text twice."""
        real = self._shuffled(language)
        rows = rows or round(len(real) * words / count_words(real))
        return pl.concat([real] * (rows // len(real) + 1))[:rows]

    def default_model(self) -> Path:
        """The default scorer, trained on real essays."""
        file = self.folder / "cohesion.prosa"
        if not file.exists():
            essays = self.data / "corpora" / "ellipse.parquet"
            self.prosa("train", essays, "--label", "cohesion", "--folds", 2, "-o", file)
        return file

    def save(self, texts: pl.Series, suffix: str = "parquet") -> Path:
        return files.save(texts, suffix, self.folder)

    def prosa(self, *arguments: object, repeats: int = 1, **variables: str) -> Timing:
        """The whole process; the median of several runs."""
        runs = (time_process(sys.executable, "-m", "prosa", *arguments, **variables) for _ in range(repeats))
        return sorted(runs)[repeats // 2]

    def peer_process(self, name: str, language: str, texts: pl.Series, *mode: str) -> Timing:
        file = self.folder / "sample.json"
        file.write_text(json.dumps(texts.to_list()), encoding="utf-8")
        python = self.elfen if name == "elfen" else self.peers
        return time_process(
            python, _PEER_SCRIPT, name, language, file, *mode, PYTHONPATH="", PYTHONWARNINGS="ignore"
        )

    def peer(self, name: str, language: str, texts: pl.Series, *mode: str) -> Timing:
        """The work alone, without imports and model loading."""
        whole = self.peer_process(name, language, texts, *mode)
        return whole._replace(seconds=float(whole.printed))


def regroup(texts: pl.Series, words: int) -> pl.Series:
    """The same words as texts of `words` words each, with their punctuation and paragraphs."""
    chunks = itertools.chain.from_iterable(re.findall(r"\S+\s*", f"{text}\n\n") for text in texts)
    return pl.Series(list(iter(lambda: "".join(itertools.islice(chunks, words)), "")))
