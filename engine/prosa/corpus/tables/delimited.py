"""CSV and TSV, through the standard library's parser: the one that reports broken quoting."""

import contextlib
import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from prosa.corpus.batches import ROW, groups, place
from prosa.corpus.formulas import without_apostrophe
from prosa.corpus.messages import counted, megabytes
from prosa.corpus.storage import InputFile
from prosa.corpus.tables.header import (
    HEAD_ROWS,
    filled,
    find_header,
    is_expected,
    looks_like_names,
    read_header,
)
from prosa.corpus.tables.table import Hints, Table, written_frame
from prosa.corpus.text.decoding import MAX_FIELD, find_encoding, read_lines
from prosa.errors import InputError

#: The last is for a single column whose lines hold all the others.
_SEPARATORS = ",;\t|\x1f"
_HEAD_BYTES = 1 << 18
_QUOTED_CELL = re.compile(r'"(?:[^"]++|"")*+"')


class DelimitedTable(Table):
    has_header_row = True

    def __init__(self, file: InputFile, hints: Hints) -> None:
        self.name, self.files, self.size = file.name, (file,), file.unpacked_size
        self._encoding = find_encoding(file)
        best = _best_trial(file, self._encoding, hints)
        if best.header is None:
            raise InputError(f"{file.name} is empty.")
        self._dialect = best.dialect
        self.columns, self._skipped = read_header(file.name, best.rows, best.header, hints)
        self._header_rows = [cells[1:] for cells in best.rows[best.header : self._skipped] if filled(cells)]
        self._widths = {len(self.columns), best.padded_width()}
        if self._dialect["delimiter"] == "\t" and len(self.columns) > 1:
            self._dialect["quoting"] = csv.QUOTE_NONE if self._has_stray_quotes() else csv.QUOTE_MINIMAL

    def _has_stray_quotes(self) -> bool:
        """Whether every line is a whole row, and some cell starts with a quote that does not enclose it.

        Many programs write TSV without quoting, and an essay may well start with a quotation.
        """
        stray = False
        for line in itertools.islice(_lines(self.files[0], self._encoding), self._skipped, None):
            if line.count("\t") + 1 not in self._widths and line.strip():
                return False
            if not stray and (line.startswith('"') or '\t"' in line):
                cells = line.rstrip("\r\n").split("\t")
                stray = any(cell.startswith('"') and not _QUOTED_CELL.fullmatch(cell) for cell in cells)
        return stray

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        positions = {name: self.columns.index(name) for name in columns}
        for group in groups(self._rows(), lambda row: sum(map(len, row[1])) + 32 * len(row[1]), max_bytes):
            values = {name: [cells[at] or None for _, cells in group] for name, at in positions.items()}
            frame = written_frame(values, [number for number, _ in group])
            yield pl.DataFrame([*map(without_apostrophe, frame.get_columns()[:-1]), frame[ROW]])

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        width, names = len(self.columns), {name.lower() for name in self.columns}
        lines = _lines(self.files[0], self._encoding)
        # A title may have quotes of any kind.
        above = csv.reader(lines, **self._dialect)
        number = sum(1 for _ in itertools.islice(above, self._skipped))
        reader = csv.reader(lines, strict=True, **self._dialect)
        lines_before = 0
        try:
            for cells in reader:
                number += 1
                may_be_header = cells[1:] in self._header_rows or (cells and cells[0][:100].lower() in names)
                if may_be_header and width > 1 and self._is_header(cells, number):
                    continue
                # In a single column, "" is an empty text, unlike an empty line.
                if any(map(str.strip, cells)) or len(cells) == width == 1:
                    if len(cells) != width and (len(cells) not in self._widths or filled(cells[width:])):
                        raise self._broken(number, above.line_num + lines_before, self._ragged(cells))
                    yield number, cells
                lines_before = reader.line_num
        except csv.Error as error:
            cause = "a quote is not closed, or one inside a quoted cell is not doubled"
            if "limit" in str(error):
                cause = f"a cell is over the limit of {megabytes(MAX_FIELD)}, or a quote is not closed"
            raise self._broken(number + 1, above.line_num + lines_before, cause) from None

    def _is_header(self, cells: list[str], row: int) -> bool:
        """Whether a row is the header again, as where files were joined. In another order it is refused."""
        if cells[1:] in self._header_rows:
            return True
        found, names = ([cell.strip().lower() for cell in each] for each in (cells, self.columns))
        if found != names and sorted(found) == sorted(names):
            raise InputError(
                f"{place(self.name, row)} is the header again, with the columns in another order: "
                "give the files that were joined one by one."
            )
        return found == names

    def _ragged(self, cells: list[str]) -> str:
        suspect = "separator" if len(cells) > len(self.columns) else "line break"
        return (
            f"{counted(len(cells), 'cell')} where the header has {len(self.columns)}. "
            f"A cell that holds a {suspect} needs double quotes around it"
        )

    def _broken(self, row: int, lines_before: int, cause: str) -> InputError:
        line = f" (line {lines_before + 1})" if lines_before + 1 != row else ""
        return InputError(f"{place(self.name, row)}{line}: {cause}.")


