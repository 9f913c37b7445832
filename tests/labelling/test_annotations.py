"""Reading annotations, in shapes that the Community edition cannot make too."""

import json
from pathlib import Path

import pytest

from cutline.db import labels
from cutline.workflow.labelling.label_studio.annotations import read_answers
from support.studio import result

MADE, LATER = "2026-01-01T10:00:00.000100Z", "2026-01-01T10:05:00Z"


def note(verdict, author=1, **fields):
    times = {"created_at": "2026-01-01T10:00:00Z", "updated_at": MADE}
    return {"result": result(verdict), "completed_by": author, **times, **fields}


def imported(workspace, *notes):
    """The standing votes once an export with these annotations on one row has been imported."""
    first, second = workspace.asked()[:2]
    tasks = [
        {"data": {"cutline_key": row.key}, "annotations": annotations}
        for row, annotations in ((first, notes), (second, [note("match")]))
    ]
    Path("export.json").write_text(json.dumps(tasks))
    workspace.import_labels("export.json")
    return {(v.who[-1], v.answer, v.final) for v in labels.standing(workspace.store, first.number)}


@pytest.mark.parametrize(
    ("changes", "standing"),
    [
        ({"last_action": "rejected"}, set()),
        ({"last_action": "accepted"}, {("1", "match", False)}),
        ({"ground_truth": True}, {("1", "match", True)}),
        ({"result": result("mismatch")}, {("1", "match", False), ("2", "mismatch", False)}),
        (
            {"result": result("mismatch"), "last_action": "fixed_and_accepted"},
            {("1", "match", False), ("2", "mismatch", True)},
        ),
    ],
    ids=["rejected", "accepted", "ground truth", "answered over", "fixed"],
)
def test_an_export_carries_what_a_second_person_did(workspace, changes, standing):
    imported(workspace, note("match"))
    assert imported(workspace, note("match", updated_by=2, updated_at=LATER, **changes)) == standing


@pytest.mark.parametrize(("updated", "answer"), [(MADE, "skipped"), (LATER, "match")])
def test_a_choice_counts_only_if_it_came_after_the_skip(workspace, updated, answer):
    skip = note("match", was_cancelled=True, updated_at=updated)
    assert imported(workspace, skip) == {("1", answer, False)}


def test_a_verdict_outranks_a_later_skip_and_odd_shapes_are_unreadable():
    notes = [
        {"completed_by": 1, "result": result("match"), "updated_at": "2026-01-01T10:00:00Z"},
        {"completed_by": 1, "was_cancelled": True, "updated_at": "2026-01-02T10:00:00Z"},
        {"completed_by": {"id": 2, "email": "b@example.com"}, "result": result("unsure")},
        {"completed_by": 3, "result": [{"from_name": "verdict", "value": None}, 7]},
        {"completed_by": 4, "result": result("match") + result("mismatch")},
        None,
    ]
    tasks = [{"data": {"cutline_key": "k"}, "annotations": notes}, {"data": None}, {}]
    assert {said.person: said.answer for said in read_answers(tasks)} == {
        "1": "match",
        "b@example.com": "unsure",
        "3": None,
        "4": None,
    }
