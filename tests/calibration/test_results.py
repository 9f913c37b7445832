"""What a calibration says beyond each model's cut."""

import numpy as np
import pytest

from support.cli import cutline
from support.data import write_jsonl
from support.rows import load, made_up

pytestmark = pytest.mark.slow


def spend(workspace, truth, batches, size=25):
    for _ in range(batches):
        workspace.add_labels({row.id: bool(truth[row.id]) for row in workspace.sample(size)})


def columns(rows):
    return (np.array([row[name] for row in rows]) for name in ("good", "human"))


def test_verdicts_move_from_needing_labels_to_settled(workspace):
    truth = load(workspace, made_up(2000))
    assert workspace.calibrate().models["good"].threshold is None
    spend(workspace, truth, 1, size=12)
    early = workspace.calibrate()
    assert not early.settled
    assert early.models["good"].verdict == "needs_labels"
    assert f"about {early.models['good'].labels_needed} more" in early.models["good"].sentence

    spend(workspace, truth, 6)
    result = workspace.calibrate()
    good, noise = result.models["good"], result.models["noise"]
    assert (good.verdict, noise.verdict, result.recommended) == ("ready", "no_signal", "good")
    assert result.settled
    assert good.threshold_range[0] <= good.threshold <= good.threshold_range[1]
    assert all("false pass rate" in model.sentence for model in (good, noise))


def test_a_cheaper_model_that_the_labels_cannot_tell_apart_is_named(workspace):
    rows = made_up(300)
    for row in rows:
        right = row["good"] > 0.52
        row["response"] = f"{row['reference'] if right else 'other'} {row['response']}"
    load(workspace, rows, scores={"dear": "good"}, label="human")
    workspace.score("lexical:contains")
    result = workspace.calibrate()
    assert result.recommended == "dear"
    assert "lexical:contains is cheaper" in result.recommendation


def test_the_review_band_errs_as_often_as_it_says(workspace):
    rows = made_up(3000)
    spend(workspace, load(workspace, rows, scores={"good": "good"}), 6)
    band = workspace.calibrate().models["good"].band
    scores, labels = columns(rows)
    passed, failed = scores >= band.pass_at, scores < band.fail_at
    errors = np.sum(passed & (labels == 0)) + np.sum(failed & (labels == 1))
    assert np.mean(passed | failed) == pytest.approx(band.automated)
    assert band.error_rate.low / 2 <= errors / np.sum(passed | failed) <= band.error_rate.high


def test_an_audit_says_what_switching_gains(workspace):
    rows = made_up(3000)
    spend(workspace, load(workspace, rows), 4)
    audit = workspace.calibrate(at=0.8).models["good"].audit
    scores, labels = columns(rows)
    assert audit.recall.value == pytest.approx(np.mean(scores[labels == 1] >= 0.8), abs=0.05)
    assert audit.f1_gain.low > 0.1
    plain, audited = (workspace.calibrate(at=at).to_dict()["models"]["good"] for at in (None, 0.8))
    assert {**audited, "audit": None} == plain


def test_a_cut_that_is_unfair_to_a_group_is_pointed_out_and_can_be_split(workspace):
    rows = made_up(2400)
    for index, row in enumerate(rows):
        row["system"] = "wordy" if index % 4 == 0 else "terse"
        row["good"] -= 0.45 * (row["system"] == "wordy")
    spend(workspace, load(workspace, rows, scores={"good": "good"}, group="system"), 8)
    result = workspace.calibrate()
    assert {name for name, group in result.models["good"].groups.items() if group.unfair} == {
        "wordy"
    }
    assert "of wordy" in result.notes[0]
    groups = workspace.calibrate(by_group=True).models["good"].groups
    assert groups["terse"].threshold - groups["wordy"].threshold == pytest.approx(0.45, abs=0.15)


def test_labels_of_unknown_origin_steer_but_do_not_count(workspace):
    rows = made_up(1000)
    load(workspace, rows)
    picked = [{"id": row["id"], "label": row["human"]} for row in rows[:150]]
    write_jsonl(workspace.path.with_name("picked.jsonl"), picked)
    workspace.import_labels("picked.jsonl", label="label")
    result = workspace.calibrate()
    assert (result.labels, result.models["good"].threshold) == (150, None)
    assert "--random" in cutline("-w", workspace.path, "calibrate").out
    workspace.import_labels("picked.jsonl", label="label", random=True)
    assert workspace.calibrate().models["good"].threshold == pytest.approx(0.47, abs=0.1)


def test_simulate_shows_regret_beside_a_uniform_sample(tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", made_up(800))
    command = ("simulate", path, "--label", "human", "--score", "m=good", "--budget", 80)
    points = cutline(*command, "--seeds", 8, "--json").json["points"]
    assert [point["labels"] for point in points] == [20, 40, 60, 80]
    assert points[-1]["regret"] < min(points[0]["regret"], points[-1]["uniform_regret"])
    assert "uniform sample" in cutline(*command, "--seeds", 1).out
    assert not (tmp_path / "cutline.db").exists()


def test_under_a_target_only_a_certified_cut_is_given(workspace):
    load(workspace, made_up(1500), label="human")
    workspace.set_objective("recall:0.9")
    result = workspace.calibrate()
    assert result.settled
    assert all((m.threshold is None) == (m.guarantee is None) for m in result.models.values())
    workspace.set_objective("precision:0.9")
    good, noise, *_ = workspace.calibrate().models.values()
    assert good.guarantee
    assert noise.threshold is None
