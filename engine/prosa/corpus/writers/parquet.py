"""Parquet, through Polars, which encodes the columns on all its threads while more rows are computed."""

import queue
import threading
from collections.abc import Iterator
from typing import IO, Any

import polars as pl
from polars.io.plugins import register_io_source

from prosa.corpus.writers.writer import Writer

#: Small row groups of many columns make a large footer, which the writer holds in memory.
_ROW_GROUP_BYTES = 48 << 20
_FRAMES_AHEAD = 2


class _Sink:
    """What Polars writes to. On a real file, it would go round Python's buffer and errors."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.error: BaseException | None = None
        self.is_abandoned = False

    def write(self, content: bytes) -> int:
        if not (self.error or self.is_abandoned):
            try:
                self._file.write(content)
            except OSError as error:
                self.error = error
        return len(content)

    def flush(self) -> None:
        pass

    def encode(self, rows: pl.LazyFrame, group_rows: int) -> None:
        sink: Any = self
        rows.sink_parquet(sink, compression="snappy", row_group_size=max(group_rows, 1))

    def check(self) -> None:
        if self.error:
            raise self.error


class _Stream:
    """Polars pulls its rows, so it runs on a thread of its own and is handed them."""

    def __init__(self, sink: _Sink, schema: pl.Schema, group_rows: int) -> None:
        self._frames: queue.SimpleQueue[pl.DataFrame | None] = queue.SimpleQueue()
        self._room = threading.Semaphore(_FRAMES_AHEAD)
        self._sink = sink
        rows = register_io_source(self._take, schema=schema)
        self._thread = threading.Thread(target=self._run, args=(rows, group_rows), daemon=True)
        self._thread.start()

    def _take(self, *_: object) -> Iterator[pl.DataFrame]:
        while (frame := self._frames.get()) is not None:
            self._room.release()
            yield frame

    def _run(self, rows: pl.LazyFrame, group_rows: int) -> None:
        try:
            self._sink.encode(rows, group_rows)
        except BaseException as error:  # A panic, or the Ctrl-C that Polars passes on, is no Exception.
            self._sink.error = error
            self._room.release()

    def put(self, frame: pl.DataFrame) -> None:
        self._room.acquire()
        self._sink.check()
        self._frames.put(frame)

    def close(self) -> None:
        self._frames.put(None)
        self._thread.join()


class ParquetWriter(Writer):
    """Holds the first row group, which shows how many rows a group should have, and is often the only one."""

    def start(self) -> None:
        self._sink = _Sink(self.file)
        self._stream: _Stream | None = None
        self._held: list[pl.DataFrame] = []
        self._size = 0
        self._texts = [at for at, dtype in enumerate(self.schema.dtypes()) if dtype == pl.String]

    def encode(self, frame: pl.DataFrame) -> pl.DataFrame:
        frame = frame.clone()
        for at in self._texts:
            frame.replace_column(at, _copied(frame.to_series(at)))
        return frame

    def append(self, frame: pl.DataFrame) -> None:
        if self._stream:
            self._stream.put(frame)
            return
        self._held.append(frame)
        self._size += int(frame.estimated_size())
        if self._size >= _ROW_GROUP_BYTES:
            rows = sum(map(len, self._held)) * _ROW_GROUP_BYTES // self._size
            self._stream = _Stream(self._sink, self.schema, rows)
            while self._held:
                self._stream.put(self._held.pop(0))

    def finish(self) -> None:
        if self._stream:
            self._stream.close()
        else:
            rows = pl.concat(self._held or [pl.DataFrame(schema=self.schema)], rechunk=False)
            self._sink.encode(rows.lazy(), len(rows))
        self._sink.check()

    def release(self) -> None:
        self._sink.is_abandoned = True
        if self._stream:
            self._stream.close()


def _copied(strings: pl.Series) -> pl.Series:
    """Strings that were read with the texts would keep those in memory."""
    return strings + ""
