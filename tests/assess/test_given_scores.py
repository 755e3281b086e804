"""`evaluate --scores` and `--strict`."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score

import prosa
from prosa.cli import run


@pytest.fixture(scope="module")
def table():
    generator = np.random.default_rng(0)
    true = generator.normal(3, 1.1, 240)
    human, second, engine = (true + generator.normal(0, 0.35, 240) for _ in range(3))
    return pl.DataFrame(
        {
            "human": human.round().clip(1, 5).astype(int),
            "second": second.round().clip(1, 5).astype(int),
            "engine": engine.clip(0.6, 5.7).round(2),
            "school": ["north", "south"] * 120,
        }
    ).with_columns(rounded=(pl.col("engine") + 0.5).floor().clip(1, 5).cast(int))


def judged(rows, scores="engine", **options):
    (result,) = prosa.evaluate(rows, scores=scores, **{"label": "human"} | options).results
    return result


def values(result):
    return {name: figure["value"] for name, figure in result["figures"].items()}


def qwk(first, second):
    return cohen_kappa_score(first, second, labels=range(13), weights="quadratic")


def test_figures_are_those_of_scikit_learn(table):
    result = judged(table, second_rater="second", subgroup="school", strict=True)
    human, second, raw, _, rounded = table
    expected = {
        "qwk": qwk(human, rounded),
        "kappa": cohen_kappa_score(human, rounded),
        "exact": (human == rounded).mean(),
        "r": np.corrcoef(human, raw)[0, 1],
        "rmse": ((human - raw) ** 2).mean() ** 0.5,
        "smd": (raw - human).mean() / human.std(),
        "degradation_qwk": qwk(human, second) - qwk(human, rounded),
    }
    assert {name: values(result)[name] for name in expected} == pytest.approx(expected)
    assert not {"length_r", "coverage"} & result["figures"].keys() and result["review"] is None
    assert [group["rows"] for group in result["subgroups"]] == [120, 120]


def test_a_text_adds_the_figures_of_length(table):
    words = table["second"] * 3 + 1
    rows = table.with_columns(text=pl.Series(["It's " + "well-known, " * (n - 1) for n in words]))
    assert values(judged(rows))["length_r"] == pytest.approx(np.corrcoef(table["human"], words.log())[0, 1])


def test_a_spreadsheets_file_with_gaps_gives_the_same(table, tmp_path):
    rows = table.with_columns(pl.when(pl.row_index() % 20 > 0).then("engine").alias("engine"))
    written = rows.write_csv(separator=";", decimal_comma=True, null_value="#N/A", line_terminator="\r\n")
    (tmp_path / "notas.csv").write_text("Notas de maio\r\n\r\n" + written, "utf-8-sig", newline="")
    result = judged(tmp_path / "notas.csv")
    assert result["left_out"]["not_scored"] == 12
    assert values(result) == values(judged(rows.drop_nulls()))


def test_rounded_scores_keep_levels_that_no_label_has(table):
    rows = table.filter(pl.col("human").is_in([2, 4]))
    assert values(judged(rows, "rounded"))["qwk"] == pytest.approx(qwk(rows["human"], rows["rounded"]))
    assert values(judged(rows, scale="1:5:1"))["exact"] == (rows["human"] == rows["rounded"]).mean()


def test_each_prompt_has_its_own_scale(table):
    doubled = table.with_columns(pl.col("human", "engine") * pl.when(school="south").then(2).otherwise(1))
    north, south = judged(doubled, by="school")["parts"]
    assert south["scale"] == "ordinal, 2 to 10 in steps of 2"
    assert values(south) == pytest.approx(values(judged(doubled.filter(school="south"))))
    assert values(north) == pytest.approx(values(judged(table.filter(school="north"))))


def test_classes_with_and_without_an_order(table):
    names = dict(enumerate(["low", "low", "mid", "high", "high"], 1))
    rows = table.with_columns(
        said=pl.col("human").replace_strict(names),
        named=pl.col("rounded").replace_strict(names).str.to_uppercase(),
    )
    said, named = rows["said"], rows["named"].str.to_lowercase()
    result = judged(rows, "named", label="said", subgroup="school")
    assert values(result)["f1_macro"] == pytest.approx(f1_score(said, named, average="macro"))
    assert result["figures"]["kappa"]["limit"] == 0.7
    gap = (said == named)[::2].mean() - (said == named).mean()
    assert values(result["subgroups"][0])["exact_gap"] == pytest.approx(gap)
    expected = cohen_kappa_score(said, named, labels=["low", "mid", "high"], weights="quadratic")
    bins = "low=1..2,mid=3,high=4..5"
    for scores, label, classes in [
        ("named", "said", "low,mid,high"),
        ("rounded", "human", bins),
        ("named", "human", bins),
    ]:
        result = judged(rows, scores, label=label, classes=classes)
        assert (
            values(result)["qwk"] == pytest.approx(expected) and result["figures"]["kappa"]["limit"] is None
        )


def with_cell(value):
    return pl.when(pl.row_index() == 6).then(pl.lit(value)).otherwise("engine")


@pytest.mark.parametrize(
    ("engine", "options", "message"),
    [
        (pl.col("engine") * 20, {}, "convert the scores"),
        (pl.col("engine") / 6, {}, "convert the scores"),
        (with_cell(99), {}, r"row 7 \(99\)"),
        (with_cell(0), {"scale": "1:5:1"}, r"row 7 \(0\).*outside --scale"),
        (with_cell(-1), {}, r"row 7 \(-1\)"),
        (with_cell("error"), {}, "row 7: 'error'"),
        (pl.lit(None), {}, "no row has a score"),
        (pl.col("engine"), {"classes": "low=1..2,high=3..5"}, "in none of --classes"),
        (pl.col("engine"), {"label": "ENGINE"}, "with itself"),
        (pl.col("engine"), {"label": None}, "needs people's labels"),
    ],
)
def test_refusals(table, engine, options, message):
    with pytest.raises(prosa.InputError, match=message):
        judged(table.with_columns(engine=engine), **options)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"engine": pl.col("engine") + 0.3}, {}, "SMD is 0.2"),
        (
            {"engine": pl.col("engine") + pl.row_index() % 2 * 0.5 - 0.25},
            {"subgroup": "school"},
            "school = south",
        ),
        ({"human": 3, "engine": 3}, {}, "QWK and SMD.* cannot be computed"),
        ({"human": pl.when(pl.row_index() < 9).then("human")}, {}, "nothing can be judged on 9 rows"),
        ({"engine": pl.when(pl.row_index() < 120).then("engine")}, {}, "120 of 240 rows have no score"),
        (
            {"second": pl.when(pl.row_index() < 4).then("second")},
            {"second_rater": "second"},
            "the 4 rows with two",
        ),
        ({"school": pl.row_index() // 4}, {"subgroup": "school"}, "school cannot be judged"),
        ({"school": pl.lit("north")}, {"subgroup": "school"}, "school cannot be judged"),
    ],
)
def test_strict_fails_past_a_limit_and_where_nothing_was_judged(table, change, options, message):
    with pytest.raises(prosa.LimitError, match=message) as raised:
        judged(table.with_columns(**change), strict=True, **options)
    assert raised.value.evaluation.failures


def test_a_small_subgroup_is_named_and_fails_nothing(table):
    is_small = pl.row_index() < 5
    rows = table.with_columns(
        pl.col("engine") - is_small, school=pl.when(is_small).then(pl.lit("east")).otherwise("school")
    )
    (note,) = judged(rows, subgroup="school", strict=True)["not_judged"]
    assert "school = east" in note


def test_many_fair_subgroups_raise_no_alarm(table):
    result = judged(table.with_columns(school=pl.row_index() % 20), subgroup="school", strict=True)
    differences = [group["figures"]["difference"] for group in result["subgroups"]]
    assert any(each["low"] > 0 or each["high"] < 0 for each in differences)


def test_command_prints_and_reports_before_it_fails(table, tmp_path, capsys):
    table.with_columns(pl.col("engine") + 0.3).write_csv(path := tmp_path / "scores.csv")
    command = ["evaluate", str(path), "--scores", "engine", "--label", "human"]
    assert run(command) == 0 and "scores in 'engine'" in capsys.readouterr().out
    assert run([*command, "--strict", "--json", "--report", str(tmp_path / "page.html")]) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out)[0]["failures"][0] in printed.err
    assert "SMD is" in (tmp_path / "page.html").read_text("utf-8")
    assert run(["evaluate", str(path)]) == 2


def test_a_writer_on_several_prompts_counts_once(table):
    repeated = pl.concat(table.with_row_index("writer").with_columns(prompt=n) for n in range(3))
    once, thrice = judged(table), judged(repeated, by="prompt", group="writer")
    assert thrice["figures"]["qwk"] == pytest.approx(once["figures"]["qwk"])


def test_prompts_of_two_rows_are_counted_and_not_judged(table):
    result = judged(table[:30].with_columns(prompt=pl.row_index() // 2), by="prompt")
    assert result["rows"] == 30 and "fewer than 10 rows" in result["not_judged"][0]


def test_names_are_matched_with_numbers_through_classes(table):
    rows = table.with_columns(
        human=pl.when(pl.col("human") > 2).then(pl.lit("high")).otherwise(pl.lit("low"))
    )
    with pytest.raises(prosa.InputError, match="holds names"):
        judged(rows)
    result = judged(rows, classes="low=low|..2.499,high=high|2.5..")
    assert values(result)["exact"] == ((rows["human"] == "high") == (rows["engine"] >= 2.5)).mean()


def test_a_row_of_averages_does_not_set_the_step(table, caplog):
    rows = table.select("human", "engine")
    result = judged(pl.concat([rows, rows.mean()], how="vertical_relaxed"))
    assert result["parts"][0]["scale"] == "ordinal, 1 to 5 in steps of 1" and "row 241" in caplog.text


def test_a_scale_can_be_given_for_each_prompt(table):
    doubled = table.with_columns(pl.col("human", "engine") * pl.when(school="south").then(2).otherwise(1))
    parts = judged(doubled, by="school", scale=["north=0:6:1", "south=0:12:1"])["parts"]
    assert [part["scale"] for part in parts] == [f"ordinal, 0 to {top} in steps of 1" for top in (6, 12)]
