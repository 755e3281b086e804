"""Which column is the text, which the id, and which one a user's name means."""

import logging
import unicodedata
from collections.abc import Collection, Sequence

import polars as pl

from prosa.corpus.messages import listing, quoted
from prosa.corpus.readers.table import Table
from prosa.errors import InputError

log = logging.getLogger("prosa")

#: A column of running text has at least this many words a cell, on average.
_RUNNING_WORDS = 4
_LISTED = 40


def fold(name: str) -> str:
    """A name without what people do not see or mean: letter case, spacing, how accents are encoded."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold().split())


def find_column(name: str, columns: Sequence[str], file: str) -> str | None:
    matches = [column for column in columns if column == name]
    matches = matches or [column for column in columns if fold(column) == fold(name)]
    if len(matches) > 1:
        raise InputError(f"{file} has {len(matches)} columns named {quoted(name)}: rename all but one.")
    return matches[0] if matches else None


def require_column(name: str, columns: Sequence[str], file: str) -> str:
    found = find_column(name, columns, file)
    if found is None:
        raise InputError(f"{file} has no column {quoted(name)}. Its columns: {listing(columns, _LISTED)}.")
    return found


def find_running_text(table: Table, other_uses: Collection[str | None]) -> str:
    """The only column of running text, judged by the first rows."""
    names = [name for name in table.columns if name not in other_uses and table.columns.count(name) == 1]
    head = next(table.frames(names, 1 << 20), pl.DataFrame()).head(1000)
    if head.is_empty():
        raise InputError(f"{table.name} has no rows.")
    words = {}
    for name in names:
        if head[name].dtype in (pl.String, pl.Categorical):
            cells = head[name].alias("cells").cast(pl.String)
            if cells.str.contains(r"\p{L}").any():
                words[name] = cells.str.count_matches(r"\S+").replace(0, None).drop_nulls()
    running = [name for name, counts in words.items() if counts.sum() >= _RUNNING_WORDS * len(counts)]
    if len(running) != 1:
        cause = f"several columns of running text, {listing(running)}" if running else "no column of texts"
        raise InputError(
            f"{table.name} has {cause}: name one with --text. Its columns: {listing(table.columns, _LISTED)}."
        )
    (name,) = running
    if table.has_header_row and len(name.split()) >= max(
        _RUNNING_WORDS, words[name].sort()[len(words[name]) // 2] / 2
    ):
        raise InputError(
            f"{table.name} seems to have no header, since its first row holds a text: {quoted(name)}. "
            'Add a first row that names the columns, such as "id,text".'
        )
    return name


def warn_of_near_twins(column: pl.Series) -> None:
    """Values such as "high" and "High." were probably meant as one class, but "a" and "A" may not be."""
    if column.dtype == pl.String:
        values = column.drop_nulls().unique(maintain_order=True)
        plain = values.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
        if len(twins := values.filter(plain.is_duplicated())):
            log.warning(f"{quoted(column.name)} has look-alikes, which count as different: {listing(twins)}.")
