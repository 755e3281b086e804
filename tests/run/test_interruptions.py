"""The real command, on threads and on its private Ray, stopped in the middle of its work."""

import contextlib
import ipaddress
import os
import resource
import signal
import subprocess

import psutil
import pytest

from prosa.errors import InputError, ProsaError
from tests.run.corpora import ARGUMENTS, essays, extract, manifest_of, parts_of, rows_of, summaries_of
from tests.run.processes import PATIENCE, free_port, members, started, wait_until

RAY = ("--executor", "ray", "--workers", 1)
THREADS = ("--executor", "threads", "--workers", 2)
#: What Prosa has to get right by itself, against settings that would lead Ray astray.
RAY_LEFT_ALONE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": None,
    "RAY_AUTH_TOKEN": None,
    "RAY_ADDRESS": "127.0.0.1:1",
}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    essays(6000).write_csv(path := tmp_path_factory.mktemp("in") / "essays.csv")
    return path


@pytest.fixture(scope="module")
def expected(table):
    return extract(table)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def running(table, out, *placement, shard_size=0.001, **settings):
    """By default with a part for each text, so that the run outlasts any test."""
    arguments = ["extract", table, "-o", f"{out}/", *ARGUMENTS, "--shard-size", shard_size, *placement]
    return started("prosa", arguments, RAY_LEFT_ALONE, stderr=subprocess.PIPE, **settings)


def staged(out):
    return list(out.glob("_staging/part-*"))


def assert_rerun_completes(table, out, expected):
    assert not parts_of(out) or rows_of(out)["id"].is_unique().all()
    extract(table, out, shard_size=1)
    assert rows_of(out).equals(expected)
    assert parts_of(out) == set(manifest_of(out)["parts"]) and not os.listdir(out / "_staging")


@pytest.mark.parametrize(
    "moment", [lambda out: (out / "_lock").exists(), staged, parts_of], ids=["locked", "staged", "committed"]
)
def test_a_killed_run_on_threads_is_completed_by_the_next(table, out, expected, moment):
    with running(table, out, *THREADS) as run:
        wait_until(lambda: moment(out), run)
        run.kill()
        assert run.wait() == -signal.SIGKILL
    assert all(summary["status"] == "running" for summary in summaries_of(out))
    assert_rerun_completes(table, out, expected)


def test_a_private_ray_keeps_to_loopback_and_dies_with_its_driver(table, out, expected):
    with running(table, out, *RAY) as run:
        wait_until(lambda: parts_of(out), run)
        with pytest.raises(ProsaError, match="another run"):
            extract(table, out)
        sockets, commands = [], []
        for process in members(run):
            with contextlib.suppress(psutil.NoSuchProcess):
                sockets += process.net_connections("inet")
                commands += process.cmdline()
        os.killpg(run.pid, signal.SIGKILL)
        wait_until(lambda: not members(run))
    assert sum(socket.status == psutil.CONN_LISTEN for socket in sockets) >= 4
    addresses = {ipaddress.ip_address(end.ip) for s in sockets for end in (s.laddr, s.raddr) if end}
    assert all((getattr(address, "ipv4_mapped", None) or address).is_loopback for address in addresses)
    # dashboard.py is what reports usage and looks for metadata services.
    assert any(word.endswith("/raylet") for word in commands)
    assert not any(word.endswith("dashboard.py") for word in commands)
    [folder] = {word.removeprefix("--temp_dir=") for word in commands if word.startswith("--temp_dir=")}
    assert not os.path.exists(folder)
    assert_rerun_completes(table, out, expected)


def signal_all(leader, number):
    """As systemd and Slurm do."""
    for process in members(psutil.Process(leader)):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)


@pytest.mark.parametrize(
    ("placement", "number", "send"),
    [
        (THREADS, signal.SIGTERM, os.kill),
        (THREADS, signal.SIGINT, os.killpg),
        (RAY, signal.SIGTERM, signal_all),
        (RAY, signal.SIGINT, os.killpg),
    ],
    ids=["threads-term", "threads-ctrl-c", "ray-term", "ray-ctrl-c"],
)
def test_a_signal_keeps_finished_parts_and_leaves_no_process(table, out, expected, placement, number, send):
    # A test run in the background ignores Ctrl-C, and so would its children.
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with running(table, out, *placement, preexec_fn=listen) as run:
        wait_until(lambda: parts_of(out), run)
        send(run.pid, number)
        said = run.communicate(timeout=PATIENCE)[1]
        assert said.endswith("Interrupted.\n") and "SIGTERM received" not in said
        assert run.returncode == 128 + number
        wait_until(lambda: not members(run))
    assert summaries_of(out)[-1]["status"] == "interrupted" and not manifest_of(out)["complete"]
    assert 0 < len(rows_of(out)) < len(expected)
    assert_rerun_completes(table, out, expected)


def test_a_private_ray_gives_the_table_of_threads(table, out, expected):
    with running(table, out, "--executor", "ray", "--workers", 2, shard_size=0.5) as run:
        assert "Warning" not in run.communicate(timeout=PATIENCE)[1] and run.returncode == 0
        wait_until(lambda: not members(run))
    assert rows_of(out).equals(expected) and summaries_of(out)[-1]["executor"] == "ray"


def test_a_disk_that_takes_no_more_is_one_clear_error(table, out, expected):
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))  # noqa: E731
    with running(table, out, *THREADS, shard_size=1, preexec_fn=limit) as run:
        [message] = run.communicate(timeout=PATIENCE)[1].splitlines()
    assert run.returncode == 1 and "could not be written" in message
    assert summaries_of(out)[-1]["status"] == "failed"
    assert_rerun_completes(table, out, expected)


def test_a_cluster_that_does_not_answer_is_reported_at_once():
    with pytest.raises(ProsaError, match="no Ray cluster answers"):
        extract(["A text."], address=f"127.0.0.1:{free_port()}")
    with pytest.raises(InputError, match="HOST:PORT"):
        extract(["A text."], address="head")
