import pytest

from cutline import Workspace
from cutline.db import labels
from cutline.db.records import Vote
from cutline.workflow.labelling import team
from support.cli import cutline
from support.rows import load, made_up, scored


def label(workspace, who, answers, **options):
    given = {f"r{i}": answer == "1" for i, answer in enumerate(answers) if answer != "."}
    workspace.add_labels(given, who=who, **options)


def test_alpha_and_the_ceiling_for_two_people(workspace):
    label(workspace, "ann", "1111100000")
    label(workspace, "bob", "1111000001")
    agreed = workspace.agreement()
    # 20 values, 10 of each, and 2 split pairs: alpha = 1 - (20 - 1) * 2 / (10 * 10).
    assert agreed.alpha == pytest.approx(0.62)
    assert 2 * agreed.ceiling * (1 - agreed.ceiling) == pytest.approx(0.2)
    assert (agreed.rows, agreed.disagreements, agreed.ties) == (10, 2, (4, 9))
    assert agreed.limiting
    assert "limits what any threshold can reach" in agreed.sentence


def test_a_ruling_settles_a_tie_without_improving_agreement(workspace):
    label(workspace, "ann", "110")
    label(workspace, "bob", "100")
    before = workspace.agreement()
    assert workspace.status().labels == 2
    label(workspace, "lead", ".1", final=True)
    after = workspace.agreement()
    assert (after.alpha, after.ties, workspace.status().labels) == (before.alpha, (), 3)
    assert not after.limiting
    assert "too few" in after.sentence


def test_agreement_claims_nothing_without_the_labels_for_it(workspace):
    assert "overlap=" in workspace.agreement().sentence
    label(workspace, "ann", "111")
    label(workspace, "bob", "111")
    assert cutline("agreement", "--json").json["alpha"] is None
    assert "3 of the 3" in cutline("agreement").out


def test_ties_then_disputes_then_surprises_deserve_a_second_look():
    with Workspace() as workspace:
        load(workspace, scored([i / 100 for i in range(100)], [0] * 100))
        label(workspace, "ann", "0" * 50 + "1" * 49 + "0")
        label(workspace, "bob", "." * 10 + "1" + "." * 9 + "1")
        label(workspace, "cat", "." * 10 + "0")
        doubts = workspace.second_looks(limit=3)
        assert [(d.row.id, d.label) for d in doubts] == [
            ("r20", None),
            ("r10", False),
            ("r99", False),
        ]
        workspace.add_labels({"r20": False, "r99": False}, final=True)
        assert not {"r20", "r99"} & {doubt.row.id for doubt in workspace.second_looks()}


def test_the_time_left_counts_only_those_at_work():
    with Workspace() as workspace:
        load(workspace, made_up(100))
        rows = [row.number for row in workspace.sample(4) + workspace.sample(10)]
        assert team.progress(workspace.store).seconds_left is None
        votes = [
            Vote(rows[0], "match", "gone", "studio:1", "2026-01-01T08:00:00+00:00", 1),
            Vote(rows[1], "match", "ann", "studio:1", "2026-01-01T10:00:00+00:00", 10),
            Vote(rows[2], "mismatch", "ann", "studio:1", "2026-01-01T10:01:00+00:00", 10),
            Vote(rows[3], "unsure", "ann", "studio:1", "2026-01-01T10:02:00+00:00", 900),
            Vote(rows[4], "match", "bob", "app", "2026-01-01T10:03:00+00:00", 5),
        ]
        labels.add(workspace.store, votes)
        progress = team.progress(workspace.store)
    assert [(batch.size, batch.done) for batch in progress.batches] == [(4, 4), (10, 1)]
    assert progress.people[0] == team.Person("ann", 2, 1, 10, "2026-01-01T10:02:00+00:00")
    assert progress.seconds_left == pytest.approx(9 / (1 / 10 + 1 / 5))
