"""Rebuild a pack's folder `phrases`: python -m recipes.phrases LANGUAGE DATA

Nothing is drawn at random: the same texts and annotator give the same bytes.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from prosa.annotation import open_annotator
from prosa.language.pack import DATA, load_pack
from prosa_kernels.indices.phraseology.reference import Reference
from prosa_kernels.model.tokens import Tokens
from recipes.languages import recipe_languages
from recipes.phrases.counts import count, text_batches
from recipes.phrases.lists import listed_facts
from recipes.phrases.tables import Fewest, build_reference


def parse(language: str, files: list[Path]) -> Iterator[Tokens]:
    annotator = open_annotator("builtin", language)
    for file in files:
        yield from map(annotator.annotate, text_batches(pl.read_parquet(file)["text"]))


def save(reference: Reference, pack_folder: Path) -> None:
    (pack_folder / "phrases").mkdir(exist_ok=True)
    for name, array in reference._asdict().items():
        np.save(pack_folder / "phrases" / f"{name}.npy", array)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=recipe_languages())
    parser.add_argument("data", type=Path, help="the folder that holds text/ and lists/")
    given = parser.parse_args()
    if not (files := sorted((given.data / "text").glob(f"{given.language}_*.parquet"))):
        parser.error(f"{given.data / 'text'} has no file {given.language}_*.parquet")
    counts = count(load_pack(given.language), parse(given.language, files))
    save(build_reference(counts, listed_facts(given.data, given.language), Fewest()), DATA / given.language)


if __name__ == "__main__":
    main()
