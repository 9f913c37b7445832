"""The first labels under a target fit the blend and choose the models, apart from the test."""

from dataclasses import replace

import numpy as np
import pytest
from guarantee.sources import SMOOTH
from guarantee.users import Session

from cutline.workflow.stats.blend.columns import with_fitted_models
from cutline.workflow.stats.holdout import fitting_rows
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.risk_control.proof.certificate import certify
from cutline.workflow.stats.risk_control.proof.preregistration import registered, studies

TARGET = Objective("precision", 0.8)


def piloted(sizes=(25, 25, 50), objective=TARGET, **shape):
    session = Session(SMOOTH.pool(1500, 0, inputs=4, **shape), seed=0)
    return session, [session.label(objective, size) for size in sizes]


def test_the_test_reads_no_question_that_the_blend_was_fitted_on():
    session, batches = piloted(answers=4)
    assert [len(batch.rows) for batch in batches] == [25, 25, 50]
    assert ["pledge" in batch.plan for batch in batches] == [False, False, True]
    questions = session.pool.question_ids
    (study,) = studies(session.pool, TARGET, model=1)
    fitted_on = questions[np.concatenate([batch.rows for batch in batches[:2]])]
    assert not np.isin(questions[study.stream.live], fitted_on).any()


def test_a_frozen_blend_stays_as_it_is_and_keeps_its_certificate():
    named = replace(TARGET, model="blend")
    session, _ = piloted((50, 50, 50), named)
    scores, cut = session.pool.scores[:, 1].copy(), session.cut(named, 1)
    session.label(replace(named, value=0.87), 50)
    assert np.array_equal(session.pool.scores[:, 1], scores)
    assert session.cut(named, 1) <= cut


def test_the_pilot_gives_most_of_alpha_to_the_best_model():
    file = SMOOTH.pool(1500, 0, models=7, inputs=4)
    file.scores[:, 1:] = np.random.default_rng(1).random((1500, 6))
    session = Session(file, seed=0)
    for _ in range(2):
        session.label(TARGET, 50)
    ((made, _),) = registered(session.pool)
    assert made.share(0.8, "m0") + made.share(0.8, "blend") > 0.75
    assert sum(made.share(0.8, name) for name in made.models) <= 0.9


def test_texts_that_bear_on_no_score_get_no_pilot():
    file = SMOOTH.pool(1500, 0, inputs=4)
    file.blend_inputs["words/0"][:] = np.random.default_rng(1).random(1500)
    batch = Session(file, seed=0).label(TARGET, 25)
    assert list(batch.plan["pledge"]["models"]) == ["m0"]


@pytest.mark.parametrize(("size", "model"), [(200, None), (25, "m0")])
def test_a_large_first_batch_or_a_named_score_is_tested_at_once(size, model):
    _, (batch,) = piloted([size], replace(TARGET, model=model))
    assert len(batch.rows) == size
    assert ("blend" in batch.plan["pledge"]["models"]) == (model is None)


def test_a_labelled_file_certifies_the_blend_on_rows_that_did_not_fit_it():
    session = Session(SMOOTH.pool(2000, 0, inputs=4), seed=0)
    session.label_everything()
    pool = with_fitted_models(session.pool, TARGET)
    certificate = certify(pool, TARGET, model=1)
    assert not (certificate.stream.live & fitting_rows(pool)).any()
    assert pool.labels[pool.scores[:, 1] >= certificate.cut].mean() > 0.8


def test_a_test_reads_one_answer_to_each_question_before_any_second():
    file = SMOOTH.pool(2000, 0)
    session = Session(replace(file, questions=np.arange(2000) // 5), seed=0)
    session.label(TARGET, 1)
    (study,) = studies(session.pool, TARGET, model=0)
    first = session.pool.question_ids[study.stream.order[:200]]
    assert len(set(first)) == 200
