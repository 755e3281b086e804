"""Bytes to text. The standard library reads byte order marks, and ftfy the lines that are not Unicode."""

import contextlib
import io
import json
import re
from collections.abc import Iterator
from typing import IO

from prosa.corpus.messages import megabytes
from prosa.corpus.storage import InputFile
from prosa.corpus.text.repair import fix_mojibake
from prosa.errors import InputError

#: The most characters in one line or cell of a table.
MAX_FIELD = 50_000_000
#: What no writing holds: control characters, signs within a word, and a long run of accented letters.
#: Starting with one class of characters makes the search several times faster.
_GARBAGE = re.compile(
    r"""[\0-\x08\x80-ÿ‚ƒ†‡ˆ‰‹›Ž]
    (?: (?<=[\x80-\x9f]) | (?<=[\0-\x08]).*[\0-\x08]
      | (?<=[a-z][‚ƒ†‡ˆ‰‹›¢ÆŽÕ])Æ?[a-z] | (?:([À-ÿ])(?!\1)){5} )""",
    re.VERBOSE,
)


def decode(content: bytes, name: str) -> str:
    return "".join(_lines(io.BytesIO(content), json.detect_encoding(content), name, len(content) + 1))


def join_surrogates(text: str) -> str:
    """Some formats write an emoji as two halves. A half that a program has cut off becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def find_encoding(file: InputFile) -> str:
    with file.open() as stream:
        return json.detect_encoding(stream.read(4))


def read_lines(file: InputFile, encoding: str) -> Iterator[str]:
    """Each line with its line break, which may be LF, CRLF or CR."""
    with file.open() as stream:
        yield from _lines(stream, encoding, file.name, MAX_FIELD)


def _lines(stream: IO[bytes], encoding: str, name: str, limit: int) -> Iterator[str]:
    number = 1
    with contextlib.closing(io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")) as text:
        try:
            while line := text.readline(limit):
                if len(line) == limit:
                    raise InputError(f"{name}, line {number} is over the limit of {megabytes(limit)}.")
                yield _readable(line)
                number += 1
        except UnicodeError:
            raise InputError(
                f"{name} is not text in UTF-8, UTF-16 or Windows-1252, near line {number}: "
                "save it again as UTF-8."
            ) from None


def _readable(line: str) -> str:
    """Lines are decoded one by one, because rows from several programs get joined in one file."""
    if "\0" in line and 4 * line.count("\0") > len(line):
        raise UnicodeError
    if line.isascii():
        return line
    try:
        line.encode()
    except UnicodeEncodeError:
        import ftfy.bad_codecs  # noqa: F401  (It registers the codec.)

        content = line.encode(errors="surrogateescape")
        is_partly_utf_8 = len(line) < len(content)
        line = content.decode("sloppy-windows-1252")
        line = fix_mojibake(line) if is_partly_utf_8 else line
        if _GARBAGE.search(line):
            raise
    return line.removeprefix("\ufeff")
