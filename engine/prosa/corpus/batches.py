"""Rows travel in batches: frames with `id`, `text`, the wanted columns and those that are named here."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np
import polars as pl

T = TypeVar("T")

# These columns travel beside the user's own, so their names are unlike any that a table has.
#: The flag of a text that could not be read, or "".
FLAGS = "<prosa flags>"
#: The name of the file that a row came from.
FILE = "<prosa file>"
#: The row as a spreadsheet numbers it, or the line of a JSONL file. Null for a document.
ROW = "<prosa row>"
ORIGIN_SCHEMA = {FLAGS: pl.String(), FILE: pl.String(), ROW: pl.Int64()}
#: What a transcript notes of each utterance. Only the batches of a corpus with transcripts have it.
SPEECH = "<prosa speech>"

#: Work that is done once per distinct word costs less in a larger batch, and memory grows with it.
BATCH_BYTES = 2 << 20
#: What a row of a batch counts for beside its text. Each gives 2 kB of indices, however short it is.
ROW_BYTES = 256
#: The same while reading and in a shard. It is smaller, so that --shard-size mostly counts text.
SHARD_ROW_BYTES = 64


def place(file: str, row: int | None) -> str:
    """Where a row came from, for a message."""
    return file if row is None else f"{file}, row {row}"


def speech_of(batch: pl.DataFrame) -> pl.Series | None:
    return batch.get_column(SPEECH, default=None)


def text_bytes(column: pl.Series) -> int:
    return int(column.estimated_size()) if column.dtype == pl.String else 0


def row_sizes(batch: pl.DataFrame, row_bytes: int) -> pl.Series:
    """What each row counts for towards the size of a batch or a shard."""
    return batch.select(pl.col("text").str.len_bytes().fill_null(0).cast(pl.Int64) + row_bytes).to_series()


def row_numbers(before: int, count: int) -> pl.Series:
    return pl.Series(ROW, np.arange(before + 1, before + count + 1, dtype=np.int64))


def slices(frame: pl.DataFrame, max_bytes: int) -> Iterator[pl.DataFrame]:
    """Parts of equal height, which have about `max_bytes` of text on average."""
    size = sum(map(text_bytes, frame.get_columns())) + ROW_BYTES * len(frame)
    step = max(1, max_bytes * len(frame) // max(1, size))
    return iter([frame]) if 0 < len(frame) <= step else frame.iter_slices(step)


def groups(items: Iterable[T], size_of: Callable[[T], int], max_bytes: int) -> Iterator[list[T]]:
    """Consecutive items, each group ending once it has reached `max_bytes`."""
    group: list[T] = []
    size = 0
    for item in items:
        group.append(item)
        size += size_of(item)
        if size >= max_bytes:
            yield group
            group, size = [], 0
    if group:
        yield group


def rebatch(frames: Iterable[pl.DataFrame], max_bytes: int) -> Iterator[pl.DataFrame]:
    """Cut and join frames so that each has as many whole texts as fit in `max_bytes`, and at least one."""
    held: list[pl.DataFrame] = []
    room = max_bytes
    for frame in frames:
        if (size := text_bytes(frame["text"]) + ROW_BYTES * len(frame)) <= room:
            held.append(frame)
            room -= size
            continue
        ends = row_sizes(frame, ROW_BYTES).to_numpy().cumsum()
        start = taken = 0
        while start < len(frame):
            stop = max(int(ends.searchsorted(taken + room, "right")), start + (not held))
            if stop > start:
                held.append(frame[start:stop])
                room -= ends[stop - 1] - taken
                start, taken = stop, ends[stop - 1]
            if start < len(frame):
                yield pl.concat(held, rechunk=True)
                held, room = [], max_bytes
    if held:
        yield pl.concat(held, rechunk=True) if len(held) > 1 else held[0]
