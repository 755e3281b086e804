"""One run at a time in a dataset."""

import contextlib
import json
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import filelock
import psutil

from prosa.errors import ProsaError
from prosa.run.store.folder import Folder

LOCK = "_lock"
#: A lease that has not been renewed for so long belongs to a dead run.
LEASE_SECONDS = 60.0
#: Two runs that write the lease at the same moment see which of them wrote last after this pause.
_SETTLE_SECONDS = 1.0

#: Raises unless this run still holds the lock.
Confirm = Callable[[], None]


def lock(folder: Folder) -> AbstractContextManager[Confirm]:
    return _Lease(folder).held() if folder.is_remote else _lock_file(folder)


def _in_use(folder: Folder, by: str = "") -> ProsaError:
    return ProsaError(f"another run is writing {folder.location}/{by}: wait until it ends")


@contextlib.contextmanager
def _lock_file(folder: Folder) -> Iterator[Confirm]:
    """The operating system releases this lock when the process dies, however it does."""
    file = filelock.FileLock(f"{folder.location}/{LOCK}", blocking=False)
    try:
        file.acquire()
    except filelock.Timeout:
        raise _in_use(folder) from None
    try:
        yield lambda: None
    finally:
        file.release()


class _Lease:
    """S3 has no locks, and PyArrow no conditional writes: the holder keeps renewing an object."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._holder = {"host": socket.gethostname(), "process": os.getpid(), "run": secrets.token_hex(16)}

    @contextlib.contextmanager
    def held(self) -> Iterator[Confirm]:
        if (other := self._read()) and _is_alive(other):
            raise _in_use(
                self._folder, f" from {other['host']} (a dead run's lease lasts {LEASE_SECONDS:.0f} s)"
            )
        self._write()
        time.sleep(_SETTLE_SECONDS)
        self._confirm()
        released = threading.Event()
        renewer = threading.Thread(target=self._renew, args=(released,), name="prosa-lease", daemon=True)
        renewer.start()
        try:
            yield self._confirm
        finally:
            released.set()
            renewer.join()
            with contextlib.suppress(OSError, ProsaError):
                self._confirm()
                self._folder.delete(LOCK)

    def _read(self) -> dict[str, Any] | None:
        return json.loads(self._folder.read(LOCK) or "null")

    def _write(self) -> None:
        self._folder.write(LOCK, json.dumps({**self._holder, "renewed": time.time()}).encode())

    def _confirm(self) -> None:
        if (self._read() or {}).get("run") != self._holder["run"]:
            raise ProsaError(f"another run has taken over {self._folder.location}/: this one stops")

    def _renew(self, released: threading.Event) -> None:
        while not released.wait(LEASE_SECONDS / 6):
            with contextlib.suppress(OSError, ProsaError):  # The next commit finds out.
                self._confirm()
                self._write()


def _is_alive(lease: dict[str, Any]) -> bool:
    if lease["host"] == socket.gethostname() and not psutil.pid_exists(lease["process"]):
        return False
    return time.time() - lease["renewed"] < LEASE_SECONDS
