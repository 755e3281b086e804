"""Reading the files given to --lexicon."""

import logging
import os
from pathlib import PurePath

from prosa.annotation import open_annotator
from prosa.corpus import read_document, read_table
from prosa.corpus.messages import listing
from prosa.extraction import lexicon_formats as formats
from prosa.extraction.lexicons import unmatchable
from prosa.extraction.spec import Lexicon

_TEXT_SUFFIXES = ("", ".txt", ".text", ".lst", ".list", ".md", ".docx", ".dic")
_KINDS = {
    "norms": "norms",
    "list": "a word list",
    "units": "information units",
    "liwc": "a LIWC dictionary",
}

_log = logging.getLogger("prosa")


def read_lexicon(path: str | os.PathLike[str]) -> Lexicon:
    """Word norms, a list of words and phrases, information units with synonyms, or a LIWC dictionary."""
    lexicon = _read(path, file := PurePath(path).name)
    _log.info("%s: read as %s (entries: %d).", file, _KINDS[lexicon.kind], len(lexicon.entries))
    if signs := unmatchable(lexicon, open_annotator()):
        _log.warning("%s: only words are measured, so these are left out: %s.", file, listing(signs))
    return lexicon


def _read(path: str | os.PathLike[str], file: str) -> Lexicon:
    if (suffix := PurePath(file).suffix.lower()) in _TEXT_SUFFIXES:
        text = read_document(path)
        if suffix == ".dic" or formats.is_liwc(text):
            return formats.from_liwc(file, text)
        if not formats.is_table(text):
            return formats.from_lines(file, text)
    table = read_table(path)
    return formats.from_table(
        file, table if formats.has_header(table.columns) else read_table(path, header=False)
    )
