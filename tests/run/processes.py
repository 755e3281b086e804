"""Starting programs in sessions of their own, so that a test sees and stops exactly what it started."""

import contextlib
import os
import socket
import subprocess
import sys
import time

import psutil

from tests.run.corpora import ROOT

#: Generous, for a loaded machine: nothing waits this long unless the test is about to fail.
PATIENCE = 300


def wait_until(condition, process=None):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process is None or process.poll() is None, f"exited with {process.returncode}"
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def members(process):
    """The living processes of the session that `process` leads, orphans included."""
    found = []
    for pid in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            if os.getsid(pid) == process.pid and is_alive(psutil.Process(pid)):
                found.append(psutil.Process(pid))
    return found


def kill_session(process):
    while living := members(process):
        for member in living:
            with contextlib.suppress(psutil.Error):
                member.kill()
        time.sleep(0.02)
    process.wait()


@contextlib.contextmanager
def started(module, arguments, environment=None, launcher=(), **settings):
    """`python -m module arguments`. In `environment`, None removes a variable."""
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    merged = {**os.environ, "PYTHONPATH": path, **(environment or {})}
    process = subprocess.Popen(
        [*launcher, sys.executable, "-m", module, *map(str, arguments)],
        env={name: value for name, value in merged.items() if value is not None},
        start_new_session=True,
        text=True,
        **settings,
    )
    try:
        yield process
    finally:
        kill_session(process)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
