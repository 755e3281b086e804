"""Joining a table of ratings to texts by file name or id."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from prosa.corpus.batches import ROW, place
from prosa.corpus.column_types import with_numbers
from prosa.corpus.columns import find_column, fold, require_column
from prosa.corpus.messages import counted, listing, quoted
from prosa.corpus.options import ReadOptions
from prosa.corpus.tables.table import Table
from prosa.errors import InputError

log = logging.getLogger("prosa")

_EXTENSION = re.compile(r"\.(txt|md|markdown|docx?|pdf|rtf|odt|html?|pages)(\.gz)?$")
_LEADING_ZEROS = re.compile(r"(?<![0-9])0+(?=[0-9])")
_KEY_NAMES = {"id", "identifier", "identificador", "file", "filename", "file name", "file_name", "path"}
_KEY_NAMES |= {"arquivo", "ficheiro"}
#: Moodle starts the name of a submission with its writer's name and number.
_MOODLE = re.compile(r"([^/]+)_([0-9]+)_assignsubmission_")
#: Its grading worksheet puts a word before that number, in the site's language.
_PARTICIPANT = re.compile(r"^participante? ?(?=[0-9]+$)")


def _key(name: str) -> str:
    return _LEADING_ZEROS.sub("", _EXTENSION.sub("", fold(name).replace("\\", "/"))).removeprefix("./")


def _endings(key: str) -> list[str]:
    """A path, then the same with fewer and fewer folders."""
    parts = key.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


class TextNames:
    """The texts' names, found by what a ratings table calls them."""

    def __init__(self, names: Sequence[str]) -> None:
        self._exact = set(names)
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for name in names:
            endings = _endings(_key(name))
            self._whole[endings[0]].append(name)
            writer = _MOODLE.search(endings[0])
            for ending in dict.fromkeys([*endings, *(writer.groups() if writer else ())]):
                self._by_ending[ending].append(name)

    def find(self, written: str | None) -> list[str]:
        if written is None:
            return []
        if written in self._exact:
            return [written]
        key, *shorter = _endings(_key(written))
        found = self._by_ending.get(key) or self._by_ending.get(_PARTICIPANT.sub("", key))
        return found or next((self._whole[ending] for ending in shorter if ending in self._whole), [])


def read_labels(table: Table, names: Sequence[str], key: str | None, options: ReadOptions) -> pl.DataFrame:
    """The rows of a ratings table that have a text: its name as `id`, then the columns that options name.

    `names` are the texts' ids, and `key` is the column that holds them, if that is known.
    """
    rows = table.read(table.distinct_columns)
    ids = _match(table, rows, names, options, key)
    columns = {
        name: column
        for name in [*options.wanted, *options.conditions]
        if name not in ("id", "text") and (column := find_column(name, table.columns, table.name))
    }
    rows = pl.DataFrame({"id": ids, ROW: rows[ROW], **{name: rows[own] for name, own in columns.items()}})
    wanted = {name: own for name, own in columns.items() if name in options.wanted}
    return with_numbers(table, rows.drop_nulls("id"), wanted, options).drop(ROW)


def _match(
    table: Table, rows: pl.DataFrame, names: Sequence[str], options: ReadOptions, key: str | None
) -> pl.Series:
    """For each row of a ratings table, the name of its text, or null."""
    known = TextNames(names)
    column = require_column(key, table.columns, table.name) if key else _find_key(table, rows, known, options)
    row_of: dict[str, int] = {}
    matched: list[str | None] = []
    unused = []
    for written, row in zip(rows[column].cast(pl.String), rows[ROW], strict=True):
        found = known.find(written)
        if len(found) > 1:
            raise InputError(
                f"{place(table.name, row)}: {quoted(written)} could be any of {listing(found)}. "
                "Write the name in full, with its folder and extension."
            )
        if found and row_of.setdefault(found[0], row) != row:
            raise InputError(
                f"{table.name}: rows {row_of[found[0]]} and {row} are both for {quoted(found[0])}. "
                "Keep one row for each text, with a column for each rater."
            )
        if not found:
            unused.append(written or f"row {row}")
        matched.append(found[0] if found else None)
    if not row_of:
        raise InputError(
            f"No value of {quoted(column)} in {table.name} is a name such as {listing(names[:3])}."
        )
    log.info(f"Joined {counted(len(row_of), 'row')} of {table.name} to the texts by column {quoted(column)}.")
    if unused:
        log.warning(f"{counted(len(unused), 'row')} of {table.name} without a text: {listing(unused, 50)}.")
    if unrated := [name for name in names if name not in row_of]:
        log.warning(f"{counted(len(unrated), 'text')} without a row in {table.name}: {listing(unrated, 50)}.")
    return pl.Series("id", matched, pl.String)


def _find_key(table: Table, rows: pl.DataFrame, known: TextNames, options: ReadOptions) -> str:
    """The column that names texts: one whose header says so, or else the one that names the most."""
    labels = {fold(name) for name in options.columns}
    found = {
        column: [known.find(value) for value in rows[column].cast(pl.String)]
        for column in rows.columns
        if column != ROW and not rows[column].dtype.is_nested()
    }
    reach = {column: len({names[0] for names in matches if names}) for column, matches in found.items()}
    # Ratings from 1 to 5 would match the files 1.txt to 5.txt.
    candidates = [column for column in found if reach[column] and fold(column) not in labels]
    candidates = candidates or [column for column in found if reach[column] and fold(column) in _KEY_NAMES]
    if not candidates:
        raise InputError(f"No column of {table.name} names the texts. Its columns: {listing(table.columns)}.")
    # A row number matches files that are numbered too, so a whole file name outranks it.
    with_extension = [column for column in candidates if _has_extensions(rows[column])]
    named = [column for column in candidates if fold(column) in _KEY_NAMES]
    candidates = with_extension or named or candidates
    most = max(reach[column] for column in candidates)
    best, *rivals = sorted((c for c in candidates if reach[c] >= 0.8 * most), key=lambda c: -reach[c])
    if rivals := [column for column in rivals if found[column] != found[best]]:
        raise InputError(
            f"{table.name}: each of {listing([best, *rivals])} could name the texts. Choose with --id."
        )
    return best


def _has_extensions(values: pl.Series) -> bool:
    return any(_EXTENSION.search(value.lower()) for value in values.cast(pl.String).drop_nulls().head(20))
