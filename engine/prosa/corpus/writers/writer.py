"""What every format's writer offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import IO, Any

import polars as pl

from prosa.corpus.messages import quoted
from prosa.errors import InputError


class Writer(ABC):
    """Writes frames that have the columns of `schema`, one after another."""

    def __init__(self, file: IO[bytes], name: str, schema: pl.Schema, definitions: Mapping[str, str]) -> None:
        self.file, self.name, self.schema, self.definitions = file, name, schema, definitions
        self.rows = 0
        self._names, self._dtypes = schema.names(), schema.dtypes()
        self.start()

    def write(self, frame: pl.DataFrame) -> None:
        self.write_prepared(self.prepare(frame))

    def prepare(self, frame: pl.DataFrame) -> tuple[int, Any]:
        """The part of `write` that any thread may do, in any order."""
        # Building the frame's schema would take ten times as long.
        if frame.columns != self._names or frame.dtypes != self._dtypes:
            frame = pl.DataFrame([frame[name].cast(dtype) for name, dtype in self.schema.items()])
        return len(frame), self.encode(frame)

    def write_prepared(self, prepared: tuple[int, Any]) -> None:
        rows, encoded = prepared
        self.append(encoded)
        self.rows += rows

    def encode(self, frame: pl.DataFrame) -> Any:
        """What `append` is given."""
        return frame

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def append(self, encoded: Any, /) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Write what is still held."""

    def release(self) -> None:  # noqa: B027
        """Free what `start` took, whether or not the file was finished."""

    def refuse_nested_columns(self) -> None:
        for name, dtype in self.schema.items():
            if dtype.is_nested() or dtype in (pl.Binary, pl.Duration, pl.Object):
                raise InputError(f"{self.name} cannot hold column {quoted(name)}, of {dtype}: write Parquet.")
