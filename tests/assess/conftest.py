from pathlib import Path

import polars as pl
import pytest

import prosa


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[2] / "data" / "samples"


@pytest.fixture(scope="session")
def essays(samples):
    return pl.read_csv(samples / "essays.csv")


@pytest.fixture(scope="session")
def fit(essays):
    """Trains cheaply, by default on the first 30 essays."""

    def fit(rows=None, label="score", **options):
        cheap = {"lang": "en", "learner": "ridge", "folds": 3, "workers": 1, "features": "linguistic"}
        cheap["indices"] = "descriptive,frequency"
        return prosa.train(essays[:30] if rows is None else rows, label, **cheap | options)

    return fit


@pytest.fixture(scope="session")
def model(fit):
    return fit()
