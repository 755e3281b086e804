"""`evaluate --against`."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

import prosa
from prosa import metrics
from prosa.cli import run


def values(result):
    return {name: figure["value"] for name, figure in result["figures"].items()}


def qwk(first, second):
    return cohen_kappa_score(first, second, labels=range(13), weights="quadratic")


def z(column):
    return (column - column.mean()) / column.std()


@pytest.fixture(scope="module")
def old(fit, essays):
    return fit(essays[10:36], indices="descriptive")


@pytest.fixture(scope="module")
def engines():
    generator = np.random.default_rng(1)
    true = generator.normal(3, 1, 200)
    noisy = {"human": 0.3, "good": 0.3, "twin": 0.3, "poor": 0.6}
    return pl.DataFrame(
        {name: (true + generator.normal(0, sd, 200)).round().clip(1, 5) for name, sd in noisy.items()}
    )


def test_two_models_on_the_rows_that_neither_saw(model, old, essays):
    evaluation = prosa.evaluate(model, essays, against=old, subgroup="prompt", cut=3)
    (result,), rows = evaluation.results, essays[36:]
    assert (result["rows"], result["left_out"]["in_training"], result["people"]["rows"]) == (24, 36, 24)
    (now, raw), (before, earlier) = (
        each.score(rows)["predicted_score", "raw_score"] for each in (model, old)
    )
    expected = {
        "qwk": qwk(before, now),
        "exact": (before == now).mean(),
        "higher": (now > before).mean(),
        "lower": (now < before).mean(),
        "r": np.corrcoef(raw, earlier)[0, 1],
        "smd": (raw - earlier).mean() / earlier.std(),
        "mean_distance": (raw - earlier).abs().mean(),
        "sd_ratio": raw.std() / earlier.std(),
    }
    assert {name: values(result)[name] for name in expected} == pytest.approx(expected)
    for group in result["subgroups"]:
        own = rows["prompt"] == group["value"]
        assert values(group)["difference"] == pytest.approx((z(raw) - z(earlier)).filter(own).mean())
        assert values(group)["mean_change"] == pytest.approx((raw - earlier).filter(own).mean())
    largest = rows["id"][(raw - earlier).abs().arg_sort(descending=True)[:10]]
    assert [move["id"] for move in result["largest_moves"]] == largest.to_list()
    (part,) = result["parts"]
    assert {each["change"]: each["rows"] for each in part["points"]} == dict(
        (now - before).value_counts().rows()
    )
    assert part["percentiles"]["50"] == pytest.approx((raw - earlier).median())
    assert part["cut"]["lost"] == ((before >= 3) & (now < 3)).sum()
    tested = result["paired_test"]["figures"]["qwk"]
    assert (tested["model"], tested["against"]) == pytest.approx(
        (qwk(rows["score"], now), qwk(rows["score"], before))
    )
    assert evaluation.scores["against"].to_list() == before.to_list()


@pytest.mark.parametrize("change", [pl.exclude("score"), ["text", pl.lit(None).alias("score")]])
def test_labels_are_optional_and_a_model_passes_against_itself(model, essays, change):
    (result,) = prosa.evaluate(model, essays.select(change), against=model, strict=True).results
    assert values(result)["exact"] == 1 and not (result["people"] or result["largest_moves"])


def test_a_text_that_loses_its_score_fails(fit, model, essays):
    rows = essays[30:].with_columns(
        prompt=pl.when(pl.row_index() > 1).then("prompt").otherwise(pl.lit("art"))
    )
    per_prompt = fit(by="prompt")
    (result,) = prosa.evaluate(per_prompt, rows, against=model).results
    assert result["scored_by_one"]["only_against"] == ["e31", "e32"]
    assert "no score to 2 rows that had one: e31, e32" in " ".join(result["failures"])
    (reverse,) = prosa.evaluate(model, rows, against=per_prompt).results
    assert reverse["left_out"]["only_model"] == 2 and "no score" not in " ".join(reverse["failures"])
    assert {part["by"] for part in reverse["parts"]} == {"jobs", "phones"}
    assert values(reverse)["qwk"] == pytest.approx(values(result)["qwk"])


def test_other_scales_are_compared_as_standard_scores_and_never_pass(fit, model, essays):
    tenfold = fit(essays[:30].with_columns(mark=10 * pl.col("score")), "mark")
    (result,) = prosa.evaluate(model, essays, against=tenfold).results
    assert values(result) == {"r": pytest.approx(1)} and result["paired_test"]["deciding"] == "r"
    assert result["parts"][0]["percentiles"]["100"] == pytest.approx(0, abs=1e-4)
    assert "only standardised scores" in result["failures"][0]


def test_classes_match_by_name(fit, essays, model):
    new, old = (
        fit(label="school", indices=indices, learner="lda") for indices in ("descriptive", "frequency")
    )
    (result,) = prosa.evaluate(new, essays, against=old).results
    now, before = (each.score(essays[30:])["predicted_school"] for each in (new, old))
    assert values(result)["kappa"] == pytest.approx(cohen_kappa_score(now, before))
    cells = {(cell["from"], cell["to"]): cell["rows"] for cell in result["parts"][0]["transitions"]["cells"]}
    assert cells["north", "south"] == ((before == "north") & (now == "south")).sum()
    tested = result["paired_test"]["figures"]["exact"]
    assert tested["against"] == pytest.approx((before == essays["school"][30:]).mean())
    with pytest.raises(prosa.InputError, match="cannot be compared"):
        prosa.evaluate(new, essays, against=model)


def test_labels_and_languages_must_be_shared(fit, model, essays):
    both = fit(label=["second_score", "score"])
    assert [result["label"] for result in prosa.evaluate(both, essays, against=model).results] == ["score"]
    with pytest.raises(prosa.InputError, match="a label in common"):
        prosa.evaluate(both, essays, against="summary-en")
    with pytest.raises(prosa.InputError, match="no text suits both"):
        prosa.evaluate(model, essays, against="difficulty-pt")
    with pytest.raises(prosa.InputError, match="nothing is left"):
        prosa.evaluate(model, essays[:30], against=model)


def test_a_worse_engine_fails_and_an_equal_one_passes(engines):
    (result,) = prosa.evaluate(engines, scores="twin", against="good", label="human", strict=True).results
    assert result["paired_test"]["verdict"] == "no clear difference"
    with pytest.raises(prosa.LimitError, match="QWK with people falls from"):
        prosa.evaluate(engines, scores="poor", against="good", label="human", strict=True)


def test_the_paired_test_counts_writers_and_not_rows(engines):
    def exact(rows, **options):
        (result,) = prosa.evaluate(rows, scores="poor", against="good", label="human", **options).results
        return result["paired_test"]["figures"]["exact"]

    hits = [(engines[name] == engines["human"]).cast(int) for name in ("poor", "good")]
    interval = pytest.approx(tuple(stats.ttest_rel(*hits).confidence_interval()), abs=0.01)
    assert (exact(engines)["low"], exact(engines)["high"]) == interval
    repeated = pl.concat(engines.with_row_index("writer").with_columns(prompt=n) for n in range(4))
    tested = exact(repeated, group="writer", by="prompt")
    assert (tested["low"], tested["high"]) == interval
    assert exact(engines.with_columns(writer=pl.row_index() % 5), group="writer")["p"] is None


def test_the_tests_error_rate_is_five_per_cent():
    generator, groups, found = np.random.default_rng(0), np.repeat(np.arange(25), 4), 0
    counts = np.array([np.ones(100), *metrics.resampling.resample(groups, 0, 500)])
    for _ in range(1000):
        differences = generator.normal(size=25)[groups] + generator.normal(size=100)
        found += metrics.bootstrap_t_test(counts @ differences / 100, groups).p < 0.05
    assert 30 < found < 70


def test_command_with_a_model_of_the_first_release(fit, essays, tmp_path, capsys):
    essays = essays.rename({"score": "auto"})
    fit(essays[:30], "auto").save(path := tmp_path / "new.prosa")
    rows = essays.with_columns(
        pl.col("text").str.split(" ").list.reverse().list.join(" "), id=pl.col("id") + "<b>"
    )
    rows.write_csv(tmp_path / "rows.csv")
    old = Path(__file__).parents[1] / "learn" / "fixtures" / "0.1.0.prosa"
    command = [
        "evaluate",
        str(path),
        str(tmp_path / "rows.csv"),
        "--against",
        str(old),
        "--subgroup",
        "school",
    ]
    assert run([*command, "--json"]) == 0
    (result,) = json.loads(capsys.readouterr().out)
    assert run([*command, "--report", str(tmp_path / "page.html")]) == 0
    printed, page = capsys.readouterr().out, (tmp_path / "page.html").read_text("utf-8")
    assert result["largest_moves"][0]["id"] in printed and "Paired test" in printed
    assert result["largest_moves"][0]["id"].replace("<b>", "&lt;b&gt;") in page and "Paired test" in page


def test_one_model_for_all_prompts_shares_each_prompts_scale(fit, essays):
    rows = essays.with_columns(pl.col("score") + 5 * (pl.col("prompt") == "jobs"))
    (result,) = prosa.evaluate(fit(rows[:30], by="prompt"), rows, against=fit(rows[:30])).results
    assert [part["one_scale"] for part in result["parts"]] == [True, True]
