"""Any number of short essays, derived from real ones, with a vocabulary that keeps growing."""

import itertools
import random
import string
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

_ROW_GROUP_BYTES = 4_000_000
_COINED_PER_ESSAY = 2


def _excerpts(data: Path, words: int) -> list[list[str]]:
    """Runs of `words` words that start with a sentence."""
    stream = " ".join(pl.read_parquet(data / "corpora/ellipse.parquet")["text"]).split(" ")
    stream = list(filter(None, stream))
    starts = [place + 1 for place, word in enumerate(stream[:-words]) if word.endswith(".")]
    return [stream[start : start + words] for start in random.Random(0).sample(starts, 20_000)]


def derive(data: Path, count: int, words: int) -> Iterator[pl.DataFrame]:
    """Each essay is an excerpt of ELLIPSE in which two words end in random letters, so most are new."""
    chance, excerpts = random.Random(1), itertools.cycle(_excerpts(data, words))

    def essay() -> str:
        tokens = next(excerpts).copy()
        for place in chance.choices(range(words), k=_COINED_PER_ESSAY):
            tokens[place] = tokens[place][:3] + "".join(chance.choices(string.ascii_lowercase, k=4))
        return " ".join(tokens)

    step = _ROW_GROUP_BYTES // (6 * words)
    for first in range(0, count, step):
        numbers = range(first, min(first + step, count))
        yield pl.DataFrame({"id": [f"e{n:07}" for n in numbers], "text": [essay() for _ in numbers]})


def write_corpus(path: Path, frames: Iterator[pl.DataFrame]) -> Path:
    """As Parquet, as CSV or, for the suffix .txt, as a folder of documents."""
    first = next(frames)
    frames = itertools.chain([first], frames)
    if path.suffix == ".parquet":
        with pq.ParquetWriter(path, first.to_arrow().schema) as writer:
            for frame in frames:
                writer.write_table(frame.to_arrow())
    elif path.suffix == ".csv":
        with path.open("wb") as file:
            for frame in frames:
                frame.write_csv(file, include_header=frame is first)
    else:
        (path := path.with_suffix("")).mkdir()
        for frame in frames:
            for name, text in frame.iter_rows():
                (path / f"{name}.txt").write_text(text, encoding="utf-8")
    return path
