"""While a first run compiles its kernels, the user is told why it waits, and idle cores help."""

import contextlib
import itertools
import logging
import os
import subprocess
import sys
import time
from typing import Any

from prosa.limits import memory_limit
from prosa.options.declare import running_call
from prosa.run.cores import available_cores, thread_limits
from prosa_kernels import cache, usual
from prosa_kernels.jit import Kernel

_SECONDS_BETWEEN_NOTICES = 5.0
#: With more, the run would still wait as long for the slowest kernel.
_MOST_ASSISTANTS = 7
_BYTES_OF_RUN, _BYTES_OF_ASSISTANT = 1e9, 400e6
_ASSIST = "from prosa_kernels.usual import assist; assist()"


class CompileNotice:
    """Explains the wait of a first run."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._said_at = 0.0

    def __call__(self, kernel: Kernel, _: Any) -> None:
        number, now = next(self._numbers), time.monotonic()
        if number == 1:
            message = "Compiling kernels for this machine. This happens once and takes up to half a minute."
        elif now - self._said_at >= _SECONDS_BETWEEN_NOTICES:
            message = f"Still compiling: {number - 1} kernels done, now {kernel.cache.kernel}"
        else:
            return
        self._said_at = now
        # As a warning it also reaches Python programs that have not set up logging.
        logging.getLogger("prosa").warning(message, extra={"notice": True})


def count_assistants(workers: int | None) -> int:
    # Ray, joblib and job schedulers set this variable to a task's share of the cores.
    share = os.environ.get("OMP_NUM_THREADS", "")
    cores = min(available_cores(), workers or (int(share) if share.isdecimal() else available_cores()))
    room = (memory_limit() - _BYTES_OF_RUN) / _BYTES_OF_ASSISTANT
    return max(0, int(min(cores - 1, room, _MOST_ASSISTANTS)))


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()


class Assistants:
    """Starts processes that compile the usual kernels. They last no longer than the public call."""

    def __init__(self) -> None:
        self._assisted: Any = None

    def __call__(self, kernel: Kernel, signature: tuple[Any, ...]) -> None:
        call = running_call.get()
        # In a frozen application, sys.executable is the application itself.
        if call is None or call is self._assisted or not sys.executable or getattr(sys, "frozen", False):
            return
        count = count_assistants(getattr(call.options, "workers", 1))
        if not count or not cache.is_writable() or usual.entry(kernel, signature) not in usual.entries():
            return
        self._assisted = call
        # Of several runs that start together, one brings assistants for all.
        if not call.cleanup.enter_context(cache.claim("assistants")):
            return
        path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path if folder)
        for _ in range(count):
            with contextlib.suppress(OSError):  # The run compiles whatever they do not.
                process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _ASSIST],
                    env=os.environ | thread_limits(1) | {"PYTHONPATH": path},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                call.cleanup.callback(_stop, process)
