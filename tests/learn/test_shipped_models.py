import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.cli import run
from prosa.model.scorer import Scorer

NAMES = ["difficulty-en", "difficulty-pt", "essay-pt", "summary-en"]
#: Of the labels that the fixtures learnt from: the score, and whether it is high.
LABEL_SD = {"raw_auto": 1.19, "raw_bayes": 1.19, "p_svm_high": 0.49}


@pytest.mark.parametrize("path", sorted((Path(__file__).parent / "fixtures").glob("*.prosa")), ids=str)
def test_a_model_of_each_release_still_gives_its_scores(path):
    expected = pl.read_csv(path.with_suffix(".csv"))
    scores = prosa.load(path).score(expected["text"])
    for column in expected.drop("text"):
        assert np.corrcoef(column, scores[column.name])[0, 1] >= 0.99
        assert abs(scores[column.name].mean() - column.mean()) < 0.05 * LABEL_SD[column.name]


def test_the_listing_gives_data_and_accuracy(capsys):
    assert run(["models", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    assert [model["name"] for model in listed] == NAMES
    assert all(model["data"] and "0." in model["accuracy"] for model in listed)


@pytest.mark.parametrize("name", NAMES)
def test_they_were_built_with_these_packs(name):
    trained = prosa.load(name).trained
    assert Scorer(trained).versions == trained.versions, "run python -m recipes.models"


@pytest.mark.parametrize(("language", "hardest"), [("en", "advanced"), ("pt", "original")])
def test_a_childrens_story_is_easier_than_an_academic_argument(samples, language, hardest):
    easy, hard, _ = prosa.score(f"difficulty-{language}", samples / language)[f"p_level_{hardest}"]
    assert easy < 0.5 < hard


def test_a_summary_scores_above_a_remark(samples):
    units = pl.read_csv(samples / "idea_units.csv").filter(label="paraphrase")["text"]
    scores = prosa.score(
        "summary-en", [" ".join(units[:10]), "It was a good story."], source=samples / "story.txt"
    )
    assert scores["raw_content"][0] > scores["raw_content"][1] + 1
