import ast
import importlib.metadata
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from prosa.language.pack import languages, load_pack
from prosa.model.shelf import ENTRY_POINTS, NONCOMMERCIAL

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


@pytest.mark.parametrize("builder", [WheelBuilder, SdistBuilder])
def test_prosas_package_holds_nothing_noncommercial(builder):
    files = [Path(file.path) for file in builder(str(ROOT)).recurse_included_files()]
    assert not [file for file in files if file.is_relative_to(ROOT / "data" / "noncommercial")]
    models = {file.stem for file in files if file.suffix == ".prosa"}
    assert "essay-pt" in models
    assert models.isdisjoint(NONCOMMERCIAL)


def test_the_noncommercial_wheel_holds_its_models_and_licence(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT / "data" / "noncommercial")).build(
        directory=str(tmp_path), versions=["standard"]
    )
    (package,) = importlib.metadata.distributions(path=[wheel])
    assert package.metadata["License-Expression"] == "CC-BY-NC-SA-4.0"
    assert "Crossley" in package.read_text("licenses/LICENSE")
    declared = {
        f"{entry.value}/{entry.name}.prosa" for entry in package.entry_points.select(group=ENTRY_POINTS)
    }
    assert declared == {f"prosa_noncommercial/{name}.prosa" for name in NONCOMMERCIAL}
    assert declared <= set(map(str, package.files))


@pytest.mark.parametrize("language", languages())
def test_a_changed_pack_has_a_new_version(language):
    pack = load_pack(language)
    assert pack.settings.digest == pack.digest(), "run python -m recipes.stamp"


#: The packages whose import name is not their own.
DISTRIBUTIONS = {
    "yaml": "pyyaml",
    "docx": "python-docx",
    "harper": "harper-py",
    "markdown_it": "markdown-it-py",
    "sklearn": "scikit-learn",
    "PIL": "pillow",
    "Stemmer": "pystemmer",
}


def imported(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("folder", "extras"),
    [
        ("engine", ["spacy", "pandas", "encoder"]),
        ("kernels", []),
        ("recipes", ["recipes", "docs"]),
        ("bench", ["bench", "peers", "elfen", "encoder"]),
        ("tests", ["test", "encoder"]),
    ],
)
def test_every_import_is_declared(folder, extras):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    required = [each for extra in extras for each in project["optional-dependencies"][extra]]
    declared = {re.match(r"[\w-]+", each)[0].lower() for each in (*project["dependencies"], *required)}
    own = {"prosa", "prosa_kernels", "prosa_data", "bench", "recipes", "tests", *sys.stdlib_module_names}
    needed = {DISTRIBUTIONS.get(name, name).replace("_", "-") for name in set(imported(folder)) - own}
    assert needed - declared == set()
