"""Drift, from made-up essays whose mark follows their length."""

import dataclasses
import json
import math
import pickle
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import prosa
from prosa.corpus import FLAGS
from prosa.errors import DriftError, InputError
from prosa.model.drift.verdict import judge
from prosa.model.drift.watch import Watch
from prosa.model.scorer import Scorer
from prosa.run.work import Tally

_NOUNS = re.findall(
    r"\w+",
    """dog cat river house garden teacher window market letter forest bridge kitchen horse doctor table road
    school village farmer boat castle driver mirror island basket ladder pencil bottle rabbit station""",
)
_VERBS = ["saw", "liked", "found", "passed", "watched", "painted"]
_QUICK = {"lang": "en", "indices": "descriptive", "features": "linguistic", "learner": "ridge", "folds": 3}


def essays(count, seed, sentences=12.0, prompt="a"):
    """The number of sentences has an SD of 3."""
    random, rows = np.random.default_rng(seed), []
    for row in range(count):
        size = max(3, round(random.normal(sentences, 3)))
        words = zip(*(random.choice(each, size) for each in (_NOUNS, _VERBS, _NOUNS, _NOUNS)), strict=True)
        written = ["The {} {} {}s by {}s.".format(*each) for each in words]
        text = "\n\n".join(" ".join(written[start : start + 4]) for start in range(0, size, 4))
        rows.append((f"{prompt}{seed}-{row}", text, prompt, size + random.normal()))
    return pl.DataFrame(rows, ["id", "text", "prompt", "mark"], orient="row")


def train(rows, **options):
    return prosa.train(rows, **{"label": "mark", "workers": 1, **_QUICK, **options})


def drift_of(model, rows, **options):
    return prosa.score(model, rows, output=lambda frame: None, workers=1, **options).drift


def moved(drift):
    return {(each["kind"], each["name"], each["by"]): np.sign(each["shift"]) for each in drift["moved"]}


def cut(rows, limit=250):
    return rows.with_columns(pl.col("text").str.head(limit))


@pytest.fixture(scope="module")
def model():
    return train(essays(300, 0))


@pytest.fixture(scope="module")
def prompts():
    return pl.concat([essays(150, 0), essays(150, 1, 20, "b")])


@pytest.fixture(scope="module")
def night():
    return essays(200, 7)


def test_texts_like_the_training_texts_raise_no_alarm(model, night, caplog):
    drift = drift_of(model, night, max_drift=0)
    assert (drift["alarm"], drift["size"], drift["texts"], drift["moved"]) == (False, 0, 200, [])
    assert not drift["not_compared"] and not caplog.records


def test_the_figures_are_those_of_the_rows_and_of_a_t_test(model, night):
    raw = prosa.score(model, night)["raw_mark"]
    mean, spread = drift_of(model, night)["measures"][:2]
    usual = model.trained.baselines[0].usual["score:mark"]
    assert mean["run"] == pytest.approx(raw.mean(), 1e-4) and spread["run"] == pytest.approx(raw.std(), 1e-2)
    assert mean["shift"] == pytest.approx((raw.mean() - usual.mean) / usual.spread, abs=1e-3)
    statistic = abs(mean["shift"]) / math.sqrt(1 / 200 + 1 / usual.count)
    assert mean["p"] == pytest.approx(2 * stats.t.sf(statistic, usual.count), 0.02)


def test_truncation_is_named_with_its_direction(model, night, caplog):
    prosa.score(model, cut(night))
    assert "Mean mark fell by" in caplog.text
    expected = {("score", "mark", None): -1, ("index", "words", None): -1, ("shape", "cut_off", None): 1}
    assert moved(drift_of(model, cut(night))).items() >= expected.items()


def test_a_cut_of_only_the_longest_texts_is_noticed(model, night):
    limit = int(night["text"].str.len_chars().quantile(0.75))
    assert moved(drift_of(model, cut(night, limit)))["shape", "long", None] == -1


def test_paragraph_breaks_that_are_lost_or_gained_are_noticed(model, night):
    def flat(rows):
        return rows.with_columns(pl.col("text").str.replace_all("\n\n", " "))

    assert moved(drift_of(model, flat(night)))["shape", "one_paragraph", None] == 1
    flat_model = train(flat(essays(150, 0)))
    for each in (flat_model, without_baselines(flat_model)):
        assert not drift_of(each, flat(night))["alarm"]
        assert moved(drift_of(each, night))["shape", "one_paragraph", None] == -1


