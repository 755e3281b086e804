"""How fast learning is, once its kernels are compiled: `python -m bench.accuracy.speed DATA`."""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from bench.releases import add_release_option, release_variables
from bench.tables import print_table

_JOBS = ("train", "score", "compare", "large")
_EXCERPT = 100


def run(folder: Path, *arguments: object, release: Path | None = None) -> tuple[float, list[str]]:
    """The seconds that one command takes; and with its CPU seconds and peak memory, as cells."""
    command = [sys.executable, "-m", "prosa", *map(str, arguments)]
    environment = os.environ | release_variables(release)
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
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


def many_essays(corpora: Path, rows: int) -> pl.DataFrame:
    """Distinct essays of 400 words, each of four excerpts from essays with like ratings.

    One word in seven is swapped for another and two are invented, so that words and phrases keep arriving
    as they do in a real corpus, whose memory this is to show.
    """
    essays = pl.read_parquet(corpora / "ellipse.parquet").sort("cohesion", "id")
    essays = essays.select("cohesion", words=pl.col("text").str.extract_all(r"\S+\s*"))
    essays = essays.filter(pl.col("words").list.len() > _EXCERPT)
    sizes, words = essays["words"].list.len().to_numpy().astype(np.int64), essays["words"].explode()
    words = words.str.replace(r"(\S)$", "$1 ")
    generator, parts = np.random.default_rng(0), []
    for first in range(0, rows, 5000):
        count = min(5000, rows - first)
        near = generator.integers(len(essays), size=(count, 1)) + generator.integers(-200, 200, (count, 4))
        chosen = near.clip(0, len(essays) - 1)
        starts = (np.cumsum(sizes) - sizes)[chosen] + generator.integers(sizes[chosen] - _EXCERPT)
        places = (starts[..., None] + np.arange(_EXCERPT)).ravel()
        swapped = generator.random(len(places)) < 1 / 7
        places[swapped] = generator.integers(len(words), size=swapped.sum())
        invented = generator.integers(ord("a"), ord("z") + 1, (2 * count, 7), np.uint8)
        cells = words.gather(places).scatter(
            np.arange(2 * count) * 2 * _EXCERPT + 50, [f"{bytes(each).decode()} " for each in invented]
        )
        texts = cells.reshape((count, -1)).arr.join("")
        labels = np.round(2 * essays["cohesion"].to_numpy()[chosen].mean(axis=1)) / 2
        parts.append(pl.DataFrame({"text": texts, "cohesion": labels}))
    return pl.concat(parts)


def _write_essays(corpora: Path, rows: int, path: Path) -> None:
    many_essays(corpora, rows).write_parquet(path)


def write_essays(corpora: Path, rows: int, path: Path) -> None:
    """In another process, since Linux counts this one's peak memory towards that of each that it starts."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other:
        other.submit(_write_essays, corpora, rows, path).result()


def measure(arguments: argparse.Namespace, folder: Path) -> list[list[str]]:
    corpora, rows = arguments.data.resolve() / "corpora", []
    essays, two_cores = corpora / "ellipse.parquet", ("--workers", arguments.workers)
    # This release comes last, so that its model is the one to score with.
    releases = {", the earlier release": arguments.release} if arguments.release else {}
    releases |= {"": None}

    def train(job: str, inputs: object) -> None:
        for name, release in releases.items():
            command = ("train", inputs, "--label", "cohesion", "-o", "m.prosa", *two_cores)
            rows.append([f"`train`, {job}{name}", *run(folder, *command, release=release)[1]])

    write_essays(corpora, 100, folder / "few.parquet")
    warm_up = ("train", "few.parquet", "--label", "cohesion", "-o", "m.prosa")  # It compiles the kernels.
    for release in releases.values():
        run(folder, *warm_up, release=release)
    if "compare" in arguments.only:
        run(folder, *warm_up[:-1], "sourced.prosa", "--source-column", "text", "--select", "cfs")
    run(folder, "score", "m.prosa", "few.parquet")
    if {"train", "score"} & set(arguments.only):
        train("3,911 essays", essays)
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
        write_essays(corpora, arguments.rows, folder / "many.parquet")
        train(f"{arguments.rows:,} essays of 400 words", "many.parquet")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--only", nargs="+", choices=_JOBS, default=_JOBS)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--units", type=int, default=4000, help="rows for compare")
    parser.add_argument("--folds", type=int, default=10, help="folds for compare")
    parser.add_argument("--rows", type=int, default=100_000, help="rows for the large training run")
    add_release_option(parser)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "Learning",
            ["Job", "Seconds", "CPU seconds", "Peak MB"],
            measure(arguments, Path(folder)),
        )


if __name__ == "__main__":
    main()
