"""Labels without signal must score at chance, and a file must not give its writers away."""

import zipfile

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import prosa


@pytest.fixture(scope="module")
def noise(samples):
    """Distinct texts with random labels, a third of them `rare`."""
    units = pl.read_csv(samples / "idea_units.csv").unique("text", maintain_order=True)[:240]
    labels = np.random.default_rng(0).permutation(["rare", "usual", "usual"] * 80)
    return units.select("text", label=pl.Series(labels))


@pytest.mark.parametrize("copies", [1, 2])
def test_shuffled_labels_score_at_chance_even_balanced_selected_and_duplicated(noise, copies):
    # A copy differs in case and spacing, and has another id.
    frame = pl.concat([noise, noise.with_columns(pl.col("text").str.to_uppercase() + " ")][:copies])
    options = {"balance": True, "select": ["cfs", "svm:20", "none"], "min_count": 1, "folds": 4, "lang": "en"}
    results = prosa.compare(frame, "label", learner=["svm-rbf", "tree"], **options).results
    assert len(results) == 7 and results[0]["groups"] <= 240
    # By chance alone, kappa on 240 texts has a standard deviation of 0.07.
    kappas = [cell["kappa"] for cell in results if cell["learner"] != "majority"]
    assert max(kappas) < 0.25 and abs(np.mean(kappas)) < 0.14


def test_the_same_test_finds_a_leak_when_copies_are_disguised(noise):
    backwards = pl.col("text").str.split(" ").list.reverse().list.join(" ")
    frame = pl.concat([noise, noise.with_columns(backwards)])
    options = {"features": "ngrams", "indices": "words", "folds": 4, "lang": "en"}
    assert prosa.train(frame, "label", learner="forest", **options).estimates[0]["kappa"] > 0.35


@pytest.mark.parametrize(("learner", "select"), [("auto", "none"), ("svm-linear", "prune+intersection")])
def test_held_out_rows_have_no_influence_on_the_fit(levels, learner, select):
    frame = levels.with_columns(part=pl.Series(["train"] * 60 + ["test"] * 30))
    changed = frame.with_columns(
        text=pl.when(pl.int_range(90) > 60).then(pl.col("text") + " Zebras differ.").otherwise("text"),
        level=pl.when(pl.int_range(90) >= 60).then(pl.lit("low")).otherwise("level"),
    )
    options = {"learner": learner, "select": select, "balance": True, "split": "part", "lang": "en"}
    first, second = (prosa.train(each, "level", **options).score(levels) for each in (frame, changed))
    # Doubts are set by the errors on the held-out rows.
    assert_frame_equal(first.drop("doubt_level"), second.drop("doubt_level"), check_exact=True)


def test_units_of_one_essay_stay_in_one_fold(levels, quick):
    predictions = prosa.train(levels.with_columns(id="author"), "level", **quick).predictions
    assert predictions.group_by("id").agg(pl.col("fold").n_unique())["fold"].max() == 1


@pytest.mark.parametrize(("rows", "options"), [(4, {}), (24, {"group": "author"})])
def test_a_file_holds_nothing_that_few_writers_used(levels, quick, tmp_path, rows, options):
    secret = pl.when(pl.int_range(90) < rows).then(pl.lit(" I met Quixwell." * 9)).otherwise(pl.lit(""))
    frame = levels.with_columns(pl.col("text") + secret)
    options = quick | options | {"features": "unigrams,ngrams", "learner": "ridge", "select": "prune"}
    prosa.train(frame, "level", output=tmp_path / "m.prosa", **options)
    with zipfile.ZipFile(tmp_path / "m.prosa") as file:
        content = b"".join(map(file.read, file.namelist())).lower()
    assert b"garden" in content and b"quix" not in content
    assert not any(text.lower().encode()[:20] in content for text in frame["text"])


def test_fingerprints_differ_between_models(levels, quick):
    first, second = (prosa.train(frame, "level", **quick).trained for frame in (levels, levels[1:]))
    assert not np.isin(first.fingerprints, second.fingerprints).any()
