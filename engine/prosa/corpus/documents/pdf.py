"""The text layer of a PDF, through PDFium."""

import contextlib
import re
import threading

from prosa.corpus.documents.pdf_layout import running_text
from prosa.corpus.messages import listing
from prosa.corpus.storage import TooLargeError
from prosa.errors import InputError

MAX_PAGES = 2000

#: PDFium must not be called from two threads at once, even on different files.
_PDFIUM = threading.Lock()
#: What a font gives that does not say which letters its shapes are.
_UNKNOWN = re.compile("[\x01-\x08\x10-\x1f\ue000-\uf8ff\ufffd]")
_MOST_UNKNOWN = 0.1


class NoTextLayerError(InputError):
    """A PDF holds pictures of its text."""


def pdf_text(content: bytes, name: str) -> str:
    import pypdfium2 as pdfium

    from prosa.corpus.documents.pdf_page import Page

    pages, scans = [], []
    try:
        with _PDFIUM, contextlib.closing(pdfium.PdfDocument(content)) as document:
            if len(document) > MAX_PAGES:
                raise TooLargeError(f"{name} is over the limit of {MAX_PAGES:,} pages: split it.")
            document.init_forms()
            for number, handle in enumerate(document, 1):
                with contextlib.closing(handle), contextlib.closing(handle.get_textpage()) as layer:
                    page = Page(handle, layer, number)
                    pages.append(page.lines())
                    if page.is_scan(pages[-1]):
                        scans.append(str(number))
    except pdfium.PdfiumError as error:
        raise InputError(f"{name} is damaged, has a password or is not a PDF.") from error
    # The typed pages must not be scored as if they were the whole.
    if scans or not any(pages):
        which = f" on page{'s' * (len(scans) > 1)} {listing(scans)}" if 0 < len(scans) < len(pages) else ""
        raise NoTextLayerError(f"{name} has no text{which}, as after scanning: run OCR on it.")
    text = running_text(pages)
    if len(_UNKNOWN.findall(text)) > _MOST_UNKNOWN * len(text):
        raise NoTextLayerError(f"{name} has fonts that do not say which letters they draw: run OCR on it.")
    return text
