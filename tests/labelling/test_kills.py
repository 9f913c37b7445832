"""SIGKILL and Ctrl-C at random points of push and pull."""

import itertools

import pytest

from cutline import Workspace
from cutline.db import labels
from support.kills import Killer
from support.rows import load, made_up
from support.studio import keys, result

pytestmark = pytest.mark.slow


def test_a_killed_push_is_finished_by_the_next(studio, workspace, monkeypatch):
    def count_projects():
        return studio.call("GET", "/api/projects/", params={"include": "id"})["count"]

    monkeypatch.setenv("LABEL_STUDIO_URL", studio.url)  # One server for the many workspaces.
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", studio.token)
    workspace.push(overlap=0.25)  # Loads the code that the children will run.
    killer, projects = Killer(40), count_projects()
    for run in itertools.count(1):
        with Workspace(f"{run}.db") as fresh:
            load(fresh, made_up(4))
            drawn = fresh.sample(4)
            killer.run("-w", fresh.path, "push", "--overlap", 0.25)
            project = fresh.push(overlap=0.25).project
        query = {"project": project, "include": "data,overlap"}
        tasks = studio.call("GET", "/api/tasks/", params=query)["tasks"]
        assert keys(tasks) == [row.key for row in drawn]
        assert sorted(task["overlap"] for task in tasks) == [1, 1, 1, 2]
        assert count_projects() == projects + run
        if killer.done:
            break


def test_a_killed_pull_stores_all_or_nothing(studio, workspace):
    def stored():
        return {vote.row: vote.answer for vote in labels.standing(workspace.store)}

    rows = [row.number for row in workspace.waiting()]
    tasks = studio.tasks(workspace.push().project)
    edited, moved = (studio.annotate(task, "match") for task in tasks[:2])
    workspace.pull()
    killer = Killer(40)
    for place, verdict in itertools.cycle([(2, "mismatch"), (1, "match")]):
        studio.call("PATCH", f"/api/annotations/{edited['id']}/", json={"result": result(verdict)})
        studio.call("DELETE", f"/api/annotations/{moved['id']}/")
        moved = studio.annotate(tasks[place], verdict)
        before, after = stored(), {rows[0]: verdict, rows[place]: verdict}
        killer.run("pull")
        assert stored() in (before, after)
        workspace.pull()
        assert stored() == after
        if killer.done:
            break
