"""Figures describe the whole file, whichever rows were sampled, scored or grouped."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.labels.pools import separated
from cutline.db import settings
from cutline.workflow.scoring.sample import needed_rows, uniform_order
from cutline.workflow.stats import subsample
from cutline.workflow.stats.calibration.calibrate import calibrate
from cutline.workflow.stats.calibration.groups import without_own_cut
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Batch, PoolModel
from cutline.workflow.stats.simulation.replay import replay
from cutline.workflow.stats.simulation.truth import Truth
from support.rows import load, made_up


def labelled(pool, labels=100, seed=0):
    *_, last = replay(Truth(pool, Objective()), [labels // 2, labels], seed)
    return last


def wholly_labelled(pool):
    rows = np.arange(len(pool))
    return replace(pool, batches=(Batch("whole", rows, np.ones(len(pool)), len(pool)),))


def grouped(pool, groups):
    return replace(pool, groups=groups, group_names=tuple(map(str, range(groups.max() + 1))))


def test_the_subsample_has_a_random_stream_of_its_own():
    made = np.random.default_rng(0).random(100_000)
    sampled = subsample.uniform_sample(subsample.random_keys(len(made)))
    assert made[sampled].mean() == pytest.approx(0.5, abs=0.01)


def test_a_recorded_seed_keeps_the_released_subsample(workspace, monkeypatch):
    monkeypatch.setattr(subsample, "LIMIT", 50)
    load(workspace, made_up(200))
    settings.put(workspace.store, "subsample_seed", 0)
    released = np.argsort(np.random.PCG64(0).random_raw(200))[:50]
    assert np.flatnonzero(needed_rows(workspace.store)).tolist() == sorted(released)


def test_rows_keep_their_order_as_more_arrive(workspace):
    load(workspace, made_up(100))
    before = uniform_order(workspace.store)
    load(workspace, made_up(100, start=100), "more.jsonl")
    after = uniform_order(workspace.store)
    assert after[after < 100].tolist() == before.tolist() != sorted(before)


@pytest.mark.slow
def test_small_groups_of_a_huge_file_are_sampled_in_their_own_right(workspace, monkeypatch):
    monkeypatch.setattr(subsample, "LIMIT", 200)
    rows = [{**row, "group": "big"} for row in made_up(4000)]
    for i, row in enumerate(rows[:120]):  # The score misleads in these groups.
        row.update(group=f"small{i % 3}", good=0.6 + 0.4 * row["good"], human=int(i % 4 == 0))
    truth = load(workspace, rows, group="group")
    pool = workspace.pool()
    assert np.bincount(pool.groups, pool.weights).round().tolist() == [40, 40, 40, 3880]
    assert needed_rows(workspace.store)[:120].all()
    for _ in range(2):
        workspace.add_labels({row.id: bool(truth[row.id]) for row in workspace.sample(40)})
    groups = workspace.calibrate(by_group=True).models["good"].groups
    for found in (groups[f"small{i}"] for i in range(3)):
        assert found.rows == 40 and found.labels >= 3
        assert found.f1.value < 0.7


def test_answers_to_one_question_share_an_id_but_recurring_references_do_not(workspace):
    rows = made_up(120)
    for i, row in enumerate(rows):
        row.update(question="", reference=("yes", "no")[i % 2] if i < 100 else f"city {i // 2}")
    load(workspace, rows)
    assert np.bincount(workspace.pool().question_ids).tolist() == [1] * 100 + [2] * 10


def test_answers_that_agree_within_a_question_widen_the_intervals():
    pool = separated(0.85, 0.5, 0, rows=150)
    copies = replace(pool.take(np.repeat(np.arange(150), 8)), text_ids=np.arange(1200))
    copies = replace(copies, features=np.zeros((1200, 1)))

    def width(pool):
        found = calibrate(wholly_labelled(pool), Objective()).models["score"].accuracy
        return found.high - found.low

    assert width(copies) == pytest.approx(width(pool), rel=0.25)
    assert width(copies) > 2 * width(replace(copies, questions=None))


def test_a_model_describes_the_file_if_it_scored_a_uniform_sample():
    pool = replace(separated(0.95, 0.5, 0), sample_keys=subsample.random_keys(3000))
    noisy = pool.scores + np.random.default_rng(1).standard_normal((3000, 1))
    pool = replace(
        pool, models=(*pool.models, PoolModel("noisy")), scores=np.hstack([pool.scores, noisy])
    )
    slow, first = pool.scores.copy(), np.argsort(pool.sample_keys)[:600]
    slow[np.setdiff1d(np.arange(3000), first), 0] = np.nan
    done = labelled(replace(pool, scores=slow), 200)
    assert set(np.flatnonzero(done.counted)) <= set(first)
    population = done.population(0)
    assert population.whole and population.weights.sum() == pytest.approx(3000)
    truth = Truth(pool, Objective())
    for name, result in calibrate(done, Objective()).models.items():
        real = truth.curves[name].at(result.threshold).accuracy
        assert result.accuracy.low < real < result.accuracy.high


def test_scores_for_the_drawn_rows_alone_do_not_describe_the_file():
    pool = replace(separated(0.9, 0.5, 0), sample_keys=subsample.random_keys(3000))
    done = labelled(pool)
    late = np.where(done.counted, pool.labels, np.nan)
    both = replace(
        done, models=(*done.models, PoolModel("late")), scores=np.column_stack([done.scores, late])
    )
    assert not both.population(1).whole
    before, after = (calibrate(it, Objective()).models for it in (done, both))
    assert after["late"].verdict != "ready"
    assert after["score"].f1.value == pytest.approx(before["score"].f1.value, abs=0.03)


def test_a_shared_label_serves_every_group_that_has_the_text():
    pool = separated(0.7, 0.7, 0, rows=1063)
    rows = np.concatenate([np.arange(983), np.arange(80, 1063)])
    pool = grouped(pool.take(rows), np.repeat([0, 1], 983))
    errors, gaps = [], []
    for seed in range(8):
        groups = calibrate(labelled(pool, 200, seed), Objective()).models["score"].groups
        first, second = (groups[name].match_rate for name in "01")
        gaps.append(abs(second.value - first.value))
        errors.append(second.value - pool.labels[983:].mean())
    assert np.mean(gaps) < 0.02
    assert abs(np.mean(errors)) < 0.03  # One run's standard error is about 0.035.
    assert np.abs(errors).max() < 0.1


def test_a_prevalence_corrects_the_file_and_groups_keep_their_differences():
    pool = separated(0.9, 0.56, 0, rows=2000)
    luck = np.random.default_rng(1).random(2000)
    pool = grouped(pool, (luck < np.where(pool.labels, 0.8, 0.11)).astype(np.int64))
    objective = Objective(prevalence=0.5)
    groups = calibrate(wholly_labelled(pool), objective, by_group=True).models["score"].groups
    mass = np.where(pool.labels, 1 / pool.labels.mean(), 1 / (1 - pool.labels.mean()))
    for group, found in enumerate(groups.values()):
        real = np.average(pool.labels, weights=mass * (pool.groups == group))
        assert found.match_rate.value == pytest.approx(real)
        assert found.match_rate.low < real < found.match_rate.high


def test_every_group_gets_a_cut_or_a_reason():
    pool = separated(0.99, 0.5, 0, rows=3010)
    groups = np.arange(3010) // 50
    pool = grouped(replace(pool, scores=pool.scores + 10 * (groups == 59)[:, None]), groups)
    pool = wholly_labelled(pool)
    found = calibrate(pool, Objective(), by_group=True).models["score"]
    assert len(found.groups) == 61
    assert found.groups["59"].false_pass_rate.value < 0.2
    assert without_own_cut(pool, 0) == {"fewer than 20 rows": ["60"]}
    assert found.groups["60"].threshold == found.threshold


def test_a_run_is_wholly_labelled_once_the_rows_that_differ_are(workspace):
    rows = made_up(100)
    load(workspace, rows, run="v1", label="human")
    changed = [{**row, "response": "something else"} for row in rows[:20]]
    load(workspace, changed + rows[20:], "second.jsonl", run="v2")
    workspace.add_labels({row["id"]: False for row in changed}, run="v2")
    assert workspace.pool().counted.all()


def test_an_empty_workspace_has_an_empty_pool(workspace):
    assert not len(workspace.pool())
