"""The label model's posterior, against numerical integration."""

import numpy as np
import pytest

from cutline.workflow.stats.label_model.inference import (
    NoisePrior,
    Prior,
    Regression,
    approximate,
    logistic,
    sample_posterior,
)
from cutline.workflow.stats.label_model.inputs import impute, score_scales


@pytest.mark.parametrize("blocks", [[1, 1], [2]])
@pytest.mark.parametrize("slope", [1, 6])
def test_the_draws_have_the_posteriors_quantiles(slope, blocks):
    rng = np.random.default_rng(slope)
    columns = np.column_stack([np.ones(60), rng.standard_normal(60)]).astype(np.float32)
    labels = 1.0 * (rng.random(60) < logistic(slope * columns[:, 1]))
    prior = Prior(np.array(blocks), np.ones(len(blocks), dtype=np.float32))
    regression = Regression(np.zeros(60, dtype=np.float32), columns, labels, np.ones(60), prior)
    start = approximate(regression)
    z, _ = sample_posterior(regression, start, NoisePrior(0, (0, 0)), 1000)
    slopes = start.mean[1] + start.root[1] @ z

    grid = np.stack(np.meshgrid(np.linspace(-4, 4, 41), np.linspace(-1, 25, 521))).reshape(2, -1)
    fit = -np.logaddexp(0, (1 - 2 * labels)[:, None] * (columns @ grid)).sum(axis=0)
    density = 1 / (1 + grid**2).prod(axis=0) if len(blocks) == 2 else (1 + sum(grid**2)) ** -1.5
    levels, weights = [0.05, 0.5, 0.95], np.exp(fit) * density
    exact = np.quantile(grid[1], levels, weights=weights, method="inverted_cdf")
    assert np.quantile(slopes, levels) == pytest.approx(exact, rel=0.1, abs=0.08)


def test_scales_keep_the_order_of_a_long_tail():
    scores = np.append(np.exp(2 * np.random.default_rng(0).standard_normal(2000)), np.nan)
    scales = score_scales(scores, np.arange(len(scores)))
    top = scales[np.argsort(scores)[[-41, -11, -2]]]
    assert (np.diff(top, axis=0) > 0).all() and np.abs(top).max() <= 9
    assert np.isnan(scales[-1]).all()


def test_imputed_scores_vary_as_the_known_ones_do():
    rng = np.random.default_rng(0)
    predictors = rng.standard_normal((4000, 1))
    values = predictors + rng.standard_normal((4000, 1))
    values[1000:] = np.nan
    filled = impute(values, predictors, np.arange(4000) < 50)[1000:, 0]
    assert np.cov(filled, predictors[1000:, 0])[0] == pytest.approx([2, 1], rel=0.1)
