"""How fast learning is, once its kernels are compiled: `python -m bench.accuracy.speed DATA`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from bench.tables import print_table

_JOBS = ("train", "score", "compare", "large")


def run(folder: Path, *arguments: object) -> tuple[float, list[str]]:
    """The seconds that one command takes; and with its CPU seconds and peak memory, as cells."""
    command = [sys.executable, "-m", "prosa", *map(str, arguments)]
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    seconds = time.perf_counter() - started
    return seconds, [
        f"{seconds:.1f}",
        f"{usage.ru_utime + usage.ru_stime:.1f}",
        f"{usage.ru_maxrss / 1024:.0f}",
    ]


def short_units(corpora: Path, rows: int) -> pl.DataFrame:
    return pl.read_parquet(corpora / "short_answers.parquet").sample(rows, seed=0)


def many_summaries(corpora: Path, rows: int) -> pl.DataFrame:
    """Distinct texts, each two real summaries end to end."""
    summaries = pl.read_parquet(corpora / "summaries.parquet")
    first, second = (
        summaries[picks] for picks in np.random.default_rng(0).integers(len(summaries), size=(2, rows))
    )
    return pl.DataFrame(
        {"text": first["text"] + " " + second["text"], "content": first["content"] + second["content"]}
    )


def measure(arguments: argparse.Namespace, folder: Path) -> list[list[str]]:
    corpora, rows = arguments.data.resolve() / "corpora", []
    essays, two_cores = corpora / "ellipse.parquet", ("--workers", arguments.workers)
    many_summaries(corpora, 100).write_parquet(folder / "few.parquet")
    for options in ((), ("--source-column", "text", "--select", "cfs")):  # These compile the kernels.
        run(folder, "train", "few.parquet", "--label", "content", "-o", "m.prosa", *options)
        run(folder, "score", "m.prosa", "few.parquet")
    if {"train", "score"} & set(arguments.only):
        _, cells = run(folder, "train", essays, "--label", "cohesion", "-o", "m.prosa", *two_cores)
        rows.append(["`train`, 3,911 essays", *cells])
    if "score" in arguments.only:
        pl.concat([pl.read_parquet(essays, columns=["text"])] * 6).write_parquet(folder / "in.parquet")
        files = ("in.parquet", "-o", "out.parquet", "--workers", 1)
        extracting, cells = run(folder, "extract", *files)
        rows.append(["`extract`, 10 million words, one core", *cells])
        scoring, cells = run(folder, "score", "m.prosa", *files)
        rows.append([f"`score`, the same: {extracting / scoring:.0%} of that speed", *cells])
    if "compare" in arguments.only:
        short_units(corpora, arguments.units).write_parquet(folder / "units.parquet")
        grid = ("--preset", "literary", "--source-column", "source", "--folds", arguments.folds)
        _, cells = run(folder, "compare", "units.parquet", "--label", "label", *grid, *two_cores)
        rows.append([f"`compare`, 7 x 7 x {arguments.folds} folds, {arguments.units:,} short units", *cells])
    if "large" in arguments.only:
        many_summaries(corpora, arguments.rows).write_parquet(folder / "many.parquet")
        _, cells = run(folder, "train", "many.parquet", "--label", "content", "-o", "m.prosa", *two_cores)
        rows.append([f"`train`, {arguments.rows:,} texts of 150 words", *cells])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--only", nargs="+", choices=_JOBS, default=_JOBS)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--units", type=int, default=4000, help="rows for compare")
    parser.add_argument("--folds", type=int, default=10, help="folds for compare")
    parser.add_argument("--rows", type=int, default=100_000, help="rows for the large training run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "Learning",
            ["Job", "Seconds", "CPU seconds", "Peak MB"],
            measure(arguments, Path(folder)),
        )


if __name__ == "__main__":
    main()
