"""From the paths, folders, globs, zips and URLs that a user names to the files to read."""

import atexit
import errno
import glob
import itertools
import os
import posixpath
import re
import shutil
import stat
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO

from prosa.corpus.documents import DOCUMENT_READERS
from prosa.corpus.folders import CLUTTER, FORMATS, choose_files
from prosa.corpus.messages import first_line, listing, megabytes
from prosa.corpus.options import ReadOptions
from prosa.corpus.quarantine import Quarantine, catching
from prosa.corpus.scratch import scratch_folder
from prosa.corpus.storage import InputFile, changed_at, filesystem, is_remote, open_zip
from prosa.corpus.tables.formats import TABLE_READERS, suffix_of_content
from prosa.errors import InputError

MAX_ZIP_MEMBERS = 1_000_000
MAX_ZIP_BYTES = 20_000_000_000
STDIN = "stdin"

_WILDCARD = re.compile(r"[*?[]")
#: Without one of these, brackets are more likely part of a name, as in "essays [final].csv".
_SURE_WILDCARD = re.compile(r"[*?]|\[.-.\]")
#: What macOS leaves in place of a file that it has moved off the disk.
_IN_ICLOUD = re.compile(r"\.(.+)\.icloud")


#: Where bad files are noted, or None if they are an error.
_Causes = dict[InputFile, str] | None


class Paths(tuple[str | os.PathLike[str], ...]):
    """Locations of inputs. A plain list of strings would be taken for the texts themselves."""


def find_files(
    locations: Sequence[str],
    labels: InputFile | None,
    options: ReadOptions,
    quarantine: Quarantine | None = None,
) -> list[InputFile]:
    """The files to read, each once: inputs in the order given, a folder's files in natural order."""
    if not locations:
        raise InputError("No input was given.")
    found = [_expand(location, labels, options, quarantine) for location in locations]
    if quarantine:
        for location, (root, members) in zip(locations, found, strict=True):
            quarantine.given[location] = root
            quarantine.empty += [] if members else [location]
    roots = [root for root, _ in found if root]
    levels = zip(*(root.split("/") for root in roots), strict=False)
    base = "/".join(level[0] for level in itertools.takewhile(lambda level: len(set(level)) == 1, levels))
    files: dict[tuple[str, str | None], InputFile] = {}
    for root, members in found:
        prefix = root[len(base) :].lstrip("/")
        for file in members:
            named = replace(file, name=f"{prefix}/{file.name}") if prefix else file
            files.setdefault((file.location, file.member), named)
    return list(files.values())


def find_file(location: str | os.PathLike[str]) -> InputFile:
    """One file, whatever its format."""
    location = os.path.expanduser(location)
    if location == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError('"-" reads standard input, but nothing is piped to it.')
        return _spool(sys.stdin.buffer)
    try:
        if is_remote(location):
            system, path = filesystem(location)
            info = system.get_file_info(path)
            if not info.is_file:
                raise FileNotFoundError
            return InputFile(location, info.base_name, info.size, info.mtime_ns or 0)
        status = os.stat(location)
        if stat.S_ISDIR(status.st_mode):
            raise InputError(f"{location} is a folder, and a file is needed.")
        if not stat.S_ISREG(status.st_mode):
            with open(location, "rb") as pipe:
                return _spool(pipe)
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        if isinstance(error, FileNotFoundError | ValueError) or error.errno == errno.ENAMETOOLONG:
            raise _not_found(location) from None
        raise InputError(f"{location} cannot be read: {first_line(error)}.") from None
    return _local_file(os.path.abspath(location), os.path.basename(location), status)


def _local_file(path: str, name: str, status: os.stat_result) -> InputFile:
    return InputFile(path, _printable(name), status.st_size, changed_at(status))


def is_spooled(file: InputFile) -> bool:
    """Whether the file is a temporary copy of a pipe, which no other machine and no later run can read."""
    return os.path.basename(file.location).startswith(f"prosa-{STDIN}-")


def _not_found(location: str) -> InputError:
    if len(location.split()) > 4 and not re.search(r"\.\w+$|/\S*$", location):
        return InputError(f"{listing([location])} is no file or folder. To analyse a text, put it in a list.")
    return InputError(f"{' '.join(location.split())[:300]}: no such file or folder.")


def _spool(pipe: IO[bytes]) -> InputFile:
    """Copy a pipe to a private file, since finding its columns and language takes more than one pass."""
    try:
        folder = scratch_folder()
        atexit.register(folder.cleanup)
        with tempfile.NamedTemporaryFile(prefix=f"prosa-{STDIN}-", dir=folder.name, delete=False) as copy:
            shutil.copyfileobj(pipe, copy)
    except OSError as error:
        raise InputError(f"Standard input cannot be copied to TMPDIR: {first_line(error)}.") from None
    file = replace(find_file(copy.name), name=STDIN)
    return replace(file, name=STDIN + suffix_of_content(file))


def _expand(
    given: str, labels: InputFile | None, options: ReadOptions, quarantine: Quarantine | None
) -> tuple[str, list[InputFile]]:
    """The folder that names are relative to, and the files of one input."""
    location, causes = os.path.expanduser(given), quarantine.causes if quarantine else None
    try:
        if (
            listed := _list_remote(location, quarantine)
            if is_remote(location)
            else _list_local(location, causes)
        ):
            root, files = listed
        else:
            file = find_file(location)
            root = file.location.replace(os.sep, "/")
            if file.suffix != ".zip":
                if file.suffix not in TABLE_READERS and file.suffix not in DOCUMENT_READERS:
                    raise InputError(f"{location} is in a format that cannot be read. {FORMATS}.")
                return "" if is_spooled(file) else posixpath.dirname(root), [file]
            root, files = "" if is_spooled(file) else root, []
            with catching(causes, file):
                files = _unzip(file, "")
        return root, choose_files(location, _unpacked(files, labels, causes), options, bool(quarantine))
    except OSError as error:
        raise InputError(f"{error.filename or location} cannot be read: {first_line(error)}.") from None


