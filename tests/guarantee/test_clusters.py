from dataclasses import replace

import numpy as np
import pytest
from guarantee.sources import KNIFE_EDGE
from guarantee.users import Session

from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Batch
from cutline.workflow.stats.risk_control.proof.clusters import least_earlier
from cutline.workflow.stats.risk_control.proof.preregistration import studies


@pytest.mark.parametrize("seed", range(5))
def test_the_least_earlier_value_agrees_with_a_plain_loop(seed):
    values, clusters = np.random.default_rng(seed).integers([[10], [6]], size=(2, 40))
    plain = [values[:i][clusters[:i] == clusters[i]].min(initial=9) for i in range(40)]
    assert least_earlier(values, clusters, 9).tolist() == plain


@pytest.mark.parametrize(("shared_luck", "least", "most"), [(True, 0.17, 0.23), (False, 0.5, 1)])
def test_answers_count_as_one_trial_only_if_their_misses_come_together(shared_luck, least, most):
    file = KNIFE_EDGE.pool(3000, seed=0, answers=10)
    if not shared_luck:
        file = replace(file, labels=KNIFE_EDGE.pool(3000, seed=0).labels)
    session, objective = Session(file, seed=0), Objective("precision", 0.9)
    session.label(objective, 1)
    session.answer(Batch("drawn", np.arange(3000), np.ones(3000), 3000))
    (study,) = studies(session.pool, objective, model=0)
    upper_half = np.flatnonzero(study.stream.cuts > 0.5)[-1]
    assert least < study.stream.evidence(np.array([0.9])).effective[upper_half, 0] < most
