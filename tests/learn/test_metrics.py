import numpy as np
import pytest
import scipy.stats
from sklearn import metrics as reference

from prosa import metrics
from prosa.labels.groups import link
from prosa.labels.scale import Scale
from prosa.learners import folds
from prosa.metrics.resampling import resample
from prosa.training.estimates import measure


def test_figures_equal_scikit_learns_with_a_level_unused():
    generator, scale = np.random.default_rng(0), Scale("ordinal", [], 0, 3, 0.5)
    truth = generator.choice([0, 0.5, 1, 2.5, 3], 200)
    prediction = scale.predict((truth + generator.normal(0, 0.4, 200))[:, None])
    weights = generator.integers(1, 4, 200).astype(float)
    found = {key: value for key, (value,) in measure(scale, truth, prediction, weights[None]).items()}
    pair, weighted = (
        ((truth * 2).astype(int), (prediction.predicted * 2).astype(int)),
        {"sample_weight": weights},
    )
    assert found == pytest.approx(
        {
            "accuracy": reference.accuracy_score(*pair, **weighted),
            "f1_macro": reference.f1_score(*pair, average="macro", **weighted),
            "f1_weighted": reference.f1_score(*pair, average="weighted", **weighted),
            "kappa": reference.cohen_kappa_score(*pair, **weighted),
            "qwk": reference.cohen_kappa_score(*pair, labels=range(7), weights="quadratic", **weighted),
            "adjacent": np.average(np.abs(pair[0] - pair[1]) <= 1, weights=weights),
            "rmse": reference.root_mean_squared_error(truth, prediction.raw, **weighted),
            "r": np.corrcoef(*np.repeat([truth, prediction.raw], weights.astype(int), axis=1))[0, 1],
        }
    )


def test_named_classes_have_no_qwk():
    scale = Scale("class", ["a", "b"])
    assert "qwk" not in measure(scale, np.array([0.0, 1.0]), scale.predict(np.eye(2)))


def test_the_corrected_test_is_the_paired_one_with_more_variance():
    differences = np.random.default_rng(0).normal(0.5, 1, 10)
    plain = scipy.stats.ttest_1samp(differences, 0)
    assert metrics.corrected_t_test([(differences, 0)]) == pytest.approx(plain.pvalue)
    shrunk = plain.statistic * np.sqrt(0.1 / (0.1 + 1 / 9))
    assert metrics.corrected_t_test([(differences, 1 / 9)]) == pytest.approx(
        2 * scipy.stats.t.sf(abs(shrunk), 9)
    )
    assert metrics.corrected_t_test([(np.zeros(5), 0.25)]) == 1


def test_holm_by_hand():
    np.testing.assert_allclose(metrics.holm(np.array([0.04, np.nan, 0.01, 0.03])), [0.06, np.nan, 0.03, 0.06])


def test_resampling_keeps_groups_whole():
    for weights in resample(np.arange(60) // 3, seed=0, resamples=5):
        assert weights.sum() == 60 and (weights.reshape(20, 3).std(axis=1) == 0).all()


def test_groups_link_through_any_key():
    assert link(np.array([1, 1, 2, 3, 4]), np.array([7, 8, 8, 9, 5])).tolist() == [0, 0, 0, 1, 2]


def test_folds_are_stratified_and_keep_groups_whole():
    labels = np.repeat([0, 1, 2], [50, 30, 10])
    assigned = folds.assign(labels, np.arange(90), 5, seed=0)
    assert all(np.bincount(labels[assigned == fold]).tolist() == [10, 6, 2] for fold in range(5))
    groups = np.random.default_rng(0).integers(25, size=90)
    assigned = folds.assign(labels, groups, 5, seed=0)
    assert all(len(set(assigned[groups == group])) <= 1 for group in range(25))
    assert np.bincount(assigned).min() >= 12
