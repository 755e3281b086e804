"""Language packs: folders of memory-mapped arrays and small readable lists."""

import functools
import json
from pathlib import Path

import numpy as np

import prosa_data
from prosa.errors import InputError
from prosa_kernels.jit import Array

DATA = Path(prosa_data.__file__).parent


def map_array(file: Path) -> Array:
    return np.asarray(np.load(file, mmap_mode="r"))


class Pack:
    """One language's data. `version` changes with every change to it; outputs and models record it."""

    def __init__(self, folder: Path) -> None:
        description = json.loads((folder / "pack.json").read_text(encoding="utf-8"))
        self.folder = folder
        self.language: str = description["language"]
        self.name: str = description["name"]
        self.version: str = description["version"]
        self.splits_hyphens: bool = description["splits_hyphens"]

    def array(self, name: str) -> Array:
        """The read-only array in NAME.npy."""
        return map_array(self.folder / f"{name}.npy")

    def rows(self, name: str) -> list[list[str]]:
        """The fields of each line of lists/NAME.tsv, without blank lines and `# ` comments."""
        lines = (self.folder / "lists" / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
        return [line.split("\t") for line in lines if line and not line.startswith("# ")]


@functools.cache
def languages() -> tuple[str, ...]:
    """The codes of the languages that have a pack."""
    return tuple(sorted(file.parent.name for file in DATA.glob("*/pack.json")))


@functools.cache
def load_pack(language: str) -> Pack:
    if language not in languages():
        raise InputError(
            f"no language pack for '{language}': use --lang {' or '.join(languages())}, "
            "or --annotator spacy:NAME with a pipeline for that language"
        )
    return Pack(DATA / language)
