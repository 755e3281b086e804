"""A program that runs `extract` on nodes from `ray start`, of which one joins late and one is killed.

Such nodes listen on every interface, so this needs a network namespace of its own. It works in the current
folder, and prints how many workers were lost.
"""

import dataclasses
import fcntl
import os
import socket
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from prosa.api import extract as extracting
from tests.run.corpora import extract
from tests.run.faults import Held
from tests.run.processes import kill_session, started, wait_until

HEAD, PORT = "127.0.0.2", 6379
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def ray_start(name, *arguments):
    common = ["start", "--block", "--object-store-memory=100000000", '--resources={"TPU": 0}']
    return started(
        "ray.scripts.scripts", [*common, *arguments], {"TEST_NODE": name}, stdout=subprocess.DEVNULL
    )


def worker(name, number):
    ports = [f"--min-worker-port={number}0000", f"--max-worker-port={number}0999"]
    return ray_start(
        name, f"--address={HEAD}:{PORT}", f"--node-ip-address=127.0.1.{number}", "--num-cpus=1", *ports
    )


def hold_the_first_node(deliver):
    def held(job, *rest, **options):
        work = dataclasses.replace(job.work, measure=Held(job.work.measure, Path.cwd()))
        return deliver(dataclasses.replace(job, work=work), *rest, **options)

    return held


def main():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    extracting.deliver = hold_the_first_node(extracting.deliver)
    where = [f"--node-ip-address={HEAD}", f"--port={PORT}"]
    with ray_start("head", "--head", *where, "--num-cpus=0", "--include-dashboard=false") as head:
        wait_until(Path(os.environ["RAY_TMPDIR"], "ray/ray_current_cluster").exists, head)
        with worker("first", 2) as first:
            inputs = sorted(Path("in").iterdir())
            run = ThreadPoolExecutor().submit(extract, inputs, "ray", address=f"{HEAD}:{PORT}", workers=2)
            wait_until(lambda: run.done() or Path("held").exists(), first)
            with worker("late", 3) as late:
                wait_until(lambda: run.done() or Path("late").exists(), late)
                kill_session(first)
                print(run.result().lost_workers)


if __name__ == "__main__":
    main()
