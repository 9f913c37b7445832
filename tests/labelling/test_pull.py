import json
from datetime import timedelta
from pathlib import Path

import pytest

from cutline.db import labels
from cutline.workflow.labelling.label_studio import pulling
from cutline.workflow.labelling.label_studio.pulling import pull
from support.cli import cutline
from support.studio import keys, result

pytestmark = pytest.mark.slow


@pytest.fixture
def project(studio, workspace):
    return workspace.push().project


def answers(workspace):
    return [vote.answer for vote in sorted(labels.standing(workspace.store), key=lambda v: v.at)]


def test_labels_arrive_with_who_when_and_where(studio, workspace, project):
    rows, tasks = workspace.waiting(), studio.tasks(project)
    studio.annotate(tasks[0], "match", seconds=2.5, comment="Same city")
    studio.annotate(tasks[1], "mismatch")
    studio.annotate(tasks[2], "unsure")
    studio.annotate(tasks[3], None)
    studio.call("POST", f"/api/tasks/{tasks[4]['id']}/drafts", json={"result": result("match")})

    pulled = cutline("pull", "--json").json
    assert [pulled[name] for name in ("new", "passed", "labels", "waiting")] == [2, 2, 2, 2]
    assert answers(workspace) == ["match", "mismatch", "unsure", "skipped"]
    (vote,) = labels.standing(workspace.store, rows[0].number)
    assert (vote.who, vote.source) == (studio.email, f"studio:{project}")
    assert (vote.seconds, vote.comment) == (2.5, "Same city")

    before = workspace.inputs()
    assert workspace.pull().news == 0
    assert workspace.inputs() == before


@pytest.mark.parametrize("watching", [False, True])
def test_edits_and_deletions_follow(studio, workspace, project, watching):
    first, second = (studio.annotate(task, "match") for task in studio.tasks(project)[:2])
    assert pull(workspace.store, watching=watching).new == 2
    studio.call("PATCH", f"/api/annotations/{first['id']}/", json={"result": result("mismatch")})
    assert pull(workspace.store, watching=watching).changed == 1
    studio.call("DELETE", f"/api/annotations/{second['id']}/")
    pulled = pull(workspace.store, watching=watching)
    assert (pulled.withdrawn, pulled.waiting) == (1, 5)
    assert answers(workspace) == ["mismatch"]


def test_a_watcher_fetches_only_what_has_changed(studio, relay, workspace, project, monkeypatch):
    def watch():
        fetched.clear()
        return pull(workspace.store, watching=True)

    def note(forward):
        response = forward()
        fetched.extend(keys(response.json()["tasks"]))
        return response

    fetched, tasks = [], studio.tasks(project)
    monkeypatch.setattr(pulling, "_LOOK_BACK", timedelta(0))
    relay.intercept("GET", "fields=all", note)
    studio.annotate(tasks[0], "maybe")
    assert (len(watch().unreadable), fetched) == (1, keys(tasks[:1]))
    assert (watch().news, fetched) == (0, [])
    studio.annotate(tasks[1], "match")
    studio.annotate(tasks[2], None)
    pulled = watch()
    assert (pulled.new, pulled.passed, len(pulled.unreadable)) == (1, 1, 1)
    assert fetched == keys(tasks[1:3])


def test_a_watcher_sees_annotations_deleted_in_bulk(studio, workspace, project):
    for task in studio.tasks(project)[:2]:
        studio.annotate(task, "match")
    assert pull(workspace.store, watching=True).labels == 2
    action = {"id": "delete_tasks_annotations", "project": project}
    everything = {"selectedItems": {"all": True, "excluded": []}}
    studio.call("POST", "/api/dm/actions", params=action, json=everything)
    assert pull(workspace.store, watching=True).withdrawn == 2


def test_pulling_again_does_not_undo_a_ruling(studio, workspace, project):
    row = workspace.waiting()[0]
    studio.annotate(studio.next_task(project), "match")
    workspace.pull()
    workspace.add_labels({row.id: False}, final=True)
    workspace.pull()
    assert labels.tally(workspace.store) == (0, 1, 0)


def test_invalid_annotations_are_named_and_cost_no_label(studio, workspace, project):
    rows, tasks = workspace.waiting(), studio.tasks(project)
    spoilt = studio.annotate(tasks[0], "match")
    workspace.pull()
    studio.call("PATCH", f"/api/annotations/{spoilt['id']}/", json={"result": result("maybe")})
    studio.call("POST", f"/api/tasks/{tasks[1]['id']}/annotations/", json={"result": []})
    for verdict in ("match", "mismatch", "maybe"):
        studio.annotate(tasks[2], verdict)
    stranger = {"cutline_key": "0", "question": "", "reference": "", "response": ""}
    studio.annotate(
        studio.call("POST", "/api/tasks/", json={"project": project, "data": stranger}), "match"
    )

    pulled = workspace.pull()
    assert set(pulled.unreadable) == {rows[0].id, rows[1].id}
    assert rows[1].id in pulled.sentence
    assert answers(workspace) == ["match", "mismatch"]


def test_deleted_tasks_keep_their_labels_although_their_ids_are_reused(studio, workspace, project):
    rows, tasks = workspace.waiting(), studio.tasks(project)
    studio.annotate(tasks[-1], "match")
    workspace.pull()
    for task in tasks[-2:]:
        studio.call("DELETE", f"/api/tasks/{task['id']}/")
    assert workspace.pull().labels == 1
    assert workspace.status().next_step == "push"

    fresh = workspace.sample(1)
    assert workspace.push().sent == 2
    now = studio.tasks(project)
    assert keys(now[-2:]) == [rows[-2].key, fresh[0].key]
    studio.annotate(now[-1], "mismatch")
    workspace.pull()
    stored = {vote.row: vote.answer for vote in labels.standing(workspace.store)}
    assert stored == {rows[-1].number: "match", fresh[0].number: "mismatch"}


def test_a_task_that_was_deleted_and_made_anew_withdraws_nothing(studio, workspace, project):
    task = studio.next_task(project)
    studio.annotate(task, "match")
    workspace.pull()
    studio.call("DELETE", f"/api/tasks/{task['id']}/")
    studio.call("POST", "/api/tasks/", json={"project": project, "data": task["data"]})
    assert workspace.pull().labels == 1


def test_a_deleted_project_is_made_again_with_only_the_waiting_rows(studio, workspace, project):
    for task in studio.tasks(project)[:2]:
        studio.annotate(task, "match")
    workspace.pull()
    studio.call("DELETE", f"/api/projects/{project}/")

    outcome = cutline("pull")
    assert outcome.status == 3
    assert "cutline push" in outcome.err
    assert workspace.status().next_step == "push"
    pushed = workspace.push()
    assert keys(studio.tasks(pushed.project)) == [row.key for row in workspace.waiting()]
    assert (pushed.created, pushed.sent, workspace.pull().labels) == (True, 4, 2)


@pytest.mark.parametrize("order", ["pull import", "import pull import"])
def test_an_exported_file_and_a_pull_count_a_person_once(studio, workspace, project, order):
    annotation = studio.annotate(studio.next_task(project), "match")
    Path("export.json").write_text(json.dumps(studio.tasks(project)))
    edit = {"result": result("mismatch")}
    studio.call("PATCH", f"/api/annotations/{annotation['id']}/", json=edit)
    for action in order.split():
        workspace.pull() if action == "pull" else workspace.import_labels("export.json")
    assert [(v.who, v.answer) for v in labels.standing(workspace.store)] == [
        (studio.email, "mismatch")
    ]
