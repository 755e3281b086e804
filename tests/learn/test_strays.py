"""A wrong cell is named before it can spoil a model, and an unusual one is let through."""

from collections import Counter

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.labels.strays import find_misspelt, find_wild

RATINGS = [1, 2, 2, 3, 3, 3, 3, 4, 4, 5]


@pytest.mark.parametrize(
    ("usual", "wild"),
    [
        (RATINGS * 100, [999]),
        (RATINGS, [35]),
        ([2, 3, 3.5, 4], [999]),
        (RATINGS, [-99] * 12),
        (RATINGS * 10, [9, 9]),
        (RATINGS * 10, [-99, 99, 35]),
        ([*range(60, 101)], [0, 0, 0]),
        ([*range(0, 1001, 40)], [-99]),
        ([0, 1] * 30, [9]),
        (RATINGS * 10, []),
        ([0, 600, 640, 680, 680, 720, 720, 720, 800, 800], []),
        ([3, 4] * 200 + [1], []),
        ([0] * 80 + [1] * 9 + [2, 2, 2, 3, 3, 4, 6, 7, 11, 19, 60], []),
    ],
)
def test_wild_values(usual, wild):
    found = find_wild(np.array([*usual, np.nan, *wild], float))
    assert found.tolist() == [False] * (len(usual) + 1) + [True] * len(wild)


@pytest.mark.parametrize("rows", [30, 300])
def test_long_tails_are_not_wild(rows):
    generator = np.random.default_rng(0)
    samples = [
        *generator.lognormal(0, 2, (50, rows)),
        *-generator.lognormal(0, 1, (50, rows)),
        *generator.negative_binomial(0.5, 0.1, (50, rows)),
        *(generator.normal(400, 50, (50, rows)) + generator.exponential(300, (50, rows))),
    ]
    assert sum(find_wild(sample.astype(float)).any() for sample in samples) <= 1


def test_no_label_of_the_real_corpora_is_wild(research_data):
    for path in (research_data / "corpora").glob("*.parquet"):
        frame = pl.read_parquet(path)
        parts = frame.partition_by("prompt") if "prompt" in frame.columns else []
        for part in (frame, *parts):
            for column in part.select(pl.selectors.numeric().exclude("id", "prompt", "article")):
                assert not find_wild(column.cast(pl.Float64).to_numpy()).any(), (path.name, column.name)


@pytest.mark.parametrize(
    ("rare", "common", "is_slip"),
    [
        *((slip, "high", True) for slip in ("hgih", "hig", "highh", "higj")),
        ("very god", "very good", True),
        ("b1", "b2", False),
        ("level1", "level2", False),
        ("grade a", "grade b", False),
        ("pass+", "pass", False),
        ("incorrect", "correct", False),
    ],
)
def test_misspelt_names(rare, common, is_slip):
    assert find_misspelt(Counter({rare: 5, common: 50})) == ((rare, common) if is_slip else None)
    assert find_misspelt(Counter({rare: 20, common: 50})) is None


def with_cell(frame, column, row, value):
    return frame.with_columns(frame[column].clone().scatter(row, value))


@pytest.mark.parametrize("command", [prosa.train, prosa.compare, prosa.describe])
def test_each_command_names_the_rows(levels, command, tmp_path):
    with_cell(levels, "grade", [4, 9], -99).write_csv(tmp_path / "marks.csv")
    with pytest.raises(
        prosa.InputError, match=r"marks.csv, row 6 \(-99\); .*marks.csv, row 11 \(-99\).*1 to 3"
    ):
        command(tmp_path / "marks.csv", "grade", lang="en", indices="words", workers=1)


def test_a_scale_admits_them(levels, quick):
    model = prosa.train(
        with_cell(levels, "grade", 4, 35), "grade", scale="0:40:1", **quick | {"learner": "ridge"}
    )
    assert model.estimates[0]["rows"] == 90


def test_each_by_value_and_rater_is_judged_alone(levels, quick):
    frame = levels.with_columns(prompt=pl.Series(["a"] * 45 + ["b"] * 45), other="grade")
    wide = frame.with_columns(grade=pl.when(prompt="b").then(pl.int_range(90) - 44).otherwise("grade"))
    with pytest.raises(prosa.InputError, match=r"row 5 \(30\)"):
        prosa.train(with_cell(wide, "grade", 4, 30), "grade", by="prompt", **quick)
    with pytest.raises(prosa.InputError, match=r"row 4 \(9\): in 'other'"):
        prosa.train(with_cell(frame, "other", 3, 9), raters="grade,other", scale="1:5:0.5", **quick)


def test_a_stray_class_is_named(levels, quick):
    with pytest.raises(prosa.InputError, match=r"row 3: 'hihg' in 'level' looks like a slip for 'high'"):
        prosa.describe(with_cell(levels, "level", 2, "hihg"), "level", lang="en")
    with pytest.raises(prosa.InputError, match=r"class 'absent' has 1 row.*row 3"):
        prosa.train(with_cell(levels, "level", 2, "absent"), "level", **quick)


def test_a_wild_extra_counts_as_missing(levels, quick, caplog):
    options = quick | {"learner": "ridge", "extra": "mark", "features": "extra"}
    wild, empty = (with_cell(levels, "mark", 0, value) for value in (999, None))
    model = prosa.train(wild, "grade", **options)
    assert "row 1 (999): in 'mark'" in caplog.text
    assert model.estimates == prosa.train(empty, "grade", **options).estimates
    first, second = (model.score(frame[:1]).row(0, named=True) for frame in (wild, empty))
    assert first["raw_grade"] == second["raw_grade"]
    assert "unlike_training" in first["flags"] and "unlike_training" not in second["flags"]
