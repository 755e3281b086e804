"""`python -m bench.scale DATA`: `prosa extract -o DIR/` with all indices, as the corpus grows."""

import argparse
import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from bench.scale.driver import measure_driver
from bench.scale.essays import derive, write_corpus
from bench.tables import print_table


class Run(NamedTuple):
    seconds: float
    summary: dict
    #: Peak resident memory in MB: of the command's own process, and of its largest child.
    driver: int
    actor: int


def extract(corpus: Path, output: Path, executor: str, workers: int) -> Run:
    command = [sys.executable, "-m", "prosa", "extract", corpus, "-o", f"{output}/", "--lang", "en", "--json"]
    peaks: dict[int, int] = {}
    ended, start = threading.Event(), time.perf_counter()
    process = psutil.Popen(
        [*command, "--executor", executor, "--workers", str(workers)], stdout=subprocess.PIPE
    )

    def watch() -> None:
        while not ended.wait(0.25):
            with contextlib.suppress(psutil.Error):
                for member in [process, *process.children(recursive=True)]:
                    peaks[member.pid] = max(peaks.get(member.pid, 0), member.memory_info().rss // 10**6)

    (watcher := threading.Thread(target=watch)).start()
    printed, _ = process.communicate()
    seconds = time.perf_counter() - start
    ended.set()
    watcher.join()
    if process.returncode:
        sys.exit(f"prosa ended with status {process.returncode}")
    return Run(seconds, json.loads(printed), peaks.pop(process.pid, 0), max(peaks.values(), default=0))


def measure(corpus: Path, count: int, words: int, executor: str, folder: Path) -> tuple[list, Run]:
    """A row of the table, and the run on one worker."""
    one = extract(corpus, folder / "out", executor, 1)
    shutil.rmtree(folder / "out")
    two = extract(corpus, folder / "out", executor, 2)
    again = extract(corpus, folder / "out", executor, 2)
    shutil.rmtree(folder / "out")
    assert (one.summary["rows"], two.summary["rows"], again.summary["rows"]) == (count, count, 0)
    memory = f"{one.driver} / {two.driver}" if executor == "threads" else f"{two.driver} + {two.actor} each"
    row = [
        *(f"{count:,}", executor, f"{one.seconds:.1f}", f"{count * words / one.seconds:,.0f}"),
        *(f"{two.seconds:.1f}", f"{one.seconds / two.seconds:.2f}", memory),
        f"{again.seconds:.1f} ({again.seconds / two.seconds:.1%})",
    ]
    return row, one


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the research data folder")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--words", type=int, default=400, help="in each essay")
    parser.add_argument("--executors", nargs="+", default=["threads", "ray"], choices=["threads", "ray"])
    parser.add_argument("--format", default="parquet", choices=["parquet", "csv", "txt"])
    options = parser.parse_args()

    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        warm = write_corpus(folder / "warm.parquet", derive(options.data, 100, options.words))
        extract(warm, folder / "warm", "threads", 1)
        for count in sorted(options.sizes):
            corpus = write_corpus(
                folder / f"{count}.{options.format}", derive(options.data, count, options.words)
            )
            time.sleep(2)  # A file that was written just before a run is read again by the next.
            for executor in options.executors:
                row, one = measure(corpus, count, options.words, executor, folder)
                rows.append(row)
        print_table(
            f"Essays of {options.words} words derived from ELLIPSE, as {options.format}; all indices",
            [
                *("Essays", "Executor", "1 worker, s", "Words/s", "2 workers, s", "Speed-up"),
                *("Peak MB (threads: 1 / 2 workers; Ray: driver + actors)", "Rerun, s (of 2 workers)"),
            ],
            rows,
        )
        if "ray" in options.executors:
            per_shard, per_megabyte = measure_driver(corpus, folder / "driven")
            worker = 1e6 / one.summary["bytes_per_second"]
            print(
                f"\nThe driver spends {per_shard * 1e3:.1f} ms of CPU a shard, {per_megabyte * 1e3:.2f} ms "
                f"per MB of text. A worker takes {worker * 1e3:.0f} ms per MB, so one core of the driver "
                f"could feed {worker / per_megabyte:,.0f} workers."
            )


if __name__ == "__main__":
    main()
