"""The contract that every learner keeps, and each conversion against its library."""

import io

import lightgbm
import numpy as np
import pytest
import scipy.sparse
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC

from prosa.features import Matrix
from prosa.learners import LEARNERS, ridges, svm, trees
from prosa.learners.problem import Problem, fit_any
from prosa.model import file as model_file
from prosa.model.predictors import Predictor
from prosa_kernels.learn.sparse import Sparse

pytestmark = pytest.mark.filterwarnings("ignore")


def make_problem(rows=120, classes=3, seed=0, dense=4, sparse=12):
    """The label shows in the first dense column and in the first three sparse ones."""
    generator = np.random.default_rng(seed)
    labels = np.arange(rows) % (classes or 3)
    table = generator.normal(size=(rows, dense)).astype(np.float32)
    table[:, :1] = table[:, :1] * 0.2 + (labels[:, None] - 1) * 1.2
    counts = generator.random((rows, sparse)) < 0.15
    counts[:, :3] = np.eye(3)[labels][:, :sparse]
    csr = scipy.sparse.csr_array(counts.astype(np.float32))
    matrix = Matrix(
        table, Sparse(csr.indptr.astype(np.int64), csr.indices.astype(np.int32), csr.data), sparse
    )
    values = labels if classes else 500 + 100 * labels + generator.normal(size=rows)
    owners = np.array(["linguistic"] * dense + ["words"] * sparse)
    return Problem(matrix, owners, values, classes, False, np.arange(rows), seed)


def saved_and_loaded(predictor, width):
    file = io.BytesIO()
    model_file.write(predictor, file)
    return model_file.read(file, "it", Predictor, lambda read: read.check(width))


TASKS = [
    (name, classes)
    for name, learner in LEARNERS.items()
    for classes in (3, 2, 0)
    if classes or learner.regresses
]


@pytest.mark.parametrize(("name", "classes"), TASKS)
def test_learns_and_scores_alike_from_its_file(name, classes):
    problem, new = make_problem(classes=classes), make_problem(classes=classes, seed=1)
    predictor = fit_any(LEARNERS[name].fit, problem)
    outputs = predictor(new.matrix)
    if classes:
        assert outputs.shape == (len(new), classes) and outputs.min() >= 0
        np.testing.assert_allclose(outputs.sum(axis=1), 1, atol=1e-5)
        merit = (outputs.argmax(axis=1) == new.values).mean()
    else:
        merit = 1 - np.mean((outputs[:, 0] - new.values) ** 2) / new.values.var()
    assert merit <= 0.5 if name == "majority" else merit > 0.85
    np.testing.assert_array_equal(saved_and_loaded(predictor, problem.matrix.width)(new.matrix), outputs)
    np.testing.assert_allclose(
        predictor(new.matrix.take_rows(np.array([7]))), outputs[7:8], rtol=1e-9, atol=1e-12
    )


@pytest.mark.parametrize("name", LEARNERS)
def test_is_repeatable(name):
    problem = make_problem(rows=45)
    first, second = (fit_any(LEARNERS[name].fit, problem)(problem.matrix) for _ in range(2))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize(
    "shape", [{"dense": 0}, {"sparse": 0}, {"rows": 3}, {"rows": 2}, {"rows": 4, "classes": 0}]
)
def test_takes_whatever_a_fold_leaves(name, shape):
    problem = make_problem(**{"rows": 24} | shape)
    if problem.classes or LEARNERS[name].regresses:
        predictor = saved_and_loaded(fit_any(LEARNERS[name].fit, problem), problem.matrix.width)
        outputs = predictor(problem.matrix)
        assert np.isfinite(outputs).all() and outputs.shape[1] in ((3,) if problem.classes else (1, 2))


