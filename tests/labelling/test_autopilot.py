from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from cutline import Workspace
from cutline.db import batches
from cutline.workflow.labelling.label_studio import queue
from cutline.workflow.workspace import autopilot
from support.cli import cutline
from support.rows import load, made_up, scored
from support.studio import running

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(autopilot, "_PACES", 0)
    monkeypatch.setattr(autopilot, "_LEAST_SECONDS", 0)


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
        assert studio.next_task(queue.load(workspace.store).project) is None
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


def test_an_ending_closes_the_queue_and_takes_the_row_left_open(studio, workspace, monkeypatch):
    def settle(**options):
        return replace(calibrate(**options), settled=True)

    project, calibrate = workspace.push().project, workspace.calibrate
    open_in_a_tab = studio.next_task(project)
    monkeypatch.setattr(workspace, "calibrate", settle)
    monkeypatch.setattr(autopilot, "_LEAST_SECONDS", 600)
    assert [workspace.autopilot_step(50).outcome for _ in range(2)] == ["closing"] * 2
    assert studio.colleague().next_task(project) is None

    studio.annotate(open_in_a_tab, "match")
    monkeypatch.setattr(autopilot, "_MOST_SECONDS", 0)
    assert (workspace.autopilot_step(50).outcome, workspace.status().labels) == ("settled", 1)
    assert workspace.pull().news == 0
    workspace.push()
    assert len(studio.work(project, lambda task: "match")) == 5


def test_it_waits_for_a_colleagues_second_opinions(studio, workspace):
    project, colleague = workspace.push(overlap=0.5).project, studio.colleague()
    colleague.annotate(colleague.next_task(project), "match")
    studio.work(project, lambda task: "match")
    assert workspace.autopilot_step(6).outcome == "labelling"
    assert len(colleague.work(project, lambda task: "match")) == 2
    assert workspace.autopilot_step(6).outcome == "spent"


def test_one_person_alone_is_not_kept_waiting_for_second_opinions(studio, workspace):
    workspace.push(overlap=0.5)
    last = fly(workspace, studio, lambda task: "match", budget=6)[-1]
    assert (last.outcome, last.pulled.second_opinions) == ("spent", 3)


def test_under_a_question_about_rates_the_ending_answers_it(studio, workspace):
    workspace.set_objective("rates")
    last = fly(workspace, studio, lambda task: "match", budget=6)[-1]
    assert last.sentence.endswith(workspace.rates().sentence)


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
        workspace.stop_studio()

    def finish():
        studio.work(project, lambda task: "match")

    between_steps = [label_and_stop, workspace.start_studio, finish]
    monkeypatch.setattr("cutline.ui.cli.studio.sleep", lambda seconds: between_steps.pop(0)())
    with running(tmp_path / "home") as studio:
        project = workspace.push().project
        outcome = cutline("pull", "--watch", "--auto", "--budget", 9, "--json")
        assert (outcome.json["outcome"], outcome.json["labels"]) == ("spent", 9)
        assert "Waiting for it" in outcome.err
        assert len(studio.tasks(project)) == 9
