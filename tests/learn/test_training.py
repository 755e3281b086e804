import json

import numpy as np
import polars as pl
import pytest
import scipy.stats
from polars.testing import assert_frame_equal

import prosa
from prosa.cli import run
from prosa.learners import LEARNERS
from prosa.learners.hierarchy import parse_hierarchy
from prosa.options.declare import declarations
from prosa.options.groups import LearningOptions

CLASSES = ["low", "middle", "high"]


def test_train_prints_its_estimate_and_writes_predictions(samples, tmp_path, capsys):
    model, predictions = tmp_path / "m.prosa", tmp_path / "p.csv"
    options = [
        "--raters",
        "score,second_score",
        "--scale",
        "1:5:1",
        "--indices",
        "descriptive",
        "--folds",
        "2",
    ]
    outputs = ["-o", str(model), "--predictions", str(predictions), "--keep", "school"]
    assert run(["train", str(samples / "essays.csv"), *options, *outputs]) == 0
    printed = capsys.readouterr()
    assert "QWK" in printed.out and "ordinal, 1 to 5 in steps of 1; 60 rows in 60 groups" in printed.err
    frame = pl.read_csv(predictions)
    assert frame.columns[:5] == ["id", "school", "fold", "score", "predicted_score"]
    assert sorted(set(frame["fold"])) == [1, 2]
    rmse = ((frame["raw_score"] - frame["score"]) ** 2).mean() ** 0.5
    assert prosa.load(model).estimates[0]["rmse"] == pytest.approx(rmse)


def test_compare_ranks_the_grid_against_the_best(levels, tmp_path, capsys):
    levels.write_csv(tmp_path / "in.csv")
    command = [
        "compare",
        str(tmp_path / "in.csv"),
        "--label",
        "level",
        "--indices",
        "descriptive",
        "--folds",
        "3",
    ]
    command += ["--learner", "lda", "--learner", "tree", "--features", "unigrams", "--features", "linguistic"]
    command += ["--select", "none", "--select", "cfs", "--repeats", "2"]
    assert run([*command, "--json", "--predictions", str(tmp_path / "p.parquet")]) == 0
    results = json.loads(capsys.readouterr().out)
    assert len(results) == 9 and len(pl.read_parquet(tmp_path / "p.parquet")) == 9 * 2 * 90
    best, baseline = results[0], results[-1]
    assert (best["accuracy"], best["p_value"], "qwk" in best) == (1, None, False)
    assert baseline["learner"] == "majority" and baseline["accuracy"] == pytest.approx(1 / 3)
    assert baseline["p_adjusted"] < 0.001
    selection = next(cell for cell in results if (cell["features"], cell["select"]) == ("unigrams", "cfs"))[
        "selection"
    ]
    assert selection["share_of_folds"]["unigram:mud"] == 1
    assert run(command) == 0
    assert "majority" in capsys.readouterr().out


def test_workers_change_nothing(levels, quick):
    options = quick | {"learner": ["forest", "svm-linear", "auto"], "folds": 2}
    one, two = (prosa.compare(levels, "mark", **options | {"workers": workers}) for workers in (1, 2))
    assert_frame_equal(one.predictions, two.predictions, check_exact=True)


def test_the_majority_baseline_of_a_scale_is_its_commonest_level(levels, quick):
    frame = levels.with_columns(grade=pl.Series([1, 1, 1, 4, 5] * 18))
    baseline = prosa.compare(frame, "grade", **quick | {"learner": "majority"}).results[0]
    assert baseline["accuracy"] == pytest.approx(0.6)


def test_a_given_split_trains_on_its_training_rows_alone(levels, quick, caplog):
    frame = levels.with_columns(part=pl.Series(["Train"] * 60 + ["dev"] * 12 + ["test"] * 18))
    frame = pl.concat([frame, frame[-1:].with_columns(id=pl.lit("copy"), part=pl.lit("train"))])
    model = prosa.train(frame, "level", split="part", **quick | {"folds": None})
    assert "left out 1 training rows that share" in caplog.text
    assert {part: found["rows"] for part, found in model.estimates[0]["per_split"].items()} == {
        "dev": 12,
        "test": 18,
    }
    assert len(model.trained.fingerprints) == 60
    assert model.predictions["predicted_level"].is_not_null().to_list() == [False] * 60 + [True] * 30 + [
        False
    ]