def noisy_problem():
    problem = make_problem(rows=150)
    return problem.relabel(np.where(np.arange(150) % 7 < 3, np.arange(150) // 50, problem.values), 3)


def test_trees_equal_scikit_learns():
    problem, new = noisy_problem(), make_problem(seed=1).matrix
    forest = RandomForestClassifier(10, random_state=0).fit(problem.matrix.to_array(), problem.values)
    ours = trees.from_scikit_learn(forest.estimators_)(new)
    np.testing.assert_allclose(ours, forest.predict_proba(new.to_array()), atol=1e-6)


def test_trees_equal_lightgbms():
    problem, new = noisy_problem(), make_problem(seed=1).matrix
    settings = trees.booster_settings(150, 0) | {"objective": "multiclass", "num_class": 3}
    booster = lightgbm.train(settings, lightgbm.Dataset(problem.matrix.for_library(), problem.values), 20)
    ours = softmax(trees.join_trees(trees.read_booster(booster))(new), axis=1)
    np.testing.assert_allclose(ours, booster.predict(new.to_array()), atol=1e-6)


def test_rbf_machine_chooses_as_libsvm_does():
    problem, new = noisy_problem(), make_problem(seed=1).matrix
    table = problem.matrix.to_array()
    machine = SVC(gamma=1 / table.var(axis=0).sum(), break_ties=True).fit(table, problem.values)
    ours = LEARNERS["svm-rbf"].fit(problem)(new).argmax(axis=1)
    np.testing.assert_array_equal(ours, machine.predict(new.to_array()))


def test_rbf_machine_is_approximated_for_many_rows(monkeypatch):
    monkeypatch.setattr(svm, "_MOST_EXACT_ROWS", 10)
    monkeypatch.setattr(svm, "_LANDMARKS", 30)
    new = make_problem(seed=1)
    assert (LEARNERS["svm-rbf"].fit(make_problem())(new.matrix).argmax(axis=1) == new.values).mean() > 0.95


def test_naive_bayes_equals_scikit_learns_on_counts():
    problem = make_problem(dense=0)
    expected = (
        MultinomialNB()
        .fit(problem.matrix.to_array(), problem.values)
        .predict_proba(problem.matrix.to_array())
    )
    np.testing.assert_allclose(LEARNERS["naive-bayes"].fit(problem)(problem.matrix), expected, atol=1e-5)


def test_rules_join_conditions():
    table = np.random.default_rng(0).normal(size=(300, 3)).astype(np.float32)
    labels = ((table[:, 0] > 0) & (table[:, 1] < 0.3)).astype(int)
    problem = Problem(Matrix.of(table), np.array(["linguistic"] * 3), labels, 2, False, np.arange(300), 0)
    rules = LEARNERS["ripper"].fit(problem)
    assert rules.inputs.tolist() == [0, 1]
    assert (rules(problem.matrix).argmax(axis=1) == labels).mean() > 0.95


@pytest.mark.parametrize("kept_cells", [0, 10**6])
@pytest.mark.parametrize("has_basis", [False, True])
def test_a_ridge_made_in_portions_equals_scikit_learns(monkeypatch, kept_cells, has_basis):
    for name, value in {"_MOST_KEPT_CELLS": kept_cells, "_ROWS_AT_ONCE": 16, "_STRIP": 8}.items():
        monkeypatch.setattr(ridges, name, value)
    generator, fold_of = np.random.default_rng(0), np.arange(120) % 3
    table = generator.normal(2, size=(120, 20)).astype(np.float32)
    responses = table[:, :2] + generator.normal(size=(120, 2))
    basis = np.triu(np.eye(20) + generator.normal(0, 0.1, (20, 20))).astype(np.float32) if has_basis else None
    found = ridges.dense_ridge(ridges.Table(table.__getitem__, basis), responses, fold_of, [1e-3, 20, 1e4])
    mapped = table if basis is None else table @ basis
    expected = cross_val_predict(Ridge(20), mapped, responses, cv=PredefinedSplit(fold_of))
    np.testing.assert_allclose(found.held_out, expected, atol=1e-4)
    whole = Ridge(20).fit(mapped, responses).predict(mapped)
    np.testing.assert_allclose(table @ found.weights + found.bias, whole, atol=1e-4)
