"""The manual's Slurm script, unchanged, under a real Slurm. Set PROSA_TEST_SLURM=1 and run this as root."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import prosa
from tests.run.corpora import ROOT, essays, rows_of, summaries_of, write_documents
from tests.run.processes import PATIENCE, kill_session, wait_until
from tests.run.recipes import recipe

pytestmark = pytest.mark.skipif(not os.environ.get("PROSA_TEST_SLURM"), reason="set PROSA_TEST_SLURM=1")

APART = ["unshare", "--net", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
#: The installed command waits for a cue, so that a test can first look at the nodes.
PROSA = f'#!/bin/bash\nuntil [ -e go ]; do sleep 0.2; done\nexec {sys.executable} -m prosa "$@"\n'


class Slurm:
    def __init__(self, home, process):
        self.home, [self._first] = home, psutil.Process(process.pid).children()
        self._environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("RAY_")},
            "SLURM_CONF": f"{home}/slurm.conf",
            "HOME": str(home),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache")),
        }

    def run(self, *command):
        inside = ["nsenter", f"--target={self._first.pid}", "--net", "--mount", "--uts", "--pid"]
        return subprocess.check_output(
            [*inside, *command], env=self._environment, text=True, timeout=PATIENCE
        )

    def submit(self, folder, nodes):
        (folder / "job.sh").write_text(recipe("bash"))
        prosa.load("difficulty-en").save(folder / "essays.prosa")
        size = [f"--nodes={nodes}", "--cpus-per-task=2"]
        return self.run("sbatch", "--parsable", f"--chdir={folder}", *size, folder / "job.sh").strip()

    def processes(self, name=""):
        """Those of jobs, whose names start with `name`."""
        found = []
        for process in self._first.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if process.name().startswith(name) and "RAY_AUTH_TOKEN" in process.environ():
                    found.append(process)
        return found

    def ray_folders(self):
        return [path for path in self.home.glob("tmp-n[12]/prosa.*") if not path.is_symlink()]

    def outcome(self, job):
        """The state and exit status of a job, once it has ended and left nothing behind."""
        wait_until(lambda: not self.run("squeue", "--noheader"))
        assert not self.processes() and not self.ray_folders()
        shown = self.run("scontrol", "show", "job", job)
        return re.search(r"JobState=(\w+).*?ExitCode=(\d+)", shown, re.DOTALL).groups()


@pytest.fixture(scope="module")
def slurm():
    # pytest's own folders are too long for Slurm's sockets.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        (programs := Path(folder, "prosa/bin")).mkdir(parents=True)
        (programs / "ray").symlink_to(Path(sys.executable).with_name("ray"))
        (programs / "prosa").write_text(PROSA)
        (programs / "prosa").chmod(0o755)
        script = ROOT / "tests/run/local_slurm.sh"
        process = subprocess.Popen([*APART, "bash", script, folder], start_new_session=True)
        try:
            wait_until(Path(folder, "ready").exists, process)
            yield Slurm(Path(folder), process)
        finally:
            kill_session(process)


@pytest.fixture
def folder(slurm):
    yield (folder := Path(tempfile.mkdtemp(dir=slurm.home)))
    print(*(log.read_text() for log in folder.glob("slurm-*.out")))


def test_three_nodes_score_an_inbox_although_one_is_lost(slurm, folder):
    inbox = write_documents(folder / "inbox", essays(40))
    job = slurm.submit(folder, nodes=3)
    wait_until(lambda: len(slurm.processes("raylet")) == 3)
    assert [len(raylet.cpu_affinity()) for raylet in slurm.processes("raylet")] == [2, 2, 2]
    slurm.run("bash", "-c", "ip netns pids n3 | xargs kill -KILL || true")
    slurm.run("scontrol", "update", "NodeName=n3", "State=DOWN", "Reason=test")
    assert len(slurm.ray_folders()) == 2
    (folder / "go").touch()
    assert slurm.outcome(job) == ("COMPLETED", "0")
    assert rows_of(folder / "scores").equals(prosa.score(folder / "essays.prosa", inbox))
    assert [summary["executor"] for summary in summaries_of(folder / "scores")] == ["ray"]


def test_the_job_has_prosas_status(slurm, folder):
    (folder / "go").touch()
    assert slurm.outcome(slurm.submit(folder, nodes=2)) == ("FAILED", "2")


def test_a_cancelled_job_tidies_up(slurm, folder):
    write_documents(folder / "inbox", essays(2000))
    job = slurm.submit(folder, nodes=2)
    (folder / "go").touch()
    wait_until(lambda: summaries_of(folder / "scores"))
    slurm.run("scancel", job)
    assert slurm.outcome(job)[0] == "CANCELLED"
    assert summaries_of(folder / "scores")[0]["status"] == "interrupted"