def test_half_an_sd_is_noticed(model):
    drift = drift_of(model, essays(200, 3, 10.5))
    assert drift["moved"][0]["name"] == "mark" and -0.7 < drift["moved"][0]["shift"] < -0.3


def test_unscored_texts_count_among_the_flags(model, night):
    drift = drift_of(model, night.with_columns(text=pl.when(pl.int_range(200) >= 40).then("text")))
    assert moved(drift) == {("flag", "empty", None): 1}
    assert (
        drift["moved"][0]["message"] == "Share flagged empty rose by 0.73 SD (20%, against 0% in training)."
    )


@pytest.mark.parametrize("count", [1, 19])
def test_a_tiny_run_is_not_judged(model, night, count):
    drift = drift_of(model, cut(night[:count]), max_drift=0)
    assert not drift["alarm"] and "20 texts or more" in drift["not_compared"][0]


def test_a_model_of_a_few_texts_says_what_it_cannot_compare(night):
    drift = drift_of(train(essays(8, 0)), night)
    assert (drift["alarm"], drift["texts"]) == (False, 200)
    assert "scores of mark" in drift["not_compared"][0] and "No index" in drift["not_compared"][1]


def test_a_trivial_shift_is_no_alarm_however_sure(model):
    usual = model.trained.baselines[0].usual
    sure = {key: dataclasses.replace(each, count=10**6) for key, each in usual.items()}
    baseline = dataclasses.replace(model.trained.baselines[0], usual=sure)
    watch = Watch(Scorer(dataclasses.replace(model.trained, baselines=[baseline])))
    sums = watch(essays(500, 4, 11.5))[2]
    verdict = judge(watch, {place: 1000 * each for place, each in sums.items()})
    assert verdict.whole.comparisons[0].p < 1e-9 and not verdict.moved


def test_the_sums_do_not_depend_on_batches_or_workers(model, night):
    watch, tally = pickle.loads(pickle.dumps(Watch(Scorer(model.trained)))), Tally()
    for rows in (night[150:], night[:1], night[1:150]):
        tally.add(Tally(sums=watch(rows)[2]))
    np.testing.assert_equal(tally.sums, watch(night)[2])


def test_each_prompt_is_held_against_its_own_texts(prompts, night):
    model = train(prompts, by="prompt")
    for each in (model, without_baselines(model)):
        assert not drift_of(each, night)["alarm"]
        assert not drift_of(each, pl.concat([night[:30], essays(170, 6, 20, "b")]))["alarm"]
    drift = drift_of(model, pl.concat([night, essays(100, 5, 16, "b")]))
    assert {group["by"]: group["alarm"] for group in drift["groups"]} == {"a": False, "b": True}
    assert moved(drift)["score", "mark", "b"] == -1
    unknown = drift_of(model, pl.concat([night, essays(50, 5, prompt="c")]))
    assert moved(unknown) == {("flag", "unknown_by_value", None): 1}


def test_each_source_is_held_against_its_own_texts(prompts, night):
    def sourced(rows):
        return rows.with_columns(source=pl.col("prompt").replace({"a": "Dogs bark.", "b": "Rivers run."}))

    model = train(sourced(prompts), source_column="source")
    assert not drift_of(model, sourced(night))["alarm"]
    assert drift_of(model, sourced(cut(night)))["alarm"]


