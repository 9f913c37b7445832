"""Running a team, against a real Label Studio."""

import asyncio
import signal
from functools import partial
from subprocess import PIPE, Popen

import pytest

from cutline.db import labels
from cutline.workflow.labelling import autopilot
from cutline.workflow.labelling.label_studio import queue
from support.app import LARGE, opened
from support.cli import PROGRAM, installed
from support.studio import keys

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(autopilot, "INTERVAL", 1.0)


@pytest.fixture
def judge(truth):
    def verdict(task):
        number = task["data"]["question"].split()[-1]
        return "match" if truth[f"r{number}"] else "mismatch"

    return verdict


def project(workspace):
    return queue.load(workspace.store).project


async def set_batches(user, size, overlap):
    await user.press("2", "b")
    await user.type(str(size))
    await user.press("tab")
    await user.enter(str(overlap))


async def test_one_key_sends_a_batch_whose_labels_arrive_by_themselves(workspace, studio, judge):
    workspace.set_objective("f1")
    async with opened() as user:
        await user.press("n")
        await user.sees(f"{studio.url}/projects/{project(workspace)}", studio.email)
        assert studio.password not in user.screen
        await user.press("p")
        await user.sees(studio.password)
        await user.press("escape")
        await user.sees("Label 25 rows in Label Studio")
        studio.work(project(workspace), judge)
        await user.sees("25 labels", ">= 0.")
        await user.press("2")
        await user.sees("25/25", "0 rows waiting", "25 0 4 s")


async def test_a_batch_is_sent_from_the_overview_whatever_the_next_step(workspace, studio, truth):
    async with opened() as user:
        await user.sees("Say which mistake costs more")
        await user.press("s")
        await user.sees("Sent 25 tasks")
    assert len(studio.tasks(project(workspace))) == 25


async def test_a_row_labelled_here_leaves_the_queue(workspace, studio, judge):
    first, second = workspace.sample(2)
    workspace.push()
    async with opened() as user:
        await user.press("5", "m")
        await user.until(lambda: queue.load(workspace.store).closed == [first.number])
    shown = studio.work(project(workspace), judge)
    assert [task["data"]["response"] for task in shown] == [second.response]


async def test_autopilot_keeps_the_queue_full_until_the_budget_is_spent(workspace, studio, judge):
    async with opened() as user:
        await set_batches(user, 6, 0)
        await user.press("a")
        await user.enter("15")
        await user.sees("autopilot on")
        await user.until(lambda: project(workspace))

        def worked_to_the_end():
            studio.work(project(workspace), judge)
            return "budget is spent" in user.toasts

        await user.until(worked_to_the_end)
        await user.sees("autopilot off", "15 labels")
    assert len(studio.tasks(project(workspace))) == 15


async def test_an_invited_colleague_disagrees_and_the_tie_is_settled(workspace, studio, truth):
    async with opened(size=LARGE) as user:
        await set_batches(user, 2, 100)
        await user.press("s", "escape", "v", "c", "escape")
        colleague = studio.colleague(user.app.clipboard)
        studio.work(project(workspace), lambda _: "match")
        colleague.work(project(workspace), lambda _: "mismatch")
        await user.sees(colleague.email, "agree on 0 of the 2 rows", "A tie", "0 labels")
        await user.press("enter")
        await user.sees(f"{colleague.email} mismatch", f"{studio.email} match")
        await user.press("m", "x")
        await user.sees("2 labels", "no label is in doubt")
    assert (workspace.status().matches, workspace.status().ties) == (1, 0)


async def test_edited_guidelines_reach_those_who_label(workspace, studio, truth):
    workspace.sample(2)
    workspace.push()
    async with opened() as user:
        await user.press("2", "g")
        await user.type("Stimmt die Antwort?")
        user.app.screen.query_one("TextArea").text = "Units may differ."
        await user.press("ctrl+s", "5")
        await user.sees("Stimmt die Antwort?")
    assert workspace.guidelines == ("Stimmt die Antwort?", "Units may differ.")
    settings = studio.call("GET", f"/api/projects/{project(workspace)}")
    assert "Stimmt die Antwort?" in settings["label_config"]


async def test_a_deleted_project_is_reported_and_costs_no_label(workspace, studio, judge):
    workspace.sample(3)
    workspace.push()
    studio.work(project(workspace), judge)
    async with opened() as user:
        await user.sees("3 labels")
        studio.call("DELETE", f"/api/projects/{project(workspace)}")
        await user.sees("not syncing", "3 labels")


async def test_the_app_a_watcher_and_commands_share_a_workspace(workspace, studio, judge):
    def run_commands():
        for command in ("sample -n 4", "push", "pull", "calibrate"):
            outcome = installed(*command.split())
            assert outcome.status == 0, outcome.err
            studio.work(project(workspace), judge)

    here, *_ = workspace.sample(6)
    workspace.push()
    watch = [PROGRAM, "pull", "--watch"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # Background jobs do not.
    with Popen(watch, stderr=PIPE, text=True, preexec_fn=heed_ctrl_c) as watcher:
        try:
            assert watcher.stderr.readline().startswith("Label at")
            async with opened() as user:
                await user.press("5")
                commands = asyncio.create_task(asyncio.to_thread(run_commands))
                await user.press("m")
                await commands
                await user.until(lambda: not workspace.waiting())
                await user.sees(f"{workspace.status().labels} labels")
                assert "not syncing" not in user.screen
        finally:
            watcher.send_signal(signal.SIGINT)
        assert "Error" not in watcher.stderr.read()
    assert watcher.returncode == 130

    workspace.pull()
    tasks, votes = studio.tasks(project(workspace)), labels.standing(workspace.store)
    assert len(tasks) == len(set(keys(tasks))) == 10
    assert [vote.row for vote in votes if vote.source == "app"] == [here.number]
    assert len(votes) == 1 + sum(len(task["annotations"]) for task in tasks)
