"""What a released Cutline stored opens, whole, in this one. Never regenerate the fixtures."""

import json
import shutil
import sqlite3
from contextlib import closing

from cutline import Workspace, load_thresholds
from cutline.db import labels, scores, settings
from cutline.workflow.labelling import guidelines
from support.data import ROOT

FIXTURES = ROOT / "tests" / "fixtures"


def test_a_workspace_of_format_0001():
    with Workspace(shutil.copy(FIXTURES / "workspace-0001.db", "old.db")) as workspace:
        status = workspace.status()
        assert (status.rows, status.labels, status.matches, status.ties) == (240, 79, 62, 1)
        assert status.scored == {"good": 240, "far": 240, "lexical:token-f1": 240}
        assert [row.id for row in workspace.waiting()] == ["r99", "r122", "r83", "r156", "r116"]
        row = next(workspace.rows())
        assert (row.references, row.group) == (("Hà Nội", "河内"), "a")
        assert (workspace.objective.spec, workspace.objective.model) == ("precision:0.8", "good")

        good, far = map(workspace.calibrate().models.get, ("good", "far"))
        assert good.guarantee
        assert good.threshold <= 0.83  # The cut that these labels had certified still stands.
        assert (far.operator, far.threshold, far.pinned) == ("<=", 0.62, True)
        assert len(workspace.sample(5)) == 5


def test_the_guidelines_and_subsample_of_format_0001_are_carried_over():
    shutil.copy(FIXTURES / "workspace-0001.db", "old.db")
    with closing(sqlite3.connect("old.db")) as connection, connection:
        connection.execute("""REPLACE INTO settings VALUES ('wording', '{"question": "Same?"}')""")
        connection.execute("INSERT INTO rows VALUES (10000, 'late', '', '[]', '', NULL)")
    with Workspace("old.db") as workspace:
        store = workspace.store
        assert guidelines.read(store) == guidelines.Wording(question="Same?")
        assert settings.get(store, "subsample_seed") == 0
        guidelines.write(store, "Equal?", old_labels="keep")
        assert sum(labels.tally(store)[:2]) == 79
        guidelines.write(store, "Identical?", old_labels="retire")
        assert labels.standing(store) == []


def test_a_workspace_of_format_0002():
    with Workspace(shutil.copy(FIXTURES / "workspace-0002.db", "old.db")) as workspace:
        status, store = workspace.status(), workspace.store
        assert (status.rows, status.labels, status.matches) == (80, 10, 5)
        assert workspace.runs() == ["baseline", "v2"]
        assert [row.id for row in workspace.rows([0, 40])] == ["r0", "v2/r0"]
        assert [row.id for row in workspace.waiting()] == [
            "r14",
            "r17",
        ]  # Their labels are retired.
        assert scores.read_outputs(store, "good")["entailment"][:2].tolist() == [1.5, -2.0]
        assert guidelines.read(store) == ("Is it exactly right?", "No leeway.")
        exported = map(json.loads, workspace.export_labels("jsonl"))
        found = {(r["who"], r["comment"], r["guidelines"].endswith("leeway.")) for r in exported}
        assert found == {("ana", "checked", False), ("bo", "", True)}


def test_a_thresholds_file_of_version_1():
    thresholds = load_thresholds(FIXTURES / "thresholds-1.json")
    assert thresholds["good"].passes([0.5795, 0.5796]) == [False, True]
    assert thresholds["good"].passes(0.51, group="b")
    assert thresholds["far"].decide([0.4, 0.6, 0.8]) == ["pass", "review", "fail"]
    assert thresholds["lexical:token-f1"].passes(reference="Hà Nội", response="Là Hà Nội.")
