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
    return _lease(folder) if folder.is_remote else _lock_file(folder)


def _in_use(folder: Folder, by: str = "") -> ProsaError:
    return ProsaError(f"another run is writing {folder.location}/{by}: wait until it ends")


@contextlib.contextmanager
def _lock_file(folder: Folder) -> Iterator[Confirm]:
    """The operating system releases this lock when the process dies, however it does."""
    try:
        held = filelock.FileLock(f"{folder.location}/{LOCK}", blocking=False).acquire()
    except filelock.Timeout:
        raise _in_use(folder) from None
    with held:
        yield lambda: None


@contextlib.contextmanager
def _lease(folder: Folder) -> Iterator[Confirm]:
    """Buckets have no locks, and PyArrow no conditional writes: the holder keeps renewing an object."""
    holder = {"host": socket.gethostname(), "process": os.getpid(), "run": secrets.token_hex(16)}
    released = threading.Event()

    def write() -> None:
        folder.write(LOCK, json.dumps({**holder, "renewed": time.time()}).encode())

    def confirm() -> None:
        if _read_lease(folder).get("run") != holder["run"]:
            raise ProsaError(f"another run has taken over {folder.location}/: this one stops")

    def renew() -> None:
        while not released.wait(LEASE_SECONDS / 6):
            with contextlib.suppress(OSError, ProsaError):  # The next commit finds out.
                confirm()
                write()

    if (other := _read_lease(folder)) and _is_alive(other):
        raise _in_use(folder, f" from {other['host']} (a dead run's lease lasts {LEASE_SECONDS:.0f} s)")
    write()
    time.sleep(_SETTLE_SECONDS)
    confirm()
    renewer = threading.Thread(target=renew, name="prosa-lease", daemon=True)
    renewer.start()
    try:
        yield confirm
    finally:
        released.set()
        renewer.join()
        with contextlib.suppress(OSError, ProsaError):
            confirm()
            folder.delete(LOCK)


def _read_lease(folder: Folder) -> dict[str, Any]:
    return json.loads(folder.read(LOCK) or "{}")


def _is_alive(lease: dict[str, Any]) -> bool:
    if lease["host"] == socket.gethostname() and not psutil.pid_exists(lease["process"]):
        return False
    return time.time() - lease["renewed"] < LEASE_SECONDS
