"""Drafts stay together and count as seen; texts that only share a form or a source do not."""

import dataclasses
import logging

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.annotation import open_annotator
from prosa.annotation.annotator import Stage
from prosa.training.copies import find_copies
from prosa_kernels.hashing import hash_strings
from prosa_kernels.learn.copies import shingles
from prosa_kernels.learn.ngrams import hash_ngrams

CHEAP = {"lang": "en", "features": "ngrams", "indices": "words", "learner": "ridge", "workers": 1}


def shingles_of(texts):
    return shingles(open_annotator("builtin", "en").annotate(pl.Series(texts), Stage.WORDS))


def families(texts, source=""):
    return find_copies(
        shingles_of(texts), np.zeros(len(texts), np.uint64), shingles_of([source]).values
    ).families


def seen(model, texts):
    return (
        model.score(pl.DataFrame({"text": texts}), workers=1)["flags"].str.contains("in_training").to_numpy()
    )


@pytest.fixture(scope="module")
def texts(essays):
    """200 texts of 250 words, drawn from the sample essays with their frequencies."""
    words = " ".join(essays["text"]).split()
    return [" ".join(row) for row in np.random.default_rng(0).choice(words, (200, 250))]


def edited(text, share, seed=0):
    generator = np.random.default_rng([seed, len(text)])
    return " ".join(
        f"w{generator.integers(10**6)}" if generator.random() < share else w for w in text.split()
    )


REVISIONS = {
    "thanks": lambda text: f"{text} Thanks.",
    "a quarter edited": lambda text: edited(text, 0.25),
    "half": lambda text: " ".join(text.split()[:125]),
    "reordered": lambda text: " ".join([*text.split()[170:], *text.split()[80:170], *text.split()[:80]]),
    "doubled": lambda text: f"{text} {' '.join(text.split()[::-1])}",
}


@pytest.fixture(scope="module")
def model(texts):
    return prosa.train(pl.DataFrame({"text": texts[:100], "y": [1, 2, 3, 4] * 25}), "y", **CHEAP)


def test_shingles_are_word_triples():
    found = shingles_of(["One, two THREE four.", "too short", "", "one two three"])
    words = hash_strings(["one", "two", "three", "four"])
    triples = hash_ngrams(np.arange(4, dtype=np.int32), words, np.array([0, 4], np.int32), 3, 3)[:2, 0]
    assert found.sizes.tolist() == [2, 0, 0, 1]
    assert found.values.tolist() == triples[[0, 1, 0]].tolist()


@pytest.mark.parametrize("revise", REVISIONS.values(), ids=REVISIONS)
def test_drafts_are_found_in_training_and_in_scoring(texts, model, revise):
    drafts = [*map(revise, texts[:50])]
    assert families([*texts, *drafts]).tolist() == [*range(200), *range(50)]
    assert seen(model, drafts).all()


def test_new_texts_are_not_flagged_however_long(texts, model):
    assert not seen(model, [*texts[100:], " ".join(texts[100:])]).any()


@pytest.mark.parametrize(("forms", "words"), [(1, 250), (1, 8), (3, 30)])
def test_a_shared_form_joins_nothing_and_hides_no_draft(texts, forms, words):
    answers = [" ".join(text.split()[:words]) for text in texts[3:153]]
    filled = [f"{texts[row % forms]} {answer}" for row, answer in enumerate(answers)]
    assert families([*filled, f"{filled[7]} Thanks."]).tolist() == [*range(150), 7]


def test_copying_from_the_source_joins_nothing(texts):
    quoting = [f"{texts[0]} {' '.join(text.split()[:30])}" for text in texts[1:3]]
    assert families([*quoting, *texts[3:]])[1] == 0
    assert families([*quoting, *texts[3:]], source=texts[0])[1] == 1


def test_thousands_of_copies_are_one_family(texts):
    copies = [f"{edited(texts[0], 0.02, seed)} Copy {seed}." for seed in range(2000)]
    assert families([*texts, *copies]).tolist() == [*range(200), *[0] * 2000]


