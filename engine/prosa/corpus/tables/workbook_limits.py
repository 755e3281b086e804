"""Refusing a workbook that would fill memory.

A sheet is loaded as a full rectangle, which one stray value far away can make gigabytes large.
"""

import functools
import io
import re
import zipfile
from xml.parsers import expat

from prosa.corpus.messages import megabytes
from prosa.errors import InputError

#: Unpacked. A workbook is held in memory whole.
MAX_WORKBOOK_BYTES = 250_000_000
MAX_CELLS = 10_000_000
REMEDY = "save it as CSV"
_SHEET_PART = re.compile(r"xl/worksheets/[^/]+\.xml")
_DECLARED_CORNER = re.compile(rb'<dimension ref="[A-Z]+[0-9]+:([A-Z]+)([0-9]+)"')
_LAST_ROW = re.compile(rb'<row r="([0-9]+)"')
_FILLED_CELL = re.compile(rb' r="([A-Z]+)([0-9]+)"[^>/]*>')
#: The record in which each sheet of an .xls file gives its last row and column.
_DIMENSIONS = re.compile(
    rb"\x00\x02\x0e\x00..\x00\x00(..[\x00\x01]\x00).\x00(.[\x00\x01])\x00\x00", re.DOTALL
)


def check_workbook(name: str, content: bytes) -> None:
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            _check_package(name, package)
    else:
        for corner in _DIMENSIONS.findall(content):
            _check_extent(name, *(int.from_bytes(number, "little") for number in corner))


def _check_package(name: str, package: zipfile.ZipFile) -> None:
    pictures = ("/media/", "Pictures/")
    parts = [part for part in package.infolist() if not any(p in part.filename for p in pictures)]
    _check_size(name, sum(part.file_size for part in parts))
    for part in parts:
        if _SHEET_PART.fullmatch(part.filename):
            _check_excel_sheet(name, package.read(part))
        elif part.filename == "content.xml":
            parser, extent = expat.ParserCreate(), _OpenDocumentExtent(name)
            parser.StartElementHandler, parser.CharacterDataHandler = extent.start, extent.text
            parser.buffer_text = True
            with package.open(part) as xml:
                parser.ParseFile(xml)


def _check_extent(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        from xlsxwriter.utility import xl_col_to_name

        raise InputError(
            f"{name} has a sheet that reaches {xl_col_to_name(columns - 1)}{rows}, over the limit of "
            f"{MAX_CELLS:,} cells: delete any stray cells, or {REMEDY}."
        )


def _check_size(name: str, size: int) -> None:
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{name} unpacks to more than the limit of {megabytes(MAX_WORKBOOK_BYTES)}: {REMEDY}."
        )


def _check_excel_sheet(name: str, xml: bytes) -> None:
    declared, last = _DECLARED_CORNER.search(xml, 0, 4096), _LAST_ROW.match(xml, xml.rfind(b"<row "))
    if (
        declared
        and last
        and _column_number(declared[1]) * int(last[1]) <= MAX_CELLS
        and last[1] == declared[2]
    ):
        return
    # The declared corner may be out of date, and it counts cells that are only formatted, which cost nothing.
    row, columns = 0, {b"A"}
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell[1])
        row = max(row, int(cell[2]))
    _check_extent(name, row, max(map(_column_number, columns)))


class _OpenDocumentExtent:
    """Follows the cells of an .ods file, where one element can stand for many rows or columns."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._row = self._column = self._width = self._size = 0
        self._row_copies = self._copies = 1

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        def count(attribute: str) -> int:
            written = attributes.get(attribute, "")[:18]
            return int(written) if written.isdecimal() else 1

        if tag == "table:table":
            self._row = self._width = 0
        elif tag == "table:table-row":
            self._row_copies = count("table:number-rows-repeated")
            self._row, self._column = self._row + self._row_copies, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            columns = count("table:number-columns-repeated")
            self._column += columns
            self._copies = self._row_copies * columns
            if any("value" in attribute or "formula" in attribute for attribute in attributes):
                self._width = max(self._width, self._column)
                _check_extent(self._name, self._row, self._width)
        elif tag == "text:s":
            self._add(count("text:c"))

    def text(self, text: str) -> None:
        if not text.isspace():
            self._add(len(text))

    def _add(self, characters: int) -> None:
        self._size += characters * self._copies
        _check_size(self._name, self._size)


def _column_number(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)