def test_leaving_one_group_out(levels, quick):
    model = prosa.train(levels[:36], "level", group="author", **quick | {"folds": "loo"})
    assert model.predictions["fold"].to_list() == [row // 6 + 1 for row in range(36)]


@pytest.mark.parametrize(
    "written", ["low,(middle,high)", "ridge:(low,tree:(middle,high))", "(low,high),middle"]
)
def test_hierarchies_are_read_and_compared_with_flat_learners(levels, quick, written):
    assert parse_hierarchy(written, CLASSES).written(CLASSES) == written
    results = prosa.compare(levels, "level", hierarchy=written, **quick).results
    assert {cell["hierarchy"]: cell["accuracy"] > 0.9 for cell in results[:2]} == {None: True, written: True}


def test_the_automatic_hierarchy_splits_off_what_a_line_can(levels, quick):
    """With `middle` between the others on the one feature, only trees that start at an end can work."""
    options = quick | {"extra": "mark", "features": "extra", "hierarchy": "auto"}
    (estimate,) = prosa.train(levels, "level", **options).estimates
    assert estimate["accuracy"] == 1 and estimate["trees"]["final"] != "(high,low),middle"


@pytest.mark.parametrize(
    "written", ["low,middle", "low,(middle,high", "low,low,high", "a,(b,c)", "low,(),middle,high"]
)
def test_wrong_hierarchies(written):
    with pytest.raises(prosa.InputError, match="cannot read --hierarchy"):
        parse_hierarchy(written, CLASSES)


def test_intervals_cover_nine_in_ten_new_texts(quick):
    generator = np.random.default_rng(0)
    lengths = generator.integers(3, 30, 1500)
    texts = [f"We saw {'the ' * length}dog {row}." for row, length in enumerate(lengths, 1000)]
    frame = pl.DataFrame({"text": texts, "mark": lengths + generator.exponential(3, 1500)})
    model = prosa.train(frame[:500], "mark", **quick | {"learner": "ridge"})
    scores = model.score(frame[500:])
    covered = frame["mark"][500:].is_between(scores["lower_mark"], scores["upper_mark"]).mean()
    assert covered == pytest.approx(0.9, abs=0.04) and model.estimates[0]["coverage"] == pytest.approx(
        0.9, abs=0.03
    )


def test_describe_equals_scipy_and_controls_for_length(essays):
    indices = ["words", "ttr", "syllables_per_word"]
    table = prosa.describe(essays, "score", indices=indices, lang="en")
    values = prosa.extract(essays, indices=indices, lang="en")
    row = table.row(by_predicate=pl.col("index") == "ttr", named=True)
    assert (row["r"], row["p"]) == pytest.approx(
        tuple(scipy.stats.pearsonr(values["ttr"], essays["score"])), rel=1e-3
    )
    lowest = values["ttr"].filter(essays["score"] == 1)
    assert (row["mean_1"], row["sd_1"]) == pytest.approx((lowest.mean(), lowest.std()), rel=1e-5)
    lengths = np.column_stack([np.ones(60), values["words"], np.log(values["words"].to_numpy())])
    pair = np.column_stack([values["ttr"], essays["score"]])
    residuals = pair - lengths @ np.linalg.lstsq(lengths, pair)[0]
    assert row["r_controlled"] == pytest.approx(np.corrcoef(residuals.T)[0, 1], rel=1e-4)
    assert row["p_adjusted"] >= row["p"]
    assert table.filter(index="words")["r_controlled"][0] is None


def test_describe_tests_unordered_classes_and_is_not_fooled_by_copies(essays):
    options = {"indices": "ttr", "lang": "en"}
    essays = essays.with_columns(kind=pl.Series(["a", "b", "c"] * 20))
    once = prosa.describe(essays, "kind", **options).filter(index="ttr")
    ttr = prosa.extract(essays, **options)["ttr"]
    anova = scipy.stats.f_oneway(*(ttr.filter(essays["kind"] == kind) for kind in "abc"))
    assert once["statistic"][0] == "eta" and once["p"][0] == pytest.approx(anova.pvalue, rel=1e-3)
    copied = prosa.describe(pl.concat([essays] * 10), "kind", **options).filter(index="ttr")
    assert copied["p"][0] == pytest.approx(anova.pvalue, abs=0.15)


@pytest.mark.parametrize(("preset", "learner"), [("education", "svm-rbf"), ("difficulty", "svm-linear")])
def test_presets(essays, preset, learner):
    (estimate,) = prosa.train(essays, "score", classes="low=1..2,high=4..5", preset=preset, folds=2).estimates
    assert (estimate["learner"], estimate["features"]) == (learner, "linguistic") and estimate[
        "accuracy"
    ] > 0.8


def test_the_help_names_every_learner():
    described = next(each.help for field, each in declarations(LearningOptions) if field.name == "learner")
    assert all(name in described for name in LEARNERS)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"level": pl.lit("low")}, {}, "every row has the same label"),
        (
            {"level": pl.Series(["rare"] * 2 + ["a", "b"] * 44)},
            {},
            "class 'rare' has 2 rows, fewer than the 3 folds",
        ),
        (
            {"author": pl.Series(["x"] * 80 + [*"abcdefghij"])},
            {"group": "author"},
            "one group holds 80 of the 90",
        ),
        ({"author": pl.Series(["x", "y"] * 45)}, {"group": "author"}, "2 groups of rows cannot fill 3 folds"),
        ({"author": pl.col("grade")}, {"group": "author"}, "all rows of class 'high' are in one group"),
        ({"level": pl.col("mark")}, {}, "continuous, and --learner lda is for classes"),
        ({"text": pl.lit("")}, {}, "only 0 rows have both"),
        ({}, {"classes": "low,midle,high"}, "names 'midle', and no row"),
        ({}, {"extra": "level"}, "is the label"),
        ({}, {"learner": "oracle"}, "unknown learner"),
        ({}, {"learner": ["lda", "tree"]}, "use compare"),
        ({}, {"features": "bigrams"}, "unknown block"),
        ({}, {"features": "elaborative"}, "--source"),
        ({}, {"select": "manual:words,wrods"}, "names wrods"),
        ({}, {"folds": 1}, "--folds must be"),
        ({}, {"split": "author", "folds": None}, "must say 'train'"),
        ({}, {"preset": "mine"}, "unknown preset"),
        ({}, {"predictions": "p.doc"}, "must end in"),
    ],
)
def test_what_cannot_work_is_explained(levels, quick, change, options, message):
    with pytest.raises(prosa.InputError, match=message):
        prosa.train(levels.with_columns(**change), "level", **quick | options)


def test_no_output_replaces_an_input(levels, quick, tmp_path):
    levels.write_csv(path := tmp_path / "in.csv")
    for outputs in ({"output": path}, {"predictions": path}):
        with pytest.raises(prosa.InputError, match="is an input"):
            prosa.train(path, "level", **outputs, **quick)
    with pytest.raises(prosa.InputError, match="are the same file"):
        prosa.train(path, "level", output=tmp_path / "p.csv", predictions=tmp_path / "p.csv", **quick)
