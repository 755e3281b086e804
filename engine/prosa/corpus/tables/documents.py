"""Documents as the rows of a table, so that the rest of Prosa reads them as it reads any other."""

import logging
import os
import posixpath
from collections.abc import Iterator, Sequence

import polars as pl

from prosa.corpus.batches import FILE, FLAGS, SHARD_ROW_BYTES, groups
from prosa.corpus.documents import NoTextLayerError, document_text
from prosa.corpus.storage import InputFile, TooLargeError
from prosa.corpus.tables.table import Table, written_frame
from prosa.errors import InputError
from prosa.flags import FAILED, NO_TEXT_LAYER, TOO_LONG

log = logging.getLogger("prosa")

#: What a document is taken to hold when its size is mostly fonts, styles and pictures.
_USUAL_TEXT_BYTES = 16_000


def _text_size(file: InputFile) -> int:
    is_mostly_text = file.suffix not in (".docx", ".odt", ".rtf", ".pdf")
    return file.unpacked_size if is_mostly_text else min(file.size, _USUAL_TEXT_BYTES)


class Documents(Table):
    """A document that cannot be read keeps its row, with a flag."""

    holds_documents = True

    def __init__(self, files: tuple[InputFile, ...]) -> None:
        self.name = files[0].name if len(files) == 1 else "a folder of documents"
        self.files = files
        self.columns = ["id", "text", "folder"]
        self.dtypes = dict.fromkeys(self.columns, pl.String())
        self.size = sum(map(_text_size, files))

    def split(self, max_bytes: int) -> list["Documents"]:
        parts = groups(self.files, lambda file: _text_size(file) + SHARD_ROW_BYTES, max_bytes)
        return [Documents(tuple(files)) for files in parts]

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        rows = ((file, *(_text_or_flag(file) if "text" in columns else (None, ""))) for file in self.files)
        for group in groups(rows, lambda row: len(row[1] or "") + SHARD_ROW_BYTES, max_bytes):
            files, texts, flags = zip(*group, strict=True)
            names = [file.name for file in files]
            values = {"id": names, "text": texts, "folder": list(map(_folder, files))}
            chosen = {name: values[name] for name in columns}
            yield written_frame({**chosen, FLAGS: flags, FILE: names}, [None] * len(files))


def _folder(file: InputFile) -> str | None:
    """The name of the folder that holds a document."""
    path = file.name if "/" in file.name or file.member else file.location.replace(os.sep, "/")
    return posixpath.basename(posixpath.dirname(path)) or None


def _text_or_flag(file: InputFile) -> tuple[str | None, str]:
    try:
        return document_text(file), ""
    except InputError as error:
        flag = {TooLargeError: TOO_LONG, NoTextLayerError: NO_TEXT_LAYER}.get(type(error), FAILED)
        log.warning(f"{error} Its row is flagged {flag}.")
        return None, flag
