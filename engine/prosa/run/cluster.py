"""Connecting to Ray: a private instance on this machine, or the user's cluster."""

import contextlib
import logging
import os
import secrets
import socket
import tempfile
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import ray
from ray._private import node, ray_constants, utils
from ray._raylet import AuthenticationTokenLoader

from prosa.errors import InputError, ProsaError
from prosa.run.cores import count_workers, thread_limits

_MEGABYTE = 1 << 20
_CONNECT_SECONDS = 10
#: Ray keeps Unix sockets under its folder, and their paths have about 100 bytes.
_LONGEST_TEMPORARY_FOLDER = 16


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
        stack.enter_context(patch.object(utils, "set_sigterm_handler", _skip))
        settings = _joining(address) if address else stack.enter_context(_private(count_workers(workers)))
        stack.callback(ray.shutdown, wait_for_processes=True)
        try:
            ray.init(**settings, logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:
            action = f"join the Ray cluster at {address}" if address else "start Ray"
            raise ProsaError(f"could not {action}: {error}") from error
        yield not address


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
def _private(workers: int) -> Iterator[dict[str, Any]]:
    """Settings for a Ray that only this process can reach, and that reaches nothing outside."""
    environment = {
        **thread_limits(1),
        # Without clusters, Ray binds every port to loopback.
        ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    short = os.name == "nt" or len(tempfile.gettempdir()) <= _LONGEST_TEMPORARY_FOLDER
    forget_token = AuthenticationTokenLoader.instance().reset_cache
    with (
        # Texts can spill here from the object store, so it is the user's alone and is removed afterwards.
        tempfile.TemporaryDirectory("", "prosa", None if short else "/tmp", True) as folder,
        patch.dict(os.environ, environment),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # The API server asks three clouds' metadata addresses where it is, even with the dashboard and usage
        # statistics off, and no setting stops it. The two monitors only slow the start.
        patch.multiple(node.Node, start_api_server=_skip, start_monitor=_skip, start_log_monitor=_skip),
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
