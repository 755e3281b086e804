"""The bytes of an input: a local file, an object in a bucket or a member of a zip, gzipped or not."""

import contextlib
import functools
import gzip
import hashlib
import io
import os
import posixpath
import sys
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, cast

from prosa.corpus.buckets import is_remote, open_bucket
from prosa.corpus.messages import first_line, megabytes
from prosa.errors import InputError

_GZIP_SIGNATURE = b"\x1f\x8b"
_GZIP_RATIO = 3  # of prose, roughly


def filesystem(location: str) -> tuple[Any, str]:
    """The PyArrow file system that holds a path or a URL, and the path within it."""
    from pyarrow import fs

    if is_remote(location):
        return open_bucket(location)
    return fs.LocalFileSystem(), os.path.abspath(location)


def changed_at(status: os.stat_result) -> int:
    """In nanoseconds. Programs restore a file's mtime after editing it, but cannot restore its ctime."""
    return max(status.st_mtime_ns, status.st_ctime_ns)


def format_suffix(name: str) -> str:
    """The suffix that gives a file's format: ".csv" for "Essays.CSV.gz"."""
    return posixpath.splitext(name.lower().removesuffix(".gz"))[1]


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file as it was when it was found. It holds nothing open, so it can be sent to a worker."""

    #: An absolute path or a URL; for a member of a zip, the zip's.
    location: str
    #: The path relative to the folder that was given, with forward slashes.
    name: str
    size: int
    #: In nanoseconds since the epoch.
    modified: int
    member: str | None = None
    #: The suffix of its format, when its name misleads.
    read_as: str | None = None

    @property
    def suffix(self) -> str:
        return self.read_as or format_suffix(self.name)

    @property
    def unpacked_size(self) -> int:
        """An estimate, when the file is gzipped."""
        return self.size * _GZIP_RATIO if self.name.lower().endswith(".gz") else self.size

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, unpacked. A failure while reading it is an `InputError` that names the file."""
        try:
            with self._open_stored() as stored:
                packed = stored.read(2) == _GZIP_SIGNATURE
                stored.seek(0)
                yield cast(IO[bytes], gzip.GzipFile(fileobj=stored)) if packed else stored
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
            raise InputError(f"{self.name} is damaged or cut short: {first_line(error)}.") from error
        except OSError as error:
            raise InputError(f"{self.name} cannot be read: {first_line(error)}.") from error

    def read(self, limit: int, remedy: str) -> bytes:
        """The whole content, unless it is over `limit` bytes."""
        if self.size > limit or len(content := b"".join(self._chunks(limit + 1))) > limit:
            raise TooLargeError(f"{self.name} is over the limit of {megabytes(limit)}: {remedy}.")
        return content

    def digest(self, length: int = sys.maxsize) -> str:
        """The SHA-256 of the content, or of its first `length` bytes, in hexadecimal."""
        state = hashlib.sha256()
        for chunk in self._chunks(length):
            state.update(chunk)
        return state.hexdigest()

    def _chunks(self, length: int) -> Iterator[bytes]:
        with self.open() as stream:
            while chunk := stream.read(min(length, 1 << 20)):
                length -= len(chunk)
                yield chunk

    def _open_stored(self) -> IO[bytes]:
        if self.member is None:
            return _open_location(self.location)
        try:
            return open_zip(self.location, self.modified).open(self.member)
        except (RuntimeError, KeyError, UnicodeDecodeError) as error:  # encrypted, gone or damaged
            raise InputError(f"{self.name} cannot be unpacked; unzip {self.location} first.") from error


class TooLargeError(InputError):
    """A file is past a stated limit."""


def _open_location(location: str) -> IO[bytes]:
    if not is_remote(location):
        return open(location, "rb")
    system, path = filesystem(location)
    return io.BufferedReader(system.open_input_file(path), 1 << 20)


@functools.lru_cache(maxsize=4)
def open_zip(location: str, modified: int) -> zipfile.ZipFile:
    """A zip, kept open: reading its directory again for each member would take quadratic time."""
    source = _open_location(location) if is_remote(location) else location
    try:
        # Names that do not declare their encoding are UTF-8 on macOS and Linux, and DOS's on Windows.
        return zipfile.ZipFile(source, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(source, metadata_encoding="cp850")
