"""The learner, its calibration and its metrics, against scikit-learn, SciPy and closed forms."""

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.special import expit
from sklearn import metrics as peer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from classify import linear, metrics
from classify.calibration import Calibration, probabilities
from classify.labels import GRAMMATICALITY, Labels
from classify.linear import Problem, Scaling
from classify.metrics import Evaluation
from features.matrix import Moments

RATINGS = Labels(())


@pytest.fixture
def data(monkeypatch):
    """Sparse counts, a large dense column with gaps, a constant one, and their scaled form."""
    monkeypatch.setattr(linear, "TOLERANCES", dict.fromkeys(linear.SOLVERS, 1e-8))
    random = np.random.default_rng(0)
    values = random.poisson(0.2, (300, 12)).astype(np.float32)
    values[:, 4] = random.normal(-200, 40, 300) * (random.random(300) < 0.9)
    values[:, 7] = 3
    exact = values.astype(float)
    scaling = Scaling.fit(Moments((exact != 0).sum(0), exact.sum(0), (exact**2).sum(0)), 300)
    scaled = (exact - scaling.center) / scaling.scale
    assert (scaled[:, 4].mean(), scaled[:, 4].std()) == pytest.approx((0, 1))
    matrix = sparse.csr_matrix(values)
    signal = scaled @ random.normal(size=12) + random.normal(size=300)
    return Problem([matrix[:100], matrix[100:]], scaling), matrix, scaled, signal


@pytest.mark.parametrize(("solver", "model"), [("maxent", LogisticRegression), ("svm", LinearSVC)])
@pytest.mark.parametrize("first_is_high", [False, True])
def test_warm_starts_reach_the_peers_optimum(data, solver, model, first_is_high):
    problem, matrix, scaled, signal = data
    gold = ((signal > 0) == (signal[0] > 0)) == first_is_high
    costs = [0.001, 0.1, 10]
    models = problem.sweep(GRAMMATICALITY.training_targets(gold), solver, costs)
    with_bias = np.column_stack([scaled, np.ones(300)])
    for cost, ours in zip(costs, models, strict=True):
        theirs = model(C=cost, tol=1e-10, fit_intercept=False).fit(with_bias, gold)
        expected = theirs.decision_function(with_bias)
        np.testing.assert_allclose(ours.scores(matrix)[:, 0], expected, atol=2e-3)


def test_ratings_get_the_closed_form_of_ridge_regression(data):
    problem, matrix, scaled, signal = data
    targets = RATINGS.training_targets(signal)
    *_, ours = problem.sweep(targets, "ridge", [0.01, 0.5])
    x = np.column_stack([scaled, np.ones(300)])
    expected = x @ np.linalg.solve(x.T @ x + np.eye(13), x.T @ targets)
    np.testing.assert_allclose(ours.scores(matrix), expected, atol=1e-4)


def test_calibration_recovers_true_probabilities_and_stays_finite():
    random = np.random.default_rng(0)
    scores = random.normal(0, 0.01, (20_000, 1))
    truth = expit(200 * scores[:, 0])
    fitted = Calibration.fit(GRAMMATICALITY, scores, (random.random(20_000) < truth).astype(int))
    np.testing.assert_allclose(probabilities(fitted.apply(scores))[:, 1], truth, atol=0.02)

    separable = np.array([[-1.0], [1.0]] * 4)
    fitted = Calibration.fit(GRAMMATICALITY, separable, np.array([0, 1] * 4))
    assert probabilities(fitted.apply(separable))[1, 1] == pytest.approx(0.9, abs=1e-3)
    assert Calibration.fit(RATINGS, scores, 3 + 50 * scores[:, 0]) == pytest.approx((50, 3))


@pytest.mark.parametrize("classes", [2, 5])
def test_class_metrics_equal_scikit_learns(classes):
    random = np.random.default_rng(classes)
    gold = random.integers(classes, size=90)
    guess = np.where(random.random(90) < 0.5, gold, random.integers(classes, size=90))
    ours = Evaluation(Labels(tuple("abcde"[:classes])), gold, guess)
    assert ours.score(metrics.ACCURACY) == pytest.approx(100 * peer.accuracy_score(gold, guess))
    assert ours.score(metrics.MATTHEWS) == pytest.approx(peer.matthews_corrcoef(gold, guess))
    macro = peer.f1_score(gold, guess, average="macro")
    assert ours.score(metrics.MACRO_F1) == pytest.approx(100 * macro)
    wilson = stats.binomtest(int((gold == guess).sum()), 90).proportion_ci(method="wilson")
    assert ours.interval(metrics.ACCURACY) == pytest.approx(100 * np.array(wilson))


def test_pearson_and_its_interval_agree_with_scipy():
    random = np.random.default_rng(0)
    gold = random.normal(3, 1, 500)
    guess = gold + random.normal(0, 1, 500)
    ours, theirs = Evaluation(RATINGS, gold, guess), stats.pearsonr(gold, guess)
    assert ours.score(metrics.PEARSON) == pytest.approx(theirs.statistic)
    assert ours.interval(metrics.PEARSON) == pytest.approx(theirs.confidence_interval(), abs=0.015)


def test_the_paired_test_agrees_with_mcnemars_exact_one():
    gold = np.arange(100) % 2
    first, second = gold.copy(), gold.copy()
    first[:14] ^= 1
    second[10:19] ^= 1
    a, b = (Evaluation(GRAMMATICALITY, gold, guess) for guess in (first, second))
    exact = stats.binomtest(5, 15).pvalue
    assert a.p_value(b, metrics.ACCURACY) == pytest.approx(exact, abs=0.03)
    assert a.p_value(a, metrics.ACCURACY) == 1


def test_copies_within_a_group_do_not_narrow_the_interval():
    gold, groups = np.arange(1000) % 2, np.arange(1000) // 20
    guess = np.where(groups < 35, gold, 1 - gold)
    low, high = Evaluation(GRAMMATICALITY, gold, guess, groups).interval(metrics.ACCURACY)
    assert high - low == pytest.approx(2 * 196 * np.sqrt(0.7 * 0.3 / 50), abs=3)


def test_weighing_by_evidence_enlarges_only_the_chosen_columns():
    plain = Scaling(np.zeros(3), np.ones(3))
    weighed = plain.weighed(np.array([True, True, False]), np.array([5, 0, 0]), np.array([5, 6, 6]))
    assert 1 / weighed.scale == pytest.approx([0.5, 0.5 + np.log(4), 1])
