"""Models with a part for each prompt: their scales, and telling them which prompt the texts answer."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.api.prompts import with_prompts
from prosa.corpus import ReadOptions
from prosa.errors import InputError
from prosa.labels.by_values import find_value
from prosa.labels.reading import label_specs
from prosa.model.scorer import Scorer
from prosa.options.commands import ScoreOptions, TrainOptions

PASSAGES = {1: "The dog saw the river near a stone.", 2: "A teacher painted the kitchen window."}
TEXTS = ["The cat found the bridge. It was near a cloud.", "The dog liked the market. It was near a mud."]


@pytest.fixture(scope="module")
def rated(levels):
    prompt = pl.int_range(pl.len()) % 2 + 1
    return levels.with_columns(
        prompt=prompt, grade=pl.col("grade") * prompt, source=prompt.replace_strict(PASSAGES)
    )


@pytest.fixture(scope="module")
def options(quick):
    return quick | {"learner": "ridge", "by": "prompt"}


@pytest.fixture(scope="module")
def model(rated, options):
    return prosa.train(rated, "grade", scale={1: (0, 4, 1), 2: "0:8:2"}, **options)


@pytest.fixture(scope="module")
def with_sources(rated, options):
    return prosa.train(rated, "mark", source_column="source", **options | {"indices": "descriptive,source"})


@pytest.fixture
def inbox(tmp_path):
    for prompt in PASSAGES:
        (folder := tmp_path / "inbox" / str(prompt)).mkdir(parents=True)
        for name, text in zip("ab", TEXTS, strict=True):
            (folder / f"{name}.txt").write_text(text)
    return tmp_path / "inbox"


def scores(model, inputs=TEXTS, **options):
    return model.score(inputs, workers=1, **options).drop("id").rows()


def of_column(model, prompt, **columns):
    return scores(model, {"text": TEXTS, "prompt": [prompt] * 2, **columns})


def test_each_prompt_has_the_scale_that_it_was_given(model):
    assert [(head.by, head.scale.levels.tolist()) for head in model.trained.heads] == [
        ("1", [0, 1, 2, 3, 4]),
        ("2", [0, 2, 4, 6, 8]),
    ]


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        ("1:5:0,5", ["1:5:0,5"] * 4),
        ((1, 5, 0.5), ["1:5:0.5"] * 4),
        (["1.0=0:3", "0:9"], ["0:3", "0:9", "0:3", "0:9"]),
        ("1=0:3:0,5,2=0:4", ["0:3:0,5", "0:4", "0:3:0,5", "0:4"]),
        (["A=0:1", "2=0:2", "b [2]=0:3"], ["0:1", "0:2", None, "0:3"]),
        ({("a", 1): [0, 3], "b": "0:2"}, ["0:3", None, "0:2", "0:2"]),
    ],
)
def test_the_narrowest_scale_holds(scale, expected):
    specs = label_specs(TrainOptions(["a", "b"], scale=scale))
    assert [spec.within(by).scale for spec in specs for by in "12"] == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"scale": "3=0:8:1"}, "no label or --by value '3'.*--by has 1, 2"),
        ({"scale": "1=0:8:1", "by": None}, "give --by COL too"),
        ({"scale": ["0:8:1", "0:9:1"]}, "both 0:8:1 and 0:9:1"),
        ({"scale": "1="}, "cannot read --scale"),
        ({"scale": "1=0:8:1", "task": "class"}, "for numbers"),
        ({"scale": "2=0:4:1"}, r"row 6: 6 in 'grade' is outside --scale 0:4:1"),
    ],
)
def test_wrong_scales_are_refused(rated, options, given, message):
    with pytest.raises(InputError, match=message):
        prosa.train(rated, "grade", **options | given)


def test_one_list_of_scales_serves_a_run_on_some_prompts(rated, options):
    found = prosa.compare(rated, "grade", scale=["1=0:4:1", "2=0:8:2"], where="prompt=2", **options)
    assert [part["scale"] for part in found.results[0]["per_value"]] == ["ordinal, 0 to 8 in steps of 2"]


def test_files_that_spell_a_prompt_otherwise_train_one_part(rated, options, tmp_path):
    rated[:30].write_csv(tmp_path / "a.csv")
    rated[30:60].cast({"prompt": pl.Float64}).write_csv(tmp_path / "b.csv")
    rated[60:].with_columns(prompt=pl.format("0{}", "prompt")).write_parquet(tmp_path / "c.parquet")
    (result,) = prosa.train(tmp_path, "grade", **options).estimates
    assert [(part["by"], part["rows"]) for part in result["per_value"]] == [("1", 45), ("2", 45)]


def test_a_spelling_that_could_be_two_prompts_is_neither():
    assert [find_value(name, ["1", "1.0", "1.1"]) for name in ("1.0", "1.00", "1.10")] == ["1.0", None, None]


@pytest.mark.parametrize("by", [2, 2.0, "2", " 02", "2,0", "Prompt=2", {"prompt": 2}])
def test_a_told_prompt_scores_as_its_column_does(model, by):
    assert scores(model, by=by) == of_column(model, 2) != of_column(model, 1)


def test_folders_and_files_are_told_their_prompt(model, inbox):
    assert scores(model, inbox / "1", by=2) == of_column(model, 2)
    assert scores(model, inbox / "1" / "a.txt", by=2, keep="prompt") == [("2", *of_column(model, 2)[0])]
    assert scores(model, inbox, by="folder") == of_column(model, 1) + of_column(model, 2)


def test_another_column_may_hold_the_prompts(model):
    table = {"text": TEXTS, "set": [2.0, 2.0], "prompt": ["Write a story."] * 2}
    assert scores(model, table, by="set") == of_column(model, 2)
    with pytest.raises(InputError, match=r"row 1 has 'Write a story\.'.*--keep set"):
        scores(model, table, by="set", keep="prompt")


def test_a_told_prompt_fills_blanks_and_contradicts_no_cell(model):
    assert scores(model, {"text": TEXTS, "prompt": ["2.0", None]}, by=2) == of_column(model, 2)
    for other in (1, 9):
        table = {"text": TEXTS, "prompt": [2, other]}
        with pytest.raises(InputError, match=f"row 2 has '{other}' in 'prompt', but --by says 2"):
            scores(model, table, by=2)
        assert scores(model, table, by=2, where="prompt=2") == of_column(model, 2)[:1]


@pytest.mark.parametrize(
    ("by", "message"),
    [
        (None, "give --by VALUE, with one of 1, 2; or --by COL"),
        (9, "Nor is it a prompt of the model: give --by with one of 1, 2"),
        ("prompt=9", "the model has no prompt '9'"),
        ("task=1", "parts by 'prompt', not 'task'"),
        ("", "--by is empty"),
        ([1, 2], "give one value"),
    ],
)
def test_a_missing_or_unknown_prompt_is_refused(model, inbox, by, message):
    with pytest.raises(InputError, match=message):
        scores(model, inbox, by=by)


def test_a_model_without_prompts_takes_none():
    with pytest.raises(InputError, match="trained without --by"):
        prosa.score("difficulty-en", TEXTS, by=1)


def test_a_model_knows_the_one_source_of_each_prompt(with_sources, inbox, tmp_path):
    with_sources.save(tmp_path / "m.prosa")
    model = prosa.load(tmp_path / "m.prosa")
    expected = {prompt: of_column(model, prompt, source=[text] * 2) for prompt, text in PASSAGES.items()}
    assert scores(model, by=2) == of_column(model, 2) == expected[2]
    assert scores(model, inbox, by="folder") == expected[1] + expected[2]
    (tmp_path / "other.txt").write_text(PASSAGES[1])
    other = of_column(model, 2, source=[PASSAGES[1]] * 2)
    assert scores(model, by=2, source=tmp_path / "other.txt") == other != expected[2]
    assert "words of the sources" in [each["what"] for each in prosa.explain(model).contents]
    with pytest.raises(InputError, match="give --source FILE"):
        scores(prosa.Model(replace(model.trained, passages={})), by=2)


def test_sources_that_differ_within_a_prompt_are_not_kept(rated, options):
    mixed = rated.with_columns(source=pl.when(pl.col("id") == "t0").then(pl.lit("Mine.")).otherwise("source"))
    model = prosa.train(mixed, "grade", source_column="source", **options | {"indices": "words,source"})
    assert model.trained.passages == {"2": PASSAGES[2]}


def test_workers_are_sent_no_model_with_what_they_read(model):
    reading = with_prompts(ReadOptions(), ScoreOptions(by=2), Scorer(model.trained))
    assert len(pickle.dumps(reading)) < 2000


def test_a_dataset_keeps_to_the_prompt_that_it_was_told(model, inbox, tmp_path):
    options = {"output": f"{tmp_path}/out/", "workers": 1}
    model.score(inbox / "1", by=1, **options)
    assert model.score(inbox / "1", by="prompt=1.0", **options).inputs["unchanged"] == 2
    for by in (2, "folder"):
        with pytest.raises(InputError, match=r"other settings \(by\)"):
            model.score(inbox / "2", by=by, **options)


def test_one_dataset_holds_a_folder_for_each_prompt(model, inbox, tmp_path):
    def run(inputs):
        model.score(inputs, by="folder", keep="folder", output=f"{tmp_path}/out/", workers=1)
        return sorted(pl.read_parquet(tmp_path / "out" / "*.parquet").select("folder", "raw_grade").rows())

    expected = {str(prompt): [row[1] for row in of_column(model, prompt)] for prompt in PASSAGES}
    run(inbox / "1")
    assert run(inbox / "2") == sorted((prompt, raw) for prompt, own in expected.items() for raw in own)


def test_explanations_and_reports_are_of_the_told_prompt(model, tmp_path):
    assert {driver["by"] for driver in prosa.explain(model, by=2).drivers} == {"2"}
    with pytest.raises(InputError, match="no prompt '9'"):
        prosa.explain(model, by=9)
    explained = prosa.explain(model, TEXTS, by=2, report=tmp_path / "class.html", workers=1)
    assert [text["predicted"] for text in explained.texts] == [row[0] for row in of_column(model, 2)]
    model.score(TEXTS, by=2, report=tmp_path / "scores.html", workers=1)
    page = (tmp_path / "scores.html").read_text()
    assert "(prompt: 2)" in page
    assert "scale 0 to 8" in page


def test_evaluation_is_told_the_prompt_and_its_scale(model, rated):
    new = rated.filter(prompt=2).with_columns(pl.col("text").str.replace_all("The", "A") + " So it was.")
    expected = prosa.evaluate(model, new, workers=1).results
    assert prosa.evaluate(model, new.drop("prompt"), by=2, scale={1: "0:1"}, workers=1).results == expected
    for scale, message in (("2=0:4", "outside --scale 0:4"), ("3=0:4", "no label or --by value '3'")):
        with pytest.raises(InputError, match=message):
            prosa.evaluate(model, new, scale=scale, workers=1)


def test_given_scores_have_a_scale_for_each_prompt(rated):
    table = rated.with_columns(engine="grade")
    found = prosa.evaluate(table, scores="engine", label="grade", by="prompt", scale=["1=0:4:1", "2=0:8:2"])
    assert [part["scale"][9:] for part in found.results[0]["parts"]] == [
        "0 to 4 in steps of 1",
        "0 to 8 in steps of 2",
    ]


def test_training_draws_a_writer_together_across_prompts():
    """Two prompts with the same labels by the same writers are no more evidence than one of them."""
    essays = pl.read_csv(Path(__file__).parents[2] / "data" / "samples" / "essays.csv")
    twice = pl.concat(
        [essays.with_columns(task=pl.lit("a")), essays.reverse().with_columns(task=pl.lit("b"))]
    )
    model = prosa.train(twice, "score", by="task", learner="ridge", features="linguistic", subgroup="school")
    estimate, judged = model.trained.estimates[0], model.evaluation.results[0]
    whole, part = (np.ptp(each["intervals"]["rmse"]) for each in (estimate, estimate["per_value"][0]))
    assert whole > 0.88 * part
    whole, part = (each["figures"]["rmse"] for each in (judged, judged["parts"][0]))
    assert whole["high"] - whole["low"] > 0.88 * (part["high"] - part["low"])
