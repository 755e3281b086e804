"""Excel workbooks. XlsxWriter makes all but the rows of results, which Polars spells many times as fast."""

import contextlib
import io
import os
import re
import shutil
import zipfile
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
_RESULTS = "xl/worksheets/sheet1.xml"
#: XML cannot hold most control characters, so the format has codes for them.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}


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
        self._cells = open(os.path.join(self._scratch.name, "rows.xml"), "w+b")  # noqa: SIM115

    def _add_sheet(self, name: str, widths: dict[str, int]) -> Any:
        sheet = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 1)
        bold = self._book.add_format({"bold": True, "bottom": 1})
        for column, (heading, width) in enumerate(widths.items()):
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, heading, bold)
        return sheet

    def encode(self, frame: pl.DataFrame) -> tuple[list[bytes], tuple[int, str] | None]:
        """The cells of each row; and the row and column of a text that is too long, if there is one."""
        frame = pl.DataFrame([_as_stored(column.alias(str(at))) for at, column in enumerate(frame)])
        for column in frame.select(pl.col(pl.String)):
            # Excel counts UTF-16 units.
            lengths = column.str.len_chars() + column.str.count_matches(r"[\x{10000}-\x{10FFFF}]")
            if len(long := (lengths > MAX_CELL_CHARACTERS).arg_true()):
                return [], (long[0], self.schema.names()[int(column.name)])
        cells = frame.select(_cell(pl.col(name), dtype).alias(name) for name, dtype in frame.schema.items())
        # A cell that does not name its place follows the one before, so empty ones are written too.
        cells.write_csv(
            lines := io.BytesIO(),
            include_header=False,
            separator="\x01",
            line_terminator="\0",
            quote_style="never",
            null_value="<c/>",
        )
        return lines.getvalue().translate(None, b"\x01").split(b"\0")[:-1], None

    def append(self, encoded: tuple[list[bytes], tuple[int, str] | None]) -> None:
        rows, too_long = encoded
        if self.rows + len(rows) >= MAX_ROWS:
            raise InputError(f"{self.name}: a sheet holds {MAX_ROWS - 1:,} rows at most; {_REMEDY}.")
        if too_long:
            row, name = too_long
            raise InputError(
                f"{self.name}: {quoted(name)} of row {self.rows + row + 1:,} is longer than the "
                f"{MAX_CELL_CHARACTERS:,} characters that a cell holds; {_REMEDY}."
            )
        self._cells.writelines(b'<row r="%d">%b</row>' % row for row in enumerate(rows, self.rows + 2))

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
        with open(os.path.join(self._scratch.name, "whole.xlsx"), "w+b") as whole:
            with (
                zipfile.ZipFile(self._book.filename) as parts,
                zipfile.ZipFile(whole, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
            ):
                for name in parts.namelist():
                    if name == _RESULTS:
                        self._write_results(parts.read(name), book)
                    else:
                        book.writestr(zipfile.ZipInfo(name), parts.read(name), zipfile.ZIP_DEFLATED)
            whole.seek(0)
            shutil.copyfileobj(whole, self.file)

    def _write_results(self, sheet: bytes, book: zipfile.ZipFile) -> None:
        """Put the rows into a sheet that has only its header."""
        from xlsxwriter.utility import xl_range

        extent = f'<dimension ref="{xl_range(0, 0, self.rows, len(self.schema) - 1)}"/>'.encode()
        head, end, tail = re.sub(rb"<dimension [^>]*>", extent, sheet, count=1).partition(b"</sheetData>")
        is_large = 1.05 * (len(sheet) + self._cells.tell()) > zipfile.ZIP64_LIMIT
        self._cells.seek(0)
        with book.open(_RESULTS, "w", force_zip64=is_large) as part:
            part.write(head)
            shutil.copyfileobj(self._cells, part)
            part.write(end + tail)

    def release(self) -> None:
        for file in (self._cells, *(sheet.row_data_fh for sheet in self._book.worksheets())):
            with contextlib.suppress(OSError):
                file.close()
        self._scratch.cleanup()


def _as_stored(column: pl.Series) -> pl.Series:
    """Truth values, numbers that a sheet holds exactly, or text."""
    if column.dtype.is_float() or column.dtype == pl.Boolean:
        return column
    if column.dtype.is_numeric() and not (column.cast(pl.Float64).abs() >= LARGEST).any():
        return column
    return column.cast(pl.String)


def _cell(values: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """The XML of each cell, or null. A text is never taken for a formula or a link."""
    if dtype == pl.Boolean:
        return '<c t="b"><v>' + values.cast(pl.Int8).cast(pl.String) + "</v></c>"
    if dtype == pl.String:
        text = values.str.replace_all("(_x[0-9a-fA-F]{4}_)", "_x005F${1}").str.replace_many(_ESCAPES)
        cell = '<c t="inlineStr"><is><t xml:space="preserve">' + text + "</t></is></c>"
        return pl.when(values != "").then(cell)
    number = values.cast(pl.Float64)
    cell = "<c><v>" + (number if dtype.is_float() else values).cast(pl.String) + "</v></c>"
    return pl.when(number.is_finite()).then(cell)
