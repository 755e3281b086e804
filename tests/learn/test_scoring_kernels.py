"""The kernels that apply a model, against NumPy and SciPy."""

import numpy as np
import pytest

from prosa.features.matrix import Matrix, Weighting
from prosa_kernels.hashing import build_table, lookup_all
from prosa_kernels.jit import frozen
from prosa_kernels.learn.dense import multiply, standardise
from prosa_kernels.learn.ngrams import count_rows, find_ngrams, hash_ngrams
from prosa_kernels.learn.texts import join_runs
from prosa_kernels.learn.trees import Nodes, add_leaves
from prosa_kernels.learn.weighting import CountBlock


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("shape", [(0, 3, 16), (1, 1, 16), (103, 7, 37), (6, 0, 20), (5, 4, 3)])
def test_a_product_is_that_of_numpy(random, shape):
    left, right = random.normal(size=shape[:2]).astype(np.float32), random.normal(size=shape[1:])
    np.testing.assert_allclose(multiply(left, right), left @ right, atol=1e-13)


def test_cells_are_filled_scaled_and_clipped():
    table = np.array([[9, 9, 9], [np.nan, 0, 100], [3, 0, -np.inf]], np.float32)
    scaling = np.array([[0.0, 2.0], [10, 1], [20, 4]])
    assert standardise(table, np.array([2, 1]), np.array([2, 0]), scaling, 4.0).tolist() == [
        [-4, 0.5],
        [4, 0.25],
    ]


@pytest.mark.parametrize("lengths", [(1, 1), (1, 3), (2, 4)])
def test_ngrams_are_found_across_blocks_and_collisions(random, lengths):
    hashes, symbols = random.integers(1, 2**63, 9, np.uint64), random.integers(0, 9, 2500, np.int32)
    offsets = np.array([0, 0, 1, 3, 1023, 1025, 2500], np.int32)
    keys = hash_ngrams(symbols, hashes, offsets, *lengths).ravel()
    table = build_table(np.unique(keys[keys != 0])[::2].copy())
    found = find_ngrams(symbols, hashes, offsets, *lengths, table)
    np.testing.assert_array_equal(found.ravel(), lookup_all(table, keys))


def test_a_product_with_counts_is_that_with_their_weighted_values(random):
    columns = np.append(random.integers(-1, 6, 100), [2] * 300).astype(np.int32)
    counts = count_rows(columns, np.array([0, 40, 40, 400], np.int32), 1, 6)
    blocks = [
        CountBlock(counts, np.array([0, -1, 1, 2, -1, 3]), True),
        CountBlock(counts, np.arange(4, 10), False),
    ]
    matrix = Matrix(
        np.ones((3, 1), np.float32), Weighting(blocks, np.array([2, 1, 0]), 1 + random.random(10)), 10
    )
    weights = random.normal(size=(11, 1)).astype(np.float32)
    product = matrix.times(weights)
    np.testing.assert_allclose(product, matrix.to_array() @ weights, rtol=1e-5)


def test_rows_reach_their_leaves_at_any_depth(random):
    features = random.random((600, 2), np.float32)
    parts = (
        np.array([0, 1], np.int32),
        np.array([0.5, 0.2], np.float32),
        np.array([[~0, 1], [~1, ~2]], np.int32),
    )
    leaves, out = np.array([[1], [2], [4], [8]], np.float32), np.zeros((600, 1))
    add_leaves(
        frozen(features), Nodes(*map(frozen, parts)), frozen(np.array([0, ~3], np.int32)), frozen(leaves), out
    )
    wanted = 8 + np.select([features[:, 0] <= 0.5, features[:, 1] <= np.float32(0.2)], [1, 2], 4)
    np.testing.assert_array_equal(out[:, 0], wanted)


def test_runs_are_joined():
    bounds = np.array([[1, 3], [4, 4], [7, 10]], np.int32)
    assert join_runs(np.arange(10, dtype=np.uint16), bounds).tolist() == [1, 2, 7, 8, 9]
