"""Which column is the text, which the id, and which one a user's name means."""

import logging
import re
import unicodedata
from collections.abc import Collection, Sequence

import polars as pl

from prosa.corpus.messages import listing, quoted
from prosa.corpus.numbers import without_missing_texts
from prosa.corpus.options import ReadOptions
from prosa.corpus.tables.table import Table
from prosa.errors import InputError

log = logging.getLogger("prosa")

#: A column of running text has at least this many words a cell, on average.
_RUNNING_WORDS = 4
_LISTED = 40
#: A short cell with a year and a time of day, such as "Monday, 3 March 2025, 10:00 AM".
_TIMESTAMP = r"^(?:.{0,40}[0-9]{4}.{0,12}[0-9]:[0-9]{2}.{0,30}|.{0,25}[0-9]:[0-9]{2}.{0,15}[0-9]{4})$"
_ANSWER = re.compile(r"(\w+[ _])?(answer|response|resposta|essay|reda[cç][aã]o)s?([ _]?text)?")


def fold(name: str) -> str:
    """A name without what people do not see or mean: letter case, spacing, how accents are encoded."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold().split())


def find_column(name: str, columns: Sequence[str], file: str) -> str | None:
    matches = [column for column in columns if column == name]
    matches = matches or [column for column in columns if fold(column) == fold(name)]
    if len(matches) > 1:
        raise InputError(f"{file} has {len(matches)} columns named {quoted(name)}: rename all but one.")
    return matches[0] if matches else None


def require_column(name: str, columns: Sequence[str], file: str, remedy: str = "") -> str:
    found = find_column(name, columns, file)
    if found is None:
        lack = f"{file} has no column {quoted(name)}. Its columns: {listing(columns, _LISTED)}."
        raise InputError(f"{lack} {remedy}".rstrip())
    return found


def stored_names(table: Table, labels: Table | None, options: ReadOptions) -> dict[str, str]:
    """The table's own spelling of each column that `options` read, apart from those of the labels."""
    stored, joined = {}, labels.columns if labels else []
    optional = {"id", *options.supplied}.difference(options.conditions.keys() - {"id"})
    for name in [*options.wanted, *options.conditions]:
        own = find_column(name, table.columns, table.name)
        if labels and name not in ("id", "text") and find_column(name, joined, labels.name):
            if own and not table.holds_documents:
                raise InputError(f"{table.name} and the labels both have {quoted(name)}: rename one.")
        elif own or name not in optional:
            remedy = options.remedies.get(name, "")
            stored[name] = own or require_column(name, table.columns + joined, table.name, remedy)
    return stored


def first_rows(table: Table) -> pl.DataFrame:
    """The rows that a table is judged by, without the columns whose names repeat."""
    return next(table.frames(table.distinct_columns, 1 << 20), pl.DataFrame()).head(1000)


def _worded(head: pl.DataFrame) -> dict[str, pl.Series]:
    """The filled cells of each column that has letters, other than columns of dates and times."""
    columns = {}
    for column in head:
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            cells = without_missing_texts(column.alias("cells").cast(pl.String))
            cells = cells.filter(cells.str.contains(r"\S"))
            times = cells.str.contains(_TIMESTAMP).sum()
            if cells.str.contains(r"\p{L}").any() and times < 0.9 * int(cells.str.contains(r"\w").sum()):
                columns[column.name] = cells
    return columns


def running_texts(head: pl.DataFrame) -> dict[str, float]:
    """The columns of running text, each with its average number of words."""
    words = {
        name: cells.str.count_matches(r"\S+").sum() / len(cells) for name, cells in _worded(head).items()
    }
    return {name: float(average) for name, average in words.items() if average >= _RUNNING_WORDS}


def find_running_text(table: Table, head: pl.DataFrame, other_uses: Collection[str | None]) -> str:
    """The only column of running text, unless it may be the question that shorter texts answer."""
    if head.is_empty():
        raise InputError(f"{table.name} has no rows.")
    free = pl.DataFrame([column for column in head if column.name not in other_uses])
    running, worded = list(running_texts(free)), _worded(free)
    cause = f"several columns of running text, {listing(running)}" if running else "no column of texts"
    if len(running) == 1:
        (name,) = running
        cells = worded.pop(name)
        # Many rows share a question or a passage, and few share an essay.
        repeats = 2 * cells.n_unique() <= len(cells)
        rivals = [other for other in worded if repeats or _ANSWER.fullmatch(fold(other))]
        if not rivals or (_ANSWER.fullmatch(fold(name)) and repeats):
            _require_header(table, head, name, cells)
            return name
        cause = f"running text in {quoted(name)}, but the texts may be in {listing(rivals)}"
    raise InputError(
        f"{table.name} has {cause}: name one with --text. Its columns: {listing(table.columns, _LISTED)}."
    )


def _require_header(table: Table, head: pl.DataFrame, name: str, cells: pl.Series) -> None:
    usual = cells.str.count_matches(r"\S+").sort()[len(cells) // 2]
    if not table.has_header_row or len(name.split()) < max(_RUNNING_WORDS, usual / 2):
        return
    # A form's header holds its questions, but it also has a word above the numbers or dates of a column.
    for column in head:
        is_figures = column.dtype == pl.String and column.str.contains("[0-9]").all(ignore_nulls=False)
        if is_figures and column.name != name and not re.search("[0-9]", column.name):
            return
    raise InputError(
        f"{table.name} seems to have no header, since its first row holds a text: {quoted(name)}. "
        'Add a first row that names the columns, such as "id,text".'
    )


def warn_of_near_twins(column: pl.Series) -> None:
    """Values such as "high" and "High." were probably meant as one class, but "a" and "A" may not be."""
    if column.dtype == pl.String:
        values = column.drop_nulls().unique(maintain_order=True)
        plain = values.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
        if len(twins := values.filter(plain.is_duplicated())):
            log.warning(f"{quoted(column.name)} has look-alikes, which count as different: {listing(twins)}.")
