from pathlib import Path

import numpy as np
import polars as pl
import pytest

SAMPLES = Path(__file__).parents[2] / "data" / "samples"

_NOUNS = [
    "dog",
    "cat",
    "river",
    "house",
    "garden",
    "teacher",
    "window",
    "market",
    "letter",
    "forest",
    "bridge",
    "kitchen",
]
_VERBS = ["saw", "liked", "found", "passed", "watched", "painted"]
_CUES = {"low": "mud", "middle": "stone", "high": "cloud"}


@pytest.fixture(scope="session")
def samples():
    return SAMPLES


@pytest.fixture(scope="session")
def essays():
    return pl.read_csv(SAMPLES / "essays.csv")


@pytest.fixture(scope="session")
def levels():
    """90 short texts whose level shows in their length and in one word, and a `mark` that follows it."""
    generator, rows = np.random.default_rng(0), []
    for row in range(90):
        number = row % 3
        level, cue = list(_CUES.items())[number]
        sentences = [
            f"The {generator.choice(_NOUNS)} {generator.choice(_VERBS)} the {generator.choice(_NOUNS)}."
            for _ in range(2 + 2 * number + generator.integers(2))
        ]
        text = " ".join([*sentences, f"It was near a {cue}."])
        rows.append((f"t{row}", text, level, number + 1, 10 * number + generator.normal(), f"a{row // 6}"))
    return pl.DataFrame(rows, ["id", "text", "level", "grade", "mark", "author"], orient="row")


@pytest.fixture(scope="session")
def quick():
    """Options that keep a run cheap."""
    return {"lang": "en", "indices": "descriptive", "learner": "lda", "folds": 3, "workers": 1}
