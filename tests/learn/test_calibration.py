"""The distributions behind intervals and doubts, on made-up predictions whose truth is known."""

import numpy as np
import pytest
from scipy import optimize, stats

from prosa.labels.scale import Scale
from prosa.model.calibration import Spread, Tempering, disagree
from prosa.training import calibration
from prosa.training.calibration import fit_calibration, thirds

SCALES = {
    "coarse": Scale("ordinal", [], 0, 4, 1),
    "halves": Scale("ordinal", [], 0, 4, 0.5),
    "fine": Scale("ordinal", [], 0, 1000, 10),
    "continuous": Scale("regression", [], -2e-4, 2e-4),
}
CLASSES = Scale("ordinal", ["low", "middle", "high"])


def essays(scale, rows, seed):
    """Labels, predictions and lengths. Raters are less predictable on good essays and on short ones."""
    generator, span = np.random.default_rng(seed), scale.high - scale.low
    quality, words = generator.normal(size=rows), np.exp(generator.normal(5, 0.5, rows)).astype(int)
    noise = 0.1 * np.exp(0.25 * quality) * (words / 150) ** -0.4 * generator.normal(size=rows)
    raw = scale.low + span * (0.5 + 0.15 * quality)
    labels = np.clip(raw + span * noise, scale.low, scale.high)
    return scale.levels[scale.level_of(labels)] if scale.step else labels, scale.predict(raw[:, None]), words


def largest_gap(doubts, happened):
    return max(abs(gaps.mean()) for gaps in np.array_split((doubts - happened)[doubts.argsort()], 5))


def covered(scale, labels, found):
    return (found.lower <= scale.rounded(labels)) & (scale.rounded(labels) <= found.upper)


@pytest.mark.parametrize("scale", SCALES.values(), ids=SCALES)
def test_intervals_and_doubts_hold_on_new_texts(scale):
    fitted = fit_calibration(scale, *essays(scale, 3000, 0))
    fitted.check(scale)
    labels, prediction, words = essays(scale, 20_000, 1)
    found = fitted.assess(scale, prediction, words, None)
    for third in (*thirds(prediction.raw), *thirds(words)):
        assert 0.87 < covered(scale, labels, found)[third].mean() < 0.93
    assert (found.lower <= np.minimum(prediction.raw, prediction.predicted)).all()
    assert (found.upper >= np.maximum(prediction.raw, prediction.predicted)).all()
    assert scale.low <= found.lower.min() and found.upper.max() <= scale.high
    for cut in (None, np.median(labels), np.quantile(labels, 0.2)):
        doubts = fitted.assess(scale, prediction, words, cut).doubt
        assert largest_gap(doubts, disagree(scale, labels, prediction.predicted, cut)) < 0.05


@pytest.mark.parametrize("scale", SCALES.values(), ids=SCALES)
def test_sixty_rows_are_enough_on_average(scale):
    labels, prediction, words = essays(scale, 2000, 99)
    fits = [fit_calibration(scale, *essays(scale, 60, seed)) for seed in range(12)]
    found = [fitted.assess(scale, prediction, words, None) for fitted in fits]
    assert 0.87 < np.mean([covered(scale, labels, each) for each in found]) < 0.93
    wrong = disagree(scale, labels, prediction.predicted, None).mean()
    assert np.mean([each.doubt for each in found]) == pytest.approx(wrong, abs=0.05)


def test_a_few_rows_without_an_error_give_no_certainty():
    scale = SCALES["coarse"]
    labels, _, words = essays(scale, 30, 0)
    fitted = fit_calibration(
        scale, labels, scale.predict(labels[:, None] + np.linspace(-0.3, 0.3, 30)[:, None]), words
    )
    doubts = fitted.assess(scale, scale.predict(np.array([[2], [2.2], [2.4]])), words[[0, 0, 0]], None).doubt
    assert 0.001 < doubts[0] < doubts[1] < doubts[2]


def test_scores_that_raters_avoid_are_doubted():
    """Two raters who mostly agree give even sums."""
    scale = Scale("ordinal", [], 0, 10, 1)
    labels, prediction, words = essays(scale, 2000, 0)
    labels -= labels % 2 * (np.arange(2000) % 5 > 0) * np.where(np.arange(2000) % 2, 1, -1)
    doubts = fit_calibration(scale, labels, prediction, words).assess(scale, prediction, words, None).doubt
    for level in (4, 5):
        own = prediction.predicted == level
        assert doubts[own].mean() == pytest.approx((labels[own] != level).mean(), abs=0.05)


def test_intervals_cover_too_much_where_ninety_percent_is_out_of_reach():
    """Every text has the same estimate. Three levels hold 87% of the labels, and four hold 93%."""
    scale, words = SCALES["coarse"], np.full(3000, 100)
    labels, prediction = (
        np.repeat(scale.levels, [200, 720, 1160, 720, 200]),
        scale.predict(np.full((3000, 1), 2.0)),
    )
    found = fit_calibration(scale, labels, prediction, words).assess(scale, prediction, words, None)
    assert covered(scale, labels, found).mean() > 0.9


