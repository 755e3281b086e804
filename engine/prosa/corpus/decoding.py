"""Bytes to text."""

import contextlib
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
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
_NOT_UTF_8 = re.compile("\ufffd")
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
    return match


def _refuse_mixture(blocks: Iterable[bytes], name: str) -> None:
    """A stray byte, or some pasted rows, must not turn the accents of UTF-8 text into nonsense."""
    counts: Counter[re.Pattern[str]] = Counter()
    first_lines: dict[re.Pattern[str], int] = {}
    line = 1
    for block in blocks:
        as_utf_8 = block.decode(errors="replace")
        for sign in (_USUAL_ACCENTS, _NOT_UTF_8):
            if found := sign.search(as_utf_8):
                first_lines.setdefault(sign, line + as_utf_8.count("\n", 0, found.start()))
                counts[sign] += len(sign.findall(as_utf_8))
        line += as_utf_8.count("\n")
    if counts[_USUAL_ACCENTS] > _MIXED_SHARE * counts[_NOT_UTF_8]:
        line = max(first_lines.values())
        raise InputError(f"{name} mixes UTF-8 with another encoding, near line {line}: {_REMEDY}.")


def decode(content: bytes, name: str) -> str:
    if (match := _best_match(content, name)).encoding == "cp1252":
        _refuse_mixture([content], name)
    return str(match)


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
    if codec == "cp1252":
        with file.open() as stream:
            _refuse_mixture(iter(lambda: stream.read(_BLOCK), b""), file.name)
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
