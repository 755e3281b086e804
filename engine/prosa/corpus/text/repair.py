"""Undoes what a text went through on its way here: HTML, mojibake and a workbook's escapes."""

import functools
import re
from collections.abc import Callable

import polars as pl

from prosa.corpus.text.markup import has_html, html_text

#: How Windows-1252 or Latin-1 shows the later bytes of a UTF-8 character.
_LATER_BYTE = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
#: The starts of accents, spaces, punctuation, emoji and ligatures in mojibake; then as a Mac shows it.
_MOJIBAKE = (
    f"[ÂÃÄÅÌ]{_LATER_BYTE}|[a-z.,?!]Â | Ã  [a-z]|â[€‚„ˆ‰†]|ðŸ|í\xa0[¼-¾]|ï[»¬¿]|[\x80-\x9f]"
    "|√[£ß©°≠≥∫µ™¥¢†áâÉ]|‚Ä"
)
#: Portuguese in capitals, such as «IRMÃ» or "AMANHÃ É", which ftfy would take for mojibake.
_FINAL_TILDE = re.compile(r"((?<=[A-ZÇ])Ã(?:[ \xa0]|[”’»…–—](?![^\W_])|[–—](?=[a-z]))|[“‘«][ÃÂ][”’»])")
#: The last byte of a closing quote has no character in Windows-1252, so programs drop or replace it.
_CUT_QUOTE = re.compile(f"â€(?!{_LATER_BYTE})[?\ufffd]?")
_CELL_ESCAPE = "_x00(?:[01][0-9A-Fa-f]|20|5[Ff]|A0)_"
_TAG = "<[A-Za-z/!?]"
_ENTITY = "&#?[0-9A-Za-z]{1,24};"
#: How any damage starts. Clean texts cost only these searches, which use vector instructions as long as they
#: are kept apart and no class has over ten characters.
_MAY_BE_MARKUP = "[<&]"
_MAY_BE_GARBLED = "_x00|[ÂÃÄÅÌð√]|â[€‚„ˆ‰†\x80]|ï[»¬¿]|í\xa0|[\x85\x91-\x97]"
#: Each export may have escaped or garbled the text once more.
_MOST_LAYERS = 4


def repair_texts(texts: pl.Series) -> pl.Series:
    """The texts as their writers saw them. One without damage is left exactly as it is.

    >>> repair_texts(pl.Series(["<p>Fish &amp; chips</p>"])).to_list()
    ['Fish & chips']
    """
    rows = _rows_with(texts, _MAY_BE_MARKUP, _MAY_BE_GARBLED)
    if not len(rows):
        return texts
    damaged = texts.gather(rows)
    for _ in range(_MOST_LAYERS):
        before = damaged
        damaged = _mended(damaged, _CELL_ESCAPE, _without_cell_escapes)
        damaged = _mended(damaged, _MOJIBAKE, fix_mojibake)
        damaged = _mended(damaged, f"{_TAG}|{_ENTITY}", _without_markup)
        if damaged.equals(before):
            break
    return texts.clone().scatter(rows, damaged)


@functools.cache
def _search(*signs: str) -> pl.Expr:
    return pl.any_horizontal(pl.first().str.contains(sign) for sign in signs).arg_true()


def _rows_with(texts: pl.Series, *signs: str) -> pl.Series:
    """In one query, since Polars holds the GIL to prepare each."""
    return texts.to_frame().select(_search(*signs)).to_series()


def _mended(texts: pl.Series, sign: str, mend: Callable[[str], str]) -> pl.Series:
    rows = _rows_with(texts, sign)
    return texts.clone().scatter(rows, list(map(mend, texts.gather(rows)))) if len(rows) else texts


def fix_mojibake(text: str) -> str:
    if not _is_garbled(text):
        return text
    from ftfy import fix_encoding

    # First as a whole, which leaves no doubt about any part; then where garbled text stands among sound.
    text = _CUT_QUOTE.sub("â€\x9d", text)
    text = fix_encoding(text, restore_byte_a0=False, decode_inconsistent_utf8=False, fix_c1_controls=False)
    if not _is_garbled(text):
        return text
    parts = _FINAL_TILDE.split(text)
    parts[::2] = map(fix_encoding, parts[::2])
    return "".join(parts)


def _is_garbled(text: str) -> bool:
    return bool(re.search(_MOJIBAKE, text) and re.search(_MOJIBAKE, _FINAL_TILDE.sub("", text)))


def _without_cell_escapes(text: str) -> str:
    """A workbook stores a control character as its code, which many programs export as it stands."""
    text = re.sub(_CELL_ESCAPE, lambda escape: chr(int(escape[0][2:6], 16)), text)
    return re.sub(r"\r+\n?", "\n", text)


def _without_markup(text: str) -> str:
    if has_html(text):
        return html_text(text)
    if not re.search(_ENTITY, text):
        return text
    from ftfy.fixes import unescape_html

    return str(unescape_html(text))
