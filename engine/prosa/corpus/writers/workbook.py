"""Excel workbooks, through XlsxWriter, a row at a time."""

import contextlib
import os
import shutil
from typing import Any

import polars as pl

from prosa.corpus.messages import quoted
from prosa.corpus.numbers import LARGEST
from prosa.corpus.scratch import scratch_folder
from prosa.corpus.writers.writer import Writer
from prosa.errors import InputError

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
_REMEDY = "write .csv or .parquet"


class WorkbookWriter(Writer):
    def start(self) -> None:
        import xlsxwriter

        self.refuse_nested_columns()
        if len(self.schema) > MAX_COLUMNS:
            raise InputError(f"{self.name}: a sheet holds {MAX_COLUMNS:,} columns at most; {_REMEDY}.")
        self._scratch = scratch_folder()
        options = {"constant_memory": True, "tmpdir": self._scratch.name, "use_zip64": True}
        self._book = xlsxwriter.Workbook(os.path.join(self._scratch.name, "book.xlsx"), options)
        self._sheet = self._add_sheet(
            "Results", {name: min(max(12, len(name) + 3), 40) for name in self.schema}
        )

    def _add_sheet(self, name: str, widths: dict[str, int]) -> Any:
        sheet = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 1)
        bold = self._book.add_format({"bold": True, "bottom": 1})
        for column, (heading, width) in enumerate(widths.items()):
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, heading, bold)
        return sheet

    def append(self, frame: pl.DataFrame) -> None:
        if self.rows + len(frame) >= MAX_ROWS:
            raise InputError(f"{self.name}: a sheet holds {MAX_ROWS - 1:,} rows at most; {_REMEDY}.")
        columns = [self._cells(column) for column in frame]
        writers = [self._cell_writer(column.dtype) for column in columns]
        for row, values in enumerate(pl.DataFrame(columns).iter_rows(), self.rows + 1):
            for column, value in enumerate(values):
                if value is not None and value != "":
                    writers[column](row, column, value)

    def _cell_writer(self, dtype: pl.DataType) -> Any:
        if dtype == pl.Boolean:
            return self._sheet.write_boolean
        # Unlike `write`, `write_string` never makes a formula or a link.
        return self._sheet.write_number if dtype.is_numeric() else self._sheet.write_string

    def _cells(self, column: pl.Series) -> pl.Series:
        if column.dtype.is_float():
            return column.set(~column.is_finite().fill_null(True), None)
        if column.dtype == pl.Boolean:
            return column
        if column.dtype.is_numeric() and not (column.cast(pl.Float64).abs() >= LARGEST).any():
            return column
        texts = column.cast(pl.String)
        # Excel counts UTF-16 units.
        lengths = texts.str.len_chars() + texts.str.count_matches(r"[\x{10000}-\x{10FFFF}]")
        if len(long := (lengths > MAX_CELL_CHARACTERS).arg_true()):
            raise InputError(
                f"{self.name}: {quoted(column.name)} of row {self.rows + long[0] + 1:,} is longer than the "
                f"{MAX_CELL_CHARACTERS:,} characters that a cell holds; {_REMEDY}."
            )
        return texts

    def finish(self) -> None:
        from xlsxwriter.exceptions import FileCreateError

        self._sheet.autofilter(0, 0, self.rows, len(self.schema) - 1)
        if defined := [name for name in self.schema if name in self.definitions]:
            sheet = self._add_sheet("Definitions", {"column": 40, "definition": 120})
            wrapped = self._book.add_format({"text_wrap": True, "valign": "top"})
            for row, name in enumerate(defined, 1):
                sheet.write_string(row, 0, name, wrapped)
                sheet.write_string(row, 1, self.definitions[name], wrapped)
        try:
            self._book.close()
        except FileCreateError as error:
            raise OSError(str(error)) from error
        with open(self._book.filename, "rb") as book:
            shutil.copyfileobj(book, self.file)

    def release(self) -> None:
        for sheet in self._book.worksheets():
            with contextlib.suppress(OSError):
                sheet.row_data_fh.close()
        self._scratch.cleanup()
