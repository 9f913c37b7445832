import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cutline import InputError, Workspace
from cutline.workflow.dataset import text_features
from cutline.workflow.stats import subsample
from support.rows import load, made_up


def label(workspace, truth, size, seed=0):
    batch = workspace.sample(size, seed=seed)
    workspace.add_labels({row.id: truth[row.id] for row in batch})
    return [row.id for row in batch]


def test_the_loop_finds_the_telling_score_and_its_cut(workspace):
    truth = load(workspace, made_up(2000))
    for _ in range(4):
        label(workspace, truth, 30)
    result = json.loads(json.dumps(workspace.calibrate().to_dict(), allow_nan=False))
    assert (result["rows"], result["labels"], result["recommended"]) == (2000, 120, "good")
    assert result["models"]["good"]["threshold"] == pytest.approx(0.48, abs=0.1)


def test_a_seed_repeats_its_batch(workspace):
    batches = []
    for name, seed in [("a.db", 1), ("b.db", 1), ("c.db", 2)]:
        with Workspace(name) as fresh:
            batches.append(label(fresh, load(fresh, made_up(500)), 20, seed))
    assert batches[0] == batches[1] != batches[2]


def test_nobody_is_asked_about_the_same_texts_twice(workspace):
    originals = made_up(30)
    load(workspace, originals + [{**row, "id": f"{row['id']}-twin"} for row in originals])
    asked = [row.key for _ in range(5) for row in workspace.sample(8)]
    assert len(asked) == len(set(asked)) == 30


def test_a_label_serves_the_rows_with_the_same_texts(workspace):
    first, second = made_up(2)
    load(workspace, [first, second, {**first, "id": "twin"}])
    workspace.sample(2)
    workspace.add_labels({"twin": True})
    assert workspace.pool().labels.tolist() == [1, -1, 1]
    assert [row.id for row in workspace.waiting()] == [second["id"]]
    assert workspace.status().labels == 1


def test_simultaneous_draws_do_not_overlap(workspace):
    load(workspace, made_up(300))
    with ThreadPoolExecutor(4) as threads:
        batches = list(threads.map(lambda _: Workspace(workspace.path).sample(20), range(4)))
    assert len({row.id for batch in batches for row in batch}) == 80


@pytest.mark.parametrize(
    ("given", "cause"), [({"r99": True}, "No row"), ({"r1": 0.7}, "not an answer")]
)
def test_one_bad_label_stores_none(workspace, given, cause):
    load(workspace, made_up(5))
    with pytest.raises(InputError, match=cause):
        workspace.add_labels({"r0": True, **given})
    assert workspace.status().labels == 0


def test_a_result_is_never_stale(workspace):
    truth = load(workspace, made_up(300))
    label(workspace, truth, 30)
    assert workspace.calibrate().labels == workspace.stored_result()["labels"] == 30
    with Workspace(workspace.path) as other:
        label(other, truth, 10)
        assert workspace.stored_result() is None
        assert workspace.calibrate().labels == 40
        other.pin("good", 0.9)
    assert workspace.calibrate().models["good"].threshold == 0.9


def test_labels_count_only_where_their_selection_is_known(workspace):
    rows = made_up(400)
    load(workspace, rows[:100], "labelled.jsonl", label="human")
    truth = load(workspace, rows[100:], "later.jsonl")
    workspace.add_labels({id_: True for id_, match in truth.items() if match})
    assert np.flatnonzero(workspace.pool().counted).tolist() == list(range(100))


def test_a_huge_file_is_stood_in_for_by_a_subsample(workspace, monkeypatch):
    monkeypatch.setattr(subsample, "LIMIT", 400)
    rows = made_up(3000)
    truth = load(workspace, rows[:1000])
    drawn = label(workspace, truth, 40)
    load(workspace, rows[1000:], "more.jsonl")
    pool = workspace.pool()
    assert pool.subsample.sum() == 400
    assert pool.weights.sum() == pytest.approx(3000)
    assert {f"r{number}" for number in pool.numbers[pool.counted]} == set(drawn)
    assert workspace.calibrate().models["good"].pass_everything.pass_rate == 1


def test_forgetting_a_model_keeps_the_labels(workspace):
    load(workspace, made_up(50), label="human")
    workspace.set_objective("f:2", model="noise")
    workspace.forget("noise")
    result = workspace.calibrate()
    assert (result.models.keys() - {"blend"}, result.labels) == ({"good"}, 50)
    assert result.objective.model is None


def test_a_large_files_text_features_are_kept_until_its_rows_change(workspace, monkeypatch):
    rows = made_up(1300)
    load(workspace, rows[:1200])
    fresh = workspace.pool()
    with monkeypatch.context() as patch, Workspace(workspace.path) as again:
        patch.delattr(text_features, "text_features")
        np.testing.assert_array_equal(again.pool().features, fresh.features)
        np.testing.assert_array_equal(again.pool().topics, fresh.topics)
    load(workspace, rows[1200:], "more.jsonl")
    assert len(workspace.pool().features) == 1300
    assert [part.vectors for part in workspace.cache_usage()] == [1]
