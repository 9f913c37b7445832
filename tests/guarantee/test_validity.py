"""Failure rates on sources whose truth is known. `benchmarks.guarantees` runs more seeds."""

import numpy as np
import pytest
from guarantee import sources, users
from scipy.stats import binom

from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Batch


def assert_valid(failures, risk=0.1):
    assert sum(failures) <= binom.ppf(0.995, len(failures), risk)


def read_to_the_end(source, objective, seed, rows=1500):
    """The pledge, then every label: all that any way of sampling and looking could uncover."""
    session = users.Session(source.pool(rows, seed), seed)
    session.label(objective, 1)
    session.answer(Batch("drawn", np.arange(rows), np.ones(rows), rows))
    return session.cut(objective)


@pytest.mark.parametrize(
    ("source", "objective"),
    [
        (sources.KNIFE_EDGE, Objective("precision", 0.9)),
        (sources.KNIFE_EDGE, Objective("precision", 0.9, "mismatch", confidence=0.7)),
        (sources.NON_MONOTONE, Objective("precision", 0.8)),
        (sources.FLIPPED, Objective("recall", 0.9)),
        (sources.SMOOTH, Objective("recall", 0.8, "mismatch")),
        (sources.TIED, Objective("precision", 0.95)),
        (sources.SMOOTH, Objective("precision", 0.7, prevalence=0.2)),
    ],
)
def test_a_stream_seldom_holds_a_false_proof(source, objective):
    cuts = [read_to_the_end(source, objective, seed) for seed in range(120)]
    false = [cut is not None and source.truth(objective, cut) < objective.value for cut in cuts]
    assert_valid(false, 1 - objective.confidence)
    if source is not sources.KNIFE_EDGE:
        assert cuts.count(None) < 30


@pytest.mark.parametrize("user", users.USERS)
def test_awkward_users_seldom_see_a_false_certificate(user):
    objective = Objective("precision", 0.9)
    assert_valid([users.outcome(user, sources.KNIFE_EDGE, objective, s)[1] for s in range(20)])


@pytest.mark.parametrize("user", users.USERS)
def test_awkward_users_still_get_a_certificate(user):
    certified, _ = users.outcome(user, sources.SMOOTH, Objective("precision", 0.8), seed=0)
    assert certified


def test_two_hundred_labels_get_most_of_the_possible_recall():
    objective, recalls = Objective("precision", 0.9), []
    for seed in range(8):
        session = users.Session(sources.SMOOTH.pool(5000, seed), seed)
        for _ in range(4):
            session.label(objective, 50)
        recalls.append(sources.SMOOTH.truth(Objective("recall"), session.cut(objective)))
    assert np.mean(recalls) > 0.65  # The best possible is 0.87.
