"""Bytes to text."""

import contextlib
import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from prosa.corpus.messages import megabytes
from prosa.corpus.storage import InputFile
from prosa.errors import InputError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

#: The most characters in one line or cell of a table.
MAX_FIELD = 50_000_000
#: In order of preference: nearly any bytes can be read as the last.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
#: Their UTF-8 bytes, such as "Ã§" and "â€™", spell nothing in Windows-1252.
_USUAL_ACCENTS = re.compile("[á-ú‘’“”–—…]")
_MIXED_SHARE = 0.25
_BLOCK = 1 << 20
_REMEDY = "save it again as UTF-8"


def _best_match(content: bytes, name: str) -> "CharsetMatch":
    from charset_normalizer import from_bytes

    # Among these three, whether the bytes decode settles it. How messy a text looks would mislead.
    matches = from_bytes(
        content,
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=4,
        threshold=float("inf"),
        preemptive_behaviour=False,
    )
    match = min(matches, key=lambda found: _ENCODINGS.index(found.encoding), default=None)
    if match is None or "\0" in str(match)[:8]:
        raise InputError(f"{name} is not text in UTF-8, Windows-1252 or UTF-16 with a BOM: {_REMEDY}.")
    if match.encoding == "cp1252":
        _refuse_mixture(content, name)
    return match


def _refuse_mixture(content: bytes, name: str) -> None:
    """A stray byte, or a few pasted rows, must not turn all the accents of a UTF-8 file into nonsense."""
    as_utf_8 = content.decode(errors="replace")
    if len(_USUAL_ACCENTS.findall(as_utf_8)) >= _MIXED_SHARE * as_utf_8.count("\ufffd"):
        line = 1 + as_utf_8.count("\n", 0, as_utf_8.index("\ufffd"))
        raise InputError(f"{name} mixes UTF-8 with another encoding, near line {line}: {_REMEDY}.")


def decode(content: bytes, name: str) -> str:
    return str(_best_match(content, name))


def find_encoding(file: InputFile) -> str:
    """The codec of a file too large to hold, from its first block that is not plain ASCII."""
    with file.open() as stream:
        first = block = stream.read(_BLOCK)
        while block and block.isascii():
            block = stream.read(_BLOCK)
        # Do not end within a character. Two bytes at a time, for UTF-16.
        sample = bytearray(block or first)
        while not sample[-2:].isascii() and len(sample) < MAX_FIELD and (more := stream.read(2)):
            sample += more
    codec = _best_match(bytes(sample), file.name).encoding
    return "utf_8_sig" if codec == "utf_8" else codec


def read_lines(file: InputFile, encoding: str) -> Iterator[str]:
    """Each line with its line break, which may be LF, CRLF or CR."""
    with file.open() as stream, contextlib.closing(io.TextIOWrapper(stream, encoding, newline="")) as text:
        number = 0
        try:
            while line := text.readline(MAX_FIELD):
                number += 1
                if len(line) == MAX_FIELD:
                    raise InputError(
                        f"{file.name}, line {number} is over the limit of {megabytes(MAX_FIELD)}."
                    )
                yield line
        except UnicodeDecodeError as error:
            number += 1 + error.object.count(b"\n", 0, error.start)
            raise InputError(f"{file.name} changes its encoding near line {number}: {_REMEDY}.") from None
