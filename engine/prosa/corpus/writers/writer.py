"""What every format's writer offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import IO

import polars as pl

from prosa.corpus.messages import quoted
from prosa.errors import InputError


class Writer(ABC):
    """Writes frames that have the columns of `schema`, one after another."""

    def __init__(self, file: IO[bytes], name: str, schema: pl.Schema, definitions: Mapping[str, str]) -> None:
        self.file, self.name, self.schema, self.definitions = file, name, schema, definitions
        self.rows = 0
        self.start()

    def write(self, frame: pl.DataFrame) -> None:
        if frame.schema != self.schema:
            frame = pl.DataFrame([frame[name].cast(dtype) for name, dtype in self.schema.items()])
        self.append(frame)
        self.rows += len(frame)

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def append(self, frame: pl.DataFrame) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Write what is still held."""

    def release(self) -> None:  # noqa: B027
        """Free what `start` took, whether or not the file was finished."""

    def refuse_nested_columns(self) -> None:
        for name, dtype in self.schema.items():
            if dtype.is_nested() or dtype in (pl.Binary, pl.Duration, pl.Object):
                raise InputError(f"{self.name} cannot hold column {quoted(name)}, of {dtype}: write Parquet.")
