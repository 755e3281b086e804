import numpy as np
import pytest

from prosa.features import Matrix
from prosa.model import predictors as forms
from prosa.model.attribution import Inputs, slopes_on, trace
from prosa_kernels.jit import frozen
from prosa_kernels.learn.shares import Largest, LinearColumns, find_largest, sum_groups
from prosa_kernels.learn.sparse import Sparse, sealed


@pytest.mark.parametrize("top", [1, 4, 60])
def test_the_largest_shares_and_the_sums_are_those_of_a_full_table(top):
    random = np.random.default_rng(top)
    table = (random.random((20, 50)) * (random.random((20, 50)) < 0.2)).astype(np.float32)
    reference, weights, factors = random.random(50), random.normal(size=(50, 3)), random.normal(size=(20, 3))
    given, is_listed, groups = random.normal(size=(20, 2)), np.arange(50) < 40, np.arange(50) // 20
    rows, columns = np.nonzero(table)
    matrix = sealed(Sparse(np.searchsorted(rows, range(21)), columns.astype(np.int32), table[rows, columns]))
    reach = reference * np.linalg.norm(weights, axis=1)
    linear = LinearColumns(*map(frozen, (reference, weights, np.argsort(-reach[:40]), reach, is_listed)))
    found = Largest(np.zeros((20, top)), np.zeros((20, top), np.int64), np.zeros((20, top)))
    named = frozen(given), frozen(given), frozen(np.arange(2))
    find_largest(*named, matrix, 2, linear, frozen(factors), np.full(50, -1, np.int32), found)
    sum_groups(matrix, frozen(groups), linear, frozen(factors), sums := np.zeros((20, 3)))

    slopes = factors @ weights.T
    assert sums == pytest.approx((table * slopes) @ np.eye(3)[groups])
    for row, shares in enumerate(np.hstack([given, ((table - reference) * slopes)[:, :40]])):
        wanted = np.argsort(-np.abs(shares))[:top]
        order = np.argsort(-np.abs(found.shares[row]))[: len(wanted)]
        assert found.columns[row, order].tolist() == wanted.tolist()
        assert found.shares[row, order] == pytest.approx(shares[wanted])


def test_a_tree_credits_only_the_tests_that_changed_the_leaf():
    # x0 > 0.5 ? (x1 > 0.5 ? 10 : 4) : 1, and x2 is never read.
    tree = forms.Trees([0, 1], [0, 1], [0.5, 0.5], [[-1, 1], [-2, -3]], [0], [[1], [4], [10]])

    def shares(reference, *rows):
        inputs = Inputs(np.array([reference], float), Matrix.of(np.array(rows, float)))
        terms = trace(tree, inputs).slopes(np.ones((len(rows), 1)))
        return (slopes_on(terms, inputs.columns, len(rows)) * np.subtract(rows, reference)).tolist()

    assert shares([0, 0, 0], [1, 1, 7], [1, 0.25, 7]) == [[3, 6, 0], [3, 0, 0]]
    assert shares([1, 1, 0], [0, 0, 7]) == [[-9, 0, 0]]
