"""What a private Ray promises, on any release of Ray. Signals are in test_interruptions."""

import json
import os
import subprocess
import sys

import psutil
import pytest
import ray
from ray._private.node import Node

from prosa.errors import ProsaError
from prosa.run.ray import cluster, private
from prosa.run.ray.actors import open_actors
from tests.run.processes import PATIENCE, is_alive, members, started, wait_until
from tests.run.user_program import look_around

#: Run by every Python process. It notes and stops each attempt to reach another machine.
WATCHER = """
import sys

def watch(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "localhost", "127.0.0.1", "::1"):
        with open(__file__ + ".log", "a") as log:
            print(host, file=log)
        raise OSError("this test stays on loopback")

sys.addaudithook(watch)
with open(__file__ + ".programs", "a") as log:
    print(*sys.orig_argv, file=log)
"""


def test_a_program_that_imported_ray_first_gets_a_private_one_and_is_left_alone(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    # Ray knows `uv run` by an ancestor's command line, which a shell can imitate.
    (tmp_path / "run").write_text('"$@"; exit $?')
    environment = {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": None,
        "RAY_AUTH_MODE": "disabled",
        "RAY_ADDRESS": "127.0.0.1:1",
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with started(
        "tests.run.user_program", [], environment, ["uv", "run"], executable="/bin/sh", cwd=tmp_path, **pipes
    ) as run:
        printed, said = run.communicate(timeout=PATIENCE)
        assert run.returncode == 0, said
        wait_until(lambda: not members(run))
    found = json.loads(printed)
    first, second = found["runs"]
    assert first["address"].startswith("127.0.0.1:") and first["working_dir"] is None
    assert first["token"] != second["token"]
    assert "keep dying" in found["death"] and found["is_untouched"] and not found["is_connected"]
    programs = (tmp_path / "sitecustomize.py.programs").read_text()
    assert "default_worker.py" in programs and "dashboard.py" not in programs
    assert not (tmp_path / "sitecustomize.py.log").exists()


def test_a_private_ray_wants_its_token(monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_NUM_REDIS_GET_RETRIES", "1")
    monkeypatch.setenv("RAY_py_gcs_connect_timeout_s", "1")
    with open_actors(1, None) as pool:
        [seen] = pool.map(look_around, [0])
        monkeypatch.setenv("RAY_AUTH_TOKEN", seen["token"])
        with cluster.connect(1, address := seen["address"]) as (driver, _):
            assert driver.count_cpus() == 1
        monkeypatch.setenv("RAY_AUTH_TOKEN", "another")
        with pytest.raises(ProsaError, match=r"(?i)could not join .*token"), cluster.connect(1, address):
            pass


def test_a_killed_relay_is_an_error_and_leaves_nothing():
    before = set(psutil.Process().children())
    with open_actors(1, None) as pool:
        assert list(pool.map(abs, [-1])) == [1]
        [relay] = set(psutil.Process().children()) - before
        folder, processes = relay.cmdline()[-1], relay.children(recursive=True)
        assert os.path.isdir(folder)
        relay.kill()
        with pytest.raises(ProsaError, match="connection to Ray was lost"):
            list(pool.map(abs, [-1]))
    assert not os.path.exists(folder)
    wait_until(lambda: not any(map(is_alive, processes)))


@pytest.mark.parametrize(
    ("owner", "name", "value", "fault"),
    [
        (ray, "__version__", "2.51.2", "no tokens"),
        (ray.util, "get_node_ip_address", lambda: "0.0.0.0", "listen on the network"),
        (Node, "start_head_processes", lambda self: None, "API server"),
    ],
)
def test_a_ray_that_cannot_be_confined_is_not_started(monkeypatch, tmp_path, owner, name, value, fault):
    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("Ray was started"))
    monkeypatch.setattr(ray.util, "get_node_ip_address", lambda: "127.0.0.1")
    monkeypatch.setattr(private, "_clear_away", lambda folder: None)  # It would end pytest's other children.
    monkeypatch.setattr(owner, name, value)
    with (
        pytest.raises(ProsaError, match=f"Ray {ray.__version__} .*{fault}.*--executor threads"),
        private.private_ray(1, str(tmp_path)),
    ):
        pass
