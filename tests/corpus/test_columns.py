"""Which column holds the texts, and what becomes of the values in the others."""

import pytest

from prosa.corpus import ReadOptions, open_corpus
from prosa.corpus.numbers import same_names, to_number
from prosa.errors import InputError

ESSAYS = ["The library opens late on Fridays.", "Our bus is slow and I walk."]


def read(path, **options):
    return open_corpus(path, ReadOptions(**options)).read()


@pytest.fixture
def column(save):
    return lambda values, name="a.csv": save(name, "text;n\n" + "".join(f"a;{value}\n" for value in values))


@pytest.mark.parametrize(
    "time",
    [
        "2025/03/01 10:00:00 AM GMT+1",
        "Monday, 3 March 2025, 10:00 AM",
        "sábado, 1 de março de 2025, 09:05",
        "Sat Mar 1 10:00:00 UTC 2025",
    ],
)
def test_timestamps_are_not_running_text(save, time):
    path = save("a.csv", "When;Yours\n" + "".join(f"{time};{essay}\n" for essay in ESSAYS))
    assert read(path)["text"].to_list() == ESSAYS


@pytest.mark.parametrize(("name", "questions"), [("reply", 2), ("Student answer", 6)])
def test_a_question_is_not_taken_for_its_short_answers(save, name, questions):
    rows = "".join(f"Why did ice cube {n % questions} melt?,Warm {n}\n" for n in range(6))
    with pytest.raises(InputError, match=f'may be in "{name}": name one with --text'):
        read(save("a.csv", f"question,{name}\n{rows}"))


def test_marks_of_a_missing_value_are_not_texts(save):
    marks, answers = ["NA", "#N/A", "NULL", "nan", "\\N", "#VALUE!"], ["None", "no", "Na", "NA is salt"]
    assert (
        read(save("a.csv", "\n".join(["text", *marks, *answers])))["text"].to_list() == [None] * 6 + answers
    )
    assert read(save("b.csv", "\n".join(["essay", *marks, ESSAYS[0]])))["text"][-1] == ESSAYS[0]


@pytest.mark.parametrize("name", ["_row", "_file", "_flags", "value", "cells", "written"])
def test_no_name_clashes_with_one_of_prosa_s(save, name):
    path = save("a.csv", f"{name},essay\n1,{ESSAYS[0]}\n")
    assert read(path, keep=name, where=f"{name}=1").select(name, "text").rows() == [(1, ESSAYS[0])]


@pytest.mark.parametrize(
    "values",
    [
        ["1.1", "1.10"],
        ["1.2", "1.10"],
        ["1", "1.0"],
        ["1", "01"],
        ["1e3", "2"],
        ["1.5e+3", "1500"],
        ["+5511912345678", "1"],
    ],
)
def test_names_that_look_like_numbers_stay_as_written(column, values):
    path = column(values)
    assert read(path, keep="n")["n"].to_list() == read(path, id="n")["id"].to_list() == values
    assert read(path, columns="n", keys="n")["n"].to_list() == values
    for row, value in enumerate(values, 1):
        assert read(path, where=f"n={value}")["id"].to_list() == [str(row)]


def test_names_stay_apart_across_files(column, tmp_path):
    column(["1.1"], "a.csv"), column(["1.10"], "b.csv")
    assert read(tmp_path, keep="n")["n"].to_list() == ["1.1", "1.10"]
    assert read(tmp_path, where="n=1.1")["id"].to_list() == ["a.csv:1"]


def test_numbers_stay_numbers(column):
    assert read(column(["1", "20", ""]), columns="n", keys="n", keep="n")["n"].to_list() == [1, 20, None]
    assert read(column(["3.50", "3.5"]), columns="n", keep="n")["n"].to_list() == [3.5, 3.5]
    assert read(column(["3.50", "4.00", "2.25", "NA"]), keep="n")["n"].to_list() == [3.5, 4, 2.25, None]
    assert read(column(["3.0", "2.25", "1e-05"]), keep="n")["n"].to_list() == [3, 2.25, 1e-5]


def test_where_ignores_case_and_names_the_numbers_that_it_leaves_out(column, said):
    assert len(read(column(["north", "North ", "NORTH", "south"]), where="n=north")) == 3
    assert len(read(column(["3.5", "3.50", "4"]), where="n=3.5")) == 1
    assert 'leaves out "3.50"' in said.text


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        (" 3,5 ", 3.5),
        ("007", 7),
        ("0.05", 0.05),
        ("−2e1", -20),
        ("1.000", 1),
        ("1,000", None),
        ("inf", None),
        ("1e15", None),
        ("1_0", None),
    ],
)
def test_one_number(cell, number):
    assert to_number(cell) == number


def test_same_names():
    assert same_names("2", ["2.0", "2"]) == same_names("2,0", ["2", "20"]) == ["2"]
    assert same_names("1.10", ["1.1"]) == []
