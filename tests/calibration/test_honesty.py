"""Intervals hold the truth as often as they say: seeded parts of `python -m benchmarks.labels`."""

import numpy as np
import pytest

from benchmarks.labels.pools import SYNTHETIC, read_pool, separated, synthetic
from benchmarks.labels.runs import mean, outcomes, peer_regret
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.simulation.truth import Truth
from support.data import shared

pytestmark = pytest.mark.slow


def mean_outcome(truths, models=None):
    runs = (outcomes(truth, 100, seed) for seed, truth in enumerate(truths))
    return mean([run[name] for run in runs for name in models or run])


def assert_covered(found):
    """Each figure's coverage has a standard error of about three points here."""
    assert np.mean(found.coverages) >= 0.88
    assert min(found.coverages) >= 0.85


def test_intervals_hold_where_the_score_is_strong_or_matches_are_rare():
    cells = [(0.993, 0.5), (0.993, 0.1), (0.999, 0.02), (0.99, 0.005)]
    pools = [separated(*cells[seed % 4], seed) for seed in range(80)]
    assert_covered(mean_outcome(Truth(pool, Objective()) for pool in pools))


def test_intervals_and_verdicts_hold_where_the_model_is_wrong():
    pools = [synthetic(kind, seed, rows=1500) for seed, kind in enumerate([*SYNTHETIC] * 25)]
    truths = [Truth(pool, Objective()) for pool in pools]
    found = mean_outcome(truths)
    assert_covered(found)
    assert abs(found.f1_error) < 1.5
    assert found.ready_too_soon < 0.08
    uniform = [peer_regret(t, "uniform, best point", 100, seed) for seed, t in enumerate(truths)]
    assert found.regret < np.mean(uniform) / 2


def test_real_pools_end_with_a_good_cut_or_none_that_is_ready():
    def outcome(name):
        pool = read_pool(shared(f"pools/{name}.jsonl")).take(np.arange(3000))
        return mean_outcome([Truth(pool, Objective())] * 3, ["minilm", "e5"])

    assert outcome("truthfulqa").ready == 0
    assert outcome("evouna_nq").regret < 0.5
