"""Ending push and pull just before and just after each request that they make."""

import itertools
import multiprocessing
import os
import signal

import pytest

from cutline import Workspace
from cutline.db import labels
from cutline.workflow.labelling import queue
from support.cli import cutline
from support.rows import load, made_up
from support.studio import keys, result, run_command

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["support.studio", "label_studio_sdk.client", "cutline.ui.cli"])


def interrupted(relay, moment, kill, *command):
    """Run a command and signal it at that half-request. False if it had finished by then."""
    moments = itertools.count()

    def strike(forward):
        if next(moments) != moment:
            response = forward()
            if next(moments) != moment:
                return response
        os.kill(process.pid, kill)
        return None

    process = PROCESSES.Process(target=run_command, args=(dict(os.environ), command))
    relay.intercept("*", "/", strike)
    process.start()
    process.join()
    relay.heal()
    assert process.exitcode in (0, 130 if kill == signal.SIGINT else -kill)
    return process.exitcode != 0


def strikes():
    """Every moment in turn, so that each signal strikes both before and after requests."""
    return enumerate(itertools.cycle([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))


@pytest.fixture
def drawn(tmp_path):
    def make(name):
        workspace = Workspace(tmp_path / f"{name}.db")
        load(workspace, made_up(4))
        workspace.sample(4)
        return workspace

    return make


def test_a_killed_push_is_finished_by_the_next(studio, relay, drawn):
    for moment, kill in strikes():
        workspace = drawn(moment)
        projects = studio.call("GET", "/api/projects/")["count"]
        command = ("-w", str(workspace.path), "push", "--overlap", "0.25")
        if not interrupted(relay, moment, kill, *command):
            break
        project = cutline(*command, "--json").json["project"]
        tasks = studio.call("GET", "/api/tasks/", params={"project": project})["tasks"]
        assert keys(tasks) == [row.key for row in workspace.waiting()]
        assert sorted(task["overlap"] for task in tasks) == [1, 1, 1, 2]
        assert studio.call("GET", "/api/projects/")["count"] == projects + 1
    assert moment >= 12


def test_a_killed_pull_stores_all_or_nothing(studio, relay, drawn):
    for moment, kill in strikes():
        workspace = drawn(moment)
        tasks = studio.tasks(workspace.push().project)
        edited, deleted = (studio.annotate(task, "match") for task in tasks[:2])
        workspace.pull()
        studio.call(
            "PATCH", f"/api/annotations/{edited['id']}/", json={"result": result("mismatch")}
        )
        studio.call("DELETE", f"/api/annotations/{deleted['id']}/")
        studio.annotate(tasks[2], "mismatch")
        before = queue.load(workspace.store)
        if not interrupted(relay, moment, kill, "-w", str(workspace.path), "pull"):
            break
        assert (labels.tally(workspace.store), queue.load(workspace.store)) == ((2, 0, 0), before)
        workspace.pull()
        assert labels.tally(workspace.store) == (0, 2, 0)
    assert moment >= 8