def test_classes_are_judged_by_their_probabilities(night):
    rows = essays(300, 0).with_columns(
        kind=((pl.col("mark") - 6) // 4).clip(0, 2).replace_strict([0, 1, 2], [*"xyz"])
    )
    model = train(rows, label="kind", task="class", learner="lda")
    assert not drift_of(model, night)["alarm"]
    shifts = {each["level"]: each["shift"] for each in drift_of(model, essays(200, 3, 9))["moved"]}
    assert shifts["x"] > 0 > shifts["z"]


def test_units_of_another_size_are_not_compared(model, night):
    drift = drift_of(model, night[:40], unit="sentence", per_text=True)
    assert (drift["alarm"], drift["texts"]) == (False, 40) and "another size" in drift["not_compared"][0]


def test_the_units_of_a_text_count_as_one(night):
    rows = essays(100, 0).with_columns(pl.col("text").str.split("\n\n")).explode("text")
    model = train(rows.drop("id"), unit="paragraph")
    drift = drift_of(model, night)
    assert not drift["alarm"] and {each["texts"] for each in drift["measures"]} == {200}


def without_baselines(model):
    return prosa.Model(dataclasses.replace(model.trained, baselines=[]))


def test_a_model_of_the_first_release_says_what_it_lacks(night):
    drift = drift_of(Path(__file__).parents[1] / "learn" / "fixtures" / "0.1.0.prosa", night)
    assert ("index", "mattr", None) in moved(drift) and "earlier release" in drift["not_compared"][-1]
    assert {"auto", "bayes", "svm"} <= {each["name"] for each in drift["measures"]}


def test_the_limit_fails_the_run_after_its_output_and_report_are_written(model, night, tmp_path):
    options = {"output": tmp_path / "out.csv", "report": tmp_path / "out.html", "report_lang": "pt"}
    with pytest.raises(DriftError, match=r"over --max-drift 0\.5") as caught:
        prosa.score(model, cut(night), max_drift=0.5, **options)
    summary = pickle.loads(pickle.dumps(caught.value.summary))
    assert summary.status == "failed" and json.loads(json.dumps(summary.to_dict()))["drift"]["alarm"]
    assert len(pl.read_csv(options["output"])) == 200
    assert "Média de mark caiu" in options["report"].read_text()
    assert drift_of(model, cut(night), max_drift=summary.drift["size"])["alarm"]


@pytest.mark.parametrize("limit", [-1, math.nan, "high"])
def test_a_wrong_limit_is_refused(model, night, limit):
    with pytest.raises(InputError, match="--max-drift"):
        prosa.score(model, night, max_drift=limit)


def test_a_dataset_judges_each_run_and_a_rerun_does_not_clear_a_failure(model, night, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()

    def run(**options):
        output = f"{tmp_path}/scores/"
        return prosa.score(model, inbox, output=output, max_drift=0, shard_size=0.02, **options).drift

    night.write_csv(inbox / "monday.csv")
    assert run() == drift_of(model, inbox / "monday.csv")
    cut(essays(60, 8)).write_csv(inbox / "tuesday.csv")
    with pytest.raises(DriftError, match="the run has") as caught:
        run()
    assert caught.value.summary.drift["texts"] == 60
    with pytest.raises(DriftError, match="the last run that was judged"):
        run()
    (inbox / "tuesday.csv").unlink()
    assert not run(prune=True)["alarm"] and not run()["alarm"]
    essays(100, 9).write_csv(inbox / "wednesday.csv")
    assert not run(report=tmp_path / "scores.html")["alarm"]
    page = (tmp_path / "scores.html").read_text()
    assert "new texts: 3. With an alarm: 1." in page and "stop in mid-sentence" in page
    assert f"{len(night) + 100} texts from scores" in page


def test_a_failure_stands_until_enough_new_texts_have_come_to_be_judged(model, night, tmp_path):
    def run(name, rows):
        rows.write_csv(tmp_path / name)
        prosa.score(model, tmp_path / name, output=tmp_path / "scores", max_drift=0)

    for name, rows in (("cut.csv", cut(night)), ("late.csv", essays(15, 8)), ("later.csv", essays(4, 9))):
        with pytest.raises(DriftError):
            run(name, rows)
    run("last.csv", essays(15, 10))


def test_the_drift_of_an_interrupted_run_fails_the_run_that_finishes_it(model, night, tmp_path, monkeypatch):
    def run():
        prosa.score(model, inbox, output=tmp_path / "scores", max_drift=0)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    (inbox := tmp_path / "inbox").mkdir()
    cut(essays(60, 8)).write_csv(inbox / "cut.csv")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("prosa.run.store.update.drop_rows", interrupt)
        run()
    night.write_csv(inbox / "sound.csv")
    for _ in range(2):
        with pytest.raises(DriftError, match="an unfinished run"):
            run()
    essays(100, 9).write_csv(inbox / "next.csv")
    run()


def test_too_many_flags_do_not_hide_drift_and_the_error_can_be_pickled(model, night):
    rows = cut(night).with_columns(text=pl.when(pl.int_range(pl.len()) > 0).then("text"))
    with pytest.raises(prosa.FlaggedError, match=r"over --max-flagged.*over --max-drift") as caught:
        prosa.score(model, rows, max_flagged=0, max_drift=0)
    assert pickle.loads(pickle.dumps(caught.value)).summary.drift["alarm"]


def test_texts_that_failed_before_are_not_judged_again(model, night):
    watch = Watch(Scorer(model.trained))
    failed = pl.int_range(200) < 50
    flags = pl.when(failed).then(pl.lit("failed")).otherwise(pl.lit(""))
    sums = watch(night.with_columns(flags.alias(FLAGS), text=pl.when(~failed).then("text")))[2]
    assert [each.name for each in judge(watch, sums).moved] == ["failed"]
    verdict = judge(watch, sums, failed_again=50)
    assert not verdict.moved and verdict.whole.texts == 150
