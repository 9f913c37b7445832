import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from cutline.workflow.stats.blend.regression import fit_logistic
from cutline.workflow.stats.label_model.inference import logistic


def problem(seed, rows=100, columns=8):
    rng = np.random.default_rng(seed)
    design = rng.standard_normal((rows, columns))
    return design, 1.0 * (rng.random(rows) < logistic(design @ rng.standard_normal(columns)))


@pytest.mark.parametrize("seed", range(3))
def test_with_a_prior_mean_of_zero_it_is_ridge_regression(seed):
    design, labels = problem(seed)
    ours = fit_logistic(design, labels, np.zeros(8), 0.3 * np.eye(8))
    theirs = LogisticRegression(C=0.3, fit_intercept=False, tol=1e-9).fit(design, labels)
    np.testing.assert_allclose(ours.weights, theirs.coef_[0], atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_leaving_a_row_out_agrees_with_refitting(seed):
    design, labels = problem(seed)
    prior = np.full(8, 0.2), 0.3 * np.eye(8)
    refitted = [
        row @ fit_logistic(np.delete(design, i, 0), np.delete(labels, i), *prior).weights
        for i, row in enumerate(design)
    ]
    np.testing.assert_allclose(fit_logistic(design, labels, *prior).left_out, refitted, atol=0.05)


def test_with_no_labels_it_is_the_prior():
    fit = fit_logistic(np.zeros((0, 2)), np.zeros(0), np.array([1.0, -2.0]), np.eye(2))
    assert fit.weights.tolist() == [1, -2]
