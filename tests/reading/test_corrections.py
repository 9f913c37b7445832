"""Labels that come back from an edited export, or from somebody else's Label Studio project."""

import csv
import io
import json
from pathlib import Path

import pytest

from cutline.db import labels
from cutline.errors import InputError
from support.cli import cutline
from support.files import FAULTS, FORMATS, as_csv, save

QIDS = FAULTS / "ls_rows_qid.csv"


def decided(workspace):
    found = labels.decisions(workspace.store)
    return dict(zip(found.rows.tolist(), found.labels.tolist(), strict=True))


def exported(workspace, **edits):
    records = csv.DictReader(io.StringIO("".join(workspace.export_labels()), newline=""))
    return [{**record, "label": edits.get(record["id"], record["label"])} for record in records]


@pytest.fixture
def voted(workspace):
    """alice says that q1 and q2 match, and bob agrees on q2."""
    workspace.import_file(QIDS)
    workspace.add_labels({"q1": True, "q2": True}, who="alice")
    workspace.add_labels({"q2": True}, who="bob")
    return workspace


@pytest.mark.parametrize("kept", [None, ("id", "label"), ("id", "label", "who")])
@pytest.mark.parametrize("format", ["csv", "jsonl", "xlsx"])
def test_an_edited_label_holds_and_the_history_keeps_the_rest(voted, kept, format):
    records = exported(voted, q1="mismatch", q2="mismatch")
    file = save(FORMATS[format]([{name: r[name] for name in kept or r} for r in records]))
    assert voted.import_labels(file).changed == 2
    assert voted.import_labels(file).changed == 0
    assert decided(voted) == {0: 0, 1: 0}
    history = labels.history(voted.store, [1])[1]
    assert [(vote.who, vote.answer) for vote in history[:2]] == [
        ("alice", "match"),
        ("bob", "match"),
    ]
    assert len(history) == 3


def test_an_edited_export_that_is_imported_as_rows_corrects_too(voted):
    voted.import_file(save(as_csv(exported(voted, q1="mismatch"))), label="label")
    assert decided(voted) == {0: 0, 1: 1}


def test_an_unedited_export_changes_nothing_even_after_later_labels(voted):
    file = save(as_csv(exported(voted)))
    assert voted.import_labels(file).changed == 0
    voted.add_labels({"q1": False}, who="alice")
    assert "Kept 1 label changed since this file." in voted.import_labels(file).notes
    assert decided(voted) == {0: 0, 1: 1}


def test_a_correction_holds_after_another_vote_and_can_be_taken_back(voted):
    original, edited = exported(voted), exported(voted, q2="mismatch")
    voted.add_labels({"q2": True}, who="carol")
    assert voted.import_labels(save(as_csv(edited))).corrected == 1
    assert decided(voted)[1] == 0
    voted.import_labels(save(as_csv(original)))
    assert decided(voted)[1] == 1


def test_unsure_takes_an_exported_label_back(voted):
    voted.import_labels(save(as_csv(exported(voted, q2="unsure"))))
    assert decided(voted) == {0: 1, 1: -1}


def test_a_plain_file_read_again_does_not_undo_a_later_ruling(voted):
    file = save("id,label\nq2,0\n")
    voted.import_labels(file)
    voted.add_labels({"q2": True}, who="bob", final=True)
    voted.import_labels(file)
    assert decided(voted)[1] == 1


def test_the_export_does_not_replace_the_imported_file(voted):
    before = QIDS.read_bytes()
    voted.import_file(save(before, "rows.csv"))
    assert "would destroy it" in cutline("labels", "export", "-o", "rows.csv").err
    assert Path("rows.csv").read_bytes() == before
    assert [cutline("labels", "export", "-o", "out.csv").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("id", ["id", None])
@pytest.mark.parametrize("saved", [list, as_csv])
def test_a_tasks_number_is_not_a_rows_id(workspace, id, saved):
    workspace.import_file(FAULTS / "ls_rows_id.csv")
    tasks = json.loads((FAULTS / "ls_json_min_task_ids.json").read_bytes())
    workspace.import_labels(save(saved(tasks)), id=id, label="correctness")
    assert decided(workspace) == {0: 1, 1: 0, 2: 1, 3: 0}


def test_tasks_that_their_texts_do_not_identify_are_refused(workspace):
    rows = [{"id": i, "question": f"q{i}", "reference": "yes", "response": "yes"} for i in (1, 2)]
    workspace.import_file(save(rows))
    task = {"id": 1, "annotation_id": 1, "lead_time": 2, "verdict": "match"}
    with pytest.raises(InputError, match="`id` is the task's number"):
        workspace.import_labels(save([task]), id="id")
    with pytest.raises(InputError, match="fit the rows 1 and 2, which differ"):
        workspace.import_labels(save([{**task, "response": "yes"}]), id="id")
    with pytest.raises(InputError, match="different response"):
        workspace.import_labels(save([{**task, "row": 1, "response": "no"}]), id="row")


@pytest.mark.parametrize(
    "options", [{"id": "data.qid", "label": "correctness"}, {}, {"match": "Correct"}]
)
def test_someone_elses_project_with_its_own_control_and_words(workspace, options):
    workspace.import_file(QIDS)
    workspace.import_labels(FAULTS / "ls_own_project.json", **options)
    assert decided(workspace) == {0: 1, 1: 0, 2: 1, 3: 0}
    with pytest.raises(InputError, match="Choose among correctness"):
        workspace.import_labels(FAULTS / "ls_own_project.json", label="quality")
