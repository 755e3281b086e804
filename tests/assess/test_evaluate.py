import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score

import prosa
from prosa.analysis.evaluation import on_new_rows, read_questions
from prosa.cli import run
from prosa.cli.figures import print_estimates
from prosa.corpus import ReadOptions, open_corpus
from prosa.metrics import FIGURES, Figure, Limit, Use
from prosa.model.scorer import Scorer
from prosa.options.commands import EvaluateOptions


def values(result):
    return {name: figure["value"] for name, figure in result["figures"].items()}


def qwk(first, second):
    return cohen_kappa_score(first, second, labels=range(-1, 12), weights="quadratic")


def z(column):
    return (column - column.mean()) / column.std()


def test_figures_are_those_of_the_scores_of_unseen_rows(model, essays):
    essays = essays.with_columns(pl.when(pl.row_index() % 3 > 0).then("second_score").alias("second_score"))
    (result,) = prosa.evaluate(model, essays, second_rater="second_score", subgroup="school").results
    assert (result["rows"], result["left_out"]["in_training"]) == (30, 30)
    new, scores = essays[30:], model.score(essays[30:])
    human, predicted, raw = new["score"], scores["predicted_score"], scores["raw_score"]
    twice = new.drop_nulls("second_score")
    expected = {
        "qwk": qwk(human, predicted),
        "kappa": cohen_kappa_score(human, predicted),
        "exact": (human == predicted).mean(),
        "r": np.corrcoef(human, raw)[0, 1],
        "rmse": ((human - raw) ** 2).mean() ** 0.5,
        "smd": (raw - human).mean() / human.std(),
        "smd_rounded": (predicted - human).mean() / human.std(),
        "coverage": ((scores["lower_score"] <= human) & (human <= scores["upper_score"])).mean(),
        "human_qwk": qwk(twice["score"], twice["second_score"]),
        "degradation_qwk": qwk(twice["score"], twice["second_score"]) - qwk(human, predicted),
        "length_r": np.corrcoef(human, prosa.extract(new, indices="words")["words"].log())[0, 1],
    }
    assert {name: values(result)[name] for name in expected} == pytest.approx(expected)
    assert result["figures"]["r"]["low"] < expected["r"] < result["figures"]["r"]["high"]
    assert result["parts"][0]["rated_twice"] == 20
    assert [group["value"] for group in result["subgroups"]] == ["north", "south"]
    for group in result["subgroups"]:
        gap = (z(raw) - z(human)).filter(new["school"] == group["value"]).mean()
        assert values(group)["difference"] == pytest.approx(gap)


def test_zeros_and_other_labels_off_the_scale_count_as_they_are(model, essays, caplog):
    new = essays[30:].with_columns(pl.col("score") - 1)
    (result,) = prosa.evaluate(model, new).results
    assert result["rows"] == 30
    assert values(result)["qwk"] == pytest.approx(qwk(new["score"], model.score(new)["predicted_score"]))
    assert result["parts"][0]["confusion"]["levels"] == [*"012345"]
    assert "outside the model's scale" in caplog.text
    assert result["figures"]["smd"]["past_limit"]
    assert any("SMD is" in note for note in result["notes"])


def test_adjacent_agreement_is_in_the_scales_steps(fit, essays):
    halves = essays.with_columns(pl.col("score") / 2)
    model = fit(halves[:30])
    predicted = model.score(halves[30:])["predicted_score"]
    new = halves[30:].with_columns(score=predicted + np.tile([0, 0.5, -1], 10))
    figures = values(prosa.evaluate(model, new).results[0])
    assert (figures["exact"], figures["adjacent"]) == pytest.approx((1 / 3, 2 / 3))


@pytest.mark.parametrize("scores", [[2, 4], [3]])
def test_few_distinct_scores_stay_numbers(model, essays, scores):
    new = essays[30:].filter(pl.col("score").is_in(scores))
    figures = values(prosa.evaluate(model, new).results[0])
    assert figures["exact"] == pytest.approx((model.score(new)["predicted_score"] == new["score"]).mean())
    assert (figures["r"] is None) == (len(scores) == 1)


def test_a_few_rows_get_no_interval(model, essays):
    figure = prosa.evaluate(model, essays[30:39]).results[0]["figures"]["rmse"]
    assert figure["value"] > 0 and figure["low"] is None


