import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cutline import Workspace
from cutline.errors import InputError
from cutline.workflow.labelling import guidelines
from cutline.workflow.labelling.label_studio import pushing, queue
from support.cli import cutline, installed
from support.rows import load, made_up
from support.studio import keys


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


@given(st.integers(0, 300), st.floats(0, 1))
def test_the_overlap_is_the_share_asked_for_and_keeps_its_rows(size, share):
    chosen = pushing.every_so_often(list(range(size)), share)
    assert abs(len(chosen) - share * size) <= 0.5 + 1e-9
    assert chosen <= pushing.every_so_often(list(range(size + 25)), share)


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


def test_two_workspaces_with_the_same_rows_keep_apart(studio, workspace):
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


@given(st.text(st.characters()), st.text(st.characters()))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_wording_that_is_accepted_makes_a_valid_page(workspace, question, guidelines):
    with suppress(InputError):
        guidelines.write(workspace.store, question, guidelines)
    assert guidelines.asks_for_verdict(guidelines.read(workspace.store).config)


def test_guidelines_come_from_a_text_file_in_any_encoding(workspace):
    text = "判断回答是否与参考答案一致。如果不能确定，请选择不确定。"
    Path("rules.txt").write_text(text, "utf-16")
    assert cutline("guidelines", "--file", "rules.txt", "--json").json["guidelines"] == text
    for refused in (("--file", workspace.path), ("--text", "x" * 30_000), ("--question", "\udcff")):
        assert cutline("guidelines", *refused).status == 2
    assert guidelines.read(workspace.store) == guidelines.Wording(guidelines=text)


@pytest.mark.parametrize("share", ["-0.1", "20", "nan"])
def test_an_overlap_that_is_no_share_is_refused(workspace, share):
    outcome = cutline("push", "--overlap", share)
    assert outcome.status == 2
    assert "from 0 to 1" in outcome.err
    assert len(queue.unpushed(workspace.store)) == 6


def test_pushing_and_pulling_too_early_name_the_step_before():
    with Workspace() as workspace:
        load(workspace, made_up(20))
    push, pull = cutline("push"), cutline("pull")
    assert (push.status, pull.status) == (2, 2)
    assert "cutline sample" in push.err
    assert "cutline push" in pull.err
