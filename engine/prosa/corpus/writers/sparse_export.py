"""The sparse export: a SciPy array beside two tables that name its rows and its columns."""

import os
from typing import Any

import polars as pl

from prosa.corpus.writers import open_writer
from prosa.corpus.writers.destination import replacing
from prosa.options import Location

SPARSE_SUFFIXES = (".npz", ".mtx")


def sparse_export_files(path: Location) -> tuple[str, str, str]:
    """The paths of the values, the table of its rows and the table of its columns."""
    stem = os.path.splitext(path)[0]
    return os.fspath(path), f"{stem}.rows.csv", f"{stem}.columns.csv"


def write_sparse_export(values: Any, rows: pl.DataFrame, columns: pl.DataFrame, path: Location) -> None:
    """All three files are written in full before any takes its name."""
    from scipy import io, sparse

    path, rows_path, columns_path = sparse_export_files(path)
    with (
        replacing(path) as file,
        open_writer(rows_path, rows.schema) as row_writer,
        open_writer(columns_path, columns.schema) as column_writer,
    ):
        if path.lower().endswith(".npz"):
            sparse.save_npz(file, values, compressed=False)
        else:
            io.mmwrite(file, values, symmetry="general")
        row_writer.write(rows)
        column_writer.write(columns)
        for written in (file, row_writer.file, column_writer.file):
            written.flush()
