"""Which of the files in a folder, a glob or a zip are the inputs."""

import contextlib
import functools
import glob
import logging
import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from prosa.corpus.batches import ROW
from prosa.corpus.columns import first_rows, fold, running_texts
from prosa.corpus.documents import DOCUMENT_READERS
from prosa.corpus.labels import TextNames
from prosa.corpus.messages import counted, listing
from prosa.corpus.options import ReadOptions
from prosa.corpus.storage import InputFile, is_remote
from prosa.corpus.tables.formats import TABLE_READERS, open_table, suffix_of_content
from prosa.corpus.tables.table import Hints
from prosa.errors import InputError

log = logging.getLogger("prosa")

FORMATS = "Prosa reads " + ", ".join([*TABLE_READERS, *DOCUMENT_READERS]) + " and .zip"
CLUTTER = re.compile(
    r"(^|/)(\.|~\$|(__MACOSX|_temporary|_spark_metadata)/|_(committed|started)_[0-9]+$"
    r"|(Thumbs\.db|desktop\.ini|Icon\r|_SUCCESS|_metadata|_common_metadata)$)|_\$folder\$$",
    re.IGNORECASE,
)
_MANIFEST = "_manifest.json"
#: What a dataset keeps beside its parts.
_OF_A_DATASET = re.compile(r"_(manifest\.json$|lock$|(runs|staging|set_aside)/)")
_ABOUT_THE_DATA = re.compile(r"(^|/)(readme|licen[cs]e)(\.\w+)?$", re.IGNORECASE)
_PAGES = (".html", ".htm")
_DIGITS = re.compile(r"[0-9]+")
#: What Spark and Hive call the files of a table.
_PART = re.compile(r"(^|/)(part-[0-9]|[0-9]{6}_[0-9])[^/]*$")
#: The folders of these tables also hold deleted and outdated rows, which only their logs tell apart.
_TABLE_LOGS = {"Delta": "_delta_log/", "Hudi": ".hoodie/", "Iceberg": "metadata/*.metadata.json"}
#: So many documents can be the notes that go with tables.
_MOST_NOTES = 3
#: A rater's remarks are shorter than this, on average.
_ESSAY_WORDS = 50
_TABLES_JUDGED = 20


def choose_files(
    location: str, files: Sequence[InputFile], options: ReadOptions, may_be_empty: bool
) -> list[InputFile]:
    """A folder's documents or its tables, in natural order. What is left unread is listed."""
    _refuse_logged_table(location, files)
    # Neither a dataset that an earlier run wrote into the folder is input, nor the parts of a saved web page.
    others = {f.name.removesuffix(_MANIFEST) for f in files if f.name.endswith(f"/{_MANIFEST}")}
    others |= {f"{posixpath.splitext(f.name)[0]}_files/" for f in files if f.suffix in _PAGES}
    files = [file for file in files if not CLUTTER.search(file.name) and not _is_within(file.name, others)]
    if any(file.name == _MANIFEST for file in files):
        files = [file for file in files if not _OF_A_DATASET.match(file.name)]
    files.sort(key=_natural_order)
    texts = [file for file in files if not _ABOUT_THE_DATA.search(file.name) and not _is_report(file)]
    documents = [file for file in texts if file.suffix in DOCUMENT_READERS]
    tables = _tables(texts)
    if documents and tables:
        chosen = tables if _texts_are_in_tables(location, tables, documents, options) else documents
    else:
        chosen = documents or tables
    names = {file.name for file in chosen}
    unread = [file.name for file in files if file.name not in names]
    if not chosen and not may_be_empty:
        held = f"only {listing(unread)}. {FORMATS}" if unread else "no files to read"
        raise InputError(f"{location} holds {held}.")
    if unread:
        log.warning(f"{counted(len(unread), 'file')} in {location} not read: {listing(unread, 20)}.")
    return chosen


def _is_within(name: str, folders: set[str]) -> bool:
    return bool(folders) and any(name[: slash.end()] in folders for slash in re.finditer("/", name))


def _is_report(file: InputFile) -> bool:
    """Whether Prosa wrote this page. Each of its reports has a style sheet, and so is not small."""
    if file.suffix not in _PAGES or file.member is not None or file.size < 2000:
        return False
    with contextlib.suppress(InputError), file.open() as stream:
        return " · Prosa</title>".encode() in stream.read(1000)
    return False


