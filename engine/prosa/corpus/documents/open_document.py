"""The body of an OpenDocument text, through lxml, with tracked changes accepted."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from prosa.corpus.documents.office import Look, inherited, open_package
from prosa.corpus.text.paragraphs import PARAGRAPH_END, join_paragraphs, raised

_OFFICE, _STYLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "text")
)
#: Notes, comments, deleted text, list markers, a form's prompts, and what only programs read.
_SKIPPED = {
    *("note", "note-ref", "annotation", "tracked-changes", "number", "placeholder", "hidden-text"),
    *("ruby-text", "script", "forms", "covered-table-cell"),
}
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_SPACES = re.compile(r"[ \t\r\n]+")
_RAISED = re.compile(r"super|[1-9]")


def open_document_text(content: bytes, name: str) -> str:
    with open_package(content, name, "an .odt") as package:
        parts = [package.parse("content.xml")]
        if package.mentions("styles.xml", b"text-position", b"text:display="):
            parts.insert(0, package.parse("styles.xml"))
        styles = {
            style.get(f"{_STYLE}name"): (style.get(f"{_STYLE}parent-style-name"), _own_look(style))
            for part in parts
            for style in part.iter(f"{_STYLE}style")
        }
        body = parts[-1].find(f"{_OFFICE}body/{_OFFICE}text")
        return join_paragraphs("".join(_paragraphs(body, inherited(styles))))


def _own_look(style: Any) -> Look:
    look = {}
    for properties in style.iterchildren(f"{_STYLE}text-properties"):
        if display := properties.get(f"{_TEXT}display"):
            look["hidden"] = display == "none"
        if position := properties.get(f"{_STYLE}text-position"):
            look["raised"] = bool(_RAISED.match(position))
    return look


def _paragraphs(parent: Any, styles: Mapping[str, Look]) -> Iterator[str]:
    for element in parent.iterchildren("*"):
        if _is_skipped(element):
            continue
        if element.tag not in (f"{_TEXT}p", f"{_TEXT}h"):
            yield from _paragraphs(element, styles)
        elif element.find(f"{_TEXT}hidden-paragraph[@{_TEXT}is-hidden='true']") is None:
            # A text box goes after the paragraph that anchors it, not within a sentence.
            drawings: list[Any] = []
            yield from _spans(element, styles, {}, drawings)
            yield PARAGRAPH_END
            for drawing in drawings:
                yield from _paragraphs(drawing, styles)


def _spans(parent: Any, styles: Mapping[str, Look], outer: Look, drawings: list[Any]) -> Iterator[str]:
    look = {**outer, **styles.get(parent.get(f"{_TEXT}style-name"), {})}
    yield _shown(parent.text, look)
    for element in parent:
        if isinstance(element.tag, str) and not _is_skipped(element):
            namespace, _, tag = element.tag.rpartition("}")
            if tag in _CHARACTERS:
                yield "" if look.get("hidden") else _CHARACTERS[tag]
            elif ":drawing:" in namespace and tag != "a":
                drawings.append(element)
                yield " " if element.get(f"{_TEXT}anchor-type") == "as-char" else ""
            else:
                yield from _spans(element, styles, look, drawings)
        yield _shown(element.tail, look)


def _shown(text: str | None, look: Look) -> str:
    if not text or look.get("hidden"):
        return ""
    text = _SPACES.sub(" ", text)
    return raised(text) if look.get("raised") else text


def _is_skipped(element: Any) -> bool:
    return element.tag.rpartition("}")[2] in _SKIPPED or element.get(f"{_TEXT}display") == "none"
