"""The text layer of a PDF, through PDFium, with its lines joined into paragraphs again."""

import contextlib
import itertools
import re
import statistics
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

from prosa.corpus.messages import listing
from prosa.corpus.storage import TooLargeError
from prosa.errors import InputError

MAX_PAGES = 2000

#: PDFium must not be called from two threads at once, even on different files.
_PDFIUM = threading.Lock()
_PAGE_NUMBER = re.compile(r"(?:page|p[áa]g(?:ina|\.))?[-– ]*\d+[-– ]*(?:(?:of|de|/) *\d+)?", re.IGNORECASE)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
#: PDFium's mark for a hyphen at the end of a line, which it joins to the next.
_LINE_END_HYPHEN = "\ufffe"
#: A page with a picture and fewer characters is a scan, perhaps stamped by the scanner.
_SCAN_CHARACTERS = 40


class NoTextLayerError(InputError):
    """A PDF holds pictures of its text."""


class _Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    baseline: float
    height: float


def pdf_text(content: bytes, name: str) -> str:
    import pypdfium2 as pdfium

    pages, scans = [], []
    try:
        with _PDFIUM, contextlib.closing(pdfium.PdfDocument(content)) as document:
            if len(document) > MAX_PAGES:
                raise TooLargeError(f"{name} is over the limit of {MAX_PAGES:,} pages: split it.")
            for number, page in enumerate(document):
                with contextlib.closing(page), contextlib.closing(page.get_textpage()) as layer:
                    pages.append(list(_lines(layer, number)))
                    if layer.count_chars() < _SCAN_CHARACTERS and _is_picture(page):
                        scans.append(str(number + 1))
    except pdfium.PdfiumError as error:
        raise InputError(f"{name} is damaged, has a password or is not a PDF.") from error
    # A typed cover sheet must not be scored in place of the handwritten pages behind it.
    if not any(pages) or 2 * len(scans) >= len(pages):
        which = f" on pages {listing(scans)}" if 0 < len(scans) < len(pages) else ""
        raise NoTextLayerError(f"{name} has no text{which}, as after scanning: run OCR on it.")
    return _join(_without_furniture(pages))


def _is_picture(page: Any) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    return any(True for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE]))


def _lines(layer: Any, page: int) -> Iterator[_Line]:
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex as character_index

    text = layer.get_text_range()
    offset = end = 0  # PDFium counts UTF-16 units
    for line in re.finditer(rf"[^\s{_LINE_END_HYPHEN}](?:[^\r\n{_LINE_END_HYPHEN}]*[^\s])?", text):
        first = offset + len(text[end : line.start()].encode("utf-16-le")) // 2
        offset, end = first + len(line[0].encode("utf-16-le")) // 2, line.end()
        left, bottom, _, top = layer.get_charbox(max(0, character_index(layer, first)), loose=True)
        right = layer.get_charbox(max(0, character_index(layer, offset - 1)), loose=True)[2]
        yield _Line(line[0].translate(_LIGATURES), page, left, right, bottom, top - bottom)


def _without_furniture(pages: list[list[_Line]]) -> list[_Line]:
    """Leave out page numbers, and lines that recur at the same height at the top or foot of pages."""

    def kind(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.baseline)

    edges: list[_Line] = []
    for lines in pages:
        by_height = sorted(lines, key=lambda line: line.baseline)
        edges.extend({*by_height[:1], *by_height[-1:]})
    kinds = [kind(line) for line in edges]
    recurring = {found for found in set(kinds) if kinds.count(found) >= max(2, len(pages) / 2)}
    furniture = {line for line in edges if kind(line) in recurring or _PAGE_NUMBER.fullmatch(line.text)}
    return [line for lines in pages for line in lines if line not in furniture]


def _join(lines: list[_Line]) -> str:
    if not lines:
        return ""
    steps = sorted(a.baseline - b.baseline for a, b in itertools.pairwise(lines) if a.page == b.page)
    leading = statistics.median_low([step for step in steps if step > 1] or [0])
    margin = max(line.right for line in lines)
    words = set(re.findall(r"[\w-]+", " ".join(line.text for line in lines).lower()))
    breaks = {
        line: (re.split(r"[^\w-]", before.text[:-1])[-1].lower(), re.split(r"[^\w-]", line.text)[0].lower())
        for before, line in itertools.pairwise(lines)
        if before.text.endswith(_LINE_END_HYPHEN)
    }
    # Word processors break a line only at a word's own hyphen, unless told otherwise. A document whose
    # words are hyphenated to fit gives itself away by having one of them whole elsewhere.
    hyphenates = any("".join(halves) in words for halves in breaks.values())
    parts = [lines[0].text]
    for before, line in itertools.pairwise(lines):
        if line in breaks or before.text.endswith("\u00ad"):
            stays = line in breaks and (not hyphenates or "-".join(breaks[line]) in words)
            parts[-1] = parts[-1][:-1] + "-" * stays
        else:
            parts.append("\n\n" if _starts_paragraph(before, line, leading, margin) else " ")
        parts.append(line.text)
    return "".join(parts).replace(_LINE_END_HYPHEN, "-")


def _starts_paragraph(before: _Line, line: _Line, leading: float, margin: float) -> bool:
    """After extra space, at an indent, or when a sentence ends where the next word would have fitted."""
    if before.page == line.page and before.baseline - line.baseline > max(1.2 * leading, before.height):
        return True
    next_word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
    room = margin - before.right - 1.3 * next_word
    ends_sentence = before.text.rstrip("\"'”’)").endswith((".", "!", "?", ":", "…"))
    is_short = before.right - before.left < 0.6 * (margin - before.left)
    indented = before.height < line.left - before.left < 5 * before.height
    if line.text[0].islower():
        return indented and room > 0
    return indented or (room > 0 and (ends_sentence or is_short))
