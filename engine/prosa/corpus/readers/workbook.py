"""Excel and OpenDocument workbooks, through fastexcel."""

import functools
import io
import logging
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence

import polars as pl

from prosa.corpus.columns import fold
from prosa.corpus.messages import first_line, listing, megabytes, quoted
from prosa.corpus.readers.header import HEAD_ROWS, column_names, filled, find_header
from prosa.corpus.readers.table import Hints, Table, row_numbers, slices
from prosa.corpus.storage import InputFile
from prosa.errors import InputError

log = logging.getLogger("prosa")

#: Unpacked. A workbook is held in memory whole.
MAX_WORKBOOK_BYTES = 250_000_000
MAX_CELLS = 10_000_000
_REMEDY = "save it as CSV"
_SHEET_PART = re.compile(r"xl/worksheets/[^/]+\.xml")
_DECLARED_CORNER = re.compile(rb'<dimension ref="[A-Z]+[0-9]+:([A-Z]+)([0-9]+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)([0-9]+)"[^>/]*>')


class Worksheet(Table):
    has_header_row = True
    sheet: str

    def __init__(self, file: InputFile, hints: Hints) -> None:
        self.name, self.files = file.name, (file,)
        self.sheet = _choose_sheet(file, hints)
        cells = _Workbook.of(file).cells(self.sheet)
        head = cells.head(HEAD_ROWS).rows()
        header = find_header(head, hints)
        if header is None:
            raise InputError(f"{file.name}: sheet {quoted(self.sheet)} is empty.")
        self._skipped = header + hints.header
        self.columns = column_names(file.name, head, header, hints)
        self.size = int(cells.estimated_size())

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        cells = _Workbook.of(self.files[0]).cells(self.sheet)
        used = cells.select(pl.any_horizontal(pl.all().str.contains(r"\S").fill_null(False))).to_series()
        rows = row_numbers(0, len(cells))
        chosen = pl.DataFrame(
            [*(cells.to_series(self.columns.index(name)).alias(name) for name in columns), rows]
        )
        return slices(chosen.filter(used & (rows > self._skipped)), max_bytes)


class _Workbook:
    def __init__(self, file: InputFile) -> None:
        import fastexcel

        self._name = file.name
        self._content = file.read(MAX_WORKBOOK_BYTES, _REMEDY)
        self._cells: dict[str, pl.DataFrame] = {}
        self.hidden: set[str] = set()
        try:
            if self._content.startswith(b"PK"):
                with zipfile.ZipFile(io.BytesIO(self._content)) as package:
                    _check_size(file.name, package)
                    _check_extent(file.name, package)
            self.sheets: list[str] = fastexcel.read_excel(self._content).sheet_names
        except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{file.name} is damaged, has a password or is not a workbook.") from error

    @staticmethod
    @functools.lru_cache(maxsize=1)
    def of(file: InputFile) -> "_Workbook":
        return _Workbook(file)

    def cells(self, sheet: str) -> pl.DataFrame:
        """Every cell as text, from the sheet's first row."""
        import fastexcel

        if sheet not in self._cells:
            try:
                reader = fastexcel.read_excel(self._content)
                loaded = reader.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
                self._cells[sheet] = loaded.to_polars() if loaded.width else pl.DataFrame()
            except fastexcel.FastExcelError as error:
                raise InputError(f"{self._name}, sheet {quoted(sheet)}: {first_line(error)}.") from error
            if loaded.visible != "visible":
                self.hidden.add(sheet)
        return self._cells[sheet]


def _check_size(name: str, package: zipfile.ZipFile) -> None:
    size = sum(part.file_size for part in package.infolist() if "/media/" not in part.filename)
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{name} unpacks to more than the limit of {megabytes(MAX_WORKBOOK_BYTES)}: {_REMEDY}."
        )


def _check_extent(name: str, package: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, which one stray value far away makes larger than memory."""
    for part in filter(_SHEET_PART.fullmatch, package.namelist()):
        xml = package.read(part)
        declared = _DECLARED_CORNER.search(xml, 0, 4096)
        if declared and _column_number(declared[1]) * int(declared[2]) <= MAX_CELLS:
            continue
        # The declared corner also counts cells that are only formatted, which cost nothing.
        row, columns = 0, {b"A"}
        for cell in _FILLED_CELL.finditer(xml):
            columns.add(cell[1])
            row = max(row, int(cell[2]))
        column = max(columns, key=_column_number)
        if _column_number(column) * row > MAX_CELLS:
            raise InputError(
                f"{name} has a sheet that reaches {column.decode()}{row}, over the limit of "
                f"{MAX_CELLS:,} cells: delete any stray cells, or {_REMEDY}."
            )


def _column_number(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)


def _choose_sheet(file: InputFile, hints: Hints) -> str:
    """The sheet that was named, or else the only one that has the columns that are needed."""
    book = _Workbook.of(file)
    if hints.sheet is not None:
        wanted = str(hints.sheet)
        for name in book.sheets:
            if fold(name) == fold(wanted):
                return name
        if wanted.isdecimal() and 1 <= int(wanted) <= len(book.sheets):
            return book.sheets[int(wanted) - 1]
        if not hints.sheet_optional:
            raise InputError(
                f"{file.name} has no sheet {quoted(wanted)}. Its sheets: {listing(book.sheets)}."
            )
    used = [name for name in book.sheets if len(book.cells(name)) and name not in book.hidden]
    if len(used) <= 1:
        return (used or book.sheets)[0]
    fitting = [name for name in used if _could_serve(book.cells(name), hints)]
    if len(fitting) != 1:
        raise InputError(f"{file.name} has several sheets: choose one of {listing(used)} with --sheet.")
    if not hints.quiet:
        log.info(f"{file.name}: reading sheet {quoted(fitting[0])} of {listing(used)}.")
    return fitting[0]


def _could_serve(cells: pl.DataFrame, hints: Hints) -> bool:
    head = cells.head(HEAD_ROWS).rows()
    header = find_header(head, hints)
    if header is None:
        return False
    names = set(map(fold, filled(head[header])))
    if names & {*map(fold, hints.columns), *(["text"] if hints.texts else [])}:
        return True
    # Another class's essays may stand under another heading.
    lengths = [len(cell.split()) for row in head[header + 1 :] for cell in filled(row)]
    return hints.texts and len(names) > 1 and max(lengths, default=0) >= 50
