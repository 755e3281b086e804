"""The CPU time that the driver of a Ray run spends on each shard, from its first result to its last."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

import prosa
from prosa import progress


def measure_driver(corpus: Path, output: Path) -> tuple[float, float]:
    """The driver's CPU seconds per shard and per MB of text. The actor only counts words, to be quick."""
    marks: list[tuple[float, int]] = []

    @contextlib.contextmanager
    def mark_results(*_: object) -> Iterator[progress.Advance]:
        yield lambda size: marks.append((time.process_time(), size))

    progress.display = mark_results
    try:
        prosa.extract(corpus, output=f"{output}/", lang="en", indices="words", executor="ray", workers=1)
    finally:
        progress.display = None
    if len(marks) < 3:
        return float("nan"), float("nan")
    seconds = marks[-1][0] - marks[0][0]
    return seconds / (len(marks) - 1), seconds / sum(size / 1e6 for _, size in marks[1:])