def test_labels_between_the_steps_are_covered():
    scale = SCALES["coarse"]
    labels, prediction, words = essays(Scale("regression", [], 0, 4), 2000, 0)
    prediction = scale.predict(prediction.raw[:, None])
    found = fit_calibration(scale, labels, prediction, words).assess(scale, prediction, words, None)
    assert covered(scale, labels, found).mean() == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("scale", SCALES.values(), ids=SCALES)
@pytest.mark.parametrize("case", ["one row", "perfect", "constant", "one label", "wild"])
def test_degenerate_errors_give_a_sound_fit(scale, case):
    labels, prediction, words = essays(scale, 1 if case == "one row" else 300, 0)
    if case in ("perfect", "constant", "wild"):
        prediction = scale.predict((np.full(300, labels.mean()) if case == "constant" else labels)[:, None])
    if case == "one label":
        labels, words = np.full(300, scale.low), np.full(300, 7)
    if case == "wild":
        labels[:2] = scale.low, scale.high
    fitted = fit_calibration(scale, labels, prediction, words)
    fitted.check(scale)
    found = fitted.assess(scale, prediction, words * 10_000, None)
    assert np.isfinite(found[:3]).all() and (found.lower <= found.upper).all()
    if case in ("perfect", "wild"):
        assert found.doubt.mean() < 0.05


@pytest.mark.parametrize("scale", [SCALES["halves"], SCALES["continuous"], CLASSES])
def test_gradients_match_finite_differences(scale, monkeypatch):
    likeliest, errors = calibration._likeliest, []

    def checked(function, limits):
        at = np.random.default_rng(0).normal(0, 0.5, len(limits))
        expected = optimize.approx_fprime(at, lambda point: function(point)[0], 1e-6)
        errors.append(np.abs(function(at)[1] - expected).max())
        return likeliest(function, limits)

    monkeypatch.setattr(calibration, "_likeliest", checked)
    fit_calibration(scale, *(classified(200, 0, 2) if scale.classes else essays(scale, 200, 0)))
    assert errors[0] < 1e-2


def test_margins_alone_give_a_normal_distribution():
    scale = Scale("regression", [], 0, 100)
    spread, prediction = (
        Spread.of_margins(scale, -14.45, 18.45),
        scale.predict(np.array([[30.0], [50], [65]])),
    )
    above = spread.assess(scale, prediction, np.ones(3), 55).above
    assert above == pytest.approx(stats.norm.sf(55, prediction.raw + 2, 10), abs=0.005)


def classified(rows, seed, power):
    """A learner whose probabilities are the true ones raised to `power`."""
    generator = np.random.default_rng(seed)
    true = generator.dirichlet([0.7] * 3, rows)
    labels = (generator.random((rows, 1)) > true.cumsum(axis=1)).sum(axis=1).astype(float)
    return labels, CLASSES.predict(true**power / (true**power).sum(axis=1, keepdims=True)), np.ones(rows)


@pytest.mark.parametrize("power", [0.4, 3])
def test_a_learner_that_is_too_shy_or_too_sure_is_corrected(power):
    fitted, (labels, prediction, words) = (
        fit_calibration(CLASSES, *classified(2000, 0, power)),
        classified(9000, 1, power),
    )
    for cut in (None, 1):
        wrong = disagree(CLASSES, labels, prediction.predicted, cut)
        assert largest_gap(fitted.assess(CLASSES, prediction, words, cut).doubt, wrong) < 0.05
        assert largest_gap(Tempering.none(CLASSES).assess(CLASSES, prediction, words, cut).doubt, wrong) > 0.1


def test_sound_probabilities_stand():
    labels, prediction, words = classified(2000, 0, 1)
    found = fit_calibration(CLASSES, labels, prediction, words).assess(CLASSES, prediction, words, None)
    assert found.doubt == pytest.approx(1 - prediction.probabilities.max(axis=1), abs=1e-6)


@pytest.mark.parametrize("step", [1, 0])
def test_a_cut_at_a_favourite_mark(step):
    """Teachers mostly give tens, and a mark of exactly 50 passes."""
    scale = Scale("ordinal" if step else "regression", [], 0, 100, step)

    def marked(rows, seed):
        labels, prediction, words = essays(scale, rows, seed)
        return np.where(np.arange(rows) % 5 > 0, np.round(labels, -1), labels), prediction, words

    fitted, (labels, prediction, words) = fit_calibration(scale, *marked(500, 0)), marked(10_000, 1)
    fitted.check(scale)
    for cut in (50, 51):
        found = fitted.assess(scale, prediction, words, cut)
        assert largest_gap(found.above, labels >= cut) < 0.05
    assert covered(scale, labels, found).mean() == pytest.approx(0.9, abs=0.03)
