"""Batches, as a user of a workspace meets them."""

import numpy as np
import pytest

from benchmarks.labels.pools import synthetic
from cutline import Workspace
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.sampling.draw import draw
from cutline.workflow.stats.simulation.replay import replay
from cutline.workflow.stats.simulation.truth import Truth
from support.rows import load, made_up


def ids(batch):
    return [row.id for row in batch]


def label(workspace, truth, batch):
    workspace.add_labels({row.id: bool(truth[row.id]) for row in batch})


def test_a_seed_gives_the_same_batch_again():
    batches = []
    for name, seed in (("a.db", 1), ("b.db", 1), ("c.db", 2)):
        with Workspace(name) as workspace:
            load(workspace, made_up(300))
            batches.append(ids(workspace.sample(20, seed=seed)))
    assert batches[0] == batches[1] != batches[2]


@pytest.mark.parametrize("spec", ["f1", "f:2", "cost:false-pass=40"])
def test_nobody_is_asked_about_the_same_texts_twice(workspace, spec):
    rows = made_up(30)
    truth = load(workspace, rows + [{**row, "id": f"copy of {row['id']}"} for row in rows])
    workspace.set_objective(spec)
    first = workspace.sample(12)
    label(workspace, truth, first[:6])
    workspace.add_labels({first[6].id: "skipped", first[7].id: "unsure"})
    later = workspace.sample(12) + workspace.sample(12)
    assert sorted(row.response for row in first + later) == sorted(r["response"] for r in rows)
    assert workspace.sample(12) == []


def test_recorded_probabilities_are_the_real_ones():
    pool = Truth(synthetic("10% flipped", 0, rows=400), Objective()).hidden()
    batches = [draw(pool, Objective(), 20, seed) for seed in range(60)]
    estimates = [np.sum(1 / batch.probabilities) for batch in batches]
    assert np.mean(estimates) == pytest.approx(400, rel=0.04)


def test_a_half_finished_batch_is_not_biased_to_one_end():
    pool = Truth(synthetic("10% flipped", 0, rows=1000), Objective()).hidden()
    scores = pool.scores[draw(pool, Objective(), 200, seed=0).rows, 0]
    assert abs(np.corrcoef(scores, np.arange(200))[0, 1]) < 0.2


def test_later_batches_gather_near_the_cut_that_the_objective_needs():
    pool, centres = synthetic("10% flipped", 1), []
    for spec in ("cost:false-fail=4", "cost:false-pass=4"):
        *_, last = replay(Truth(pool, Objective.parse(spec)), [40, 80, 120, 160], seed=0)
        asked = np.concatenate([batch.rows for batch in last.batches[1:]])
        centres.append(np.mean(pool.scores[:, 0] < np.median(pool.scores[asked, 0])))
    assert centres[0] + 0.15 < centres[1]


def test_a_batch_touches_more_topics_and_groups_than_a_uniform_one(workspace):
    rng, rows = np.random.default_rng(0), made_up(1000)
    for row, topic in zip(rows, rng.integers(20, size=1000), strict=True):
        words = (f"t{topic}w{word}" for word in rng.permutation(8)[:5])
        row |= {"question": " ".join(words), "system": f"s{rng.integers(10)}"}
    load(workspace, rows, group="system")
    topics = np.array([row["question"].split("w")[0] for row in rows])
    pool = workspace.pool()
    batches = [draw(pool, Objective(), 20, seed).rows for seed in range(10)]
    # A uniform batch of 20 touches 12.8 of 20 topics, and 8.8 of 10 groups.
    assert np.mean([len(set(topics[rows])) for rows in batches]) > 14.5
    assert np.mean([len(set(pool.groups[rows])) for rows in batches]) > 8.8


def test_rows_and_models_that_arrive_later_are_served(workspace):
    truth = load(workspace, made_up(400), scores={"noise": "noise"})
    for _ in range(2):
        label(workspace, truth, workspace.sample(40))
    load(workspace, made_up(400))
    truth |= load(workspace, made_up(400, seed=1, start=400), name="more.jsonl")
    assert workspace.calibrate().models["good"].verdict == "needs_labels"
    batch = workspace.sample(60)
    assert sum(row.number >= 400 for row in batch) > 30
    label(workspace, truth, batch)
    assert workspace.calibrate().models["good"].threshold == pytest.approx(0.47, abs=0.1)
