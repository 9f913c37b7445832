"""Quick, seeded versions of `python -m benchmarks.labels`."""

import numpy as np
import pytest

from benchmarks.labels.pools import SYNTHETIC, read_pools, synthetic
from benchmarks.labels.runs import Outcome, outcomes, peer_regret
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.simulation.truth import Truth
from support.data import shared


def mean_outcome(truths, budget):
    runs = [outcomes(truth, budget, seed) for seed, truth in enumerate(truths)]
    return Outcome(*np.nanmean(runs, axis=(0, 1)))


@pytest.mark.parametrize("kind", SYNTHETIC)
def test_intervals_and_verdicts_hold_where_the_model_is_wrong(kind):
    truths = [Truth(synthetic(kind, seed, rows=1500), Objective()) for seed in range(80)]
    found = mean_outcome(truths, 100)
    assert min(found.precision_covered, found.recall_covered, found.f1_covered) >= 0.8
    assert abs(found.f1_error) < 2
    assert found.ready_too_soon < 0.1
    uniform = [peer_regret(t, "uniform, best point", 100, seed) for seed, t in enumerate(truths)]
    assert found.regret < np.mean(uniform)


def test_real_pools_end_ready_or_without_signal():
    pools = read_pools(shared("pools"))
    hopeless = mean_outcome([Truth(pools["truthfulqa"], Objective())] * 3, 200)
    assert (hopeless.no_signal, hopeless.ready) == (1, 0)
    telling = mean_outcome([Truth(pools["evouna_nq"], Objective())] * 3, 100)
    assert telling.recommended_ready == 1
    assert telling.regret < 0.5
