import polars as pl
import pytest

from prosa.corpus import ReadOptions, open_corpus
from prosa.errors import InputError

TABLE = (
    "Student;Essay;Prompt;Passage;Grade\n"
    'a;"Name: Ana\r\nThe first essay is here.";1;The passage that they all read.;"high "\n'
    "b;The second essay is here.;2,0;The passage that they all read.;High\n"
    "a;The third essay is here.;3;The passage that they all read.;\n"
)


@pytest.fixture
def corpus(save):
    return lambda **options: open_corpus(save("a.csv", TABLE), ReadOptions(**options))


def test_a_source_column_is_not_taken_for_the_texts(corpus, said):
    assert corpus(columns="passage").read()["text"][1] == "The second essay is here."
    assert 'column "Essay"' in said.text


def test_where(corpus):
    rows = corpus(text="essay", where=["prompt=2", "prompt=3.0"]).read()
    assert rows["id"].to_list() == ["2", "3"]
    assert len(corpus(text="essay", where=["prompt=1", "prompt=2", "student=a"]).sample()) == 1
    with pytest.raises(InputError, match="No row has prompt=4"):
        corpus(text="essay", where="prompt=4").read()


def test_strip_and_export(corpus):
    rows = corpus(text="essay", strip=[r"^Name: \w+$"], keep=["essay"]).read()
    assert rows["text"][0] == rows["essay"][0] == "The first essay is here."


def test_repeated_ids_are_reported_and_kept(corpus, said):
    assert corpus(text="essay", id="student").read()["id"].to_list() == ["a", "b", "a"]
    assert '1 id repeated; all rows are kept: "a"' in said.text


def test_labels_lose_what_cannot_be_seen(corpus, said):
    assert corpus(text="essay", columns="grade").read()["grade"].to_list() == ["high", "High", None]
    assert 'look-alikes, which count as different: "high", "High"' in said.text
    assert corpus(text="essay", keep="grade").read()["grade"][0] == "high "


def test_a_kept_column_may_not_take_the_name_of_an_output(corpus):
    corpus(text="essay", keep=["id", "grade"]).check_keep(["id", "words"])
    with pytest.raises(InputError, match='--keep "Grade"'):
        corpus(text="essay", keep="Grade").check_keep(["id", "grade"])
    with pytest.raises(InputError, match='uses the name "id"'):
        open_corpus(
            pl.DataFrame({"id": [1], "code": ["a"], "text": ["x"]}), ReadOptions(id="code", keep="id")
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": "body"}, 'no column "body". Its columns: "Student", "Essay"'),
        ({"text": "essay", "keep": "age"}, 'no column "age"'),
        ({"text": "essay", "sheet": "1"}, "is for workbooks"),
        ({"where": "prompt"}, "COLUMN=VALUE"),
        ({"strip": "("}, "not a regular expression"),
    ],
)
def test_wrong_options(corpus, options, message):
    with pytest.raises(InputError, match=message):
        corpus(**options)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ("missing.csv", "missing.csv: no such file"),
        ("missing/*.txt", "no such file"),
        ("This is an essay, and not a path. Is it?", "put it in a list"),
        ("A long essay. " * 100, "put it in a list"),
        (["a", 3], "row 2: a text must be a string"),
        (3, "not int"),
    ],
)
def test_wrong_inputs(inputs, message):
    with pytest.raises(InputError, match=message):
        open_corpus(inputs)
