import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from prosa.language.pack import languages, load_pack
from recipes.stamp import content_version

ROOT = Path(__file__).parent.parent
SCORE = """
import sys, prosa, prosa_data, prosa_kernels
assert all(module.__file__.startswith(sys.argv[1]) for module in (prosa, prosa_data, prosa_kernels))
print(prosa.load("difficulty-pt").score(["O menino comeu o pão."]).columns[1])
"""


def test_the_wheel_is_small_and_works_by_itself(tmp_path):
    (wheel,) = map(Path, WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"]))
    assert wheel.stat().st_size < 60_000_000
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        assert {"prosa/py.typed", "prosa_data/NOTICE.md"} <= set(archive.namelist())
        archive.extractall(site)
    command, environment = [sys.executable, "-c", SCORE, str(site)], os.environ | {"PYTHONPATH": str(site)}
    assert subprocess.check_output(command, cwd=tmp_path, env=environment, text=True) == "predicted_level\n"


@pytest.mark.parametrize("language", languages())
def test_a_changed_pack_has_a_new_version(language):
    assert load_pack(language).version == content_version(language), "run python -m recipes.stamp"
