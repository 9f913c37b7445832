"""`rates`, `compare` and `history`, from Python and the command line."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from cutline import InputError, Workspace
from support.cli import cutline
from support.data import ROOT, write_jsonl
from support.rows import made_up


def import_runs(workspace, questions=300, broken=45):
    """`v2` breaks some of `v1`'s right answers, and the score does not notice."""
    old = made_up(questions)
    changed = [row["id"] for row in old if row["human"]][:broken]
    new = [{**r, "response": "[red]no", "human": 0} if r["id"] in changed else r for r in old]
    truth = {}
    for run, records in (("v1", old), ("v2", new)):
        path = write_jsonl(Path(f"{run}.jsonl"), records)
        workspace.import_file(path, run=run, scores={"good": "good"})
        truth |= {f"{run}/{record['id']}": bool(record["human"]) for record in records}
    return truth


def label_batch(workspace, truth):
    rows = workspace.sample()
    workspace.add_labels({row.id: truth[row.id] for row in rows})
    return rows


def test_labels_go_to_the_changed_answers_until_the_regression_is_shown(workspace):
    truth = import_runs(workspace)
    workspace.set_objective("compare:v1,v2")
    changed = {row.question for row in workspace.rows() if row.response == "[red]no"}
    assert not workspace.calibrate().settled
    asked = []
    while not workspace.calibrate().settled:
        asked += label_batch(workspace, truth)
    assert len(asked) <= 75
    assert np.mean([row.question in changed for row in asked]) >= 0.9
    assert workspace.status().next_step == "compare"

    result = cutline("compare", "v1", "v2", "--json").json
    assert result == workspace.compare("v1", "v2").to_dict()
    assert result["verdict"] == "worse"
    assert result["difference"]["low"] < -0.15 < result["difference"]["high"] < 0
    first = result["regressed"][0]
    assert (first["labelled"], truth[first["a_id"]], truth[first["b_id"]]) == (True, True, False)
    assert workspace.compare("v2", "v1").verdict == "better"
    printed = cutline("compare", "v1", "v2").out
    assert "v2 is worse than v1" in printed
    assert "[red]no" in printed
    assert workspace.history().entries[-1].comparison == "worse"


def test_rates_are_given_beside_the_graders_own(workspace):
    truth = import_runs(workspace)
    workspace.set_objective("rates")
    for _ in range(3):
        label_batch(workspace, truth)
    result = cutline("rates", "--json").json
    assert result == workspace.rates().to_dict()
    assert list(result["groups"]) == workspace.groups() == ["v1", "v2"]
    for run, rate in result["groups"].items():
        true = np.mean([right for id_, right in truth.items() if id_.startswith(run)])
        assert abs(rate["value"] - true) < rate["high"] - rate["low"] < 0.3
    calibration = workspace.calibrate()
    assert (calibration.settled, result["grader"]) == (result["settled"], calibration.recommended)
    passed = calibration.models[result["grader"]].point.pass_rate
    assert result["overall"]["grader"] == pytest.approx(passed)
    assert f"{result['groups']['v2']['value']:.1%}" in cutline("rates").out


def test_a_labelled_file_needs_no_score(workspace):
    records = made_up(50)
    workspace.import_file(write_jsonl(Path("rows.jsonl"), records), label="human")
    rates = workspace.rates()
    assert rates.overall.value == pytest.approx(np.mean([r["human"] for r in records]))
    assert (rates.groups, rates.settled) == ({}, True)


@pytest.mark.parametrize(
    ("a", "b", "margin", "cause"),
    [
        ("v1", "v3", 0.02, "Known: v1, v2"),
        ("v1", "v1", 0.02, "two different"),
        ("v1", None, 0.02, "must be text"),
        ("v1", "v2", 2, "0.02 for two points"),
        ("v1", "v2", "2", "finite number"),
    ],
)
def test_a_wrong_comparison_names_its_cause(workspace, a, b, margin, cause):
    import_runs(workspace, 10, 2)
    with pytest.raises(InputError, match=cause):
        workspace.compare(a, b, margin=margin)


def test_an_objective_cannot_compare_an_unknown_run(workspace):
    import_runs(workspace, 10, 2)
    with pytest.raises(InputError, match="Known: v1, v2"):
        workspace.set_objective("compare:v1,v3")


def test_an_empty_workspace_says_what_to_do(workspace):
    assert "cutline import" in cutline("rates").err
    assert "cutline calibrate" in cutline("history").out


def test_history_keeps_each_calibration_once(workspace):
    truth = import_runs(workspace)
    thresholds = []
    for _ in range(2):
        label_batch(workspace, truth)
        thresholds.append(workspace.calibrate().models["good"].threshold)
    workspace.calibrate(at=0.3)
    workspace.calibrate(prevalence=0.05)
    entries = workspace.history().entries
    assert [(e.labels, e.models["good"].threshold) for e in entries] == [
        (25, thresholds[0]),
        (50, thresholds[1]),
    ]
    assert entries[-1].groups["v2"].value == workspace.rates().groups["v2"].value
    assert cutline("history", "--json").json == workspace.history().to_dict()
    assert str(thresholds[0]) in cutline("history").out


def test_history_reads_what_the_release_stored():
    old = shutil.copy(ROOT / "tests" / "fixtures" / "workspace-0001.db", "old.db")
    with Workspace(old) as workspace:
        stored = workspace.history().entries[-1]
        assert stored.models["far"].operator == "<="
        assert stored.overall.value == pytest.approx(0.5311, abs=1e-4)
        assert workspace.rates().overall.low < stored.overall.value
        assert set(stored.groups) == set(workspace.groups())
        assert workspace.history().entries[0].at <= stored.at < workspace.history().entries[-1].at
