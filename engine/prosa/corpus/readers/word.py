"""The body of a Word file, through python-docx, with tracked changes accepted."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from prosa.corpus.messages import megabytes
from prosa.corpus.storage import TooLargeError
from prosa.errors import InputError

MAX_UNPACKED_BYTES = 100_000_000

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
#: Deleted text, formatting (where `tab` is a tab stop), and the second copy of each text box.
_SKIPPED = {f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", f"{_W}rPr", f"{_W}rt", _FALLBACK}
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_PARAGRAPH_END = "\0"  # which XML cannot hold


def word_text(content: bytes, name: str) -> str:
    try:
        text = "".join(_visible(_body(content, name)))
    except InputError:
        raise
    except Exception as error:  # damage surfaces from zip, zlib, XML and package code, in many types
        raise InputError(f"{name} is damaged, has a password or is not a .docx file.") from error
    return "\n\n".join(filter(None, map(str.strip, text.split(_PARAGRAPH_END))))


def _body(content: bytes, name: str) -> Any:
    """`docx.Document` would load every style and picture, into cycles that keep megabytes a file alive."""
    from docx.opc.constants import RELATIONSHIP_TYPE
    from docx.oxml import parse_xml

    def parse(part: str) -> Any:
        if package.getinfo(part).file_size > MAX_UNPACKED_BYTES:
            raise TooLargeError(
                f"{name} unpacks to over the limit of {megabytes(MAX_UNPACKED_BYTES)}: split it."
            )
        return parse_xml(package.read(part))

    with zipfile.ZipFile(io.BytesIO(content)) as package:
        targets = {link.get("Type"): link.get("Target") for link in parse("_rels/.rels")}
        return parse(targets[RELATIONSHIP_TYPE.OFFICE_DOCUMENT].lstrip("/")).body


def _visible(parent: Any) -> Iterator[str]:
    """The text under an element. The library's own `text` leaves out insertions and content controls."""
    boxes = []
    for element in parent:
        tag = element.tag
        if tag == f"{_W}t":
            yield element.text or ""
        elif tag in _CHARACTERS:
            yield _CHARACTERS[tag]
        elif tag not in _SKIPPED and not _is_hidden(element):
            if tag == f"{_W}r" and element.find(f".//{_W}txbxContent") is not None:
                boxes.append(element)  # after the paragraph that anchors it, not within a sentence
                continue
            if tag == f"{_W}txbxContent":
                yield _PARAGRAPH_END
            yield from _visible(element)
            if tag == f"{_W}p" and not _joins_the_next(element):
                yield _PARAGRAPH_END
    for box in boxes:
        yield from _visible(box)


def _is_hidden(element: Any) -> bool:
    """Hidden text, a deleted table row, or a form's "Click here to enter text"."""
    marks = {f"{_W}r": "rPr/{0}vanish", f"{_W}tr": "trPr/{0}del", f"{_W}sdt": "sdtPr/{0}showingPlcHdr"}
    mark = element.find(_W + marks[element.tag].format(_W)) if element.tag in marks else None
    return mark is not None and mark.get(f"{_W}val") not in ("0", "false", "off")


def _joins_the_next(paragraph: Any) -> bool:
    return any(paragraph.find(f"{_W}pPr/{_W}rPr/{_W}{change}") is not None for change in ("del", "moveFrom"))
