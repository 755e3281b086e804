import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from prosa.errors import InputError
from prosa.features import Matrix
from prosa.learners.problem import Problem
from prosa.learners.selection import parse_selection, select
from prosa_kernels.learn.cfs import information_gain, select_subset
from prosa_kernels.learn.discretise import discretise

NAMES = ["first", "twin", "second", "noise", "extra:age", "more_noise"]


@pytest.fixture(scope="module")
def problem():
    """The class is first + second > 0, and `twin` repeats `first`."""
    table = np.random.default_rng(0).normal(size=(400, 6)).astype(np.float32)
    table[:, 1] = table[:, 0] + 0.01 * table[:, 1]
    labels = (table[:, 0] + table[:, 2] > 0).astype(int)
    return Problem(Matrix.of(table), np.array(["linguistic"] * 6), labels, 2, False, np.arange(400), 0)


def chosen(written, problem):
    return [NAMES[column] for column in select(parse_selection(written), problem, NAMES)]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("none", NAMES),
        ("prune", ["first", *NAMES[2:]]),
        ("prune:0.99999", NAMES),
        ("infogain", ["first", "twin", "second"]),
        ("svm:3", ["first", "twin", "second"]),
        ("intersection:5", ["first", "twin", "second"]),
        ("prune+infogain", ["first", "second"]),
        ("manual:age, noise", ["noise", "extra:age"]),
    ],
)
def test_each_method(problem, written, expected):
    assert chosen(written, problem) == expected


def test_cfs_drops_the_redundant_and_the_irrelevant(problem):
    assert chosen("cfs", problem) in (["first", "second"], ["twin", "second"])


def test_cfs_serves_numbers(problem):
    numeric = problem.relabel(problem.matrix.dense[:, 3].astype(float), 0)
    assert chosen("cfs", numeric) == ["noise"]


def test_cuts_fall_between_classes_and_must_pay_for_themselves():
    labels = np.repeat([0, 1, 2], 10)
    bins = discretise(np.column_stack([np.arange(30), np.arange(30) % 2, np.ones(30)]), labels)
    assert bins.sizes.tolist() == [3, 1, 1]
    assert bins.cuts[0, :2].tolist() == [9.5, 19.5]
    assert bins.codes[0].tolist() == labels.tolist()


def test_information_gain_equals_scikit_learns(problem):
    bins = discretise(problem.matrix.dense, problem.values)
    expected = [mutual_info_score(codes, problem.values) / np.log(2) for codes in bins.codes]
    np.testing.assert_allclose(information_gain(bins, problem.values), expected, atol=1e-9)


@pytest.mark.parametrize("written", ["best", "prune:2", "infogain:0", "svm:many", "cfs:3", "manual", "cfs+"])
def test_a_wrong_selection_is_explained(written):
    with pytest.raises(InputError, match="cannot read --select"):
        parse_selection(written)


def test_cfs_chooses_what_weka_chose():
    generator = np.random.default_rng(0)
    factors = generator.normal(size=(300, 6))
    loadings = generator.normal(size=(6, 40)) * (generator.random((6, 40)) < 0.4)
    table, labels = (
        (factors @ loadings + generator.normal(size=(300, 40))).round(2),
        factors[:, :3].argmax(axis=1),
    )
    # From Weka 3.6.14's CfsSubsetEval with BestFirst, which counts from 1.
    assert (select_subset(discretise(table, labels), labels) + 1).tolist() == [
        1,
        5,
        7,
        8,
        9,
        10,
        15,
        26,
        31,
        34,
        35,
        39,
        40,
    ]
