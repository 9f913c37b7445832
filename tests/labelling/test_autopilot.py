from concurrent.futures import ThreadPoolExecutor

import pytest

from cutline import Workspace
from cutline.db import batches
from cutline.workflow.labelling.label_studio import queue, server
from support.cli import cutline
from support.rows import load, made_up, scored
from support.studio import running


def fly(workspace, person, verdict, budget, size=10):
    """Step, and answer up to three tasks between steps. Returns the steps."""
    steps = [workspace.autopilot_step(budget, size=size)]
    while not steps[-1].finished:
        assert len(steps) < 100
        for _ in range(3):
            if task := person.next_task(queue.load(workspace.store).project):
                person.annotate(task, verdict(task))
        steps.append(workspace.autopilot_step(budget, size=size))
    return steps


def test_it_refills_the_queue_in_time_and_stops_when_settled(studio):
    rows = scored([i % 2 * 0.6 + i / 1000 for i in range(300)], [i % 2 for i in range(300)])
    truth = {row["response"]: "match" if row["human"] else "mismatch" for row in rows}
    with Workspace() as workspace:
        load(workspace, rows, scores={"good": "good"})
        steps = fly(workspace, studio, lambda task: truth[task["data"]["response"]], 300, size=12)
        assert steps[-1].outcome == "settled"
        assert workspace.calibrate().settled
        assert all(step.pulled.waiting for step in steps[1:])
        assert len(batches.asked(workspace.store)) < 150


def test_skips_spend_the_budget(studio, workspace):
    steps = fly(workspace, studio, lambda task: None, budget=13)
    assert (steps[-1].outcome, len(batches.asked(workspace.store))) == ("spent", 13)
    assert workspace.autopilot_step(13).outcome == "spent"


@pytest.mark.parametrize("verdict", [None, "maybe"], ids=["skipped", "unreadable"])
def test_it_stops_when_the_last_rows_give_no_label(studio, verdict):
    with Workspace() as workspace:
        load(workspace, made_up(5))
        assert fly(workspace, studio, lambda task: verdict, budget=50)[-1].finished
        assert len(batches.read(workspace.store)) == 1


def test_two_autopilots_keep_to_one_budget(studio, workspace):
    with ThreadPoolExecutor() as pool:
        steps = list(pool.map(lambda _: workspace.autopilot_step(9), range(2)))
    assert sorted(step.drawn for step in steps) == [0, 3]
    assert len(studio.tasks(queue.load(workspace.store).project)) == 9


def test_it_keeps_the_overlap_and_replaces_a_deleted_project(studio, workspace):
    first = workspace.push(overlap=0.5)
    studio.call("DELETE", f"/api/projects/{first.project}/")
    pushed = workspace.autopilot_step(10).pushed
    assert (pushed.created, pushed.sent, pushed.doubled) == (True, 10, 5)


def test_watching_a_server_that_was_never_up_fails_at_once(workspace):
    outcome = cutline("pull", "--watch", "--auto", "--budget", 50)
    assert outcome.status == 3
    assert len(batches.asked(workspace.store)) == 6


def test_a_plain_watcher_takes_labels_until_ctrl_c(studio, workspace, monkeypatch):
    def label_once(seconds):
        if workspace.status().labels:
            raise KeyboardInterrupt
        studio.annotate(studio.next_task(project), "match")

    project = workspace.push().project
    monkeypatch.setattr("cutline.ui.cli.studio.sleep", label_once)
    outcome = cutline("pull", "--watch")
    assert (outcome.status, len(batches.asked(workspace.store))) == (130, 6)
    assert "Pulled 1 new label." in outcome.err


def test_the_command_survives_a_restart(workspace, tmp_path, monkeypatch):
    def label_and_stop():
        studio.annotate(studio.next_task(project), "match")
        server.stop()

    def finish():
        studio.work(project, lambda task: "match")

    between_steps = [label_and_stop, server.start, finish]
    monkeypatch.setattr("cutline.ui.cli.studio.sleep", lambda seconds: between_steps.pop(0)())
    with running(tmp_path / "home") as studio:
        project = workspace.push().project
        outcome = cutline("pull", "--watch", "--auto", "--budget", 9, "--json")
        assert (outcome.json["outcome"], outcome.json["labels"]) == ("spent", 9)
        assert "Waiting for it" in outcome.err
        assert len(studio.tasks(project)) == 9
