"""Finding the header in a sheet or CSV file that may start with a title."""

import logging
import re
import statistics
from collections.abc import Sequence

from prosa.corpus.columns import fold
from prosa.corpus.messages import counted, quoted
from prosa.corpus.tables.table import Hints

log = logging.getLogger("prosa")

#: How many rows are looked at, and how many of them may come before the header.
HEAD_ROWS = 200
_MAX_TITLE_ROWS = 30

#: What Qualtrics and SurveyMonkey write in the rows that continue their headers.
_SURVEY_LABEL = re.compile(
    r"\{.ImportId.:.*|Response ?ID|ID d[ae] resposta|Open-Ended Response", re.IGNORECASE
)

Cells = Sequence[str | None]


def filled(cells: Cells) -> list[str]:
    return [cell for cell in cells if cell and not cell.isspace()]


def is_expected(cells: Cells, hints: Hints) -> bool:
    """Whether a row has the name of a column that is wanted."""
    expected = {"id", "text", *map(fold, hints.columns)}
    return any(fold(cell) in expected for cell in filled(cells) if len(cell) < 1000)


def find_header(rows: Sequence[Cells], hints: Hints) -> int | None:
    """The index of the header among the first rows, or None when they are all empty."""
    counts = {index: count for index, cells in enumerate(rows) if (count := len(filled(cells)))}
    if not counts:
        return None
    candidates = list(counts)[:_MAX_TITLE_ROWS]
    if not hints.header:
        return candidates[0]
    usual = statistics.median_high(list(counts.values())[len(counts) // 2 :])
    first_full = next((i for i in candidates if not _is_title(rows[i], usual)), candidates[0])
    for index in candidates:
        # A cell of data may say "text" too, but then a row as full as its own comes right before it.
        stands_out = index <= first_full or index - 1 not in counts or counts[index] > counts[index - 1]
        if (
            is_expected(rows[index], hints)
            and stands_out
            and (index <= first_full or _are_names(rows[index]))
        ):
            return index
    return first_full


def read_header(file: str, rows: Sequence[Cells], header: int, hints: Hints) -> tuple[list[str], int]:
    """The names in row `header`, with column_N for blank ones, and how many rows come before the data."""
    height = _header_height(rows, header) if hints.header else 0
    if height > 1 and not hints.quiet:
        log.info(f"{file}: skipped {counted(height - 1, 'more row')} of the header.")
    if (titles := [cells for cells in rows[:header] if filled(cells)]) and not hints.quiet:
        first = quoted(filled(titles[0])[0])
        log.info(f"{file}: skipped {counted(len(titles), 'row')} above the header: {first}.")
    names = [(cell or "").strip() if hints.header else "" for cell in rows[header]]
    return [name or f"column_{number}" for number, name in enumerate(names, 1)], header + height


def _header_height(rows: Sequence[Cells], header: int) -> int:
    """How many rows the header takes. Survey tools put the questions and their codes under the names."""
    height = 1
    for below, cells in enumerate(rows[header + 1 : header + 3], 2):
        # Such a row also spells out the names: "Start Date" stands under "StartDate".
        echoes = sum(
            bool(name and cell) and _squeezed(name) == _squeezed(cell) and any(map(str.isalpha, str(name)))
            for name, cell in zip(rows[header], cells, strict=False)
        )
        if (echoes > 1 and below == 2) or any(map(_SURVEY_LABEL.fullmatch, filled(cells))):
            height = below
    return height


def _squeezed(cell: str | None) -> str:
    return re.sub(r"[\W_]", "", (cell or "")[:200].casefold())


def _is_title(cells: Cells, usual: int) -> bool:
    values = filled(cells)
    if values[0].startswith("# ") or (values[0].rstrip().endswith(":") and len(values) < usual):
        return True
    # pandas and R leave the first name blank, over their row numbers.
    unnamed_first = not filled(cells[:1]) and len(values) == usual - 1 and bool(filled(cells[1:2]))
    return len(values) <= usual / 2 and not unnamed_first


def _are_names(cells: Cells) -> bool:
    return all(
        any(map(str.isalpha, cell)) and not cell.rstrip().endswith((".", "!")) for cell in filled(cells)
    )


def looks_like_names(cells: Cells) -> bool:
    """Whether a row could be a header that was split at the right separator."""
    return _are_names(cells) and not any(mark in cell for cell in filled(cells) for mark in ",;\t|")
