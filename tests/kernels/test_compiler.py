"""Compiled code gives what the same function gives in Python, or in plain numba."""

from typing import NamedTuple

import numba
import numpy as np
import pytest

from prosa_kernels import cache
from prosa_kernels.jit import frozen, helper, kernel, span, subroutine


class Inner(NamedTuple):
    unread: np.ndarray
    values: np.ndarray
    scale: float


class Outer(NamedTuple):
    offsets: np.ndarray
    inner: Inner
    is_negated: bool


@subroutine
def last(unread, values):
    return values[-1]


@helper
def row_total(outer, row):
    total = 0.0
    for at in span(outer.offsets, row):
        total += outer.inner.values[at] * outer.inner.scale
    return -total if outer.is_negated else total


@subroutine
def ordered(one, other):
    return (one, other) if one < other else (other, one)


@kernel
def totals(outer, spare, out):
    for row in range(len(out)):
        own = Outer(outer.offsets, Inner(spare, spare, 0.5), False) if row % 2 else outer
        low, high = ordered(row_total(own, row), last(spare, outer.inner.values))
        out[row, 0], out[row, -1] = low, high
    return len(out), outer.is_negated


def test_tuples_are_passed_built_chosen_and_returned():
    values, spare, out = np.array([1.0, 2, 3, 4]), np.array([10.0, 20, 30, 40]), np.zeros((2, 3))
    outer = Outer(np.array([0, 2, 4], np.int32), Inner(spare, values, 3.0), True)
    assert totals(outer, spare, out) == (2, True)
    assert out.tolist() == [[-9, 0, 4], [4, 0, 35]]


@kernel
def weigh(cube, out):
    for i in range(cube.shape[0]):
        for j in range(cube.shape[1]):
            for k in range(cube.shape[2]):
                out[i, j] += cube[i, j, k] * (k + 1) + last(cube, cube[i, j]) + cube[i][j, 1:].size


@pytest.mark.parametrize("arrange", [frozen, np.asfortranarray, lambda cube: cube[::-1, 1:, ::2]])
def test_arrays_of_any_layout_are_indexed_and_sliced(arrange):
    cube = arrange(np.arange(-20, 40, dtype=np.int16).reshape(3, 4, 5))
    out, expected = np.zeros(cube.shape[:2], np.int64), cube @ np.arange(1, cube.shape[2] + 1)
    weigh(cube, out)
    assert np.array_equal(out, expected + (cube[:, :, -1] + cube.shape[2] - 1) * cube.shape[2])


def mix(small, large, real, out):
    total, previous = 0, 0
    for at in range(len(small) - 1, -1, -1):
        total, previous = previous + small[at], total
        out[at, 0] = max(small[at], real[at], 0) + min(small[at], -1) // 2 + real[at] ** 2 / small[at]
        out[at, 1] = (large[at] >> np.uint64(3)) + (small[at] % 3 == 1 and not real[at] > 1) + total
    return previous


def test_arithmetic_is_numbas():
    given = np.array([-7, 0, 100], np.int8), np.array([1, 2**63, 9], np.uint64), np.float32([0.1, 0, np.nan])
    ours, theirs = np.zeros((3, 2)), np.zeros((3, 2))
    assert kernel(mix)(*given, ours) == numba.njit(mix, error_model="numpy")(*given, theirs)
    assert np.array_equal(ours, theirs, equal_nan=True)


@subroutine
def count_steps(step):
    count = 0
    for _ in range(0, 9, step):
        count += 1
    return count


def twice_the_steps(step):
    return 2 * count_steps(step)


@pytest.mark.parametrize("compiled", [kernel, numba.njit])
def test_a_subroutine_and_its_errors_serve_kernels_and_plain_numba(compiled):
    function = compiled(twice_the_steps)
    assert function(3) == 6
    with pytest.raises(ValueError, match="must not be zero"):
        function(0)


def test_python_cannot_call_a_helper():
    with pytest.raises(TypeError, match="only compiled code"):
        count_steps(3)


def test_a_kernel_cannot_return_an_array():
    with pytest.raises(TypeError, match="returns an array"):
        kernel(lambda values: (1, values[1:]))(np.zeros(2))


@subroutine
def scaled(factor, values):
    return factor * values[len(values) - 1]


def test_plain_numba_is_not_linked_to_a_kernels_own_copy_of_a_subroutine(monkeypatch):
    """That copy is fitted to its caller: here it always doubles."""
    monkeypatch.setattr(cache, "_folders", lambda: ([], None))
    assert kernel(lambda values: scaled(2, values))(np.arange(5)) == 8
    assert numba.njit(lambda values: scaled(3, values))(np.arange(7)) == 18
