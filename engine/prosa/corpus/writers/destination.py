"""Where output goes: a file appears whole or not at all, and never in place of an input."""

import contextlib
import os
import re
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

from prosa.corpus.buckets import is_remote, open_bucket
from prosa.corpus.messages import first_line
from prosa.errors import InputError, ProsaError
from prosa.options import Location

if sys.platform != "win32":
    import fcntl

#: A pattern for what `draft_name` adds.
DRAFT_ENDING = r"[0-9a-f]{8}\.tmp"


def check_output(path: Location, inputs: Iterable[Location] = ()) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    shown = os.fspath(path)
    if is_remote(shown):
        _check_object(shown, inputs)
        return
    target = os.path.realpath(os.path.expanduser(path))
    folder = os.path.dirname(target)
    if os.path.isdir(target):
        raise InputError(f"{shown} is a folder: name a file to write.")
    if not os.path.isdir(folder):
        raise InputError(f"{shown} cannot be written: there is no folder {folder}.")
    if os.path.exists(target):
        existing = os.stat(target)
        for location in inputs:
            with contextlib.suppress(OSError):
                if os.path.samestat(existing, os.stat(os.path.expanduser(location))):
                    raise InputError(f"{shown} is an input, and would be overwritten: choose another name.")
        if not os.access(target, os.W_OK):
            raise InputError(f"{shown} is read-only.")
    if not _is_stream(target) and not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{shown} cannot be written: no permission to write in {folder}.")


def _check_object(url: str, inputs: Iterable[Location]) -> None:
    if url in inputs:  # A URL is always a string.
        raise InputError(f"{url} is an input, and would be overwritten: choose another name.")
    with reporting_failure(url):
        bucket, path = open_bucket(url)
        if url.endswith("/") or "/" not in path or bucket.get_file_info(path).type.name == "Directory":
            raise InputError(f"{url} is a folder: name a file to write.")
        # Only a write shows that the bucket exists and may be written.
        bucket.open_output_stream(probe := _draft_beside(path)).close()
        bucket.delete_file(probe)


def _draft_beside(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return draft_name(f"{folder}/.{name}.")


def upload(url: str, content: IO[bytes]) -> None:
    """PyArrow completes an upload that is interrupted, so it cannot go straight to its name."""
    with reporting_failure(url):
        bucket, path = open_bucket(url)
        draft = _draft_beside(path)
        try:
            with bucket.open_output_stream(draft) as stream:
                shutil.copyfileobj(content, stream, 1 << 23)
            bucket.move(draft, path)
        except BaseException:
            with contextlib.suppress(OSError):
                bucket.delete_file(draft)
            raise


def _is_stream(path: str) -> bool:
    return os.path.exists(path) and not stat.S_ISREG(os.stat(path).st_mode)


@contextlib.contextmanager
def replacing(path: Location, inputs: Iterable[Location] = (), sweep: bool = True) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` when the block succeeds. Otherwise `path` is left as it was.

    With `sweep`, the drafts of it that killed runs have left are removed first.
    """
    check_output(path, inputs)
    if is_remote(url := os.fspath(path)):
        with reporting_failure(url), tempfile.TemporaryFile() as whole:  # Some formats go back in their file.
            yield whole
            whole.seek(0)
            upload(url, whole)
        return
    target = os.path.expanduser(path)
    if _is_stream(target):  # A rename would destroy a pipe or a device.
        with reporting_failure(path), open(target, "wb") as stream:
            yield stream
        return
    target = os.path.realpath(target)
    folder, name = os.path.split(target)
    if sweep:
        _remove_dead_drafts(folder, f".{name[:50]}.")
    with reporting_failure(path), _draft(os.path.join(folder, f".{name[:50]}.")) as draft:
        with open(draft, "wb") as file:
            if os.path.exists(target):  # Scores that were private stay so.
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)


def draft_name(prefix: str) -> str:
    return f"{prefix}{secrets.token_hex(4)}.tmp"


@contextlib.contextmanager
def _draft(prefix: str) -> Iterator[str]:
    """The path of a new file, which is locked for as long as its run lives."""
    path = draft_name(prefix)
    with open(path, "xb") as holder:
        try:
            if sys.platform == "win32":  # Windows neither renames nor removes an open file.
                holder.close()
            else:
                with contextlib.suppress(OSError):  # Without locks, no run removes a draft.
                    fcntl.flock(holder, fcntl.LOCK_EX)
            if os.path.exists(path):
                yield path
                return
        finally:
            with contextlib.suppress(OSError):
                os.unlink(path)
    with _draft(prefix) as path:  # Another run removed the first before it was locked.
        yield path


def _remove_dead_drafts(folder: str, prefix: str) -> None:
    is_draft = re.compile(re.escape(prefix) + DRAFT_ENDING).fullmatch
    with contextlib.suppress(OSError):
        for name in filter(is_draft, os.listdir(folder)):
            path = os.path.join(folder, name)
            with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
                if sys.platform != "win32":
                    fcntl.flock(stack.enter_context(open(path, "r+b")), fcntl.LOCK_EX | fcntl.LOCK_NB)
                os.unlink(path)


@contextlib.contextmanager
def reporting_failure(path: Location) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # This follows `| head`, and is no failure.
        raise
    except OSError as error:
        raise ProsaError(f"{os.fspath(path)} could not be written: {first_line(error)}.") from error
