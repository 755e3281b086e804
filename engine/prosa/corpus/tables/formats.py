"""Which reader a table gets."""

import logging
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace

from prosa.corpus.documents import SIGNATURES
from prosa.corpus.documents.chat import CHAT_SUFFIX
from prosa.corpus.storage import InputFile
from prosa.corpus.tables.arrow import ArrowTable, ParquetTable
from prosa.corpus.tables.delimited import DelimitedTable, is_table
from prosa.corpus.tables.json_records import JsonTable
from prosa.corpus.tables.partitions import PartitionedTable, partition_values
from prosa.corpus.tables.table import Hints, Table
from prosa.corpus.tables.workbook import Worksheet
from prosa.errors import InputError

log = logging.getLogger("prosa")

TABLE_READERS: dict[str, Callable[[InputFile, Hints], Table]] = {
    ".csv": DelimitedTable,
    ".tsv": DelimitedTable,
    ".tab": DelimitedTable,
    ".xlsx": Worksheet,
    ".xlsm": Worksheet,
    ".xls": Worksheet,
    ".ods": Worksheet,
    ".json": JsonTable,
    ".jsonl": JsonTable,
    ".ndjson": JsonTable,
    ".parquet": ParquetTable,
    ".pq": ParquetTable,
    ".arrow": ArrowTable,
    ".feather": ArrowTable,
    ".ipc": ArrowTable,
}

_ALL_SIGNATURES = {
    b"PAR1": ".parquet",
    b"ARROW1": ".arrow",
    b"\xff\xff\xff\xff": ".arrow",
    b"\xd0\xcf\x11\xe0": ".xls",
    **SIGNATURES,
}
_MAIN_PARTS = {"xl/workbook.xml": ".xlsx", "word/document.xml": ".docx"}
_OPEN_DOCUMENTS = {b"text": ".odt", b"spreadsheet": ".ods"}
#: An essay may start with a bracket too, as in "[Draft] My summer".
_JSON_START = re.compile(r'[{\[]\s*([{\["\]}]|null|$)')


def open_table(file: InputFile, hints: Hints) -> Table:
    """A file that is known to be a table. With another suffix, such as .txt, it is taken for CSV."""
    if not file.size:
        with file.open():  # A broken link has no size either, and this says what is wrong with it.
            raise InputError(f"{file.name} is empty.")
    reader = TABLE_READERS.get(file.suffix, DelimitedTable)
    if reader is DelimitedTable and (actual := suffix_of_content(file)) not in (".csv", ".json"):
        raise InputError(f"{file.name} is really a {actual} file: rename it.")
    table = reader(file, hints)
    return PartitionedTable(table, values) if (values := partition_values(file.name)) else table


def settle_plain_text(file: InputFile, hints: Hints, piped: bool) -> InputFile:
    """Tell prose from a table in a lone file, since essays get piped and Excel saves tables as .txt."""
    if piped and file.suffix == ".csv" and file.size and not is_table(file, hints, piped):
        log.info("Standard input has no header of a table, and is read as one text.")
        return replace(file, name=file.name.removesuffix(".csv"), read_as=".txt")
    if file.suffix == ".txt" and file.size and suffix_of_content(file) == CHAT_SUFFIX:
        return replace(file, read_as=CHAT_SUFFIX)
    if file.suffix == ".txt" and is_table(file, hints, piped):
        log.info(f"{file.name} is read as a table.")
        return replace(file, read_as=".tsv")
    return file


def suffix_of_content(file: InputFile) -> str:
    """The format of a file without a name."""
    with file.open() as stream:
        start = stream.read(256)
        if start.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(stream) as archive:
                parts = archive.namelist()
                if "mimetype" in parts:
                    with archive.open("mimetype") as kind:
                        return _OPEN_DOCUMENTS.get(kind.read(100).rpartition(b".")[2], ".zip")
            return next((suffix for part, suffix in _MAIN_PARTS.items() if part in parts), ".zip")
    for signature, suffix in _ALL_SIGNATURES.items():
        if start.startswith(signature):
            return suffix
    text = start.decode("ascii", "ignore").replace("\0", "").lstrip().lower()
    if text.startswith(("<!doctype html", "<html")):
        return ".html"
    if text.startswith(("@utf8", "@begin")):
        return CHAT_SUFFIX
    return ".json" if _JSON_START.match(text) else ".csv"
