"""What Word and OpenDocument files share: a zip of XML parts, and styles that inherit."""

import contextlib
import io
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

from prosa.corpus.messages import megabytes
from prosa.corpus.storage import TooLargeError
from prosa.errors import InputError

MAX_UNPACKED_BYTES = 100_000_000

#: Which of "hidden" and "raised" some formatting turns on or off.
Look = Mapping[str, bool]


class Package:
    """Unpacks only the parts that are asked for: most of a file is pictures and fonts."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive, self.name = archive, name

    def parse(self, part: str) -> Any:
        from lxml import etree

        return etree.fromstring(self._read(part), etree.XMLParser(resolve_entities=False, huge_tree=True))

    def mentions(self, part: str, *words: bytes) -> bool:
        """Whether a part is there and may be worth parsing."""
        content = self._read(part) if part in self._archive.namelist() else b""
        return any(word in content for word in words)

    def _read(self, part: str) -> bytes:
        if self._archive.getinfo(part).file_size > MAX_UNPACKED_BYTES:
            raise TooLargeError(
                f"{self.name} unpacks to over the limit of {megabytes(MAX_UNPACKED_BYTES)}: split it."
            )
        return self._archive.read(part)


@contextlib.contextmanager
def open_package(content: bytes, name: str, kind: str) -> Iterator[Package]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            yield Package(archive, name)
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:  # damage surfaces from zip, zlib and XML code, in many types
        raise InputError(f"{name} is damaged, has a password or is not {kind} file.") from error


def inherited(styles: Mapping[str, tuple[str | None, Look]]) -> dict[str, Look]:
    """The whole look of each style, given its parent and what it sets itself."""
    looks: dict[str, Look] = {}
    for first in styles:
        chain: dict[str, Look] = {}
        name: str | None = first
        while name is not None and name in styles and name not in chain and name not in looks:
            chain[name], name = styles[name][1], styles[name][0]
        look = looks.get(name or "", {})
        for name, own in reversed(chain.items()):
            looks[name] = look = {**look, **own}
    return looks
