"""A dataset's folder, on a disk or in a bucket. Files in it appear whole or not at all."""

import contextlib
import io
import os
import shutil
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from prosa.corpus import filesystem, replacing
from prosa.corpus.storage import changed_at, is_remote
from prosa.corpus.writers.destination import reporting_failure, upload


class Stamp(NamedTuple):
    size: int | None
    modified: int | None


@dataclass(frozen=True)
class Folder:
    #: An absolute path or a URL, without a final slash.
    location: str

    @classmethod
    def at(cls, given: str) -> "Folder":
        return cls(given.rstrip("/") if is_remote(given) else os.path.abspath(os.path.expanduser(given)))

    @property
    def is_remote(self) -> bool:
        return is_remote(self.location)

    def __truediv__(self, name: str) -> "Folder":
        return Folder(f"{self.location}/{name}")

    def _find(self, name: str = "") -> tuple[Any, str]:
        return filesystem(f"{self.location}/{name}")

    def make(self) -> None:
        if not self.is_remote:
            with reporting_failure(self.location):
                os.makedirs(self.location, exist_ok=True)

    def entries(self) -> dict[str, Stamp]:
        """What the folder holds, by name."""
        if self.is_remote:
            from pyarrow import fs

            system, path = self._find()
            listed = system.get_file_info(fs.FileSelector(path, allow_not_found=True))
            return {entry.base_name: Stamp(entry.size, entry.mtime_ns) for entry in listed}
        entries = {}
        with contextlib.suppress(FileNotFoundError), os.scandir(self.location) as scan:
            for entry in scan:
                with contextlib.suppress(FileNotFoundError):
                    status = entry.stat()
                    entries[entry.name] = Stamp(status.st_size, changed_at(status))
        return entries

    def has(self, name: str) -> bool:
        system, path = self._find(name)
        return system.get_file_info(path).is_file

    def read(self, name: str) -> bytes | None:
        """None if there is no such file."""
        system, path = self._find(name)
        try:
            if self.is_remote:
                return system.read(path)
            with system.open_input_stream(path) as stream:
                return stream.read()
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes | IO[bytes]) -> None:
        if self.is_remote:
            upload(f"{self.location}/{name}", from_start(content))
        else:
            with replacing(f"{self.location}/{name}", sweep=False) as file:
                shutil.copyfileobj(from_start(content), file, 1 << 20)

    def move(self, old: str, new: str) -> None:
        system, path = self._find(old)
        with reporting_failure(f"{self.location}/{new}"):
            system.move(path, self._find(new)[1])

    def delete(self, name: str) -> None:
        system, path = self._find(name)
        with reporting_failure(f"{self.location}/{name}"), contextlib.suppress(FileNotFoundError):
            system.delete_file(path)

    def sync(self) -> None:
        """Make the names in the folder survive a power cut."""
        if not self.is_remote and os.name == "posix":
            descriptor = os.open(self.location, os.O_RDONLY)
            try:
                with contextlib.suppress(OSError):  # Some network file systems do not offer it.
                    os.fsync(descriptor)
            finally:
                os.close(descriptor)


def from_start(content: bytes | IO[bytes]) -> IO[bytes]:
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    file.seek(0)
    return file
