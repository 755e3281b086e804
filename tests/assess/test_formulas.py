import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from prosa.metrics import judge, limit_notes
from prosa.metrics.samples import Samples

HUMAN = np.array([0.0, 1, 2, 3, 4])
MACHINE = np.array([1.0, 1, 3, 3, 4])
ONCE = Samples(np.ones((1, 5)))


def test_figures_by_hand():
    # Means 2 and 2.4; variances 2 and 1.44; covariance 1.6.
    assert ONCE.qwk(HUMAN, MACHINE) == pytest.approx(3.2 / (2 + 1.44 + 0.16))
    assert ONCE.correlation(HUMAN, MACHINE) == pytest.approx(1.6 / (2 * 1.44) ** 0.5)
    assert ONCE.smd(HUMAN, MACHINE) == pytest.approx(0.4 / 2.5**0.5)
    assert ONCE.smd(HUMAN, MACHINE, pooled=True) == pytest.approx(0.4 / ((2.5 + 1.8) / 2) ** 0.5)


def test_prmse_by_hand_with_rows_rated_once():
    ratings = np.column_stack([HUMAN, [1, 1, np.nan, np.nan, 3]])
    # Rater error (0.5 + 0 + 0.5) / 3. Eight ratings with mean 15/8; the rows' means are 0.5, 1, 2, 3, 3.5.
    error = 1 / 3
    true_variance = (40 - 15**2 / 8 - 4 * error) / (8 - 14 / 8)
    squared_error = (2 * 0.25 + 0 + 1 + 0 + 2 * 0.25 - 5 * error) / 8
    assert ONCE.prmse(ratings, MACHINE) == pytest.approx(1 - squared_error / true_variance)


@pytest.mark.parametrize("seed", range(5))
def test_counts_stand_for_repeated_rows(seed):
    generator = np.random.default_rng(seed)
    human, machine = generator.integers(6, size=(2, 40)) + 1000.0
    counts = generator.integers(3, size=40)
    samples, rows = Samples(counts[None] * 1.0), np.repeat(np.arange(40), counts)
    expected = cohen_kappa_score(human[rows], machine[rows], labels=range(1000, 1006), weights="quadratic")
    assert samples.qwk(human, machine) == pytest.approx(expected)
    assert samples.correlation(human, machine) == pytest.approx(np.corrcoef(human[rows], machine[rows])[0, 1])
    ratings = np.column_stack([human, np.where(machine > 1003, np.nan, human + machine % 2)])
    repeated = Samples(np.ones((1, len(rows))))
    assert samples.prmse(ratings, machine) == pytest.approx(repeated.prmse(ratings[rows], machine[rows]))


def test_equal_values_have_no_correlation():
    values = np.array([0.7, 0.1, 0.1, 0.1, 0.1])
    assert np.isnan(Samples(np.array([[0.0, 1, 3, 1, 2]])).correlation(values, MACHINE))


@pytest.mark.parametrize(
    ("name", "passes", "fails"),
    [("qwk", 0.7, 0.69), ("smd", -0.15, -0.16), ("difference", 0.1, 0.11), ("degradation_qwk", -0.3, 0.11)],
)
def test_limits(name, passes, fails):
    assert not judge(name, np.array([passes]))["past_limit"]
    assert not judge(name, np.array([np.nan]))["past_limit"]
    assert len(limit_notes("score", {name: judge(name, np.array([fails]))})) == 1
