"""`labels export`."""

import csv
import io
import json

import numpy as np
import pytest

from cutline import Workspace
from support.cli import cutline
from support.rows import load, made_up


def records(workspace):
    return list(map(json.loads, workspace.export_labels("jsonl")))


def test_it_lists_the_labelled_rows_with_their_texts_and_labellers(workspace):
    load(workspace, made_up(50))
    first, second, unsure, _ = workspace.sample(4)
    workspace.add_labels({first.id: True, second.id: False, unsure.id: "unsure"}, who="ana")
    found = {row["id"]: row for row in cutline("labels", "export", "--json").json}
    assert {id_: row["label"] for id_, row in found.items()} == {
        first.id: "match",
        second.id: "mismatch",
    }
    assert (found[first.id]["response"], found[first.id]["who"]) == (first.response, "ana")


def test_without_labels_it_is_a_header(workspace):
    assert cutline("labels", "export").out.startswith("id,question,reference,response")
    assert cutline("labels", "export", "--json").json == []


def test_no_cell_is_a_formula_and_json_keeps_every_text(workspace):
    formulas = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", " =1"]
    plain = ["-5", "a = b", 'two\n"lines"', "里斯本"]
    texts = formulas + plain
    rows = [{**row, "response": text} for row, text in zip(made_up(11), texts, strict=True)]
    load(workspace, rows, label="human")
    table = csv.DictReader(io.StringIO(cutline("labels", "export").out, newline=""))
    assert [row["response"] for row in table] == ["'" + text for text in formulas] + plain
    assert [row["response"] for row in records(workspace)] == texts


def test_the_labels_can_be_imported_elsewhere(labelled):
    cutline("labels", "export", "-o", "labels.csv")
    with Workspace("other.db") as other:
        load(other, made_up(300))
        other.import_labels("labels.csv", label="label")
        assert [row["label"] for row in records(other)] == [
            row["label"] for row in records(labelled)
        ]


def test_a_wholly_labelled_file_weighs_1_a_row(labelled):
    assert {row["weight"] for row in records(labelled)} == {1}


def test_labels_of_unknown_origin_weigh_nothing(workspace):
    load(workspace, made_up(50))
    workspace.add_labels({"r1": True})
    assert [row["weight"] for row in records(workspace)] == [0]


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["f1", "cost:false-pass=40", "recall:0.9"])
def test_the_weights_undo_the_samplers_favour(objective):
    rows = [{**row, "human": int(row["good"] > 0.8)} for row in made_up(600)]
    rows += [{**row, "id": f"twin-{row['id']}"} for row in rows[:200] if not row["human"]]
    estimates = []
    for seed in range(6):
        with Workspace(f"{seed}.db") as workspace:
            truth = load(workspace, rows, scores={"good": "good"})
            workspace.set_objective(objective)
            for _ in range(3):
                batch = workspace.sample(30, seed=seed)
                workspace.add_labels({row.id: truth[row.id] for row in batch})
            found = records(workspace)
        assert sum(row["weight"] for row in found) == pytest.approx(len(rows))
        estimates.append(sum(row["weight"] for row in found if row["label"] == "match") / len(rows))
    assert np.mean(estimates) == pytest.approx(np.mean(list(truth.values())), abs=0.07)
