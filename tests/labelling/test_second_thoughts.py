"""Answers that are changed, reviewed or left unsent, on Cutline's server and on a stock one."""

import time

import pytest

from cutline.db import labels
from support.cli import cutline
from support.studio import keys, result

pytestmark = pytest.mark.slow


@pytest.fixture
def task(either, workspace):
    return either.next_task(workspace.push().project)


def votes(workspace):
    return {vote.who: vote.answer for vote in labels.standing(workspace.store)}


def test_an_answer_over_anothers_is_a_second_vote(either, workspace, task):
    annotation, colleague = either.annotate(task, "match"), either.colleague()
    workspace.pull()
    colleague.edit(annotation, result=result("mismatch"))
    assert (workspace.pull().new, workspace.pull().news) == (1, 0)
    assert votes(workspace) == {either.email: "match", colleague.email: "mismatch"}

    either.edit(annotation, result=result("match", "I stand by it"))
    assert workspace.pull().withdrawn == 0
    assert votes(workspace) == {either.email: "match", colleague.email: "mismatch"}


def test_a_skip_that_is_answered_later_is_a_label(either, workspace, task):
    skip = either.annotate(task, None)
    time.sleep(0.05)
    either.edit(skip, result=result("mismatch"))
    assert (workspace.pull().new, votes(workspace)) == (1, {either.email: "mismatch"})
    assert keys([either.colleague().next_task(task["project"])]) != keys([task])


def test_a_skip_after_a_choice_stays_a_skip(either, workspace, task):
    skip = {"result": result("match"), "was_cancelled": True}
    either.call("POST", f"/api/tasks/{task['id']}/annotations/", json=skip)
    assert (workspace.pull().passed, votes(workspace)) == (1, {either.email: "skipped"})


def test_a_colleagues_unsent_change_is_named_until_it_is_sent(either, workspace, task):
    colleague, row = either.colleague(), workspace.waiting()[0]
    annotation = colleague.annotate(task, "match")
    drafts = f"/api/tasks/{task['id']}/annotations/{annotation['id']}/drafts"
    colleague.call("POST", drafts, json={"result": result("mismatch")})
    assert f"Update or Submit: row {row.id}." in cutline("pull").out
    assert workspace.autopilot_step().pulled.drafts == (row.id,)
    assert votes(workspace) == {colleague.email: "match"}
    colleague.edit(annotation, result=result("mismatch"))
    pulled = workspace.pull()
    assert (pulled.changed, pulled.drafts) == (1, ())


def test_a_rejected_annotation_does_not_count_and_goes_to_someone_else(either, workspace, task):
    annotation, row = either.colleague().annotate(task, "match"), workspace.waiting()[0]
    workspace.pull()
    either.edit(annotation, last_action="rejected")
    pulled = workspace.pull()
    assert (pulled.labels, pulled.waiting, pulled.rejected) == (0, 6, (row.id,))
    assert keys(either.work(task["project"], lambda task: "mismatch"))[0] == row.key
    assert (workspace.pull().labels, workspace.status().matches) == (6, 0)


def test_ground_truth_decides_for_as_long_as_it_is_marked(either, workspace, task):
    colleague = either.colleague()
    either.annotate(task, "match")
    annotation = colleague.annotate(task, "mismatch")
    for marked, tally in ((True, (0, 1, 0)), (False, (0, 0, 1))):
        either.edit(annotation, ground_truth=marked)
        workspace.pull()
        assert labels.tally(workspace.store) == tally
        assert votes(workspace) == {either.email: "match", colleague.email: "mismatch"}
