"""numba's traps, sprung on a small copy of the package in fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import prosa_kernels
from prosa_kernels import cache, jit
from prosa_kernels.annotate.layout import count_pieces

PROBE = """
from prosa_kernels.jit import kernel
from prosa_kernels.middle import (
    OFFSET,
)

@kernel
def read(values, at):
    return values[at] + OFFSET
"""
SCRIPT = """
import os, sys, numpy
if "READ_ONLY" in os.environ:  # Permissions would not hold back root.
    os.access = lambda path, mode: not str(path).startswith(os.environ["READ_ONLY"])
from prosa_kernels import jit, probe
jit.compile_listeners.append(lambda *_: print("compiling", end=" "))
try:
    print(probe.read(numpy.zeros(9, int)[:3], int(sys.argv[1])))
except IndexError:
    print("IndexError")
"""


@pytest.fixture
def run(tmp_path):
    package = tmp_path / "prosa_kernels"
    package.mkdir()
    for name in ("__init__", "cache", "jit", "usual"):
        shutil.copy(Path(prosa_kernels.__file__).with_name(f"{name}.py"), package)
    compiler = Path(prosa_kernels.__file__).with_name("compiler")
    shutil.copytree(compiler, package / "compiler", ignore=shutil.ignore_patterns("__pycache__"))
    (package / "usual.tsv").touch()
    (package / "probe.py").write_text(PROBE)
    (package / "middle.py").write_text("if True:\n    from .constants import OFFSET\n")
    (package / "constants.py").write_text("OFFSET = 1\n")

    def run(at=0, **variables):
        defaults = {"PYTHONPATH": tmp_path, "PROSA_CACHE_DIR": tmp_path / "cache", "NUMBA_BOUNDSCHECK": 0}
        environment = os.environ | {name: str(value) for name, value in (defaults | variables).items()}
        command = [sys.executable, "-B", "-c", SCRIPT, str(at)]
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, check=True
        ).stdout.strip()

    return run


def test_a_kernel_compiles_once_and_again_whenever_it_must(run, tmp_path):
    assert run() == "compiling 1"
    assert run() == "1"
    assert run(at=5, NUMBA_BOUNDSCHECK=1) == "compiling IndexError"
    assert run(at=-1, NUMBA_BOUNDSCHECK=1) == "IndexError", "a computed position never wraps round"
    (tmp_path / "prosa_kernels" / "constants.py").write_text("OFFSET = 2\n")
    assert run() == "compiling 2"
    for file in (tmp_path / "cache").rglob("probe.*"):
        file.write_bytes(file.read_bytes()[:100])
    assert run() == "compiling 2"
    for file in (tmp_path / "cache").rglob("probe.*"):
        code = file.read_bytes()
        middle = len(code) // 2
        file.write_bytes(code[:middle] + bytes(512) + code[middle + 512 :])
        file.with_name(f"{file.name}.0badf00d").write_bytes(code[:100])
    assert run() == "compiling 2"
    assert len(list((tmp_path / "cache").rglob("*.0badf00d"))) == 2, "of three builds, one was made again"
    assert {file.suffix for file in (tmp_path / "prosa_kernels").rglob("*")} == {"", ".py", ".tsv"}, (
        "nothing is written to the installation"
    )


@pytest.mark.parametrize(
    "statement",
    [
        "from .inner.constants import OFFSET",
        "from .inner import constants as other",
        "from prosa_kernels.inner.constants import *",
        "import os, prosa_kernels.inner.constants as other",
        "import os; from prosa_kernels.inner import constants",
        "from prosa_kernels.inner import \\\n    constants",
        "from prosa_kernels.inner import (  # (a comment)\n    constants,\n)",
        "if True:\n    from prosa_kernels.inner import constants",
        "class Outer:\n    def method(self):\n        from .inner import constants",
    ],
)
def test_an_import_is_found_however_it_is_written(statement, tmp_path, monkeypatch):
    probe, constants, unrelated = (
        str(tmp_path / f"{name}.py") for name in ("probe", "inner/constants", "other_one")
    )
    Path(probe).write_text(statement)
    monkeypatch.setattr(cache, "_files_by_name", lambda: {"constants": [constants], "other_one": [unrelated]})
    assert cache._imported_by(probe) == {constants}


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs POSIX permissions")
def test_without_a_writable_home_only_a_private_temporary_folder_is_trusted(run, tmp_path):
    homeless = {"PROSA_CACHE_DIR": os.devnull, "XDG_CACHE_HOME": os.devnull, "TMPDIR": tmp_path}
    assert run(**homeless) == "compiling 1"
    assert run(**homeless) == "1"
    (tmp_path / f"prosa-kernels-{os.getuid()}").chmod(0o777)
    assert run(**homeless) == "compiling 1"


def test_a_read_only_folder_is_read_and_what_it_lacks_is_kept_elsewhere(run, tmp_path):
    assert run() == "compiling 1"
    image = {"READ_ONLY": tmp_path / "cache", "XDG_CACHE_HOME": tmp_path / "home"}
    assert run(**image) == "1"
    assert run(**image, NUMBA_CPU_NAME="generic") == "compiling 1"
    assert [len(list((tmp_path / name).rglob("probe.*"))) for name in ("cache", "home")] == [1, 1]


def test_compiled_code_cannot_call_a_kernel_whose_code_the_cache_drops():
    with pytest.raises(TypeError, match="cannot call a kernel"):
        numba.njit(lambda: count_pieces(0, 0))()


def test_an_assistant_compiles_the_listed_kernels_and_passes_over_stale_entries(run, tmp_path):
    entries = [
        "gone:read\t[]",
        "probe:gone\t[]",
        'probe:read\t["int64"]',
        'probe:read\t["int64 1 C w","int64"]',
    ]
    (tmp_path / "prosa_kernels" / "usual.tsv").write_text("".join(f"prosa_kernels.{e}\n" for e in entries))
    variables = {"PYTHONPATH": str(tmp_path), "PROSA_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, "-B", "-c", "from prosa_kernels.usual import assist; assist()"]
    environment = os.environ | variables | {"NUMBA_BOUNDSCHECK": "0"}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE) as assistant:
        assert assistant.wait() == 0
    assert run() == "1"
    assert len(list((tmp_path / "cache" / "kernels").iterdir())) == 1


def test_a_claimed_kernel_is_left_to_its_holder_but_not_waited_for_without_end(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_folders", lambda: ([tmp_path], tmp_path))
    monkeypatch.setattr(jit, "_PATIENCE_SECONDS", 0.1)
    double, signature = jit.kernel(lambda number: 2 * number), (numba.int64,)
    with cache.claim(double.cache.name_for(signature)):
        assert not double.compile_ahead(signature)
        assert double(4) == 8
    assert double.compile_ahead((numba.float64,))
    assert not double.compile_ahead((numba.float64,))
