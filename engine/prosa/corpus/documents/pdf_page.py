"""A page of a PDF as lines of text with their places, through PDFium. Importing this loads PDFium."""

import contextlib
import ctypes
import functools
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pypdfium2 import raw

from prosa.corpus.documents.pdf_layout import Line
from prosa.corpus.text.decoding import join_surrogates
from prosa.corpus.text.paragraphs import raised

#: PDFium's codes for a hyphen at a line's end, then ligatures as Unicode and as TeX's bitmap fonts have them.
_SPELLED = str.maketrans(
    dict.fromkeys("\x02\ufffe", "-")
    | dict(zip("ﬀﬁﬂﬃﬄ\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "fl", "ffi", "ffl"] * 2, strict=True))
    | dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf0fc", "•")
)
_IS_SPELLED = re.compile(f"[{''.join(map(chr, _SPELLED))}]")
_ODD = re.compile("[\0\ufffd\ufffe]")
#: Words with nothing that ends a line between them.
_STRETCH = re.compile(r"[^ \t\r\n\x02\ufffe](?:[^\n\x02\ufffe]*[^ \t\r\n\x02\ufffe])?[\x02\ufffe]?")
_GAP = re.compile(r"[ \t\r]+")
#: What may be the mark of a note.
_MARK = re.compile(r"[\[(]?[\d*†‡§]+(?:[,–-]\d+)*[\])]?|^[ivx]+\b|(?<=[.,;:!?”])[ivx]+\b")
_ACCENTS = dict(zip("´`ˆ^˜~¨¸", "\u0301\u0300\u0302\u0302\u0303\u0303\u0308\u0327", strict=True))
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
#: The elements of a tagged PDF that stand within a paragraph.
_INLINE = {
    *("Span", "Link", "Quote", "Reference", "Code", "Em", "Strong", "Sub", "NonStruct", "Lbl", "LBody"),
    *("Annot", "Ruby", "RB", "RT", "Formula"),
}
_NOTES = {"Note", "FENote"}
#: A page is a scan when pictures cover this share of it, and its text is no more than a scanner's stamp.
_SCAN_AREA, _SCAN_CHARACTERS = 0.3, 40


class _Glyph(NamedTuple):
    """Measured along the writing, which a landscape page may turn."""

    size: float
    baseline: float
    left: float
    right: float
    from_edge: float


class Page:
    def __init__(self, page: Any, layer: Any, number: int) -> None:
        self._page, self._layer, self._number = page, layer.raw, number
        self._bounds = page.get_bbox()
        self._characters = _read_characters(layer.raw, layer.count_chars())
        self._text = "".join(self._characters)
        self._paragraphs: dict[int, int | None] = {}
        self._read_tags()

    def lines(self) -> list[Line]:
        """In the order of drawing, with what was typed into a form's fields where the fields stand."""
        self._place_accents()
        lines = [line for span in self._spans() if (line := self._line(*span))]
        for field in self._fields():
            below = (at for at, line in enumerate(lines) if line.baseline < field.baseline)
            lines.insert(next(below, len(lines)), field)
        return lines

    def is_scan(self, lines: list[Line]) -> bool:
        if sum(len(line.text) for line in lines if not line.in_margin) >= _SCAN_CHARACTERS:
            return False
        width, height = self._page.get_size()
        return self._picture_area > _SCAN_AREA * width * height

    @functools.cached_property
    def _picture_area(self) -> float:
        area = 0.0
        for picture in self._page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
            matrix, container = picture.get_matrix(), picture.container
            while container is not None:
                matrix, container = matrix.multiply(container.get_matrix()), container.container
            area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        return area

    def _spans(self) -> Iterator[tuple[int, int]]:
        """Lines, cut at gaps as wide as those between cells or columns."""
        layer, is_generated = self._layer, raw.FPDFText_IsGenerated
        for stretch in _STRETCH.finditer(self._text):
            start, end = stretch.span()
            for gap in [
                gap for gap in _GAP.finditer(self._text, start, end) if is_generated(layer, gap.end() - 1)
            ]:
                if self._is_parted(*gap.span()):
                    yield start, gap.start()
                    start = gap.end()
            yield start, end

    def _is_parted(self, end: int, start: int) -> bool:
        before, after = self._glyph(end - 1), self._glyph(start)
        return abs(after.left - before.right) > before.size or self._object(end - 1) != self._object(start)

    def _line(self, start: int, end: int) -> Line | None:
        first, last = self._glyph(start), self._glyph(end - 1)
        middle = start + len(self._text[start : (start + end + 1) // 2].rstrip(" \t")) - 1
        main = max(self._glyph(middle), first, last, key=lambda glyph: glyph.size)
        paragraph, is_artifact, is_invisible = self._object(middle)
        # The text that OCR lays over a scan is invisible too.
        if paragraph is None or (is_invisible and not self._picture_area):
            return None
        parts = self._characters[start:end]
        for mark in _MARK.finditer(self._text[start:end]):
            for at in range(*mark.span()):
                glyph = self._glyph(start + at)
                if glyph.size < 0.9 * main.size and glyph.baseline > main.baseline + 0.15 * main.size:
                    parts[at] = raised(parts[at])
        text = "".join(parts)
        text = join_surrogates(text.translate(_SPELLED) if _IS_SPELLED.search(text) else text)
        if not text.strip():
            return None
        place = (self._number, first.left, last.right, main.baseline, main.size)
        return Line(text, *place, main.from_edge, paragraph, is_artifact)

    def _glyph(self, at: int) -> _Glyph:
        matrix, box, x, y = raw.FS_MATRIX(), raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetMatrix(self._layer, at, matrix)
        raw.FPDFText_GetLooseCharBox(self._layer, at, box)
        raw.FPDFText_GetCharOrigin(self._layer, at, x, y)
        size = abs(raw.FPDFText_GetFontSize(self._layer, at)) * math.hypot(matrix.c, matrix.d)
        left, bottom, right, top = self._bounds
        if abs(matrix.a) >= abs(matrix.b):
            sign = math.copysign(1, matrix.a)
            baseline, ends, height = y.value, (box.left, box.right), (y.value - bottom) / (top - bottom)
        else:
            sign = math.copysign(1, matrix.b)
            baseline, ends, height = -x.value, (box.bottom, box.top), (x.value - left) / (right - left)
        start, end = sorted(sign * end for end in ends)
        return _Glyph(size, sign * baseline, start, end, min(height, 1 - height))

    def _place_accents(self) -> None:
        """TeX draws an accent and its letter one over the other. In `don´t` they stand side by side."""
        for accent in _ACCENT.finditer(self._text):
            at, glyph = accent.start(), self._glyph(accent.start())
            for near in (at + 1, at - 1, at + 2, at - 2, at + 3):
                if (
                    not 0 <= near < len(self._text)
                    or self._text[near] == "ˆ"
                    or not self._text[near].isalpha()
                ):
                    continue
                letter = self._glyph(near)
                is_level = abs(letter.baseline - glyph.baseline) < 0.5 * letter.size
                if is_level and letter.left < (glyph.left + glyph.right) / 2 < letter.right:
                    combined = self._characters[near].replace("ı", "i") + _ACCENTS[accent[0]]
                    self._characters[near] = unicodedata.normalize("NFC", combined)
                    self._characters[at] = ""
                    break

    def _object(self, at: int) -> tuple[int | None, bool, bool]:
        """A character's paragraph (0 if untagged, None in a note), and if it is decoration or invisible."""
        item = raw.FPDFText_GetTextObject(self._layer, at)
        marks = (raw.FPDFPageObj_GetMark(item, n) for n in range(raw.FPDFPageObj_CountMarks(item)))
        return (
            self._paragraphs.get(raw.FPDFPageObj_GetMarkedContentID(item), 0),
            any(_mark_name(mark) == "Artifact" for mark in marks),
            raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
        )

    def _read_tags(self) -> None:
        """Word processors and browsers record which paragraph each piece of text belongs to."""
        tree = raw.FPDF_StructTree_GetForPage(self._page)
        roots = range(raw.FPDF_StructTree_CountChildren(tree))
        waiting: list[tuple[Any, int | None]] = [
            (raw.FPDF_StructTree_GetChildAtIndex(tree, n), 0) for n in roots
        ]
        seen: set[int] = set()
        while waiting:
            element, paragraph = waiting.pop()
            if not element or (address := ctypes.addressof(element.contents)) in seen:
                continue
            seen.add(address)
            kind = _string(raw.FPDF_StructElement_GetType, element)
            if kind in _NOTES:
                paragraph = None
            elif paragraph is not None and kind not in _INLINE:
                paragraph = 0 if kind in ("Document", "Part", "Sect", "Figure") else len(seen)
            for n in range(raw.FPDF_StructElement_CountChildren(element)):
                if (content := raw.FPDF_StructElement_GetChildMarkedContentID(element, n)) >= 0:
                    self._paragraphs[content] = paragraph
                else:
                    waiting.append((raw.FPDF_StructElement_GetChildAtIndex(element, n), paragraph))
        raw.FPDF_StructTree_Close(tree)

    def _fields(self) -> Iterator[Line]:
        if not (form := self._page.formenv):
            return
        for n in range(raw.FPDFPage_GetAnnotCount(self._page)):
            with contextlib.ExitStack() as stack:
                field = raw.FPDFPage_GetAnnot(self._page, n)
                stack.callback(raw.FPDFPage_CloseAnnot, field)
                is_text = raw.FPDFAnnot_GetFormFieldType(form, field) == raw.FPDF_FORMFIELD_TEXTFIELD
                if not is_text or raw.FPDFAnnot_GetFlags(field) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                    continue
                raw.FPDFAnnot_GetRect(field, box := raw.FS_RECTF())
                if text := re.sub(
                    "\r\n?", "\n", _string(raw.FPDFAnnot_GetFormFieldValue, form, field)
                ).strip():
                    middle = (box.top + box.bottom) / 2
                    yield Line(text, self._number, box.left, box.right, middle - 6, 0, 0.5, is_field=True)


def _read_characters(layer: Any, count: int) -> list[str]:
    """One call gives them all, unless it left some out or added some. Odd ones are asked for singly."""
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    size = raw.FPDFText_GetText(layer, 0, count, buffer) - 1
    text = bytes(buffer)[: 2 * size].decode("utf-16-le", "replace")
    text = text if size == len(text) == count else "\0" * count
    characters = list(text)
    for odd in _ODD.finditer(text):
        code = raw.FPDFText_GetUnicode(layer, odd.start())
        characters[odd.start()] = chr(code) if 0 < code < 0x110000 else "\ufffd"
    return characters


def _string(getter: Callable[..., int], *handles: Any) -> str:
    """PDFium first says how many bytes of UTF-16 it has."""
    size = getter(*handles, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    getter(*handles, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _mark_name(mark: Any) -> str:
    buffer = (ctypes.c_ushort * 32)()
    raw.FPDFPageObjMark_GetName(mark, buffer, ctypes.sizeof(buffer), ctypes.c_ulong())
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
