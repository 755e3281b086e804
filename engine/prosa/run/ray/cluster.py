"""Connecting to Ray: a private instance on this machine, or the user's cluster."""

import contextlib
import logging
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

import psutil
import ray
from ray._private import node, ray_constants, utils, worker
from ray._private.authentication.authentication_token_setup import AuthenticationTokenLoader

from prosa.errors import InputError, ProsaError
from prosa.run.cores import count_workers, thread_limits
from prosa.run.ray import janitor

_MEGABYTE = 1 << 20
_CONNECT_SECONDS = 10
#: Ray keeps Unix sockets under its folder, and their paths have about 100 bytes.
_LONGEST_TEMPORARY_FOLDER = 16
_KILL_ALL = node.Node.kill_all_processes


@contextlib.contextmanager
def connect(workers: int | None, address: str | None) -> Iterator[bool]:
    """Be connected to Ray for the length of the block. Gives whether it is a private instance."""
    if ray.is_initialized():
        if address not in (None, "auto", ray.get_runtime_context().gcs_address):
            raise InputError(
                f"this program is connected to a Ray other than {address}: leave out the address"
            )
        yield False
        return
    with contextlib.ExitStack() as stack:
        # Under `uv run`, Ray would copy the current folder, essays and all, to every worker.
        stack.enter_context(patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False))
        # Ray would report each lost worker on stdout, among the rows.
        stack.enter_context(patch.object(worker, "print_to_stdstream", _skip))
        # Ray's handlers would answer SIGTERM with a stack trace, and abort the tidying after three seconds.
        stack.enter_context(patch.object(utils, "set_sigterm_handler", _skip))
        stack.enter_context(patch.object(ray_constants, "RAY_DISABLE_FAILURE_SIGNAL_HANDLER", True))
        if address:
            _initialise(stack, f"join the Ray cluster at {address}", _joining(address))
        else:
            folder, watch = stack.enter_context(_janitor())
            settings = stack.enter_context(_private(count_workers(workers), folder))
            with _children_deaf_to_sigterm():
                _initialise(stack, "start Ray", settings)
            assert worker._global_node is not None
            [raylet] = worker._global_node.all_processes[ray_constants.PROCESS_TYPE_RAYLET]
            watch(psutil.Process(raylet.process.pid).children())
        yield not address


def _initialise(stack: contextlib.ExitStack, action: str, settings: dict[str, Any]) -> None:
    stack.callback(ray.shutdown, wait_for_processes=True)
    try:
        ray.init(**settings, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:
        raise ProsaError(f"could not {action}: {error}") from error


@contextlib.contextmanager
def _children_deaf_to_sigterm() -> Iterator[None]:
    """Schedulers signal every process of a job, and a Ray that stops first ends its driver untidied."""
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _kill_at_once(ray_node: Any, **options: Any) -> None:
    _KILL_ALL(ray_node, **options | {"allow_graceful": False})


def _skip(*arguments: Any, **options: Any) -> None:
    pass


def _joining(address: str) -> dict[str, Any]:
    if address != "auto":
        host, _, port = address.removeprefix("ray://").rpartition(":")
        if not (host and port.isdecimal() and int(port) < 1 << 16):
            raise InputError(f"--address takes HOST:PORT or auto, not '{address}'")
        try:  # Ray itself would keep trying for many minutes.
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        except OSError as error:
            raise ProsaError(f"no Ray cluster answers at {address}: {error.strerror or error}") from error
    return {"address": address}


@contextlib.contextmanager
def _janitor() -> Iterator[tuple[str, Callable[[list[psutil.Process]], None]]]:
    """A folder for Ray, and a way to name its processes. Neither outlasts the block or this process."""
    is_short = os.name == "nt" or len(tempfile.gettempdir()) <= _LONGEST_TEMPORARY_FOLDER
    # Texts can spill here from the object store, so it is the user's alone.
    folder = tempfile.mkdtemp(prefix="prosa", dir=None if is_short else "/tmp")
    command = [sys.executable, "-P", janitor.__file__, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as cleaner:
        yield folder, lambda found: print(*(p.pid for p in found), sep="\n", file=cleaner.stdin, flush=True)


@contextlib.contextmanager
def _private(workers: int, folder: str) -> Iterator[dict[str, Any]]:
    """Settings for a Ray that only this process can reach, and that reaches nothing outside."""
    environment = {
        **thread_limits(1),
        # Without clusters, Ray binds every port to loopback.
        ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_worker_niceness": "0",  # like threads; by default actors yield to any other program
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    forget_token = AuthenticationTokenLoader.instance().reset_cache
    with (
        patch.dict(os.environ, environment),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # The API server contacts three clouds' metadata addresses and the statistics server, even with the
        # dashboard and statistics off. The two monitors only slow the start.
        patch.multiple(node.Node, start_api_server=_skip, start_monitor=_skip, start_log_monitor=_skip),
        patch.object(node.Node, "kill_all_processes", _kill_at_once),  # They would not hear SIGTERM.
    ):
        forget_token()
        try:
            yield {
                "address": "local",
                "num_cpus": workers,
                "num_gpus": 0,
                "resources": {"TPU": 0},  # Ray would ask the metadata service about a TPU that it found.
                "include_dashboard": False,
                "object_store_memory": (96 + 32 * workers) * _MEGABYTE,
                "_temp_dir": folder,
            }
        finally:
            forget_token()
