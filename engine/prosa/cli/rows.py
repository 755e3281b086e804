"""What `extract` and `score` print."""

import itertools
import shutil
import sys
from collections.abc import Callable
from typing import Any

import polars as pl

from prosa.cli.printing import cell_width, print_json, print_table
from prosa.errors import FinishedRunError

_MOST_ROWS = 500
_COLUMN_GAP = 3
_WIDEST_UNBROKEN = 16  # Longer cells, such as kept texts, go on several lines.
#: A table with more columns is turned on its side, and shows fewer texts.
_MOST_COLUMNS, _MOST_ROWS_SIDEWAYS = 12, 6


def deliver_rows(function: Callable[..., Any], inputs: list[str], json: bool, **options: Any) -> None:
    """Call `function`. Without -o its rows are printed; with -o and --json, its summary."""
    output, screen = options.pop("output", None), None
    if output is None:
        screen = _JsonList() if json else _Table() if sys.stdout.isatty() else None
    failure = None
    try:
        summary = function(inputs, output=screen or output or "-", **options)
    except FinishedRunError as error:
        summary, failure = error.summary, error
    if screen:
        screen.close()
    elif json and output != "-":
        print_json(summary.to_dict())
    if failure:
        raise failure


class _JsonList:
    def __init__(self) -> None:
        self._separator = "[\n"

    def __call__(self, rows: pl.DataFrame) -> None:
        lines = rows.write_ndjson().rstrip("\n").replace("\n", ",\n")
        sys.stdout.buffer.write((self._separator + lines).encode())
        self._separator = ",\n"

    def close(self) -> None:
        sys.stdout.buffer.write(b"\n]\n" if self._separator == ",\n" else b"[]\n")


def _fits(frame: pl.DataFrame) -> bool:
    """Whether the terminal is wide enough for the column names and the first column, unbroken."""
    ids = max((len(str(name)) for name in frame["id"]), default=0)
    return ids + sum(len(name) + _COLUMN_GAP for name in frame.columns) <= shutil.get_terminal_size().columns


def _count_sideways(frame: pl.DataFrame) -> int:
    """How many rows fit side by side with the column names unbroken, and at least one."""
    room = shutil.get_terminal_size().columns - max(map(len, frame.columns))
    widths = (
        min(max(map(cell_width, row)), _WIDEST_UNBROKEN) + _COLUMN_GAP
        for row in frame.head(_MOST_ROWS_SIDEWAYS).rows()
    )
    return max(1, sum(used <= room for used in itertools.accumulate(widths)))


class _Table:
    def __init__(self) -> None:
        self._first: list[pl.DataFrame] = []
        self._count = 0

    def __call__(self, rows: pl.DataFrame) -> None:
        if self._count < _MOST_ROWS:
            self._first.append(rows.head(_MOST_ROWS - self._count))
        self._count += len(rows)

    def close(self) -> None:
        shown = pl.concat(self._first or [pl.DataFrame({"id": []})])
        if shown.width > _MOST_COLUMNS or (len(shown) <= _MOST_ROWS_SIDEWAYS and not _fits(shown)):
            shown = shown.head(_count_sideways(shown))
            print_table(["id", *shown["id"]], [(column.name, *column) for column in shown.drop("id")])
        else:
            print_table(shown.columns, shown.iter_rows())
        if len(shown) < self._count:
            print(
                f"The first {len(shown)} of {self._count:,} rows. -o FILE writes them all.", file=sys.stderr
            )
