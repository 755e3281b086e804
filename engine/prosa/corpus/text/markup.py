"""HTML as its reader sees it, through lxml; and which angle brackets in a text are HTML at all."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from prosa.corpus.text.paragraphs import PARAGRAPH_END, join_paragraphs, raised


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCKS = _names(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr html legend li main ol p pre section summary table td textarea "
    "th tr ul"
)
_UNSEEN = _names("del head nav noscript rp rt script select style svg template xml")
#: Elements that need no end tag.
_OPEN_ENDED = _names("br hr li p")
#: Beside other HTML these are tags even when nothing closes them, as in a cell that was cut short.
_USUAL = _OPEN_ENDED | _names("b body col div em font html i ol span strong tbody td th tr u ul wbr")

_BRACKET = re.compile(
    r"""<(?: (?P<end>/)? (?P<name>[a-z][a-z0-9-]*+(?::[a-z0-9]++)?)
             (?P<attributes>\s(?:=\s*+"[^"<]*+"|=\s*+'[^'<]*+'|[^<>])*+|/)? >
           | (?P<declaration>!--|!\[(?:if|endif)|!doctype\s|\?xml) )?""",
    re.IGNORECASE | re.VERBOSE,
)
_REAL_ATTRIBUTES = re.compile(r"""\A\s*/\Z|\A(?:\s++[\w:-]++=[^\s"']++)++\s*/?\Z|\w=["']""")
#: A tag that is talked about stands in a sentence as a word does.
_BEFORE_A_MENTION = re.compile(r"(?:[\w,:] |[(\"'`“‘]|^|(?<=[.!?]) (?=<\S+> [a-zé]))(?=<)", re.MULTILINE)
_AFTER_A_MENTION = re.compile(r"[.,;:!?)\"'`”’]| [a-zéà(]")
_LINE_BREAK = re.compile(r"(<br\b[^<>]*>)[ \t]*\r?\n", re.IGNORECASE)
_SPACES = re.compile("  +")

_CLASS_RULE = re.compile(r"(?:^|(?<=\}))\s*+\w*+\.([\w-]++)\s*+\{([^{}]*+)\}")
#: Word writes list markers, notes and comments into what it puts on the clipboard.
_UNSEEN_STYLE = re.compile(
    r"display:none|visibility:hidden|mso-hide:all|mso-list:ignore|mso-(?:foot|end)note-id"
    r"|mso-element:(?:footnote|endnote|comment|header|footer)|mso-special-character:comment"
)
#: The classes, roles and ids of notes from Word, LibreOffice, pandoc and wikis.
_NOTE = re.compile(
    r"footnotes|footnote-ref|doc-(?:noteref|footnote|endnotes?)|sd(?:foot|end)note(?:\d+|anc)"
    r"|mso(?:(?:foot|end)note|comment)(?:reference|text)|msodel|mw-editsection"
)
_MARGINS = {("div", "header"), ("div", "footer")}
#: Google Docs starts the block of a note or comment with a link back to its mark.
_BACK_LINK = re.compile(r"#(?:ftnt|cmnt)_ref\d")


def has_html(text: str) -> bool:
    return bool(_elements(text))


def html_text(source: str) -> str:
    """The visible text. Angle brackets that are not HTML, as in `x<y` or `<name>`, stay."""
    from lxml import etree

    elements = _elements(source)
    # Plain text with some tags in it has its writer's line breaks.
    page = _Page(keeps_lines=not (elements & _BLOCKS and source.lstrip().startswith("<")))
    parser = etree.HTMLParser(target=page, huge_tree=True, encoding="utf-8")
    parser.feed(_LINE_BREAK.sub(r"\1", _escaped(source, elements)).encode(errors="replace") or b" ")
    return str(parser.close())


def _escaped(source: str, elements: set[str]) -> str:
    """The source with no angle brackets but those of its markup."""
    last_comment_end = source.rfind("-->")
    unclosed: Counter[str] = Counter()

    def replacement(bracket: re.Match[str]) -> str:
        name, declaration = (bracket["name"] or "").lower(), bracket["declaration"]
        if declaration and (declaration != "!--" or bracket.start() < last_comment_end):
            return bracket[0]
        if name not in elements:
            return "&lt;" + bracket[0][1:]
        if bracket["end"] and not unclosed[name]:
            # The parser would search every open element for it, and then join the words around it.
            return "<p></p>" if name in _BLOCKS else "<br>" if name == "br" else ""
        unclosed[name] += -1 if bracket["end"] else name != "br"
        return bracket[0]

    return _BRACKET.sub(replacement, source)


def _elements(text: str) -> set[str]:
    """The names of the tags that mark the text up."""
    opened, closed, found = set[str](), set[str](), set[str]()
    for tag in _BRACKET.finditer(text):
        name, attributes = (tag["name"] or "").lower(), tag["attributes"] or ""
        if tag["declaration"]:
            if tag["declaration"] != "!--" or text.startswith(("[if", "StartFragment"), tag.end()):
                found.add("!")
        elif attributes.strip():
            if _REAL_ATTRIBUTES.search(attributes):
                found.add(name)
        elif name and not _is_mention(tag):
            (closed if tag["end"] else opened).add(name)
    found |= closed | (opened & _OPEN_ENDED)
    if not found & {"!", "head", "html"}:
        found.discard("title")
    if not any(map(_is_html, found)):
        return set()
    is_page = found & (_BLOCKS | {"!"}) and text.lstrip().startswith("<")
    return found | (_USUAL if is_page else opened & _USUAL)


def _is_html(name: str) -> bool:
    """A corpus's own tags, such as `<note>`, are left for --strip."""
    from lxml.html.defs import tags

    return name in tags or name in ("!", "o:p")


def _is_mention(tag: re.Match[str]) -> bool:
    text, start = tag.string, tag.start()
    if not _AFTER_A_MENTION.match(text, tag.end()):
        return False
    return any(
        (before := _BEFORE_A_MENTION.match(text, start - back)) and before.end() == start
        for back in range(min(start, 2) + 1)
    )


def _collapsed(text: str) -> str:
    """One space for each run of white space. One pattern would rewrite every space between words."""
    return _SPACES.sub(" ", text.replace("\n", " ").replace("\t", " ").replace("\r", " ").replace("\f", " "))


class _Open(NamedTuple):
    tag: str
    #: How many parts the text had when it started.
    start: int
    unseen: bool
    raised: bool
    keeps_lines: bool
    in_article: bool


class _Page:
    """Takes the parser's events. Unlike a tree, these have no limit on nesting."""

    def __init__(self, keeps_lines: bool) -> None:
        self._parts: list[str] = []
        self._open = [_Open("", 0, False, False, keeps_lines, False)]
        self._class_styles: dict[str, str] = {}

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if _BACK_LINK.match(attributes.get("href", "")) and len(self._open) > 2:
            self._hide_note()
        parent = self._open[-1]
        classes = attributes.get("class", "").split()
        styles = [attributes.get("style", ""), *(self._class_styles.get(name, "") for name in classes)]
        style = "".join(";".join(styles).lower().split())
        labels = [*classes, attributes.get("role", ""), attributes.get("id", "")]
        is_margin = tag in ("header", "footer") or (tag, attributes.get("title")) in _MARGINS
        unseen = (
            parent.unseen
            or tag in _UNSEEN
            or "hidden" in attributes
            or (is_margin and not parent.in_article and "title-block-header" not in labels)
            or _UNSEEN_STYLE.search(style)
            or any(_NOTE.fullmatch(label.lower()) for label in labels if label)
        )
        self._open.append(
            _Open(
                tag,
                len(self._parts),
                bool(unseen),
                parent.raised or tag == "sup" or "vertical-align:super" in style,
                parent.keeps_lines or tag in ("pre", "textarea") or "white-space:pre" in style,
                parent.in_article or tag in ("article", "blockquote", "main", "section"),
            )
        )
        if not unseen:
            self._parts.append(PARAGRAPH_END if tag in _BLOCKS else {"br": "\n", "img": " "}.get(tag, ""))

    def end(self, tag: str) -> None:
        if not self._open.pop().unseen and tag in _BLOCKS:
            self._parts.append(PARAGRAPH_END)

    def data(self, text: str) -> None:
        element = self._open[-1]
        if element.tag == "style":
            self._class_styles.update(_CLASS_RULE.findall(text))
        if not element.unseen:
            text = text if element.keeps_lines else _collapsed(text)
            self._parts.append(raised(text) if element.raised else text)

    def close(self) -> str:
        *lines, last = "".join(self._parts).split("\n")
        first, *later = [*(line.rstrip(" \xa0") for line in lines), last]
        return join_paragraphs("\n".join([first, *(line.lstrip(" ") for line in later)]))

    def _hide_note(self) -> None:
        depth = -2 if self._open[-2].tag == "div" else -1
        del self._parts[self._open[depth].start :]
        self._open[depth:] = [element._replace(unseen=True) for element in self._open[depth:]]
