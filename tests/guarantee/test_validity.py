"""Failure rates on sources whose truth is known. `benchmarks.guarantees` runs more seeds."""

from itertools import count
from math import log

import numpy as np
import pytest
from guarantee import sources, users

from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Batch


def keeps_its_level(fails, alpha=0.1, excess=2.0):
    """Wald's sequential probability ratio test on `fails(seed)`, which runs until it can tell.

    A failure rate of `excess` times `alpha` passes at most one time in twenty, and a rate of
    `alpha` fails at most one time in two hundred.
    """
    evidence, seeds = 0.0, count()
    while log(0.05) < evidence < log(200):
        evidence += log(excess) if fails(next(seeds)) else log((1 - excess * alpha) / (1 - alpha))
    return evidence < 0


@pytest.mark.parametrize(
    ("rate", "least", "most"), [(0.1, 0.98, 1), (0.2, 0, 0.07), (0.25, 0, 0.02)]
)
def test_the_check_itself_catches_a_broken_guarantee(rate, least, most):
    rng = np.random.default_rng(0)
    passes = [keeps_its_level(lambda seed: rng.random() < rate) for _ in range(500)]
    assert least <= np.mean(passes) <= most


def read_to_the_end(source, objective, seed, rows=1500, **shape):
    """The preregistration, then every label: all that any way of sampling could uncover."""
    session = users.Session(source.pool(rows, seed, **shape), seed)
    session.label(objective, 1)
    session.answer(Batch("drawn", np.arange(rows), np.ones(rows), rows))
    return session.cut(objective)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "objective", "answers"),
    [
        (sources.KNIFE_EDGE, Objective("precision", 0.9), 1),
        (sources.KNIFE_EDGE, Objective("precision", 0.9), 10),
        (sources.KNIFE_EDGE, Objective("precision", 0.9, "mismatch", confidence=0.7), 1),
        (sources.NON_MONOTONE, Objective("precision", 0.8), 1),
        (sources.FLIPPED, Objective("recall", 0.9), 1),
        (sources.FLIPPED, Objective("false-pass", 0.1), 5),
        (sources.SMOOTH, Objective("recall", 0.8, "mismatch"), 1),
        (sources.TIED, Objective("precision", 0.95), 1),
        (sources.SMOOTH, Objective("precision", 0.7, prevalence=0.2), 1),
    ],
)
def test_a_stream_seldom_holds_a_false_proof(source, objective, answers):
    cuts, target = [], objective.tested

    def fails(seed):
        cuts.append(read_to_the_end(source, objective, seed, answers=answers))
        return cuts[-1] is not None and source.truth(target, cuts[-1]) < target.value

    assert keeps_its_level(fails, 1 - objective.confidence, excess=1.6)
    if source is not sources.KNIFE_EDGE:
        assert cuts.count(None) < len(cuts) / 4


@pytest.mark.slow
@pytest.mark.parametrize("user", users.USERS)
def test_awkward_users_seldom_see_a_false_certificate(user):
    objective = Objective("precision", 0.9)
    assert keeps_its_level(lambda seed: users.outcome(user, sources.KNIFE_EDGE, objective, seed)[1])


@pytest.mark.slow
@pytest.mark.parametrize("user", users.USERS)
def test_awkward_users_still_get_a_certificate(user):
    certified, _ = users.outcome(user, sources.SMOOTH, Objective("precision", 0.8), seed=0)
    assert certified


@pytest.mark.slow
def test_two_hundred_labels_get_most_of_the_possible_recall():
    objective, recalls = Objective("precision", 0.9), []
    for seed in range(8):
        session = users.Session(sources.SMOOTH.pool(5000, seed), seed)
        for _ in range(4):
            session.label(objective, 50)
        recalls.append(sources.SMOOTH.truth(Objective("recall"), session.cut(objective)))
    assert np.mean(recalls) > 0.65  # The best possible is 0.87.
