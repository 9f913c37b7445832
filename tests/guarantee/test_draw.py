from dataclasses import replace

import numpy as np
import pytest
from guarantee.sources import SMOOTH, TIED, Source
from guarantee.users import Session

from cutline.workflow.stats.label_model.model import fit_label_model
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.risk_control.planning.outlook import outlooks

OBJECTIVES = [
    Objective("precision", 0.9),
    Objective("precision", 0.999, "mismatch", confidence=0.999),
    Objective("precision", 0.01, confidence=0.5),
    Objective("precision", 0.8, prevalence=0.05),
    Objective("recall", 0.95),
    Objective("recall", 0.2, "mismatch"),
]


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(("rows", "copies"), [(1, 1), (3, 1), (60, 1), (300, 5)])
def test_batches_have_their_size_until_the_rows_run_out(objective, rows, copies):
    file = TIED.pool(rows, seed=1, models=2, copies=copies)
    file.scores[::3, 1] = np.nan
    session, left = Session(file, seed=1), rows // copies
    while left:
        before = session.pool
        batch = session.label(objective, 25)
        asked = before.text_ids[batch.rows[before.askable[batch.rows]]]
        assert len(asked) == len(set(asked)) == min(25, left)
        assert ((batch.probabilities > 0) & (batch.probabilities <= 1)).all()
        left -= len(asked)
        found = outlooks(session.pool, objective, np.full(rows, 0.5))["m1"]
        assert (found.labels_needed or 0) <= left


@pytest.mark.slow
def test_recorded_probabilities_recover_the_size_of_the_pool():
    estimates = []
    for seed in range(40):
        session = Session(SMOOTH.pool(1000, seed=0), seed)
        session.label(Objective("precision", 0.9), 100)
        estimates.append(
            100 + np.sum(1 / session.label(Objective("precision", 0.9), 100).probabilities)
        )
    assert np.mean(estimates) == pytest.approx(1000, rel=0.15)


def test_a_huge_file_is_drawn_from_its_subsample():
    file = SMOOTH.pool(4000, seed=0)
    uniform = np.arange(4000) % 4 > 0
    session = Session(replace(file, subsample=uniform, weights=np.where(uniform, 500.0, 1)), 0)
    objective = Objective("precision", 0.8)
    assert all(uniform[session.label(objective, 50).rows].all() for _ in range(3))
    assert SMOOTH.truth(objective, session.cut(objective)) >= 0.8


def test_a_wrong_forecast_does_not_move_the_cut():
    session, objective = Session(SMOOTH.pool(2000, seed=0), 0), Objective("precision", 0.8)
    session.label(objective, 100)
    cuts = {
        outlooks(session.pool, objective, np.full(2000, p))["m0"].certificate.cut
        for p in (0.01, 0.5, 0.99)
    }
    assert cuts == {session.cut(objective)} != {None}


def test_poor_top_scores_send_labels_to_the_wider_cuts_until_they_are_ruled_out():
    hump = Source(lambda x: np.where(x > 0.95, 0.3, 0.7 * x))
    session, objective = Session(hump.pool(5000, seed=0), 0), Objective("precision", 0.9)
    for _ in range(4):
        session.label(objective, 50)
    assert outlooks(session.pool, objective, fit_label_model(session.pool).chance)["m0"].unreachable


def test_labels_leave_a_hopeless_model_for_one_that_is_merely_unpromising():
    file = Source(lambda x: 0.92 * x**0.2).pool(5000, seed=0, models=2)
    file.scores[:, 0], file.scores[:, 1] = -file.scores[:, 0], file.scores[:, 0].copy()
    session = Session(file, 0)
    batches = [session.label(Objective("precision", 0.95), 50) for _ in range(4)]
    assert batches[-1].plan["reached"]["model"] == "m1"
