"""The body of a Word file, through lxml, with tracked changes accepted."""

import functools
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
_HIDDEN_BY = {"tr": ("trPr", "del"), "tc": ("tcPr", "cellDel"), "sdt": ("sdtPr", "showingPlcHdr")}
_OFF = (None, "0", "false", "off")

#: The first child of each tag.
_Children = dict[str, Any]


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
        self._w = f"{{{self._root.nsmap[self._root.prefix]}}}"
        self._package, self._styles_part = package, posixpath.join(posixpath.dirname(main), "styles.xml")
        self._boxes: list[str] = []

    def text(self) -> str:
        return "".join(self._within(self._root.find(f"{self._w}body"), {})) + "".join(self._boxes)

    @functools.cached_property
    def _styles(self) -> dict[str, Look]:
        """They are often larger than the text, which may use none of them."""
        package, part = self._package, self._styles_part
        if not package.mentions(part, b"vanish", b"superscript"):
            return {}
        return inherited(
            {
                style.get(f"{self._w}styleId"): (
                    self._value(self._children(style), "basedOn"),
                    self._own_look(self._properties(style, "rPr")),
                )
                for style in package.parse(part).iterfind(f"{self._w}style")
            }
        )

    def _within(self, parent: Any, look: Look) -> Iterator[str]:
        for element in parent.iterchildren("*"):
            tag = element.tag.rpartition("}")[2]
            if tag in _SKIPPED or (tag in _HIDDEN_BY and self._is_hidden(element, *_HIDDEN_BY[tag])):
                continue
            if element.tag == f"{self._w}t":
                yield raised(element.text or "") if look.get("raised") else element.text or ""
            elif tag == "r":
                own = self._properties(element, "rPr")
                run = {**look, **self._style(own, "rStyle"), **self._own_look(own)} if own else look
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
        own = self._properties(paragraph, "pPr")
        yield from self._within(paragraph, self._style(own, "pStyle"))
        if not (own and self._runs_on(own)):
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

    def _runs_on(self, paragraph: _Children) -> bool:
        """Whether its end is deleted, or it is a large initial, which has a paragraph of its own."""
        end, frame = (paragraph.get(self._w + name) for name in ("rPr", "framePr"))
        if frame is not None and frame.get(f"{self._w}dropCap") == "drop":
            return True
        of_end = {} if end is None else self._children(end)
        return any(self._value(of_end, name) not in _OFF for name in ("del", "moveFrom"))

    def _style(self, properties: _Children, kind: str) -> Look:
        return self._styles.get(name, {}) if (name := self._value(properties, kind)) else {}

    def _own_look(self, properties: _Children) -> Look:
        look = {}
        if (hidden := self._value(properties, "vanish")) is not None:
            look["hidden"] = hidden not in _OFF
        if position := self._value(properties, "vertAlign"):
            look["raised"] = position == "superscript"
        return look

    def _is_hidden(self, element: Any, properties: str, name: str) -> bool:
        return self._value(self._properties(element, properties), name) not in _OFF

    @staticmethod
    def _children(element: Any) -> _Children:
        return {child.tag: child for child in reversed(element)}

    def _properties(self, element: Any, kind: str) -> _Children:
        """Reading them all once is several times as fast as lxml's `find` for each."""
        found: _Children = {}
        for properties in element.iterchildren(self._w + kind):
            found |= self._children(properties)
        return found

    def _value(self, properties: _Children, name: str) -> str | None:
        found = properties.get(self._w + name)
        return None if found is None else str(found.get(f"{self._w}val", "on"))