def _natural_order(file: InputFile) -> tuple[str, str]:
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), file.name.casefold()), file.name


def _tables(files: Sequence[InputFile]) -> list[InputFile]:
    """As in `pyarrow.dataset`, an underscore marks what describes a table that a program wrote in parts."""
    in_parts = any(_PART.search(file.name) or file.suffix == ".parquet" for file in files)
    tables = []
    for file in files:
        if "/_" in f"/{file.name}" and (in_parts or file.suffix == ".json"):
            continue
        if _PART.search(file.name):
            if not file.size:  # A task that had no rows leaves an empty file.
                continue
            if file.suffix not in TABLE_READERS and _may_be_parquet(file):
                file = replace(file, read_as=".parquet")
        if file.suffix in TABLE_READERS:
            tables.append(file)
    return tables


def _may_be_parquet(file: InputFile) -> bool:
    try:
        return suffix_of_content(file) == ".parquet"
    except InputError:  # Reading it will say what is wrong.
        return True


def _refuse_logged_table(location: str, files: Sequence[InputFile]) -> None:
    parts = [file for file in files if file.suffix == ".parquet"]
    if not parts:
        return
    names = "\n".join(f"/{file.name}" for file in files)
    # The log is not among the files when it is hidden, or when a glob or a partition was given.
    local = {(os.path.dirname(f.location), f.name.count("/")) for f in parts if not is_remote(f.location)}
    above = {folder for path, depth in local for folder in _table_folders(Path(path), depth)}
    for kind, sign in _TABLE_LOGS.items():
        if re.search("/" + re.escape(sign).replace(r"\*", ".*"), names) or any(
            glob.glob(posixpath.join(glob.escape(str(folder)), sign)) for folder in above
        ):
            raise InputError(
                f"{location} holds files of a table in the {kind} format, which keep deleted and outdated "
                "rows. Export the table as Parquet or CSV."
            )


def _table_folders(folder: Path, depth: int) -> list[Path]:
    """A folder and `depth` above it, and more while it is a partition or Iceberg's `data`."""
    is_inner = depth > 0 or "=" in folder.name or folder.name == "data"
    return [folder, *(_table_folders(folder.parent, depth - 1) if is_inner else [])]


def _texts_are_in_tables(
    location: str, tables: Sequence[InputFile], documents: Sequence[InputFile], options: ReadOptions
) -> bool:
    """Whether the documents are notes on tables of texts, rather than the tables ratings of the documents."""
    if options.text and options.text.casefold() != "text":
        return True
    few = len(documents) <= _MOST_NOTES
    names = functools.cache(lambda: TextNames([file.name for file in documents]))
    rows, has_essays, holders = 0, False, []
    for file in tables[:_TABLES_JUDGED]:
        try:
            table = open_table(file, Hints(options.named, options.sheet, texts=True, quiet=True))
            head = first_rows(table)
        except InputError:
            if few and file.size:  # Reading it will say what is wrong.
                return True
            continue
        words = running_texts(head)
        are_essays = "text" in map(fold, table.columns) or max(words.values(), default=0) >= _ESSAY_WORDS
        # Ratings may cover a class of which few essays are in. Among essays, one such name is chance.
        enough = len(head) if are_essays else min(len(head), len(documents))
        if (words or are_essays) and 2 * _count_named(head, names()) <= enough:
            rows += len(head)
            has_essays |= are_essays
            holders.append(file.name)
    if not holders:
        return False
    if few and (rows > len(documents) or (has_essays and len(documents) == 1)):
        return True
    if not has_essays and len(documents) > 1 and rows <= 2 * len(documents):  # A remark on each essay.
        return False
    table_glob, document_glob = (f'"FOLDER/**/*{kind[0].suffix}"' for kind in (tables, documents))
    raise InputError(
        f"{location} has texts both in tables ({listing(holders, 3)}) and in documents "
        f"({listing([file.name for file in documents], 3)}). Name those to read, as in {table_glob} or "
        f"{document_glob}, or give a table of ratings with --labels."
    )


def _count_named(head: pl.DataFrame, names: TextNames) -> int:
    """The most documents that one column names."""
    columns = (c for c in head if c.name != ROW and (c.dtype == pl.String or c.dtype.is_integer()))
    cells = (column.cast(pl.String).drop_nulls().unique() for column in columns)
    return max((sum(bool(names.find(cell)) for cell in each if len(cell) < 500) for each in cells), default=0)
