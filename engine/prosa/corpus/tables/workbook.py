"""Excel and OpenDocument workbooks, through fastexcel."""

import functools
import logging
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from typing import Literal
from xml.parsers.expat import ExpatError

import polars as pl

from prosa.corpus.batches import row_numbers, slices
from prosa.corpus.columns import fold
from prosa.corpus.messages import first_line, listing, quoted
from prosa.corpus.storage import InputFile
from prosa.corpus.tables.header import HEAD_ROWS, filled, find_header, read_header
from prosa.corpus.tables.table import Hints, Table
from prosa.corpus.tables.workbook_limits import MAX_WORKBOOK_BYTES, REMEDY, check_workbook
from prosa.errors import InputError

log = logging.getLogger("prosa")

#: A number that fastexcel may have rounded, since it writes nine decimals at most.
_ROUNDED = r"^-?(?:0|[0-9]+\.[0-9]+)$"


class Worksheet(Table):
    has_header_row = True
    sheet: str

    def __init__(self, file: InputFile, hints: Hints) -> None:
        self.name, self.files = file.name, (file,)
        self.sheet = _choose_sheet(file, hints)
        cells = _open_workbook(file).cells(self.sheet)
        head = cells.head(HEAD_ROWS).rows()
        header = find_header(head, hints)
        if header is None:
            raise InputError(f"{file.name}: sheet {quoted(self.sheet)} is empty.")
        self.columns, self._skipped = read_header(file.name, head, header, hints)
        self._header = head[header] if hints.header and len(filled(head[header])) > 1 else None
        self.size = int(cells.estimated_size())

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        book = _open_workbook(self.files[0])
        cells = book.cells(self.sheet)
        used = cells.select(pl.any_horizontal(pl.all().str.contains(r"\S").fill_null(False))).to_series()
        if self._header:  # It comes again where lists were pasted together.
            same = (pl.nth(at).eq_missing(pl.lit(name, pl.String)) for at, name in enumerate(self._header))
            used &= ~cells.select(pl.all_horizontal(same)).to_series()
        rows = row_numbers(0, len(cells))
        chosen = pl.DataFrame(
            [*(book.column(self.sheet, self.columns.index(name)).alias(name) for name in columns), rows]
        )
        return slices(chosen.filter(used & (rows > self._skipped)), max_bytes)


class _Workbook:
    def __init__(self, file: InputFile) -> None:
        import fastexcel

        self._name = file.name
        self._content = file.read(MAX_WORKBOOK_BYTES, REMEDY)
        self._cells: dict[tuple[str, str], pl.DataFrame] = {}
        self.hidden: set[str] = set()
        try:
            check_workbook(file.name, self._content)
            self.sheets: list[str] = fastexcel.read_excel(self._content).sheet_names
        except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, ExpatError) as error:
            raise InputError(f"{file.name} is damaged, has a password or is not a workbook.") from error

    def cells(self, sheet: str, dtype: Literal["string", "float"] = "string") -> pl.DataFrame:
        """Every cell as text or as a number, from the sheet's first row."""
        if (sheet, dtype) not in self._cells:
            self._cells[sheet, dtype] = self._load(sheet, dtype)
        return self._cells[sheet, dtype]

    def column(self, sheet: str, index: int) -> pl.Series:
        """One column of `cells`, with the 15 digits that a spreadsheet keeps of each number."""
        written = self.cells(sheet).to_series(index)
        if not (suspect := written.str.contains(_ROUNDED)).any():
            return written
        numbers = self.cells(sheet, "float").to_series(index)
        rounded = (suspect & (numbers != written.cast(pl.Float64, strict=False))).arg_true()
        exact = pl.Series([f"{number:.15g}" for number in numbers[rounded]], dtype=pl.String)
        return written.clone().scatter(rounded, exact)

    def _load(self, sheet: str, dtype: Literal["string", "float"]) -> pl.DataFrame:
        import fastexcel

        try:
            reader = fastexcel.read_excel(self._content)
            loaded = reader.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype)
            if loaded.visible != "visible":
                self.hidden.add(sheet)
            return loaded.to_polars() if loaded.width else pl.DataFrame()
        except fastexcel.FastExcelError as error:
            raise InputError(f"{self._name}, sheet {quoted(sheet)}: {first_line(error)}.") from error


_open_workbook = functools.lru_cache(maxsize=1)(_Workbook)


def _choose_sheet(file: InputFile, hints: Hints) -> str:
    """The sheet that was named, or else the only one that has the columns that are needed."""
    book = _open_workbook(file)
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