def test_by_values_are_averaged_and_other_rows_accounted_for(fit, essays):
    essays = essays.with_columns(pl.col("score") + 5 * (pl.col("prompt") == "jobs"))
    model, new = fit(essays[:30], by="prompt"), essays[30:].clone()
    new[0, "prompt"], new[1, "text"], new[2, "score"] = "other", "", None
    new = new.with_columns(second=pl.when(pl.col("prompt") == "phones").then("second_score"))
    (result,) = prosa.evaluate(model, new, second_rater="second").results
    assert result["left_out"] == {"in_training": 0, "unlabelled": 1, "not_scored": 2}
    parts = {part["by"]: values(part) for part in result["parts"]}
    weighted = sum(part["rows"] * values(part)["qwk"] for part in result["parts"])
    assert values(result)["qwk"] == pytest.approx(weighted / 27)
    assert parts["jobs"]["prmse"] is None
    assert values(result)["prmse"] == parts["phones"]["prmse"] is not None


def test_classes_match_by_name_and_unknown_ones_are_errors(fit, essays):
    model = fit(label="prompt", features="unigrams", learner="lda")
    new = essays[30:].with_columns(pl.col("prompt").str.to_uppercase())
    new[0, "prompt"] = "ART"
    (result,) = prosa.evaluate(model, new, subgroup="school").results
    human, predicted = new["prompt"].str.to_lowercase(), model.score(new)["predicted_prompt"]
    assert "qwk" not in result["figures"]
    assert values(result)["exact"] == pytest.approx((human == predicted).mean())
    assert values(result)["f1_macro"] == pytest.approx(f1_score(human, predicted, average="macro"))
    assert result["parts"][0]["confusion"]["levels"] == ["jobs", "phones", "ART"]
    with pytest.raises(prosa.InputError, match="not the model's classes"):
        prosa.evaluate(model, new, label="school")


def test_binned_classes_are_binned_again(fit, essays):
    model, new = fit(classes="low=1..2,mid=3,high=4..5", learner="lda"), essays[30:]
    figures = values(prosa.evaluate(model, new, second_rater="second_score").results[0])
    human, second = (new[name].clip(2, 4) for name in ("score", "second_score"))
    predicted = model.score(new)["predicted_score"].replace_strict({"low": 2, "mid": 3, "high": 4})
    assert (figures["qwk"], figures["human_qwk"]) == pytest.approx(
        (qwk(human, predicted), qwk(human, second))
    )


def test_summed_raters_are_compared_with_each_other_not_with_their_sum(fit, essays):
    model, new = fit(label="total", raters="score,second_score", resolve="sum"), essays[30:]
    figures = values(prosa.evaluate(model, new).results[0])
    assert figures["human_qwk"] == pytest.approx(qwk(new["score"], new["second_score"]))
    assert figures["human_adjacent"] == ((new["score"] - new["second_score"]).abs() <= 1).mean()
    total = new.select("text", total=pl.col("score") + pl.col("second_score"))
    assert values(prosa.evaluate(model, total).results[0])["qwk"] == figures["qwk"]


def test_labels_are_found_or_named(fit, essays):
    model, new = fit(label=["score", "second_score"]), essays[30:]
    (found,) = prosa.evaluate(model, new.drop("score")).results
    (named,) = prosa.evaluate(model, new.rename({"second_score": "mark"}), label="second_score=mark").results
    assert found["label"] == "second_score"
    assert found["figures"] == named["figures"]
    with pytest.raises(prosa.InputError, match="--label score=school"):
        prosa.evaluate(model, new, label="school")


def test_out_of_fold_figures_agree_with_the_estimate(fit):
    model = fit(subgroup="school", second_rater="second_score")
    (result,), (estimate,) = model.evaluation.results, model.estimates
    for name in ("qwk", "adjacent", "kappa", "r", "rmse", "coverage"):
        assert values(result)[name] == pytest.approx(estimate[name])
    assert result["out_of_fold"] and len(result["subgroups"]) == 2 and values(result)["prmse"] > 0.5
    assert model.evaluation.scores["raw"].equals(model.predictions["raw_score"])


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (slice(30), {}, "30 rows that the model was trained on"),
        (slice(60), {"second_rater": "score"}, "own column"),
        (slice(60), {"second_rater": "school"}, "not a plain number"),
        (slice(60), {"label": "grade"}, "grade"),
    ],
)
def test_refusals(model, essays, rows, options, message):
    with pytest.raises(prosa.InputError, match=message):
        prosa.evaluate(model, essays[rows], **options)


