"""Prompts, groups and classes that look like numbers stay as they were written."""

import dataclasses

import polars as pl
import pytest

import prosa

CODES = ["1.1", "1.10", "2"]


@pytest.fixture
def coded(levels, tmp_path):
    levels.with_columns(code=pl.Series(CODES).gather([row // 3 % 3 for row in range(90)])).write_csv(
        tmp_path / "a.csv"
    )
    return tmp_path / "a.csv"


def test_by_group_and_subgroup(coded, levels, quick, tmp_path):
    options = quick | {"learner": "ridge"}
    assert prosa.train(coded, "grade", group="code", **options).estimates[0]["groups"] == 3
    model = prosa.train(coded, "grade", by="code", subgroup="code", **options)
    assert [head.by for head in model.trained.heads] == CODES
    assert [group["value"] for group in model.evaluation.results[0]["subgroups"]] == CODES
    new = levels[:4].with_columns(
        text=pl.col("text").str.replace_all("The", "A"), code=pl.Series(["1.10", "1.1", "2.0", "1.100"])
    )
    new.write_csv(tmp_path / "b.csv")
    assert [text["by"] for text in prosa.explain(model, tmp_path / "b.csv").texts] == [
        "1.10",
        "1.1",
        "2",
        None,
    ]
    assert [part["rows"] for part in prosa.evaluate(model, tmp_path / "b.csv").results[0]["parts"]] == [
        1,
        1,
        1,
    ]


@pytest.mark.parametrize("options", [{"task": "class"}, {"classes": ",".join(CODES)}])
def test_classes(coded, quick, options):
    model = prosa.train(coded, "code", **quick | options)
    assert model.trained.heads[0].scale.classes == CODES
    assert sorted(model.predictions["code"].unique()) == CODES


def test_a_model_that_kept_values_and_not_spellings_finds_its_heads(levels, quick):
    trained = prosa.train(
        levels.with_columns(code=pl.Series(["1.5", "7"] * 45)), "level", by="code", **quick
    ).trained
    columns = dataclasses.replace(trained.columns, names_as_written=False)
    rows = levels[:2].with_columns(code=pl.Series(["1.50", "007"]))
    scores = prosa.Model(dataclasses.replace(trained, columns=columns)).score(rows)
    assert scores["predicted_level"].null_count() == 0 and scores["flags"].str.contains("in_training").all()
