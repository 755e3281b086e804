"""Documents that are stored as characters: plain text, web pages and Markdown."""

import functools
import re
from typing import Any

from prosa.corpus.text.decoding import decode
from prosa.corpus.text.markup import html_text

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:.*\n)*?(?:---|\.\.\.)\n")
#: A footnote with its indented lines, or its mark.
_MARKDOWN_NOTE = re.compile(r"^\[\^[\w-]+\]:.*(?:\n++(?: {4}|\t).*)*|\[\^[\w-]+\]", re.MULTILINE)


def plain_text(content: bytes, name: str) -> str:
    return decode(content, name).replace("\r\n", "\n").replace("\r", "\n")


def web_page_text(content: bytes, name: str) -> str:
    return html_text(plain_text(content, name))


@functools.cache
def _markdown_parser() -> Any:
    from markdown_it import MarkdownIt

    # People indent paragraphs, which Markdown would take for code.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    parser.add_render_rule("fence", lambda *_: "")
    parser.render("> *Warm*")  # It compiles its rules when first used, which threads must not do at once.
    return parser


def markdown_text(content: bytes, name: str) -> str:
    """What a reader of the rendered page sees, without fenced code, pictures and footnotes."""
    source = _FRONT_MATTER.sub("", plain_text(content, name))
    source = _MARKDOWN_NOTE.sub("", source) if "[^" in source else source
    return html_text(f"<body>{_markdown_parser().render(source)}</body>")
