"""The body of a Word file, through lxml, with tracked changes accepted."""

import posixpath
from collections.abc import Iterator
from typing import Any

from prosa.corpus.documents.office import Look, Package, inherited, open_package
from prosa.corpus.text.paragraphs import PARAGRAPH_END, join_paragraphs, raised
from prosa.errors import InputError

#: Deleted text, formatting (where `tab` is a tab stop), and the pronunciation above a word.
_SKIPPED = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
#: A picture, an equation or a sign from a font of symbols is no word, but it parts two.
_GAPS = {"inline", "object", "oMath", "sym"}
#: A deleted row or cell, and a form's "Click here to enter text".
_HIDDEN_BY = {"tr": "w:trPr/w:del", "tc": "w:tcPr/w:cellDel", "sdt": "w:sdtPr/w:showingPlcHdr"}
#: A paragraph whose end is deleted, and a large initial, which has a paragraph of its own.
_JOINED_BY = ("w:pPr/w:rPr/w:del", "w:pPr/w:rPr/w:moveFrom", "w:pPr/w:framePr[@w:dropCap='drop']")


def word_text(content: bytes, name: str) -> str:
    with open_package(content, name, "a .docx") as package:
        return join_paragraphs(_Document(package).text())


class _Document:
    def __init__(self, package: Package) -> None:
        self._name = package.name
        links = package.parse("_rels/.rels")
        main = next(link.get("Target") for link in links if link.get("Type").endswith("/officeDocument"))
        self._root = package.parse(main := main.lstrip("/"))
        # Strict files have the same elements in another namespace.
        self._namespaces = {"w": self._root.nsmap[self._root.prefix]}
        self._w = f"{{{self._namespaces['w']}}}"
        self._styles = self._read_styles(package, posixpath.join(posixpath.dirname(main), "styles.xml"))
        self._boxes: list[str] = []

    def text(self) -> str:
        return "".join(self._within(self._root.find(f"{self._w}body"), {})) + "".join(self._boxes)

    def _read_styles(self, package: Package, part: str) -> dict[str, Look]:
        if not package.mentions(part, b"vanish", b"superscript"):
            return {}
        return inherited(
            {
                style.get(f"{self._w}styleId"): (self._value(style, "w:basedOn"), self._own_look(style))
                for style in package.parse(part).iterfind(f"{self._w}style")
            }
        )

    def _within(self, parent: Any, look: Look) -> Iterator[str]:
        for element in parent.iterchildren("*"):
            tag = element.tag.rpartition("}")[2]
            if tag in _SKIPPED or (tag in _HIDDEN_BY and self._is_on(element, _HIDDEN_BY[tag])):
                continue
            if element.tag == f"{self._w}t":
                yield raised(element.text or "") if look.get("raised") else element.text or ""
            elif tag == "r":
                run = {**look, **self._style(element, "w:rPr/w:rStyle"), **self._own_look(element)}
                if not run.get("hidden"):
                    yield from self._within(element, run)
            elif tag == "p":
                yield from self._paragraph(element)
            elif tag == "txbxContent":
                self._set_aside(element)
            elif tag == "AlternateContent":
                yield self._first_with_text(element, look)
            elif tag == "symEx":
                yield chr(int(element.xpath("string(@*[local-name()='char'])"), 16))
            elif tag == "altChunk":
                raise InputError(f"{self._name} holds text that Word has yet to convert: open and save it.")
            else:
                yield " " if tag in _GAPS else _CHARACTERS.get(tag, "")
                yield from self._within(element, look)

    def _paragraph(self, paragraph: Any) -> Iterator[str]:
        yield from self._within(paragraph, self._style(paragraph, "w:pPr/w:pStyle"))
        if not any(self._is_on(paragraph, path) for path in _JOINED_BY):
            yield PARAGRAPH_END
            yield from self._boxes
            self._boxes = []

    def _set_aside(self, box: Any) -> None:
        """A text box goes after the paragraph that anchors it, not within a sentence."""
        earlier, self._boxes = self._boxes, []
        earlier.append("".join(self._within(box, {})))
        self._boxes = earlier

    def _first_with_text(self, alternatives: Any, look: Look) -> str:
        """Word stores what is new in two ways, the second for older programs."""
        text, boxes = "", len(self._boxes)
        for alternative in alternatives:
            text = "".join(self._within(alternative, look))
            if text.strip() or len(self._boxes) > boxes:
                break
        return text

    def _style(self, element: Any, path: str) -> Look:
        return self._styles.get(self._value(element, path) or "", {}) if self._styles else {}

    def _own_look(self, element: Any) -> Look:
        look = {}
        for properties in element.iterchildren(f"{self._w}rPr"):
            if self._value(properties, "w:vanish") is not None:
                look["hidden"] = self._is_on(properties, "w:vanish")
            if position := self._value(properties, "w:vertAlign"):
                look["raised"] = position == "superscript"
        return look

    def _is_on(self, element: Any, path: str) -> bool:
        return self._value(element, path) not in (None, "0", "false", "off")

    def _value(self, element: Any, path: str) -> str | None:
        found = element.find(path, self._namespaces)
        return None if found is None else str(found.get(f"{self._w}val", "on"))
