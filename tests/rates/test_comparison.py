"""Verdicts are right and survive repeated looks, and batches have the probabilities they state."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Batch
from cutline.workflow.stats.rates.comparison import compare_systems
from cutline.workflow.stats.rates.draw import draw_for_systems
from cutline.workflow.stats.rates.flips import flips
from cutline.workflow.stats.rates.rates import estimate_rates
from cutline.workflow.stats.rates.sample import Sample
from support.systems import label_batch, labelled, systems, unlabelled


def compared(pool, a="a", b="b", **options):
    return compare_systems(Sample(pool), a, b, 0.9, **options)


def looks(truth, seed):
    """The comparison after each batch, until it is settled."""
    pool, result = unlabelled(truth), None
    while not (result and result.settled):
        pool = label_batch(truth, pool, "compare:a,b", seed)
        yield (result := compared(pool))


def with_flips(questions, up, down):
    """A wholly labelled pair of runs whose labels differ on so many questions each way."""
    a = np.arange(questions) >= up
    b = (np.arange(questions) < up) | (np.arange(questions) >= up + down)
    rows = np.arange(2 * questions)
    whole = Batch("whole", rows, np.ones(len(rows)), len(rows))
    return replace(systems([1, 1], questions), labels=np.append(a, b) * 1, batches=(whole,))


@pytest.mark.parametrize(
    ("questions", "up", "down", "verdict"),
    [
        (200, 20, 4, "better"),
        (200, 4, 20, "worse"),
        (2000, 20, 15, "same"),
        (200, 12, 8, "undecided"),
        (3, 3, 0, "undecided"),
        (20, 0, 0, "undecided"),
    ],
)
def test_verdicts_with_every_label(questions, up, down, verdict):
    result = compared(with_flips(questions, up, down))
    assert (result.verdict, result.settled, result.labels_needed) == (verdict, True, 0)
    assert result.difference.value == pytest.approx((up - down) / questions)
    assert ("more questions" in result.sentence) == (verdict == "undecided")
    assert [*map(len, flips(Sample(with_flips(questions, up, down)), "a", "b"))] == [up, down]


def test_the_margin_decides_what_is_the_same():
    assert compared(with_flips(200, 12, 8), margin=0.1).verdict == "same"


def test_identical_runs_are_the_same_without_a_label():
    result = compared(unlabelled(systems([0.7, 0.7], 50, shared=1)))
    assert (result.verdict, result.settled, result.differing) == ("same", True, 0)
    assert (result.difference.value, result.difference.file_high) == (0, 0)


def test_labelling_the_answers_that_differ_gives_the_exact_difference():
    truth = systems([0.8, 0.4], 500, shared=0.96)
    found = compared(labelled(truth, "compare:a,b", 0, batches=2)).difference
    true = truth.labels[500:].mean() - truth.labels[:500].mean()
    assert (found.value, found.file_low, found.file_high) == pytest.approx((true,) * 3)
    assert (found.rows, found.labels) == (40, 40)


def test_swapping_the_runs_changes_only_the_sign():
    pool = labelled(systems([0.8, 0.6], shared=0.5), "compare:a,b", 0)
    there, back = compared(pool).difference, compared(pool, "b", "a").difference
    assert (there.value, there.low, there.high) == pytest.approx(
        (-back.value, -back.high, -back.low)
    )


def test_only_shared_questions_are_compared_unless_they_are_few():
    truth = with_flips(100, 10, 0)
    fewer = replace(truth, groups=np.where(np.arange(200) < 150, truth.groups, -1))
    assert compared(fewer).difference.value == pytest.approx(10 / 50)
    assert "50" in compared(fewer).notes[0]
    apart = compared(replace(truth, questions=np.arange(200)))
    assert (apart.paired, apart.difference.value) == (False, pytest.approx(10 / 100))


@pytest.mark.parametrize("dropped", [0, 1])
def test_changed_answers_count_where_rows_pair_only_with_their_copies(dropped):
    truth = systems([0.9, 0.2], 200, shared=0.8)
    groups = np.where(np.arange(400) < dropped, -1, truth.groups)
    whole = Batch("whole", np.arange(400), np.ones(400), 400)
    result = compared(replace(truth, questions=None, groups=groups, batches=(whole,)))
    true = truth.labels[groups == 1].mean() - truth.labels[groups == 0].mean()
    assert (result.verdict, result.difference.value) == ("worse", pytest.approx(true))


def test_a_huge_files_sample_does_not_pass_for_the_file():
    sample = Sample(replace(with_flips(200, 20, 4), weights=np.full(400, 50.0)))
    for rate in (compared(sample.pool).difference, estimate_rates(sample, 0.9).overall):
        assert rate.file_high - rate.file_low > 0.9 * (rate.high - rate.low)


def test_a_regression_that_the_grader_rewards_is_found():
    truth = systems([0.85, 0.4], 1000, favour=3, shared=0.8)
    runs = [[*looks(truth, seed)] for seed in range(5)]
    assert {run[-1].verdict for run in runs} == {"worse"}
    assert np.mean([*map(len, runs)]) <= 6


@pytest.mark.slow
@pytest.mark.parametrize(("signal", "favour", "shared"), [(0, 0, 0), (2, 2, 0), (2, 2, 0.8)])
def test_level_systems_are_seldom_told_apart(signal, favour, shared):
    wrong = 0
    for seed in range(50):
        truth = systems([0.7, 0.7], 200, signal=signal, favour=favour, shared=shared, seed=seed)
        wrong += any(look.verdict in ("better", "worse") for look in looks(truth, seed))
    assert wrong <= 8


@pytest.mark.slow
@pytest.mark.parametrize(
    ("objective", "shared", "size"),
    [("rates", 0.3, 7), ("compare:a,b", 0.3, 7), ("compare:a,b", 0, 7), ("compare:a,b", 0.3, 1)],
)
def test_texts_are_drawn_as_often_as_their_probabilities_say(objective, shared, size):
    truth = systems([0.8, 0.6], 12, shared=shared)
    pool, rng = labelled(truth, "rates", 0, batches=1, size=3), np.random.default_rng(0)
    drawn, stated = np.zeros((2, len(pool)))
    for _ in range(150):
        batch = draw_for_systems(pool, Objective.parse(objective), size, rng)
        drawn[batch.rows] += 1 / 150
        stated[batch.rows] = batch.probabilities
    assert (np.abs(drawn - stated) <= 4 * np.sqrt(stated * (1 - stated) / 150) + 1e-9).all()
    assert stated.sum() == pytest.approx(size, abs=0.1)


@given(
    rates=st.lists(st.sampled_from([0, 0.5, 1]), min_size=2, max_size=3),
    questions=st.integers(1, 20),
    shared=st.sampled_from([0, 0.5, 0.9, 1]),
    steps=st.lists(
        st.tuples(
            st.sampled_from(["rates", "compare:a,b"]), st.integers(1, 12), st.integers(0, 12)
        ),
        max_size=4,
    ),
    skipped=st.sampled_from([0, 0.3, 1]),
)
def test_any_small_history_gives_full_batches_and_ordered_figures(
    rates, questions, shared, steps, skipped
):
    truth = systems(rates, questions, shared=shared)
    skips = (np.random.default_rng(0).random(len(truth)) < skipped)[truth.text_ids]
    pool = unlabelled(truth)
    for objective, size, answered in steps:
        left = len(np.unique(pool.text_ids[pool.askable]))
        pool = label_batch(truth, pool, objective, 0, size, answered=answered, skips=skips)
        batch = pool.batches[-1]
        assert len(np.unique(pool.text_ids[batch.rows])) == len(batch.rows) == min(size, left)
        assert ((batch.probabilities > 0) & (batch.probabilities <= 1)).all()
    found = estimate_rates(Sample(pool), 0.9)
    for rate in (found.overall, *found.groups.values(), compared(pool).difference):
        figures = [-1, rate.low, rate.file_low, rate.value, rate.file_high, rate.high, 1]
        assert (np.diff(figures) >= -1e-9).all()
