"""Files that are one text each, with a reader for each format.

A reader takes a file's bytes and its name. It returns the text that a person would see, with a blank line
between paragraphs, or raises `InputError`. Its library is imported when the format is first met.
"""

from collections.abc import Callable, Sequence

from prosa.corpus.documents.chat import CHAT_SUFFIX, chat_text
from prosa.corpus.documents.open_document import open_document_text
from prosa.corpus.documents.pdf import NoTextLayerError, pdf_text
from prosa.corpus.documents.plain import markdown_text, plain_text, web_page_text
from prosa.corpus.documents.rich_text import rich_text
from prosa.corpus.documents.word import word_text
from prosa.corpus.storage import InputFile

__all__ = [
    "DOCUMENT_READERS",
    "MAX_DOCUMENT_BYTES",
    "SIGNATURES",
    "NoTextLayerError",
    "document_text",
    "reading_seconds",
]

MAX_DOCUMENT_BYTES = 100_000_000
#: These formats are known by their first bytes. Under another name, their codes would pass for an essay.
SIGNATURES = {b"%PDF-": ".pdf", b"{\\rtf": ".rtf", b"@UTF8": CHAT_SUFFIX}

DOCUMENT_READERS: dict[str, Callable[[bytes, str], str]] = {
    ".txt": plain_text,
    ".md": markdown_text,
    ".markdown": markdown_text,
    ".html": web_page_text,
    ".htm": web_page_text,
    ".docx": word_text,
    ".odt": open_document_text,
    ".rtf": rich_text,
    ".pdf": pdf_text,
    CHAT_SUFFIX: chat_text,
}
#: Roughly what an essay takes to read, in the formats where that is longer than to measure it.
_READING_SECONDS = {".pdf": 2e-3} | dict.fromkeys(
    (".md", ".markdown", ".html", ".htm", ".docx", ".odt", ".rtf"), 4e-4
)


def reading_seconds(files: Sequence[InputFile]) -> float:
    """From a sample of the files, of which there may be millions."""
    step = 1 + len(files) // 1000
    return step * sum(_READING_SECONDS.get(file.suffix, 0) for file in files[::step])


def document_text(file: InputFile) -> str:
    """The text of a file. With a suffix that is not a document's, it is taken for plain text."""
    content = file.read(MAX_DOCUMENT_BYTES, "split it")
    signed = (suffix for signature, suffix in SIGNATURES.items() if content.startswith(signature))
    return DOCUMENT_READERS.get(next(signed, file.suffix), plain_text)(content, file.name) if content else ""
