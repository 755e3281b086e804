import importlib
import inspect
import json
import os
import subprocess
import sys

import pytest

import prosa
from prosa import cli, progress
from prosa.cli import messages
from prosa.run.cores import thread_limits


def python(code, *arguments):
    environment = {name: value for name, value in os.environ.items() if name not in thread_limits(1)}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout


def test_help_imports_nothing_heavy():
    printed = python(
        "import json, sys; from prosa import cli\n"
        "for name in [[], *([name] for name in cli.COMMANDS)]: assert cli.run([*name, '--help']) == 0\n"
        "print(json.dumps(list(sys.modules)))"
    )
    assert all(f"Usage: prosa {name}" in printed for name in cli.COMMANDS)
    assert not {"numpy", "polars", "pyarrow", "numba", "ray", "rich"} & set(
        json.loads(printed.splitlines()[-1])
    )


def test_one_worker_is_one_thread_in_every_library(samples, tmp_path):
    printed = python(
        "import sys; from prosa import cli; assert cli.run(sys.argv[1:]) == 0\n"
        "assert not {'ray', 'sklearn', 'spacy'} & set(sys.modules)\n"
        "import lightgbm, polars, pyarrow, threadpoolctl\n"
        "pools = [pool['num_threads'] for pool in threadpoolctl.threadpool_info()]\n"
        "print({polars.thread_pool_size(), pyarrow.cpu_count(), *pools})",
        *("extract", samples / "en", "--indices", "words", "--workers", 1, "-o", tmp_path / "out.parquet"),
    )
    assert printed == "{1}\n"


def test_a_closed_pipe_ends_the_command_quietly(samples):
    arguments = [
        sys.executable,
        "-m",
        "prosa",
        "extract",
        samples / "en",
        "--lang",
        "en",
        "--indices",
        "words",
    ]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 1 and "Error" not in done.stderr


@pytest.mark.parametrize(
    "arguments", [["exract"], ["extract"], ["extract", "a", "--workers", "many"], ["--no"]]
)
def test_a_wrong_call_is_one_line(command, arguments):
    done = command(*arguments)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1) and "--help" in done.err


def test_version(command):
    assert command("--version").out == f"prosa {prosa.__version__}\n"


@pytest.mark.parametrize(
    "name", ["extract", "score", "annotate", "train", "compare", "describe", "evaluate", "explain"]
)
def test_keywords_mirror_the_options(name):
    options = inspect.signature(importlib.import_module(f"prosa.cli.{name}").command).parameters
    keywords = inspect.signature(getattr(importlib.import_module(f"prosa.api.{name}"), name)).parameters
    assert set(options) - {"json"} == set(keywords)


def test_every_public_name_resolves():
    assert all(callable(getattr(prosa, name)) for name in prosa.__all__)
    with pytest.raises(AttributeError):
        prosa.nothing  # noqa: B018


def test_compiling_is_announced_once_and_then_now_and_then(caplog, monkeypatch):
    from prosa.api import first_run
    from prosa_kernels.annotate.layout import count_pieces

    notice = first_run.CompileNotice()
    for _ in range(3):
        notice(count_pieces, ())
    monkeypatch.setattr(first_run, "_SECONDS_BETWEEN_NOTICES", 0)
    notice(count_pieces, ())
    first, later = caplog.messages
    assert "once" in first and "3 kernels done" in later


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_goes_to_stderr(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(messages, "_SECONDS_BETWEEN_LINES", 0)
    with messages.show_messages(), progress.task("Fitting", 1200, "folds") as advance:
        advance(1)
    out, err = capsys.readouterr()
    assert not out and "Fitting" in err and "of 1,200 folds" in err


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_pipe_gets_utf8_whatever_the_locale(encoding):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    command = [sys.executable, "-m", "prosa", "indices", "root_ttr"]
    assert (
        "V / √N" in subprocess.run(command, env=environment, capture_output=True, check=True).stdout.decode()
    )
