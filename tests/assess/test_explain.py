import dataclasses
import json

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.cli import run
from prosa.model import predictors as forms
from prosa.model.attribution import Inputs, slopes_on, trace
from prosa.model.profile import QUANTILES, percentiles

EVERYTHING = 10**6
#: Learners that between them use every form and function.
FORMS = ("svm-rbf", "tree", "neural", "naive-bayes", "ripper", "majority")


def shares(predictor, reference, row):
    table = np.array([reference, row], float)
    terms = trace(predictor, Inputs.of(table)).slopes(np.ones((1, 1)))
    return (slopes_on(terms, np.arange(len(row)), 1) * (table[1] - table[0]))[0]


def test_a_kernel_shares_its_change_as_the_squared_distance_does():
    kernel = forms.Similarities(np.zeros((3, 1)), [1, 0.5, 1])
    assert shares(kernel, [0, 0, 0], [1, 1, 0]) == pytest.approx(
        np.array([0.8, 0.2, 0]) * (np.exp(-1.25) - 1)
    )


def test_every_form_can_be_explained():
    assert set(forms.Predictor.__subclasses__()) <= set(trace.registry)


def test_the_count_of_letters_is_named_like_any_other_index(fit, essays):
    model = fit(learner="ridge", features="linguistic", indices="letters,words", folds=2)
    explanation = prosa.explain(model, essays[:1], top=EVERYTHING)
    assert "letters" in [each["feature"] for each in explanation.drivers[0]["indices"]]
    assert "letters" in [each["feature"] for each in explanation.texts[0]["contributions"]]


def test_ties_count_half_in_a_percentile():
    quantiles = (QUANTILES > 0.4).astype(np.float32)[:, None]
    assert percentiles(quantiles, np.array([-1, 0, 0.5, 1, 2])).tolist() == [0, 20, 40, 70, 100]


@pytest.mark.parametrize(
    "options",
    [
        *({"learner": name, "task": "class", "classes": "a=1..2,b=3,c=4..5"} for name in FORMS),
        {"learner": "auto", "features": "linguistic,ngrams,vectors"},
        {"learner": "svm-rbf", "select": "infogain:5"},
        {"learner": "lda"},
        {"learner": "lda", "classes": "a=1..2,b=3,c=4..5", "hierarchy": "a,(b,c)"},
    ],
    ids=lambda options: "-".join(options.values()),
)
def test_contributions_add_up_to_what_score_gives(fit, essays, options):
    model, new = fit(**{"features": "linguistic,unigrams", "folds": 2} | options), essays[30:36]
    texts = prosa.explain(model, new, top=3).texts
    for text, scores in zip(texts, model.score(new).to_dicts(), strict=True):
        listed = sum(each["contribution"] for each in text["contributions"])
        by_group = sum(group["contribution"] for group in text["groups"])
        assert text["baseline"] + listed + text["rest"] == pytest.approx(text["value"], abs=1e-4)
        assert text["baseline"] + by_group == pytest.approx(text["value"], abs=1e-4)
        assert text["predicted"] == scores["predicted_score"]
        if "task" in options:
            assert text["value"] == pytest.approx(scores[f"p_score_{text['predicted']}"])
        elif "classes" in options:
            assert text["value"] == pytest.approx(scores["p_score_b"] + 2 * scores["p_score_c"], abs=1e-8)
        else:
            assert np.clip(text["value"], 1, 5) == pytest.approx(scores["raw_score"], abs=1e-5)


