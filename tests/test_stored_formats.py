"""What a released Cutline stored opens, whole, in this one. Never regenerate the fixtures."""

import shutil

from cutline import Workspace, load_thresholds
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

        good, far, _ = workspace.calibrate().models.values()
        assert good.guarantee
        assert good.threshold <= 0.83  # The cut that these labels had certified still stands.
        assert (far.operator, far.threshold, far.pinned) == ("<=", 0.62, True)
        assert len(workspace.sample(5)) == 5


def test_a_thresholds_file_of_version_1():
    thresholds = load_thresholds(FIXTURES / "thresholds-1.json")
    assert thresholds["good"].passes([0.5795, 0.5796]) == [False, True]
    assert thresholds["good"].passes(0.51, group="b")
    assert thresholds["far"].decide([0.4, 0.6, 0.8]) == ["pass", "review", "fail"]
    assert thresholds["lexical:token-f1"].passes(reference="Hà Nội", response="Là Hà Nội.")
