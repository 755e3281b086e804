"""Writing a table a batch at a time, with a `Writer` for each format.

`destination` makes a file appear whole or not at all, and `sparse_export` writes .npz and .mtx files.
"""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

import polars as pl

from prosa.corpus.writers.arff import ArffWriter
from prosa.corpus.writers.destination import replacing, reporting_failure
from prosa.corpus.writers.parquet import ParquetWriter
from prosa.corpus.writers.text import DelimitedWriter, JsonLinesWriter
from prosa.corpus.writers.workbook import WorkbookWriter
from prosa.corpus.writers.writer import Writer
from prosa.errors import InputError
from prosa.options import Location

_WRITERS: dict[str, type[Writer]] = {
    ".parquet": ParquetWriter,
    ".csv": DelimitedWriter,
    ".tsv": DelimitedWriter,
    ".jsonl": JsonLinesWriter,
    ".xlsx": WorkbookWriter,
    ".arff": ArffWriter,
}
TABLE_SUFFIXES = tuple(_WRITERS)


@contextlib.contextmanager
def open_writer(
    path: Location | None,
    schema: Mapping[str, Any],
    inputs: Iterable[Location] = (),
    definitions: Mapping[str, str] | None = None,
) -> Iterator[Writer]:
    """Write a table in the format of the path's suffix, or as CSV to standard output when it is None or "-".

    The file appears when the block ends well. `definitions` explains columns, where the format has room.
    """
    with contextlib.ExitStack() as stack:
        file: IO[bytes]
        if path is None or path == "-":
            name, file = "Standard output", sys.stdout.buffer
            writer_type: type[Writer] = DelimitedWriter
            stack.enter_context(reporting_failure(name))
            sys.stdout.flush()
        else:
            name = os.fspath(path)
            if (suffix := os.path.splitext(name)[1].lower()) not in _WRITERS:
                raise InputError(f"{name}: a table's name must end in {', '.join(TABLE_SUFFIXES)}.")
            writer_type, file = _WRITERS[suffix], stack.enter_context(replacing(name, inputs))
        writer = writer_type(file, name, pl.Schema(schema), definitions or {})
        stack.callback(writer.release)
        yield writer
        writer.finish()
        file.flush()


def write_table(
    frame: pl.DataFrame,
    path: Location | None,
    inputs: Iterable[Location] = (),
    definitions: Mapping[str, str] | None = None,
) -> None:
    """Write a whole frame, as `open_writer` does. A `path` that is one of `inputs` is refused."""
    with open_writer(path, frame.schema, inputs, definitions) as writer:
        for rows in frame.iter_slices():
            writer.write(rows)
