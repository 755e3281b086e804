"""Doubts, --cut and --review, as users meet them."""

import dataclasses
import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.cli.figures import print_evaluation
from prosa.errors import InputError
from prosa.model.scorer import Scorer
from prosa.training.uncertainty import held_out_uncertainty

FIRST_RELEASE = Path(__file__).parents[1] / "learn" / "fixtures" / "0.1.0.prosa"
CHEAP = {"lang": "en", "features": "linguistic", "indices": "descriptive", "folds": 3, "workers": 1}
WORDS = "the a dog river saw found and of green old house letter near with teacher walked was in"
BANDS = "weak=1..2,fair=3,good=4..5"


def written(rows, seed):
    """Essays of random words, whose labels follow their length."""
    generator = np.random.default_rng(seed)
    lengths = generator.integers(30, 130, rows)
    mark, style = (lengths - 80) / 25 + 3 + generator.normal(0, 0.5, (2, rows))
    frame = pl.DataFrame(
        {
            "id": [f"{seed}-{row}" for row in range(rows)],
            "text": [" ".join(generator.choice(WORDS.split(), length)) + "." for length in lengths],
            "score": np.clip(np.round(mark), 1, 5).astype(int),
            "style": style,
            "prompt": generator.choice(["cars", "zoos"], rows),
        }
    )
    return frame.with_columns(
        points=pl.col("score") * pl.when(prompt="zoos").then(10).otherwise(1),
        passed=(pl.col("score") >= 3).cast(int),
        kind=pl.when(pl.col("score") >= 3).then(pl.lit("long")).otherwise(pl.lit("short")),
    )


@pytest.fixture(scope="module")
def known():
    return written(400, 0)


@pytest.fixture(scope="module")
def new():
    return written(500, 1)


@pytest.fixture(scope="module")
def train(known):
    return lambda label, rows=known, **more: prosa.train(rows, label, **CHEAP | {"learner": "ridge"} | more)


@pytest.fixture(scope="module")
def model(train):
    return train("score")


def reviewed(scores):
    return scores["flags"].str.contains("review")


def test_a_cut_makes_doubt_about_the_decision(model, new):
    plain, cut = model.score(new), model.score(new, cut=3)
    assert plain.columns[-2:] == ["doubt_score", "flags"] and not reviewed(plain).any()
    assert cut.drop("doubt_score", "p_above_score").equals(plain.drop("doubt_score"))
    passes, above = cut["predicted_score"] >= 3, cut["p_above_score"]
    assert cut["doubt_score"].to_numpy() == pytest.approx(np.where(passes, 1 - above, above), abs=2e-6)
    assert above.mean() == pytest.approx((new["score"] >= 3).mean(), abs=0.04)
    assert plain["doubt_score"].mean() == pytest.approx(
        (plain["predicted_score"] != new["score"]).mean(), abs=0.06
    )
    for same in (2.5, "2,1", "score=3", {"score": 3}, [np.float64(3)]):
        assert model.score(new[:20], cut=same).equals(cut[:20])


@pytest.mark.parametrize("cut", [None, 3, 5])
def test_review_flags_its_share_and_depends_on_no_other_text(model, new, cut):
    scores = model.score(new, cut=cut, review=0.2)
    flagged, doubts = reviewed(scores), scores["doubt_score"]
    assert flagged.mean() == pytest.approx(0.2, abs=0.06)
    assert doubts.filter(flagged).min() > doubts.filter(~flagged).max()
    assert model.score(new.filter(flagged), cut=cut, review=0.2).equals(scores.filter(flagged))
    if cut:
        wrong = (scores["predicted_score"] >= cut) != (new["score"] >= cut)
        assert flagged.filter(wrong).mean() > 0.6


def test_review_of_none_and_all_and_withheld(model, new):
    assert [reviewed(model.score(new, review=share)).mean() for share in (0, 1)] == [0, 1]
    scores = model.score(new, cut=3, review=0.3, withhold="review")
    assert scores["p_above_score"].is_null().to_list() == reviewed(scores).to_list()
    empty = model.score(["", new["text"][0]], cut=3, review=1)
    assert empty.select("doubt_score", "p_above_score", "flags").row(0) == (None, None, "empty")


def test_several_labels_share_the_review(train, known, new):
    gaps = known.with_columns(style=pl.when(pl.int_range(pl.len()) % 7 > 0).then("style"))
    model = train(["score", "style"], gaps)
    for cut in (None, 3):
        assert reviewed(model.score(new, cut=cut, review=0.2)).mean() == pytest.approx(0.2, abs=0.06)
    one = model.score(new, cut="style=2", review=0.2)
    assert "p_above_score" not in one.columns
    assert one["doubt_style"].filter(reviewed(one)).min() > one["doubt_style"].filter(~reviewed(one)).max()
    with pytest.raises(InputError, match=r"--cut 0.5: .*'score'.*1 to 5.*LABEL=VALUE"):
        model.score(new, cut=0.5)


def test_each_by_value_has_its_own_cut_and_limit(train, new):
    model = train("points", by="prompt")
    scores = model.score(new, cut=[3, "zoos=30"], review=0.2, keep="prompt")
    for _, own in scores.with_columns(new["passed"]).group_by("prompt"):
        assert reviewed(own).mean() == pytest.approx(0.2, abs=0.09)
        assert own["p_above_points"].mean() == pytest.approx(own["passed"].mean(), abs=0.08)
    assert model.score(new.filter(prompt="cars"), cut=30)["p_above_points"].max() == 0
    assert model.score(new.filter(prompt="cars"), cut="zoos=30")["p_above_points"].is_null().all()


