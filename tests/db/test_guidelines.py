"""Labels and the guidelines under which they were given."""

import json

import pytest

from cutline.db import batches, labels
from cutline.db.records import Vote
from cutline.db.store import now
from cutline.workflow.labelling import guidelines
from support.rows import load, made_up

STRICT = "Is it exactly right?"


@pytest.fixture
def store(workspace):
    load(workspace, made_up(30), scores={"good": "good"})
    batches.add(workspace.store, "drawn", [0, 1], [0.1, 0.1], horizon=30, asked=[0, 1])
    workspace.add_labels({"r0": True, "r1": False}, who="ana", comment="clear")
    return workspace.store


def exported(workspace):
    return list(map(json.loads, workspace.export_labels("jsonl")))


def test_a_new_workspace_has_the_default_wording_and_may_change_it_freely(workspace):
    assert guidelines.read(workspace.store) == guidelines.Wording()
    assert guidelines.write(workspace.store, STRICT).question == STRICT
    assert guidelines.write(workspace.store, "") == guidelines.Wording()


def test_a_change_needs_a_word_on_the_earlier_labels(store):
    with pytest.raises(guidelines.LabelsExistError, match="2 rows were labelled"):
        guidelines.write(store, STRICT)
    assert guidelines.write(store, guidelines.Wording().question) == guidelines.Wording()


def test_each_kept_label_is_exported_with_its_own_guidelines(workspace, store):
    before = now()
    guidelines.write(store, STRICT, "No leeway.", old_labels="keep")
    workspace.add_labels({"r2": True})
    old, _, new = exported(workspace)
    assert old["guidelines"] == "\n\n".join(guidelines.Wording())
    assert (new["guidelines"], new["comment"], old["comment"]) == (
        f"{STRICT}\n\nNo leeway.",
        "",
        "clear",
    )
    assert old["time"] < new["time"] > before


def test_retired_labels_stop_counting_and_their_rows_are_asked_again(workspace, store):
    inputs = workspace.inputs()
    guidelines.write(store, STRICT, old_labels="retire")
    assert workspace.inputs() != inputs
    assert (labels.standing(store), exported(workspace), batches.waiting(store)) == ([], [], [0, 1])
    assert workspace.add_labels({"r0": True}, who="ana", comment="clear") == 1
    workspace.add_labels({"r1": True}, who="bo")
    guidelines.write(store, STRICT, old_labels="retire")  # No change, so nothing is retired.
    assert labels.tally(store) == (2, 0, 0)
    with store.reading() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM labels").scalar() == 4


def test_an_answer_that_arrives_late_belongs_to_the_guidelines_of_its_time(store):
    early = [Vote(2, "match", "bo", "studio:1", now("microseconds"))]
    guidelines.write(store, STRICT, old_labels="retire")
    assert [labels.add(store, early, reread=True) for _ in range(2)] == [1, 0]
    assert labels.standing(store) == []
    labels.add(store, [early[0]._replace(at=now("microseconds"))], reread=True)
    labels.add(store, [early[0]._replace(answer="mismatch")], reread=True)
    assert labels.tally(store) == (1, 0, 0)