class _Merit(NamedTuple):
    """What speaks for a separator, the weightiest first."""

    expected: bool = False  # The header names a column that is wanted.
    plausible: bool = False  # Its cells look like names.
    regular: bool = False  # Most rows are as wide as it is.
    several: bool = False  # It has several cells.
    earliness: int = 0
    share: float = 0
    width: int = 0


class _Trial:
    """The first rows of a file as one separator splits them."""

    def __init__(self, lines: list[str], separator: str, hints: Hints) -> None:
        self._hints = hints
        self.dialect: dict[str, Any] = {"delimiter": separator}
        self._parse(lines)
        later = [] if self.header is None else filled(self.rows[self.header][1:])
        if later and all(name.startswith(" ") for name in later):
            self.dialect["skipinitialspace"] = True
            self._parse(lines)

    def _parse(self, lines: list[str]) -> None:
        self.rows: list[list[str]] = []
        with contextlib.suppress(csv.Error):  # Reading the file reports it, with its row.
            self.rows.extend(itertools.islice(csv.reader(lines, **self.dialect), HEAD_ROWS))
        self.header = find_header(self.rows, self._hints)
        self.body = [cells for cells in self.rows[(self.header or 0) + 1 :] if filled(cells)]

    def padded_width(self) -> int:
        """The number of cells in a row, which is not the header's when one of them ends in a separator."""
        names = self.rows[self.header or 0]
        whole_rows = self.body[:-1] or self.body  # The last row may be cut short.
        widths = Counter(map(len, whole_rows))
        if len(widths) == 1 and (width := len(whole_rows[0])) > len(names):
            return width
        return len(names)

    def merit(self) -> _Merit:
        if self.header is None:
            return _Merit()
        names = self.rows[self.header]
        width = self.padded_width()
        regular = sum(len(cells) == width and not filled(cells[len(names) :]) for cells in self.body)
        share = regular / len(self.body) if self.body else 1
        expected = self._hints.header and is_expected(names, self._hints)
        plausible = not self._hints.header or looks_like_names(names)
        return _Merit(
            expected, plausible, share >= 0.8, len(filled(names)) > 1, -self.header, share, len(names)
        )


def _lines(file: InputFile, encoding: str) -> Iterator[str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD))
    return read_lines(file, encoding)


def _best_trial(file: InputFile, encoding: str, hints: Hints) -> _Trial:
    head: list[str] = []
    size = 0
    for line in _lines(file, encoding):
        head.append(line)
        if (size := size + len(line)) > _HEAD_BYTES and len(head) > 10:
            break
    separators = _SEPARATORS if file.suffix == ".csv" else sorted(_SEPARATORS, key=lambda mark: mark != "\t")
    return max((_Trial(head, separator, hints) for separator in separators), key=_Trial.merit)


def is_table(file: InputFile, hints: Hints, piped: bool) -> bool:
    """Whether plain text is a table rather than prose. A pipe may well be one; a .txt file seldom is."""
    try:
        trial = _best_trial(file, find_encoding(file), hints)
    except InputError:  # Reading the file will report it.
        return piped
    merit = trial.merit()
    if trial.header is None or not trial.body:
        return piped and merit.expected
    names, separator = trial.rows[trial.header], trial.dialect["delimiter"]
    if not merit.several:
        # A title is capitalised or has a blank line below it, unlike the name of a column.
        is_name = bool(re.fullmatch(r"[a-z_]\w*", names[0]) and trial.rows[trial.header + 1])
        return piped and (merit.expected or is_name)
    if merit.expected and (merit.plausible or separator != "\t"):
        return piped or merit.regular
    if separator == "\t":
        # In prose, a tab indents a paragraph or follows a label such as "Name:".
        is_prose = any(not cells[0] or cells[0].endswith(":") for cells in [*trial.body, filled(names)])
        is_headed = merit.expected or (merit.plausible and not trial.header)
        return not is_prose and merit.share == 1 and (piped or is_headed)
    # In prose, a space or a closing quote follows each comma.
    spaced = [any(cell.startswith((" ", "”", "’")) for cell in cells[1:]) for cells in (names, *trial.body)]
    is_prose = spaced[0] or "skipinitialspace" in trial.dialect
    return piped and not is_prose and (merit.plausible or (merit.share == 1 and not any(spaced)))