def _list_local(location: str, causes: _Causes) -> tuple[str, Iterable[InputFile]] | None:
    if os.path.isdir(location):
        root = os.path.abspath(location)
        return root.replace(os.sep, "/"), _walk(root, "", set(), causes)
    wildcard = _WILDCARD.search(location)
    if not wildcard or os.path.exists(location):
        return None
    root = os.path.abspath(os.path.dirname(location[: wildcard.start()]))
    files: list[InputFile] = []
    visited: set[str] = set()
    for path in glob.iglob(location, recursive=True):
        name = os.path.relpath(path, root).replace(os.sep, "/")
        if not os.path.isdir(path):
            with catching(causes, _unseen(os.path.abspath(path), name)):
                files.append(replace(find_file(path), name=_printable(name)))
        elif "**" not in location:  # Such a pattern has matched the folder's files too.
            with catching(causes, _unseen(os.path.abspath(path), name)):
                files.extend(_walk(os.path.abspath(path), f"{name}/", visited, causes))
    if not files:
        if causes is None or not os.path.isdir(root) or not _SURE_WILDCARD.search(location):
            raise _not_found(location)
        os.scandir(root).close()  # A pattern also matches nothing in a folder that may not be read.
    return root.replace(os.sep, "/"), files


def _unseen(path: str, name: str) -> InputFile:
    """A file or folder that is listed, but cannot be looked at."""
    return InputFile(path, _printable(name), 0, 0)


def _walk(folder: str, prefix: str, visited: set[str], causes: _Causes) -> Iterator[InputFile]:
    real = os.path.realpath(folder)
    if real in visited:  # A link leads back to a folder above.
        return
    visited.add(real)
    with os.scandir(folder) as scan:
        for entry in scan:
            if absent := _IN_ICLOUD.fullmatch(entry.name):  # It keeps its row, as a failure.
                yield _unseen(os.path.join(folder, absent[1]), prefix + absent[1])
            if entry.name.startswith("."):
                continue
            name = prefix + entry.name
            try:
                if entry.is_dir():
                    yield from _walk(entry.path, f"{name}/", visited, causes)
                elif entry.is_file():
                    yield _local_file(entry.path, name, entry.stat())
                elif not os.path.exists(entry.path):  # A broken link keeps its row, as a failure.
                    yield _unseen(entry.path, name)
            except OSError as error:
                if causes is None:
                    raise
                # An upload's temporary file can be renamed at this moment, and every disk has a lost+found.
                if not isinstance(error, FileNotFoundError) and entry.name != "lost+found":
                    with catching(causes, _unseen(entry.path, name)):
                        raise


def _printable(name: str) -> str:
    """A file name without the bytes that the system could not decode, which no table can hold."""
    return name if name.isascii() else name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _list_remote(location: str, quarantine: Quarantine | None) -> tuple[str, Iterable[InputFile]] | None:
    from pyarrow import fs

    system, path = filesystem(location)
    wildcard = _WILDCARD.search(path)
    if system.get_file_info(path).is_file:
        return None
    folder = posixpath.dirname(path[: wildcard.start()]) if wildcard else path
    files = [
        InputFile(system.url(info.path), info.path[len(folder) + 1 :], info.size, info.mtime_ns or 0)
        for info in system.get_file_info(fs.FileSelector(folder, recursive=True, allow_not_found=True))
        if info.is_file and (not wildcard or _matches(info.path.split("/"), path.split("/")))
    ]
    if not files and not quarantine:
        raise _not_found(location)
    if not files and quarantine and system.get_file_info(folder).type != fs.FileType.Directory:
        quarantine.absent.append(location)
    return system.url(folder), files


def _matches(parts: list[str], pattern: list[str]) -> bool:
    from fnmatch import fnmatchcase

    if not parts or not pattern:
        return not pattern
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or _matches(parts[1:], pattern)
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _unzip(archive: InputFile, prefix: str) -> list[InputFile]:
    try:
        members = open_zip(archive.location, archive.modified).infolist()
    except zipfile.BadZipFile:
        raise InputError(f"{archive.name} is damaged or not a zip.") from None
    if len(members) > MAX_ZIP_MEMBERS or sum(member.file_size for member in members) > MAX_ZIP_BYTES:
        raise InputError(
            f"{archive.name} is over the limit of {MAX_ZIP_MEMBERS:,} files and {megabytes(MAX_ZIP_BYTES)}: "
            "unzip it and give the folder."
        )
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{archive.name} has a password: unzip it and give the folder.")
    files = [
        InputFile(
            archive.location,
            prefix + member.filename.replace("\\", "/").removeprefix("./"),
            member.file_size,
            archive.modified,
            member.filename,
        )
        for member in members
        if not member.is_dir()
    ]
    if len({file.member for file in files}) < len(files):
        raise InputError(f"{archive.name} holds two files of one name: unzip it, keeping both.")
    return files


def _unpacked(found: Iterable[InputFile], labels: InputFile | None, causes: _Causes) -> list[InputFile]:
    """A folder's files with those of its zips, and without the table of labels."""
    files: list[InputFile] = []
    for file in found:
        if file.suffix == ".zip" and file.member is None and not CLUTTER.search(file.name):
            with catching(causes, file):
                files.extend(_unzip(file, f"{file.name}/"))
        elif labels is None or file.location != labels.location:
            files.append(file)
    return files
