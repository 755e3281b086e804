"""A Ray that only one program can reach, that reaches nothing outside, and that leaves nothing behind."""

import contextlib
import ipaddress
import logging
import shutil
from collections.abc import Iterator

import psutil
import ray

from prosa.errors import ProsaError

_MEGABYTE = 1 << 20
#: Earlier releases have no tokens.
_OLDEST = (2, 52)


@contextlib.contextmanager
def private_ray(workers: int, folder: str) -> Iterator[None]:
    """Run Ray in `folder`. This is for the relay, whose environment has the rest of the settings."""
    try:
        _require(tuple(map(int, ray.__version__.split(".")[:2])) >= _OLDEST, "it has no tokens")
        _require(_is_loopback(ray.util.get_node_ip_address()), "it would listen on the network")
        leave_out_api_server()
        ray.init(
            "local",
            num_cpus=workers,
            num_gpus=0,
            resources={"TPU": 0},  # Ray would ask the metadata service about a TPU that it found.
            include_dashboard=False,
            log_to_driver=False,
            logging_level=logging.ERROR,
            object_store_memory=(96 + 32 * workers) * _MEGABYTE,
            _temp_dir=folder,
        )
        _check_confined()
        yield
    finally:
        _clear_away(folder)


def leave_out_api_server() -> None:
    """Keep Ray from starting its API server. This is Prosa's only use of Ray's internals.

    That server asks three clouds' metadata addresses where it is, even with the dashboard and statistics off,
    and no setting leaves it out. The two monitors go with it, because they only slow the start.
    """
    try:
        from ray._private.node import Node

        is_known = "start_api_server" in Node.start_head_processes.__code__.co_names
    except (ImportError, AttributeError):
        is_known = False
    _require(is_known, "its API server cannot be left out")
    for name in ("start_api_server", "start_monitor", "start_log_monitor"):
        setattr(Node, name, lambda *arguments, **options: None)


def _check_confined() -> None:
    """Look at what did start, before any text reaches it."""
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            _require(not any(word.endswith("dashboard.py") for word in process.cmdline()), "it calls out")
            for socket in process.net_connections("tcp"):
                if socket.status == psutil.CONN_LISTEN:
                    _require(_is_loopback(socket.laddr.ip), f"it listens on {socket.laddr.ip}")


def _is_loopback(host: str) -> bool:
    return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ProsaError(f"Ray {ray.__version__} cannot be kept private, as {fault}: use --executor threads")


def _clear_away(folder: str) -> None:
    """Ray's own shutdown would leave its agents for a minute, and its folder for good."""
    # Suspended processes cannot start others or write. They die last, as that can end this process too.
    suspended: set[psutil.Process] = set()
    while running := set(psutil.Process().children(recursive=True)) - suspended:
        for process in running:
            with contextlib.suppress(psutil.Error):
                process.suspend()
        suspended |= running
    shutil.rmtree(folder, ignore_errors=True)
    for process in suspended:
        with contextlib.suppress(psutil.Error):
            process.kill()
