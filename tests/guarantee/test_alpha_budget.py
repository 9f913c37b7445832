from dataclasses import replace

import numpy as np
import pytest
from guarantee.sources import SMOOTH
from guarantee.users import Session

from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Batch
from cutline.workflow.stats.risk_control.proof.preregistration import (
    Preregistration,
    fixed_sample_share,
    studies,
)
from cutline.workflow.stats.sampling.draw import draw

PRECISION = Objective("precision", 0.9)


@pytest.fixture
def session():
    return Session(SMOOTH.pool(3000, seed=0, models=3), seed=0, rows=2000)


def registrations(session):
    return [Preregistration(**b.plan["pledge"]) for b in session.pool.batches if "pledge" in b.plan]


def test_all_the_shares_of_a_restless_user_sum_to_under_one(session):
    targets = [0.8, 0.85, 0.9, 0.95, 0.97, 0.5]
    for kind in ("precision", "recall"):
        for model, target in zip(["m1", None, "m2", None, "m0", None], targets, strict=True):
            session.label(Objective(kind, target, model=model), 5)
    made = registrations(session)
    assert len(made) > 6
    total = sum(p.share(target, name) for p in made for name in p.models for target in targets)
    assert 0.95 < total + fixed_sample_share(session.pool) <= 1


def test_models_share_alpha_unless_one_is_named(session):
    named = Session(session.file, seed=0)
    named.label(replace(PRECISION, model="m1"), 5)
    session.label(PRECISION, 5)
    assert registrations(named)[0].share(0.9, "m1") == pytest.approx(
        3 * registrations(session)[0].share(0.9, "m1")
    )
    assert not list(studies(named.pool, PRECISION, model=0))


def test_a_preregistration_that_got_no_label_gives_up_its_turn(session):
    unanswered = draw(session.pool, Objective("recall", 0.9), 10, seed=0)
    session.pool = replace(session.pool, batches=(unanswered,))
    session.label(PRECISION, 10)
    assert [it.turn for it in registrations(session)] == [0, 0]
    assert not list(studies(session.pool, Objective("recall", 0.9), model=0))


def test_a_common_target_reuses_the_stream_and_another_gets_a_new_one(session):
    for target in (0.95, 0.9, 0.8):
        session.label(replace(PRECISION, value=target), 10)
    assert len(registrations(session)) == 1
    session.label(replace(PRECISION, value=0.87), 10)
    first, second = registrations(session)
    assert first.seed != second.seed


def test_labels_seen_before_a_preregistration_never_count_for_it(session):
    session.label(Objective(), 100)
    earlier = session.pool.counted
    session.label(PRECISION, 1)
    stream = next(studies(session.pool, PRECISION, model=0)).stream
    hits, misses, _ = stream.tally(np.array([1.0]), stream.positive, ~stream.negative)
    assert (stream.seen == earlier).all()
    assert hits.max() <= 1
    assert misses.max() >= np.sum(stream.live & stream.negative)


def test_a_few_new_rows_change_nothing_and_many_renew_the_preregistration(session):
    objective = replace(PRECISION, model="m0")
    for _ in range(3):
        session.label(objective, 50)
    cut = session.cut(objective)
    session.grow(2100)
    assert session.cut(objective) == cut is not None
    session.grow(3000)
    assert session.cut(objective) is None
    session.label(objective, 10)
    first, second = registrations(session)
    assert (second.turn, second.seed, second.earlier) == (1, first.seed, 0)


def test_other_scores_under_the_same_name_are_not_covered(session):
    session.label(PRECISION, 10)
    rescored = replace(session.pool, scores=session.pool.scores[:, ::-1])
    assert [len(list(studies(rescored, PRECISION, m))) for m in range(3)] == [0, 1, 0]


def test_scores_that_may_have_been_fitted_to_the_labels_get_a_new_stream(session):
    session.label(PRECISION, 10)
    session.pool = replace(session.pool, scores=session.pool.scores[:, ::-1])
    session.label(replace(PRECISION, model="m0"), 10)
    session.pool = replace(session.pool, scores=session.pool.scores**2)
    session.label(replace(PRECISION, model="m0"), 10)
    assert [it.earlier for it in registrations(session)] == [0, 1, 2]


@pytest.mark.parametrize(
    ("objective", "measure", "cuts"),
    [
        (PRECISION, "precision of match", [0.665, None]),
        (Objective("recall", 0.9, "mismatch"), "recall of mismatch", [0.543, 0.5481]),
    ],
)
def test_a_preregistration_of_the_first_release_certifies_the_cuts_that_it_did(
    objective, measure, cuts
):
    stored = {
        "measure": measure,
        "target": 0.9,
        "models": {"m0": 3657053360, "m1": 1069127044},
        "seed": 5737240835340368,
        "earlier": 0,
        "labelled_files": [],
        "census": 0.03,
        "turn": 0,
    }
    session = Session(SMOOTH.pool(1500, seed=0, models=2, copies=3), seed=0)
    session.answer(Batch("drawn", np.arange(1500), np.ones(1500), 1500, {"pledge": stored}))
    assert [session.cut(objective, model) for model in (0, 1)] == cuts
