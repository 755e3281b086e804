"""What the readers of every kind of document share: paragraphs, and superscripts that mark notes."""

import re

#: A reader writes these among the text. No document's own text holds them.
PARAGRAPH_END, _RAISE, _LOWER = "\0", "\x0e", "\x0f"

_SUPERSCRIPT = re.compile(f"{_RAISE}([^{_RAISE}{_LOWER}]*){_LOWER}")
_NUMBERS_OR_SIGNS = re.compile(r"[\d\s,;*†‡§\[\]()–-]+")
_LETTERS = re.compile(r"\s*(?:\[\w+\]|[ivx]+|[a-z])\s*")
#: What takes an exponent: a unit, a variable, or a number that is not a year.
_BASE = re.compile(r"(?:(?<![^\W\d])(?<!['’])(?:[kcdm]m|ft|mi|yd|mc|[^\W\déI])|(?<!\d)\d{1,3}|[+-]\s?\w\))\Z")
_EXPONENT = re.compile(r"[-–]?\d+\s*")
#: Endings that are set above a number or an abbreviation, as in 1.ª and n.º
_ORDINALS = ("a", "o")


def raised(text: str) -> str:
    """Text that is set as a superscript."""
    return text and f"{_RAISE}{text}{_LOWER}"


def superscripts(marked: str) -> list[str]:
    return _SUPERSCRIPT.findall(marked.replace(_LOWER + _RAISE, ""))


def starts_raised(marked: str) -> bool:
    return marked.startswith(_RAISE)


def join_paragraphs(marked: str) -> str:
    """Paragraphs with a blank line between them, and without the marks of notes."""
    text = _SUPERSCRIPT.sub(_superscript, marked.replace(_LOWER + _RAISE, ""))
    return "\n\n".join(filter(None, map(str.strip, text.split(PARAGRAPH_END))))


def _superscript(match: re.Match[str]) -> str:
    text = match[1]
    before = match.string[max(0, match.start() - 8) : match.start()]
    after = match.string[match.end() : match.end() + 1]
    if _NUMBERS_OR_SIGNS.fullmatch(text):
        is_text = after in ("/", "⁄") or bool(_EXPONENT.fullmatch(text) and _BASE.search(before))
    else:
        is_text = not _LETTERS.fullmatch(text) or text.strip() in _ORDINALS or bool(_BASE.search(before))
    if is_text:
        return text
    return " " if after.isalnum() or text[-1].isspace() else ""
