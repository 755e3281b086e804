"""The body of an RTF file, through striprtf, with tracked changes accepted.

striprtf ignores formatting, so marks for what is hidden, raised or boxed go into its input as characters.
"""

import re
from collections.abc import Iterator

from prosa.corpus.text.decoding import join_surrogates
from prosa.corpus.text.paragraphs import PARAGRAPH_END, join_paragraphs, raised
from prosa.errors import InputError

_HIDDEN, _DELETED, _RAISED, _BOXED = 1, 2, 4, 8
_SWITCHES = {"v": _HIDDEN, "deleted": _DELETED, "super": _RAISED, "shptxt": _BOXED}
_RESETS = {"plain": _HIDDEN | _DELETED | _RAISED, "nosupersub": _RAISED, "sub": _RAISED}
#: A state is written as one of sixteen code points that Unicode keeps for such use.
_FIRST_MARK = 0xFDD0
_MARK = re.compile("([\ufdd0-\ufddf])")
_REPLACED = {
    **dict.fromkeys(("par", "cell", "nestcell", "row", "sect", "\n", "\r"), "{" + PARAGRAPH_END + "}"),
    **dict.fromkeys(("page", "column"), r"\line "),
    # Without these, striprtf reads text boxes, and adds no address to a link.
    **dict.fromkeys(("shp", "shpgrp", "shpinst", "shptxt", "field"), r"\unused "),
    "listtext": r"\*\listtext ",
    "_": "-",
    "-": r"\unused ",
}
#: The last alternative is a picture's data, which striprtf would go through a character at a time.
_TOKEN = re.compile(
    r"(?:\\\*\s*(?=\\shpinst))?\\(?P<word>[a-z]+)(?P<number>-?\d{1,10})? ?|\\(?P<sign>.)|(?P<brace>[{}])"
    r"|(?:[0-9a-fA-F]{60,}+\s*+)++",
    re.DOTALL,
)


def rich_text(content: bytes, name: str) -> str:
    from striprtf.striprtf import rtf_to_text

    try:
        text = join_surrogates(rtf_to_text("".join(_with_marks(content.decode("latin-1")))))
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise InputError(f"{name} is damaged, cut short or not an .rtf file.") from error
    return join_paragraphs("".join(_visible(text)))


def _with_marks(source: str) -> Iterator[str]:
    if (position := source.find("{\\rtf", 0, 16)) < 0:
        raise ValueError("no signature")
    states = [0]
    while token := _TOKEN.search(source, position):
        yield source[position : token.start()]
        position, before, word = token.end(), states[-1], token["word"] or token["sign"]
        if token["brace"] == "{":
            states.append(before)
        elif token["brace"]:
            states.pop()
        elif word in _SWITCHES:
            states[-1] = before & ~_SWITCHES[word] if token["number"] == "0" else before | _SWITCHES[word]
        elif word in _RESETS:
            states[-1] &= ~_RESETS[word]
        elif word == "bin":
            position += max(0, int(token["number"] or 0))
        if token.lastgroup and word != "bin":
            yield _REPLACED.get(word, token[0])
        if len(states) == 1:
            return
        if states[-1] != before:
            yield "{" + chr(_FIRST_MARK + states[-1]) + "}"
    raise ValueError("a group is not closed")


def _visible(text: str) -> Iterator[str]:
    """A text box goes after the paragraph that anchors it, not within a sentence."""
    boxes: list[str] = []
    parts = _MARK.split(chr(_FIRST_MARK) + text)
    for mark, part in zip(parts[1::2], parts[2::2], strict=True):
        state = ord(mark) - _FIRST_MARK
        if not part or state & (_HIDDEN | _DELETED):
            continue
        if state & _RAISED:
            part = PARAGRAPH_END.join(map(raised, part.split(PARAGRAPH_END)))
        if state & _BOXED:
            boxes.append(part)
            continue
        if boxes:
            boxes.append(PARAGRAPH_END)
        if boxes and PARAGRAPH_END in part:
            part, boxes = part.replace(PARAGRAPH_END, "".join([PARAGRAPH_END, *boxes]), 1), []
        yield part
    yield from (PARAGRAPH_END, *boxes)