def test_command(model, samples, tmp_path, capsys):
    model.save(tmp_path / "m.prosa")
    call = ["evaluate", str(tmp_path / "m.prosa"), str(samples / "essays.csv"), "--subgroup", "school"]
    assert run([*call, "--json"]) == 0
    figure = json.loads(capsys.readouterr().out)[0]["figures"]["qwk"]["value"]
    assert run(call) == 0
    printed = capsys.readouterr().out
    assert f"{figure:.3f}" in printed and "30 trained on" in printed and "school = north" in printed


def test_subgroups_weigh_by_their_rows_and_one_row_raises_no_alarm(fit, essays):
    model, new = fit(essays[:30], by="prompt"), essays[30:].with_columns(group=pl.lit("a"))
    new = new.with_columns(group=pl.when(prompt="jobs").then(pl.lit("b")).otherwise("group"))
    lone = new["prompt"].index_of("jobs")
    new[lone, "group"], new[lone, "score"] = "a", 1 if new[lone, "score"] > 3 else 5
    evaluation = prosa.evaluate(model, new, subgroup="group")
    (result,) = evaluation.results
    rows = evaluation.scores.join(new.select("id", "group"), "id").filter(group="a")
    assert values(result["subgroups"][0])["exact"] == pytest.approx(
        (rows["human"] == rows["predicted"]).mean()
    )
    assert not any("group = a" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (pl.col("score") * 20, "labels run from 20 to 100, and the model's scale is ordinal, 1 to"),
        (pl.col("score") / 10 + 1, "labels run from 1.1 to 1.5"),
        (pl.when(id="e33").then(999).otherwise("score"), r"row 3 \(999\)"),
    ],
)
def test_labels_off_the_scale_are_refused_unless_admitted(model, essays, labels, message):
    new = essays[30:].with_columns(score=labels)
    with pytest.raises(prosa.InputError, match=message):
        prosa.evaluate(model, new)
    assert prosa.evaluate(model, new, scale="0:999").results[0]["rows"] == 30


def test_a_wild_mark_is_refused_among_few_rows_and_from_a_second_rater(model, essays):
    with pytest.raises(prosa.InputError, match=r"row 2 \(35\)"):
        prosa.evaluate(model, essays[30:32].with_columns(score=pl.Series([3, 35])))
    new = essays[30:].with_columns(second_score=pl.when(id="e33").then(-99).otherwise("second_score"))
    with pytest.raises(prosa.InputError, match=r"row 3 \(-99\): in 'second_score'"):
        prosa.evaluate(model, new, second_rater="second_score")


def test_scores_are_joined_over_batches_in_which_a_by_value_is_missing(fit, essays, tmp_path):
    model, new = fit(essays[:30], by="prompt"), essays[25:].sort("prompt", "id")
    paths = [tmp_path / f"{number}.csv" for number in range(3)]
    for path, rows in zip(paths, new.iter_slices(12), strict=True):
        rows.write_csv(path)
    questions = read_questions(model.trained, EvaluateOptions(), None)
    reading = ReadOptions(columns=["prompt", "score"], keys=["prompt"])
    batches = [batch for path in paths for batch in open_corpus(path, reading).batches()]
    joined = on_new_rows(Scorer(model.trained), batches, questions, [], None)
    assert joined.scores.equals(prosa.evaluate(model, new).scores)
    assert len(joined.scores) == 30


def test_a_declared_figure_reaches_every_result_and_table(fit, essays, tmp_path, monkeypatch, capsys):
    def error(paired):
        return paired.samples.mean(np.abs(paired.human - paired.raw))

    uses = Use.ESTIMATE_OF_NUMBERS | Use.EVERY_SCORER
    declared = Figure("mean error", "How far off.", error, uses, lambda paired: True, Limit("at most", 0.01))
    monkeypatch.setitem(FIGURES, "mae", declared)
    model = fit()
    (estimate,), held_out = model.estimates, model.evaluation.scores
    assert estimate["mae"] == pytest.approx((held_out["human"] - held_out["raw"]).abs().mean())
    assert estimate["intervals"]["mae"][0] < estimate["mae"] < estimate["intervals"]["mae"][1]
    (result,) = prosa.evaluate(model, essays[30:], report=tmp_path / "a.html").results
    assert "length_mae" in result["figures"] and "mean error is" in result["notes"][-1]
    assert "How far off." in (tmp_path / "a.html").read_text("utf-8")
    print_estimates(model.estimates)
    assert "mean error" in capsys.readouterr().out
