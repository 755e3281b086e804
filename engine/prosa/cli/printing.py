"""Results on stdout: a table for a terminal, CSV for a pipe, JSON on request."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

    from prosa.report.page import Cell, Table


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.3f}"
    # Control characters in a user's text must not reach the terminal as commands.
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def cell_width(value: Any) -> int:
    return len(_cell(value))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None) -> None:
    """A table for people, with the numbers aligned on the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    rows = list(rows)
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, name in enumerate(header):
        numeric = any(isinstance(row[position], int | float) for row in rows)
        table.add_column(_cell(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(
        table
    )


def print_paragraph(text: str) -> None:
    print(_cell(text))


def print_paragraphs(texts: Iterable[str]) -> None:
    print("\n".join(map(_cell, texts)))


def _figure(cell: "Cell") -> str:
    if cell.value is None:
        return ""
    low, high = cell.interval or (None, None)
    interval = "" if low is None else f" ({low:.3f} to {high:.3f})"
    return f"{cell.value:.3f}{interval}{' !' if cell.alert else ''}"


def print_titled_table(table: "Table", title: str) -> None:
    """Print a table of the kind that reports hold. A figure that is past its limit gets a "!"."""
    from prosa.report.page import Cell

    # The title is printed here, because Rich would wrap it to the width of the table.
    print_paragraph(title)
    rows = [[_figure(cell) if isinstance(cell, Cell) else cell for cell in row] for row in table.rows]
    print_table(table.header, rows)
    print()


def print_frame(frame: "pl.DataFrame", as_json: bool = False) -> None:
    """All of a small frame."""
    if as_json:
        print(frame.write_json())
    elif sys.stdout.isatty():
        print_table(frame.columns, frame.iter_rows())
    else:
        sys.stdout.write(frame.write_csv())
