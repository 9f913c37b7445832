import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from cutline import Workspace
from cutline.workflow.labelling import guidelines
from cutline.workflow.labelling.label_studio import pushing
from support.cli import cutline, installed
from support.relay import reply
from support.rows import load, made_up
from support.studio import keys

pytestmark = pytest.mark.slow


def test_tasks_hold_the_texts_in_order_and_nothing_else(studio, workspace):
    assert workspace.status().next_step == "push"
    pushed = cutline("push", "--json").json
    tasks = studio.tasks(pushed["project"])
    assert [task["data"] for task in tasks] == [
        {
            "cutline_key": row.key,
            "question": row.question,
            "reference": row.references[0],
            "response": row.response,
        }
        for row in workspace.waiting()
    ]
    assert not any(task["meta"] or task["predictions"] for task in tasks)
    assert pushed["stream"] == f"{studio.url}/projects/{pushed['project']}/data?labeling=1"
    assert workspace.status().next_step == "pull"


def test_pushing_again_sends_only_new_rows(studio, workspace, monkeypatch):
    first, again = workspace.push(), workspace.push()
    assert (first.sent, first.created) == (6, True)
    assert (again.sent, again.present, again.created) == (0, 6, False)
    monkeypatch.setattr(pushing, "_CHUNK_TASKS", 2)
    monkeypatch.setattr("cutline.workflow.labelling.label_studio.connection._PAGE", 4)
    workspace.sample(5)
    assert workspace.push().sent == 5
    assert keys(studio.tasks(first.project)) == [row.key for row in workspace.waiting()]


def test_a_share_of_rows_reaches_two_people_in_the_stream(studio, workspace):
    workspace.sample(6)
    pushed = workspace.push(overlap=0.25)
    workspace.push()
    first = studio.work(pushed.project, lambda task: "match")
    second = studio.colleague().work(pushed.project, lambda task: "mismatch")
    assert (len(first), len(second), pushed.doubled) == (12, 3, 3)
    assert studio.colleague().next_task(pushed.project) is None
    assert workspace.pull().labels == 9
    assert workspace.status().ties == 3


def test_rows_labelled_here_leave_the_stream_and_return_on_undo(studio, workspace):
    project = workspace.push().project
    labelled, undone, skipped, *rest = workspace.waiting()
    open_in_a_tab = studio.next_task(project)
    workspace.add_labels({labelled.id: True, undone.id: True, skipped.id: "skipped"}, source="app")
    workspace.pull()
    shown = studio.colleague().work(project, lambda task: "match")
    assert keys(shown) == [row.key for row in (skipped, *rest)]

    studio.annotate(open_in_a_tab, "match")
    workspace.add_labels({undone.id: "withdrawn"}, source="app")
    assert workspace.pull().new == 6 - 1
    assert keys([studio.next_task(project)]) == [undone.key]


def test_two_pushes_at_once_make_one_project_and_no_double(studio, workspace):
    with ThreadPoolExecutor() as pool:
        runs = [run.json for run in pool.map(lambda _: installed("push", "--json"), range(2))]
    assert sorted(run["sent"] for run in runs) == [0, 6]
    assert runs[0]["project"] == runs[1]["project"]
    assert len(studio.tasks(runs[0]["project"])) == 6


def test_two_workspaces_with_the_same_rows_keep_apart_on_one_server(studio, relay, workspace):
    with Workspace("other.db") as other:
        load(other, made_up(200))
        other.sample(6)
        ours, theirs = workspace.push(), other.push()
        studio.work(theirs.project, lambda task: "match")
        assert ours.project != theirs.project
        assert (workspace.pull().labels, other.pull().labels) == (0, 6)


def test_a_copied_workspace_shares_the_project_without_doubling_it(studio, workspace):
    project = workspace.push().project
    workspace.sample(4)
    with Workspace(shutil.copy(workspace.path, "copy.db")) as copy:
        copy.sample(3)
        with ThreadPoolExecutor() as pool:
            sent = [pushed.sent for pushed in pool.map(Workspace.push, (workspace, copy))]
        assert sum(sent) == 7
        assert len(studio.work(project, lambda task: "match")) == 13
        assert (workspace.pull().labels, copy.pull().labels) == (10, 13)


def test_new_wording_reaches_a_project_that_has_labels(studio, workspace):
    project = workspace.push().project
    studio.annotate(studio.next_task(project), "match")
    words = cutline("guidelines", "--question", 'Is <b>"$response"</b> right?', "--json").json
    assert words["guidelines"] == guidelines.Wording().guidelines
    workspace.push()
    stored = studio.call("GET", f"/api/projects/{project}/")
    assert "Is &lt;b&gt;&quot;$response&quot;&lt;/b&gt; right?" in stored["expert_instruction"]
    assert "right?" in stored["label_config"]
    assert cutline("guidelines", "--question", "", "--json").json == guidelines.Wording()._asdict()


def test_second_opinions_wait_and_can_be_asked_for_afterwards(studio, workspace):
    workspace.sample(4)
    project = workspace.push(overlap=0.3).project
    studio.work(project, lambda task: "match")
    assert "3 waiting (3 for a second opinion)" in cutline("pull").out
    assert (workspace.status().waiting, workspace.team_progress().second_opinions) == (3, 3)
    assert "10 waiting for a second opinion" in cutline("push", "--overlap", 1).out
    assert len(studio.colleague().work(project, lambda task: "match")) == 10
    assert (workspace.pull().waiting, workspace.agreement().rows) == (0, 10)


def test_rows_labelled_here_can_get_one_second_opinion(studio, workspace):
    rows = workspace.waiting()
    workspace.push(overlap=0.5)
    workspace.sample(2)
    workspace.add_labels({row.id: True for row in workspace.waiting()}, source="app")
    pushed = workspace.push(overlap=0.5)
    assert (pushed.sent, pushed.second_opinions) == (1, 4)
    shown = studio.work(pushed.project, lambda task: "match")
    assert keys(shown)[:3] == [row.key for row in rows[::2]]
    assert studio.colleague().next_task(pushed.project) is None
    assert (workspace.pull().waiting, workspace.agreement().rows) == (0, 4)


def test_retired_labels_are_asked_for_again_at_the_same_link(studio, workspace):
    first = workspace.push()
    for task in studio.tasks(first.project)[:2]:
        studio.annotate(task, "match")
    workspace.pull()
    studio.annotate(studio.next_task(first.project), "match")
    change = ("guidelines", "--question", "Is it polite?")
    assert "--old-labels retire" in cutline(*change).err
    assert cutline(*change, "--old-labels", "retire").status == 0
    assert workspace.status().next_step == "push"
    assert workspace.pull().news == 0

    again = workspace.push()
    assert (again.sent, again.stream) == (3, first.stream)
    assert len(studio.work(first.project, lambda task: "mismatch")) == 6
    assert (workspace.pull().new, workspace.pull().news) == (6, 0)
    assert (workspace.status().labels, workspace.status().matches) == (6, 0)


def test_the_project_is_published_or_the_user_is_told(studio, relay, workspace):
    relay.intercept("PATCH", "/api/projects/", reply(403, json={"detail": "Managers only"}))
    assert "not published" in cutline("push").out
    relay.heal()
    with Workspace("other.db") as other:
        load(other, made_up(20))
        other.sample(2)
        pushed = other.push()
    assert studio.call("GET", f"/api/projects/{pushed.project}/")["is_published"]
    assert "published" not in pushed.sentence