def test_random_labels_on_drafts_come_out_at_chance(texts, caplog):
    caplog.set_level(logging.INFO, "prosa")
    revisions = [*REVISIONS.values()]
    drafts = [revisions[row % len(revisions)](text) for row, text in enumerate(texts)]
    labels = np.random.default_rng(0).integers(1, 6, len(texts)).tolist()
    frame = pl.DataFrame({"text": texts + drafts, "y": labels * 2})
    model = prosa.train(frame, "y", **CHEAP)
    result, folds = model.estimates[0], model.predictions["fold"]
    assert (result["groups"], result["near_copies"]) == (200, 400) and (folds[:200] == folds[200:]).all()
    assert "400 that are near-copies" in caplog.text
    # By chance alone, r on 200 texts has a standard deviation of 0.07.
    assert result["r"] < 0.2

    split = prosa.train(
        frame.with_columns(part=pl.Series(["train"] * 350 + ["test"] * 50)), "y", split="part", **CHEAP
    )
    assert "left out 50 training rows" in caplog.text and not seen(split, texts[150:]).any()


def test_five_drafts_are_one_writer(texts):
    drafts = [edited(texts[0], 0.1, seed) + " Quixwell" for seed in range(8)]
    model = prosa.train(pl.DataFrame({"text": texts[1:53] + drafts, "y": [1, 2, 3] * 20}), "y", **CHEAP)
    assert not any("quix" in name for name in model.trained.heads[0].design.names)


def test_evaluate_leaves_out_drafts_and_resamples_new_ones_together(texts, model):
    def result(rows, labels):
        return prosa.evaluate(model, pl.DataFrame({"text": rows, "y": labels}), workers=1).results[0]

    def width(result):
        return result["figures"]["rmse"]["high"] - result["figures"]["rmse"]["low"]

    new, labels = texts[100:140], [1, 2, 3, 4] * 10
    assert result([*new, f"{texts[0]} Thanks."], [*labels, 1])["left_out"]["in_training"] == 1
    drafts = [f"{text} Draft {number}." for number in range(9) for text in new]
    assert width(result(drafts, labels * 9)) > 0.7 * width(result(new, labels))


def test_a_model_without_sketches_knows_exact_copies(texts, model):
    earlier = prosa.Model(dataclasses.replace(model.trained, sketches=None))
    assert seen(earlier, [texts[0].upper(), f"{texts[0]} Thanks."]).tolist() == [True, False]


def test_sketches_are_few_and_short(model):
    sketches = model.trained.sketches
    assert sketches.sizes.tolist() == [32] * 100 and sketches.hashes.max() < 2**20


@pytest.mark.parametrize(("corpus", "most"), [("onestopenglish", 1.1), ("porsimples", 1.05)])
def test_rewritten_articles_need_no_group(research_data, corpus, most):
    frame = pl.read_parquet(research_data / "corpora" / f"{corpus}.parquet")
    found = frame.with_columns(family=families(frame["text"]))
    assert found["family"].n_unique() <= most * frame["article"].n_unique()
    assert found.group_by("family").agg(pl.col("article").n_unique())["article"].max() <= 2


@pytest.mark.parametrize("corpus", ["short_answers", "summaries", "asap", "ellipse"])
def test_answers_to_one_task_form_no_large_group(research_data, corpus):
    texts = pl.read_parquet(research_data / "corpora" / f"{corpus}.parquet")["text"].unique().sort()
    assert np.bincount(families(texts)).max() < 0.01 * len(texts)


def test_shingles_that_are_numbered_in_parts_give_the_same_families(texts, monkeypatch):
    source = texts[3]
    quoting = [f"{source} {text[:200]}" for text in texts[4:6]]
    corpus = [*texts[6:60], texts[6] + " " + texts[0][:400], *quoting]
    expected = families(corpus, source)
    monkeypatch.setattr("prosa.training.copies._SHINGLES_AT_ONCE", 3000)
    assert families(corpus, source).tolist() == expected.tolist() == [*range(54), 0, 55, 56]