def test_cuts_of_classes(train, known, new):
    scores = train("score", classes=BANDS, learner="logistic").score(new, cut="Fair", review=0.2)
    assert scores["p_above_score"].mean() == pytest.approx((new["score"] >= 3).mean(), abs=0.04)
    assert reviewed(scores).mean() == pytest.approx(0.2, abs=0.06)
    lacking = known.filter((pl.col("score") != 3) | (pl.col("prompt") == "cars"))
    model, zoos = (
        train("score", lacking, classes=BANDS, learner="lda", by="prompt"),
        new.filter(prompt="zoos"),
    )
    assert model.score(zoos, cut="fair").equals(model.score(zoos, cut="good"))
    binary = train("passed", learner="lda", task="class").score(new, cut=1)
    assert binary["p_above_passed"].mean() == pytest.approx(new["passed"].mean(), abs=0.04)
    with pytest.raises(InputError, match=r"no order.*--classes"):
        train("kind", learner="lda").score(new, cut="long")
    with pytest.raises(InputError, match="weak < fair < good"):
        model.score(new, cut="weak")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(
            ({"cut": cut}, "give a number of 'score' above its lowest .1 to 5")
            for cut in (0, 1, 6, "good", "nan", "")
        ),
        ({"cut": "mark=3"}, "no label or --by value 'mark'. It has score"),
        ({"cut": [3, 4]}, "same scores"),
        *(({"review": share}, "share from 0 to 1") for share in (20, -0.1, float("nan"), "20%")),
        ({"withhold": "review"}, "needs --review"),
    ],
)
def test_refusals(model, new, options, message):
    with pytest.raises(InputError, match=message):
        model.score(new, **options)


def test_units_are_summed(model, new):
    text = ["\n\n".join(new["text"][:9])]
    units, whole = (
        model.score(text, unit="paragraph", cut=3, review=0.1, per_text=each) for each in (False, True)
    )
    assert whole["share_above_score"].item() == pytest.approx(units["p_above_score"].mean())
    assert reviewed(whole).item() == (reviewed(units).mean() > 1 / 3)


def test_files_and_workers_give_the_same(model, new, tmp_path):
    model.save(tmp_path / "model.prosa")
    expected = model.score(new, cut=3, review=0.2)
    assert prosa.score(tmp_path / "model.prosa", new, cut=3, review=0.2).equals(expected)
    sent = pickle.loads(pickle.dumps(Scorer(model.trained, cut=("3",), review=0.2)))
    assert sent(new).frame.equals(expected.drop("id"))


def test_a_dataset_pins_the_cut_and_the_share(model, new, tmp_path):
    new[:20].write_csv(tmp_path / "new.csv")

    def run(**options):
        return model.score(tmp_path / "new.csv", output=f"{tmp_path}/out/", **options)

    run(cut=3, review=0.2)
    assert run(cut="score=3.0", review=0.2).done.rows == 0
    for options, changed in [({"cut": 4, "review": 0.2}, "cut"), ({"cut": 3}, "review")]:
        with pytest.raises(InputError, match=rf"other settings \({changed}\)"):
            run(**options)


def test_a_model_of_the_first_release_has_doubts_but_no_limits(essays):
    model = prosa.load(FIRST_RELEASE)
    head = next(head for head in model.trained.heads if not head.scale.classes)
    label, middle = head.label.name, (head.scale.low + head.scale.high) / 2
    scores = model.score(essays, cut={label: middle})
    assert scores[f"doubt_{label}"].is_between(0, 1).all()
    assert scores.sort(f"raw_{label}")[f"p_above_{label}"].is_sorted()
    with pytest.raises(InputError, match="train it again"):
        model.score(essays, review=0.2)


def test_a_rows_own_group_has_no_say_in_its_doubt(train, known):
    training = train(
        "score", known.with_columns(author=pl.int_range(pl.len()) // 10), group="author"
    ).training
    outcome = training.outcomes[0]
    own = outcome.target.groups == outcome.target.groups[0]
    target = dataclasses.replace(outcome.target, values=np.where(own, 5, outcome.target.values))
    before, after = (
        np.array(held_out_uncertainty(training.examples, each)[:3])
        for each in (outcome, dataclasses.replace(outcome, target=target))
    )
    assert (before[:, own] == after[:, own]).all() and (before[2] != after[2]).mean() > 0.7


@pytest.mark.parametrize("cut", [None, 3])
def test_evaluate_gives_agreement_against_the_share_reviewed(model, new, cut, tmp_path, capsys):
    evaluation = prosa.evaluate(model, new, cut=cut, report=tmp_path / "page.html")
    rows, review = evaluation.scores.sort("doubt", descending=True), evaluation.results[0]["review"]
    wrong = (rows["human"] >= 3) != (rows["predicted"] >= 3) if cut else rows["human"] != rows["predicted"]
    none, fifth = (next(point for point in review["curve"] if point["share"] == share) for share in (0, 0.2))
    assert none["agreement"] == pytest.approx(1 - wrong.mean()) == 1 - review["disagreement"]
    assert none["qwk"] == pytest.approx(evaluation.results[0]["figures"]["qwk"]["value"]) != fifth["qwk"]
    assert fifth["reviewed"] == 100 and fifth["caught"] == pytest.approx(
        wrong[:100].sum() / wrong.sum(), abs=0.02
    )
    assert fifth["agreement_of_rest"] == pytest.approx(1 - wrong[100:].mean(), abs=0.01)
    print_evaluation(evaluation.results)
    for shown in (capsys.readouterr().out, (tmp_path / "page.html").read_text()):
        assert "among the rest" in shown and f"{fifth['caught']:.3f}" in shown


def test_the_report_of_scores_shows_doubts(model, new, tmp_path):
    model.score(new[:30], cut=3, review=0.2, report=tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "chance of reaching the cut" in page and "most doubtful" in page and "at the cut (3)" in page
