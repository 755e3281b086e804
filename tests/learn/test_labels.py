import numpy as np
import polars as pl
import pytest

from prosa.errors import InputError
from prosa.labels.reading import Labels, LabelSpec, infer_scale, read_labels

NAN = float("nan")


def place(row):
    return f"row {row + 1}"


def read(cells, **options):
    frame = pl.DataFrame(cells if isinstance(cells, dict) else {"y": cells})
    return read_labels(frame, LabelSpec("y", **options), place)


def scale_of(values, **options):
    return str(infer_scale("y", Labels(np.array(values, float), []), LabelSpec("y", **options), place)[0])


@pytest.mark.parametrize(
    ("cells", "options", "values", "classes"),
    [
        (["3,5", " 4 ", "2.0", "", None, "NA", "-"], {}, [3.5, 4, 2, NAN, NAN, NAN, NAN], []),
        (["High", "high ", "High", "low", "none"], {}, [0, 0, 0, 1, 2], ["High", "low", "none"]),
        (["na\u0303o", "NÃO", "sim"], {}, [0, 0, 1], ["não", "sim"]),
        ([1, 0, 1], {}, [1, 0, 1], ["0", "1"]),
        ([True, False], {}, [1, 0], ["false", "true"]),
        ([10.0, 2.0, 1.0, NAN], {"task": "class"}, [2, 1, 0, NAN], ["1", "2", "10"]),
        (["K", "1", "2"], {"task": "class"}, [2, 0, 1], ["1", "2", "K"]),
        (["adv", "ELE", "int", "x"], {"classes": "ele,int,adv"}, [2, 0, 1, NAN], ["ele", "int", "adv"]),
        ([3, 6, 9, 20], {"classes": "low=3..4,high=9.."}, [0, NAN, 1, 1], ["low", "high"]),
        (["3-4", "9-15", "15+"], {"classes": "few=3-4,many=9-15|15+"}, [0, 1, 1], ["few", "many"]),
        (["K", "1", "7"], {"classes": "low=K|1..4,high=5..8"}, [0, 0, 1], ["low", "high"]),
        ({"a": [1, 2, None], "b": [2, None, 5]}, {"raters": ["a", "b"]}, [1.5, 2, 5], []),
        ({"a": [1, 2, None], "b": [2, None, 5]}, {"raters": ["a", "b"], "resolve": "sum"}, [3, 4, 10], []),
        ({"a": [1, 2, None], "b": [2, None, 5]}, {"raters": ["a", "b"], "resolve": "first"}, [1, 2, 5], []),
        ({"a": ["x", None], "b": ["y", "y"]}, {"raters": ["a", "b"]}, [0, 1], ["x", "y"]),
    ],
)
def test_labels_are_read_as_meant(cells, options, values, classes):
    labels = read(cells, **options)
    np.testing.assert_array_equal(labels.values, values)
    assert labels.classes == classes


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["1", "2", "absent", "3"], {}, "row 3: 'absent' in column 'y' is not a plain number"),
        (["absent", "absent", "absent", "3"], {}, "row 1: 'absent'"),
        (["1", "absent", "7"], {"classes": "low=1..4,high=5..8"}, "row 2: 'absent'"),
        (["880", "1,000", "640"], {}, "row 2: '1,000'"),
        ([1.0, 2.0, float("inf")], {}, "row 3: 'inf'"),
        ([None, ""], {}, "no row has a value"),
        (["a", "b"], {"task": "ordinal"}, "--classes"),
        ([1, 4, 7], {"classes": "low=1..4,high=4..8"}, "puts 4 in both"),
        ([1, 4, 7], {"classes": "low=,high=4..8"}, "cannot read --classes"),
        ([1, 4, 7], {"task": "guess"}, "--task must be"),
    ],
)
def test_slips_are_errors(cells, options, message):
    with pytest.raises(InputError, match=message):
        read(cells, **options)


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["Easy", "adv", "hard", "ele"], "easy=ele,hard=adv"),
        (["easy", "4", "HARD", "2"], "easy=1..2,hard=3..5"),
    ],
)
def test_a_class_is_known_by_its_own_name_too(cells, classes):
    assert read(cells, classes=classes).values.tolist() == [0, 1, 1, 0]


def test_what_is_left_out_is_counted(caplog):
    read(["a", "b", "c", "c", None], classes="a,b")
    assert "left out 1 of 5 rows, which have no label" in caplog.text
    assert "left out 2 rows whose value is in none of --classes: c" in caplog.text


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([1, 2.5, 3, 5], {}, "ordinal, 1 to 5 in steps of 0.5"),
        ([0, 80, 200, 1000], {}, "ordinal, 0 to 1000 in steps of 40"),
        ([1, 4 / 3, 2], {}, "ordinal, 1 to 2 in steps of 0.333333"),
        ([-0.3402, 0.1777, 1.71139], {}, "regression, -0.3402 to 1.71139"),
        ([1, 2, 3], {"task": "regression"}, "regression, 1 to 3"),
        ([2, 2.5, 3], {"scale": "0:6:1"}, "ordinal, 0 to 6 in steps of 1"),
    ],
)
def test_scales(values, options, expected):
    assert scale_of(values, **options) == expected


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([3, 3], {}, r"the same label \(3\)"),
        ([1, 55], {"scale": "1:5:1"}, "row 2: 55 in 'y' is outside"),
        ([1, 2], {"scale": "1-5"}, "cannot read --scale"),
        ([1, 2], {"scale": "1:5:3"}, "cannot read --scale"),
    ],
)
def test_wrong_scales(values, options, message):
    with pytest.raises(InputError, match=message):
        scale_of(values, **options)
