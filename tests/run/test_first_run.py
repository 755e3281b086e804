"""Idle cores help to compile, within the user's limits and only while a call lasts."""

import contextlib
import os
import subprocess
import sys

import psutil
import pytest

from prosa.api import first_run
from prosa.options.declare import takes
from prosa.options.groups import CoreOptions
from prosa_kernels import cache, usual
from prosa_kernels.annotate.layout import count_pieces
from recipes.usual_kernels import called_kernels


@pytest.mark.parametrize(
    ("cores", "workers", "share", "gigabytes", "expected"),
    [
        (1, None, "", 16, 0),
        (4, None, "", 16, 3),
        (64, None, "", 16, 7),
        (8, 1, "", 16, 0),
        (2, 8, "", 16, 1),
        (8, None, "2", 16, 1),
        (8, 3, "1", 16, 2),
        (8, None, "", 2, 2),
        (8, None, "", 0.5, 0),
    ],
)
def test_assistants_keep_to_the_limits(monkeypatch, cores, workers, share, gigabytes, expected):
    monkeypatch.setattr(first_run, "available_cores", lambda: cores)
    monkeypatch.setattr(first_run, "memory_limit", lambda: gigabytes * 1e9)
    monkeypatch.setenv("OMP_NUM_THREADS", share)
    assert first_run.count_assistants(workers) == expected


@pytest.mark.parametrize("ending", [None, KeyboardInterrupt])
def test_assistants_are_started_once_and_end_with_the_call(monkeypatch, tmp_path, ending):
    monkeypatch.setattr(cache, "_folders", lambda: ([tmp_path], tmp_path))
    monkeypatch.setattr(first_run, "count_assistants", lambda workers: 2)
    monkeypatch.setattr(usual, "entries", lambda: [usual.entry(count_pieces, ())])
    before, started = set(psutil.Process().children()), set()

    @takes(CoreOptions)
    def work(inputs, options):
        """Miss a usual kernel three times, of which the last is as another run would."""
        listener = first_run.Assistants()
        for each in (listener, listener, first_run.Assistants()):
            each(count_pieces, ())
        started.update(set(psutil.Process().children()) - before)
        if ending:
            raise ending

    with contextlib.suppress(KeyboardInterrupt):
        work([])
    assert [process.is_running() for process in started] == [False, False]


def test_an_assistant_stops_when_its_run_has_died(tmp_path):
    command = [sys.executable, "-c", first_run._ASSIST]
    environment = os.environ | {"PROSA_CACHE_DIR": str(tmp_path)}
    subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check=True)
    assert len(list(tmp_path.rglob("*.*"))) < len(usual.entries()) / 2


def test_the_list_of_usual_kernels_is_nearly_up_to_date():
    stale = set(usual.entries()) - called_kernels().keys()
    assert len(stale) <= len(usual.entries()) / 5, "run `python -m recipes.usual_kernels`"
