"""`labels import`: plain tables, and what Label Studio exports."""

import pytest

from cutline.db import batches, labels
from cutline.errors import InputError
from cutline.workflow.labelling import guidelines
from support.cli import cutline
from support.files import as_csv, save
from support.rows import made_up

ROWS = [{**row, "id": number} for number, row in enumerate(made_up(40))]


@pytest.fixture(autouse=True)
def rows(workspace):
    workspace.import_file(save(ROWS), scores={"good": "good"})
    return list(workspace.rows())


def decided(workspace):
    found = labels.decisions(workspace.store)
    return dict(zip(found.rows.tolist(), found.labels.tolist(), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        "id,label\n1,yes\n2,no\n3,\nunknown,\n",
        "Round 1\nID;Verdict\n1.0;PASS\n2.0;FAIL\n",
        [{"qid": 1.0, "human": True}, {"qid": "2", "human": False}],
        {"1": True, "2": False},
        {"1": "correct", "2": "incorrect"},
    ],
    ids=ascii,
)
def test_tables_of_labels(workspace, content):
    assert workspace.import_labels(save(content)).changed == 2
    assert decided(workspace) == {1: 1, 2: 0}
    assert workspace.import_labels(save(content)).changed == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,label\n1,1\n99,0\n", "row 3: no row has the id '99'"),
        ("id,label\n1,1\n2,maybe\n", "row 3: label holds 'maybe', which is not a label"),
        ("id,label\n1,1\n1,0\n", "row 3: its id has another label earlier"),
        ("id,label\n1,\n", "no labels in label"),
        ("id,is_wrong\n1,1\n", "Give `label=COLUMN`"),
        ("key,label\n1,1\n", "Name it with `id=COLUMN`"),
        ([ROWS[0], {**ROWS[1], "response": "another run's"}], "'1' has a different response"),
    ],
    ids=ascii,
)
def test_a_bad_file_stores_no_label(workspace, content, message):
    with pytest.raises(InputError, match=message):
        workspace.import_labels(save(content))
    assert decided(workspace) == {}


def test_each_annotator_has_a_vote(workspace):
    workspace.import_labels(save("id,label,annotator\n1,1,ann\n1,0,bo\n1,0,cy\n"))
    assert [vote.who for vote in labels.standing(workspace.store)] == ["ann", "bo", "cy"]
    assert decided(workspace) == {1: 0}


def test_a_file_without_ids_is_matched_by_its_texts(workspace):
    file = save("reference,response,label\na,b,\na,c,1\n")
    workspace.import_file(file)
    workspace.import_labels(file)
    assert decided(workspace) == {41: 1}


def test_chosen_rows_only_steer_until_they_are_declared_random(workspace):
    file = save(as_csv([{"id": i, "label": i % 2 if i < 10 else ""} for i in range(40)]))
    assert "10 labels will only steer" in cutline("labels", "import", file).out
    assert workspace.pool().batches == ()
    for _ in range(2):
        assert cutline("labels", "import", file, "--random", "--json").json["steering"] == 0
    (batch,) = batches.read(workspace.store)
    assert (batch.kind, batch.rows, batch.probabilities) == ("random", (*range(10),), (0.25,) * 10)


def test_labels_on_drawn_rows_count_as_drawn(workspace):
    file = save({row.id: True for row in workspace.sample(8)})
    imported = workspace.import_labels(file, random=True)
    assert (imported.steering, imported.random) == (0, False)
    assert [batch.kind for batch in batches.read(workspace.store)] == ["drawn"]


def test_an_edited_export_of_labels_corrects_them(workspace):
    workspace.import_file(save([{"id": "-x", "reference": ["=1", "b"], "response": "@home"}]))
    workspace.add_labels({"-x": True}, who="ann")
    edited = "".join(workspace.export_labels()).replace(",match,", ",mismatch,")
    workspace.import_labels(save(edited))
    assert decided(workspace) == {40: 0}


def task(key, *annotations):
    return {"id": 7, "data": {"cutline_key": key}, "annotations": list(annotations)}


def annotation(verdict, day=1):
    return {
        "completed_by": 1,
        "updated_at": f"2026-01-0{day}T00:00:00Z",
        "was_cancelled": verdict is None,
        "result": [{"from_name": "verdict", "value": {"choices": [verdict]}}],
    }


def test_label_studios_json_export(workspace, rows):
    tasks = [
        task(rows[1].key, annotation("match", day=2), annotation("mismatch")),
        task(rows[2].key, annotation("unsure")),
        task(rows[3].key, annotation(None)),
        task(rows[4].key, annotation("perhaps")),
        task("of another workspace", annotation("match")),
    ]
    found = workspace.import_labels(save(tasks))
    assert (found.labels, found.undecided, found.unreadable, found.unknown) == (1, 2, 1, 1)
    assert decided(workspace) == {1: 1, 2: -1, 3: -1}


@pytest.mark.parametrize("saved", [list, as_csv, lambda flat: as_csv(flat).replace("_", " ")])
def test_label_studios_flat_exports_go_by_key_and_not_by_task_id(workspace, rows, saved):
    flat = [
        {"id": 7, "cutline_key": rows[1].key, "annotator": 1, "lead_time": 2.5, "verdict": verdict}
        | {"updated_at": f"2026-01-0{day}T00:00:00Z"}
        for verdict, day in [("mismatch", 2), ("match", 1)]
    ]
    workspace.import_labels(save(saved(flat)))
    assert decided(workspace) == {1: 0}
    assert labels.standing(workspace.store)[0].seconds == 2.5


def test_annotations_made_under_retired_guidelines_do_not_count(workspace, rows):
    guidelines.write(workspace.store, "Is it exactly right?", old_labels="retire")
    found = workspace.import_labels(save([task(rows[1].key, annotation("match"))]))
    assert found.notes == ["Not counting 1 answer from retired guidelines."]
    assert decided(workspace) == {}


def test_an_export_of_someone_elses_project_needs_its_id_column_named(workspace):
    file = save([{"id": 7, "data": {"row": 3}, "annotations": [annotation("match")]}])
    with pytest.raises(InputError, match="Cutline did not make them"):
        workspace.import_labels(file)
    workspace.import_labels(file, id="data.row")
    assert decided(workspace) == {3: 1}
