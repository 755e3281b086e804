"""Getting a driver for a private Ray, for the user's cluster, or for the Ray that this program is using."""

import contextlib
import itertools
import os
import pickle
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent import futures
from concurrent.futures import Future
from functools import partial
from typing import IO, TYPE_CHECKING, Any, cast

from prosa.errors import InputError, ProsaError
from prosa.run.cores import count_workers, thread_limits

if TYPE_CHECKING:
    from prosa.run.ray.driver import Driver

_CONNECT_SECONDS = 10
#: Ray keeps Unix sockets under its folder, and their paths have about 100 bytes.
_LONGEST_TEMPORARY_FOLDER = 16


@contextlib.contextmanager
def connect(workers: int | None, address: str | None) -> Iterator[tuple["Driver", bool]]:
    """A driver for the length of the block, and whether its Ray may have other machines."""
    if (ray := sys.modules.get("ray")) and ray.is_initialized():
        from prosa.run.ray.driver import Driver

        if address not in (None, "auto", ray.get_runtime_context().gcs_address):
            raise InputError(
                f"this program is connected to a Ray other than {address}: leave out the address"
            )
        yield Driver(), True
    elif address:
        _check_answers(address)
        with _relay(f"join the Ray cluster at {address}", ["join", address], dict(os.environ)) as driver:
            yield driver, True
    else:
        is_short = os.name == "nt" or len(tempfile.gettempdir()) <= _LONGEST_TEMPORARY_FOLDER
        parent = None if is_short else "/tmp"
        # Texts can spill here from the object store, so it is the user's alone.
        with (
            tempfile.TemporaryDirectory(prefix="prosa", dir=parent, ignore_cleanup_errors=True) as folder,
            _relay("start Ray", ["private", str(count_workers(workers)), folder], _confining()) as driver,
        ):
            yield driver, False


def _check_answers(address: str) -> None:
    """Ray itself would keep trying a dead address for many minutes."""
    if address == "auto":
        return
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not (host and port.isdecimal() and int(port) < 1 << 16):
        raise InputError(f"--address takes HOST:PORT or auto, not '{address}'")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except OSError as error:
        raise ProsaError(f"no Ray cluster answers at {address}: {error.strerror or error}") from error


def _confining() -> dict[str, str]:
    """The environment of a private Ray."""
    # Settings that are meant for a cluster can name its Redis server, or a folder to copy.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("RAY_") or name.lower().startswith("ray_memory_")
    }
    return {
        **inherited,
        **thread_limits(1),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this binds every port to loopback.
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_worker_niceness": "0",  # By default, actors yield to every other program.
    }


@contextlib.contextmanager
def _relay(action: str, arguments: list[str], environment: dict[str, str]) -> Iterator["Driver"]:
    """Run the program `relay`. It ends when its input closes, which even SIGKILL of this process does."""
    environment |= {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # Under `uv run`, Ray would copy the current folder.
        "RAY_ENABLE_AUTO_CONNECT": "0",  # A late request would start a Ray with none of these settings.
    }
    command = [sys.executable, "-P", "-m", "prosa.run.ray.relay", *arguments]
    with tempfile.TemporaryFile() as log:
        # In a group of its own, the relay outlives a SIGKILL of the command's group, and can clear up.
        group = 0 if os.name == "posix" else None
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=environment,
            process_group=group,
        )
        relay = _Relay(process, log, action)
        try:
            relay.count_cpus()
            yield cast("Driver", relay)
        finally:
            if not relay.has_answered:
                _kill(process)  # It reads no input while Ray starts, which can take long.
            relay.close()
            if process.wait():
                _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    """End a relay and whatever it has started."""
    process.kill()
    if os.name == "posix":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)


class _Relay:
    """Stands in for the `Driver` in the relay. Any number of threads can wait for answers at once."""

    def __init__(self, process: Any, log: IO[bytes], action: str) -> None:
        self.has_answered = False
        self._action = action
        self._requests = process.stdin
        self._writing = threading.Lock()
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Any]] = {}
        self._last_words: Future[str] = Future()
        threading.Thread(target=self._listen, args=(process.stdout, log), daemon=True).start()

    def __getattr__(self, method: str) -> Any:
        return partial(self._ask, method)

    def close(self) -> None:
        with self._writing, contextlib.suppress(OSError):
            self._requests.close()
        self._last_words.result()

    def _ask(self, method: str, *arguments: Any) -> Any:
        answer: Future[Any] = Future()
        self._waiting[number := next(self._numbers)] = answer
        with self._writing, contextlib.suppress(OSError, ValueError):  # The relay has ended.
            pickle.dump((number, method, arguments), self._requests)
            self._requests.flush()
        futures.wait([answer, self._last_words], return_when=futures.FIRST_COMPLETED)
        if not answer.done():
            if self.has_answered:
                raise ProsaError("the connection to Ray was lost: Ray has stopped here or on its head node")
            raise ProsaError(f"could not {self._action}: {self._last_words.result()}")
        self.has_answered = True
        return answer.result()

    def _listen(self, answers: IO[bytes], log: IO[bytes]) -> None:
        with answers, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._deliver(*pickle.load(answers))
        log.seek(0)
        lines = log.read().decode(errors="replace").strip().splitlines()
        self._last_words.set_result(lines[-1][:500] if lines else "its process was killed")

    def _deliver(self, number: int, value: Any, failure: Exception | None) -> None:
        answer = self._waiting.pop(number)
        if failure:
            answer.set_exception(failure)
        else:
            answer.set_result(value)
