"""The CPU time that the driver of a Ray run spends on each shard, from its first result to its last."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

import prosa
from prosa import progress

_IDLE_SECONDS = 3


def _cpu_seconds() -> float:
    """Of this process and of the child that holds its connection to Ray."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def measure_driver(corpus: Path, output: Path) -> tuple[float, float]:
    """The driver's CPU seconds per shard and per MB of text. The actor only counts words, to be quick.

    What Ray's own threads use while nothing happens is taken off, since more workers would not add to it.
    """
    marks: list[tuple[float, float, int]] = []
    idle_share = 0.0

    @contextlib.contextmanager
    def mark_results(*_: object) -> Iterator[progress.Advance]:
        nonlocal idle_share
        yield lambda size: marks.append((_cpu_seconds(), time.perf_counter(), size))
        before = _cpu_seconds()
        time.sleep(_IDLE_SECONDS)
        idle_share = (_cpu_seconds() - before) / _IDLE_SECONDS

    progress.display = mark_results
    try:
        prosa.extract(corpus, output=f"{output}/", lang="en", indices="words", executor="ray", workers=1)
    finally:
        progress.display = None
    if len(marks) < 3:
        return float("nan"), float("nan")
    cpu, wall, sizes = zip(*marks, strict=True)
    seconds = cpu[-1] - cpu[0] - idle_share * (wall[-1] - wall[0])
    return seconds / len(sizes[1:]), seconds / (sum(sizes[1:]) / 1e6)
