import numpy as np
import pytest
from scipy.stats import binom

from cutline.workflow.stats.risk_control.proof.binomial import (
    boundary,
    boundary_for_estimate,
    highest_rate,
    hits_needed,
    tail,
)


def chance_of_passing(needed, rate):
    """Trial by trial, with `paths[m]` the chance of m misses and no pass yet."""
    paths, passed = np.zeros(len(needed)), 0.0
    paths[0] = 1
    for trials in range(1, int(needed[np.isfinite(needed)].max()) + len(needed)):
        paths = rate * paths + (1 - rate) * np.append(0, paths[:-1])
        passing = trials - np.arange(len(needed)) >= needed
        passed += paths[passing].sum()
        paths[passing] = 0
    return passed


@pytest.mark.parametrize("target", [0.05, 0.5, 0.8, 0.9, 0.99])
@pytest.mark.parametrize("risk", [0.4, 0.08, 0.001])
def test_a_boundary_keeps_within_its_risk(target, risk):
    assert chance_of_passing(boundary(target, risk, 70), target) <= risk
    assert chance_of_passing(boundary_for_estimate(target, risk), target) <= risk


@pytest.mark.parametrize("target", [0.8, 0.9, 0.95])
def test_a_boundary_uses_most_of_its_risk_and_passes_good_rates(target):
    needed = boundary(target, 0.08, 70)
    assert chance_of_passing(needed, target) > 0.065
    assert chance_of_passing(needed, (1 + target) / 2) > 0.99


@pytest.mark.parametrize("target", [0.3, 0.9, 0.999])
def test_boundaries_never_fall_with_more_misses_or_less_risk(target):
    needed = np.array([boundary(target, risk, 70) for risk in np.geomspace(0.3, 1e-4, 25)])
    assert (needed[1:] >= needed[:-1]).all()
    assert (needed[:, 1:] >= needed[:, :-1]).all()


def test_the_boundary_for_an_estimate_never_falls_with_the_target():
    needed = np.array([boundary_for_estimate(t, 0.04) for t in np.linspace(0, 1, 40)])
    assert (needed[1:] >= needed[:-1]).all()
    assert (needed[:, 1:] >= needed[:, :-1]).all()


def test_nothing_passes_beyond_the_end_of_a_boundary():
    assert hits_needed(boundary(0.5, 0.1, 70), np.array([5000.0])) == np.inf


def test_fixed_size_bounds_agree_with_scipy():
    assert tail(27, 3, 0.8) == pytest.approx(binom.sf(26, 30, 0.8))
    assert tail(0, 5, 0.8) == 1
    assert binom.cdf(12, 30, highest_rate(12, 18, 0.05)) == pytest.approx(0.05)
    assert highest_rate(12, 0, 0.05) == 1