def test_a_contribution_is_what_changing_that_feature_does(fit, essays):
    rows = essays.with_columns(minutes=pl.col("score") * 10.0 + pl.row_index() % 7)
    model = fit(rows[:30], extra="minutes")
    pair = pl.concat([rows[40:41].with_columns(minutes=minutes) for minutes in (20.0, 45.0)])
    first, second = (
        {each["feature"]: each for each in text["contributions"]}
        for text in prosa.explain(model, pair, top=EVERYTHING).texts
    )
    change = second["extra:minutes"]["contribution"] - first["extra:minutes"]["contribution"]
    assert change == pytest.approx(model.score(pair)["raw_score"].diff()[1], abs=1e-5)
    assert first["words"] == second["words"]
    assert second["extra:minutes"]["percentile"] == pytest.approx(
        100 * (rows[:30]["minutes"] < 45).mean(), abs=6
    )
    assert second["extra:minutes"]["sentence"].startswith("Your column minutes is 45, higher than in")
    assert first["words"]["sentence"].startswith("Number of words (words) is")


def test_a_planted_word_is_found_to_drive_the_model(fit, essays):
    marked = pl.row_index() % 4 < 2
    rows = essays.with_columns(
        pl.col("text") + pl.when(marked).then(pl.lit(" Zebra.")).otherwise(pl.lit("")), mark=marked * 1.0
    )
    model = fit(rows[:56], "mark", task="regression", features="unigrams", learner="auto")
    explanation = prosa.explain(model, rows[57:59])
    strongest = explanation.drivers[0]["words"][0]
    assert strongest["feature"] == "unigram:zebra" and strongest["direction"] > 0.8
    used, unused = (text["contributions"][0]["sentence"] for text in explanation.texts)
    assert used.startswith("Using “zebra” more than usual raises the score by")
    assert unused.startswith("Not using “zebra” lowers the score by")


def test_contents_name_support_vectors_lexicons_and_the_source(fit, samples, tmp_path):
    (tmp_path / "mine.txt").write_text("phone\nschool\njob\n")
    given = {"lexicon": tmp_path / "mine.txt", "source": samples / "story.txt"}
    model = fit(learner="svm-rbf", features="linguistic,unigrams", **given)
    contents = {part["what"]: part for part in prosa.explain(model).contents}
    assert 0 < contents["support vectors"]["count"] <= 30
    assert "which of the listed words" in contents["support vectors"]["detail"]
    assert contents["entries of the lexicon mine"]["count"] == 3
    assert contents["words of the source"]["count"] == len((samples / "story.txt").read_text().split())


def test_rows_without_a_score_keep_their_place(fit, essays):
    model, new = fit(by="prompt"), essays[30:33].clone()
    new[0, "text"], new[1, "prompt"] = "", "other"
    explanation = prosa.explain(model, new, top=2)
    assert [text["flags"] for text in explanation.texts[:2]] == ["empty", "unknown_by_value"]
    assert explanation.table["id"].to_list() == ["e31", "e32", "e33", "e33"]
    assert explanation.texts[2]["by"] == new["prompt"][2]


def test_a_damaged_profile_is_refused(model, tmp_path):
    (head,) = model.trained.heads
    profile = dataclasses.replace(head.profile, reference=head.profile.reference[1:])
    trained = dataclasses.replace(model.trained, heads=[dataclasses.replace(head, profile=profile)])
    prosa.Model(trained).save(tmp_path / "m.prosa")
    with pytest.raises(prosa.InputError, match="damaged"):
        prosa.explain(tmp_path / "m.prosa")


def test_command(model, samples, tmp_path, capsys):
    path, texts = str(tmp_path / "m.prosa"), str(samples / "en")
    model.save(path)
    assert run(["explain", path]) == 0
    assert "what moves the score" in capsys.readouterr().out
    assert run(["explain", path, texts, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == vars(prosa.explain(model, texts))
    assert run(["explain", path, texts, "--unit", "paragraph"]) == 0
    assert ", unit " in capsys.readouterr().out
    assert run(["explain", path, texts, "--top", "2", "-o", str(tmp_path / "why.parquet")]) == 0
    assert pl.read_parquet(tmp_path / "why.parquet").equals(prosa.explain(model, texts, top=2).table)
    assert run(["explain", path, "--label", "grade"]) == 2
