"""Files that are one text each."""

import logging
import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

import polars as pl

from prosa.corpus.decoding import decode
from prosa.corpus.markup import html_text
from prosa.corpus.readers.open_document import open_document_text
from prosa.corpus.readers.pdf import NoTextLayerError, pdf_text
from prosa.corpus.readers.rich_text import rich_text
from prosa.corpus.readers.table import FILE, FLAGS, Table, groups, written_frame
from prosa.corpus.readers.word import word_text
from prosa.corpus.storage import InputFile, TooLargeError
from prosa.errors import InputError
from prosa.flags import FAILED, NO_TEXT_LAYER, TOO_LONG

log = logging.getLogger("prosa")

MAX_DOCUMENT_BYTES = 100_000_000
#: What a document is taken to hold when its size is mostly fonts, styles and pictures.
_USUAL_TEXT_BYTES = 16_000
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:.*\n)*?(?:---|\.\.\.)\n")
#: A footnote with its indented lines, or its mark.
_MARKDOWN_NOTE = re.compile(r"^\[\^[\w-]+\]:.*(?:\n++(?: {4}|\t).*)*|\[\^[\w-]+\]", re.MULTILINE)


def _plain_text(content: bytes, name: str) -> str:
    return decode(content, name).replace("\r\n", "\n").replace("\r", "\n")


def _web_page_text(content: bytes, name: str) -> str:
    return html_text(_plain_text(content, name))


def _markdown_text(content: bytes, name: str) -> str:
    """What a reader of the rendered page sees, without fenced code, pictures and footnotes."""
    from markdown_it import MarkdownIt

    source = _MARKDOWN_NOTE.sub("", _FRONT_MATTER.sub("", _plain_text(content, name)))
    # People indent paragraphs, which Markdown would take for code.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    parser.add_render_rule("fence", lambda *_: "")
    return html_text(f"<body>{parser.render(source)}</body>")


DOCUMENT_READERS: dict[str, Callable[[bytes, str], str]] = {
    ".txt": _plain_text,
    ".md": _markdown_text,
    ".markdown": _markdown_text,
    ".html": _web_page_text,
    ".htm": _web_page_text,
    ".docx": word_text,
    ".odt": open_document_text,
    ".rtf": rich_text,
    ".pdf": pdf_text,
}


def document_text(file: InputFile) -> str:
    content = file.read(MAX_DOCUMENT_BYTES, "split it")
    return DOCUMENT_READERS.get(file.suffix, _plain_text)(content, file.name) if content else ""


def _text_size(file: InputFile) -> int:
    is_mostly_text = file.suffix not in (".docx", ".odt", ".rtf", ".pdf")
    return file.unpacked_size if is_mostly_text else min(file.size, _USUAL_TEXT_BYTES)


class Documents(Table):
    """Documents as a table. One that cannot be read keeps its row, with a flag."""

    def __init__(self, files: tuple[InputFile, ...]) -> None:
        self.name = files[0].name if len(files) == 1 else "a folder of documents"
        self.files = files
        self.columns = ["id", "text", "folder"]
        self.dtypes = dict.fromkeys(self.columns, pl.String())
        self.size = sum(map(_text_size, files))

    @property
    def names(self) -> list[str]:
        return [file.name for file in self.files]

    def split(self, max_bytes: int) -> list["Documents"]:
        return [
            Documents(tuple(group)) for group in groups(self.files, lambda f: _text_size(f) + 64, max_bytes)
        ]

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        rows = ((file, *(_text_or_flag(file) if "text" in columns else (None, ""))) for file in self.files)
        for group in groups(rows, lambda row: len(row[1] or "") + 64, max_bytes):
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
        flags = {TooLargeError: TOO_LONG, NoTextLayerError: NO_TEXT_LAYER}
        flag = next((flag for kind, flag in flags.items() if isinstance(error, kind)), FAILED)
        log.warning(f"{error} Its row is flagged {flag}.")
        return None, flag
