"""Keeping a project's tasks in order: one for each row, asking as many people as it needs."""

import time
from bisect import bisect_left
from collections import Counter, defaultdict

from ....db import batches, labels
from ....db.store import Store
from . import queue
from .annotations import Task, is_rejected, moment, read_answers
from .project import StudioProject, opened


def demand(project: StudioProject) -> tuple[list[int], list[int]]:
    """The rows that need no labeller here, and the rows for two people that need only one.

    Their answers have come from elsewhere: the app, a file, or a row with the same texts.
    """
    store, link = project.store, project.link
    with store.reading():
        waiting, votes = batches.waiting(store), labels.on_asked_rows(store)
    elsewhere = [vote for vote in votes if vote.answer != "skipped" and vote.source != link.source]
    answers, ruled = Counter(v.row for v in elsewhere), {v.row for v in elsewhere if v.final}
    helped = {row for row in link.doubled if answers[row] == 1} - ruled
    wanted = {*waiting, *(vote.row for vote in votes)} - set(answers) | helped
    closed = set(project.rows.values()) - (set() if link.paused_at else wanted)
    return sorted(closed), sorted(helped)


def survey(project: StudioProject) -> list[Task]:
    """List the tasks, and put right what a failure or a label from elsewhere has left."""
    link, tasks = project.link, project.studio.tasks(project.id)
    link.size, (link.closed, link.helped) = len(tasks), demand(project)
    copies: dict[int, list[Task]] = defaultdict(list)
    for task in tasks:
        row = project.row_of(task)
        if row is not None and _is_retired(task, link.valid_from):
            _ask_people(project, task, 0)
        elif row is not None:
            copies[row].append(task)
    for found in copies.values():
        kept, *spare = sorted(found, key=lambda task: not task["annotations"])
        adjust(project, [kept])
        # An import that seemed to fail can land after it has been sent again.
        for task in spare:
            if not task["annotations"]:
                project.studio.delete_task(task["id"])
                link.size -= 1
    link.rows = sorted(copies)
    return tasks


def adjust(project: StudioProject, tasks: list[Task]) -> None:
    """Have each of these tasks offered to as many people as its row needs."""
    link = project.link
    for task in tasks:
        row = project.row_of(task)
        if row is None or _is_retired(task, link.valid_from):
            continue
        if _among(row, link.closed):
            _ask_people(project, task, 0)
        else:
            people = 1 + _among(row, link.doubled) - _among(row, link.helped)
            _ask_people(project, task, people, exactly=_among(row, link.helped))


def pause(store: Store) -> None:
    """Close the queue until the next push. A row that is open in a tab can still be submitted."""
    with opened(store) as project:
        if project.find():
            project.link.paused_at = time.time()
            survey(project)
            queue.save(store, project.link)


def _among(row: int, ordered: list[int]) -> bool:
    place = bisect_left(ordered, row)
    return ordered[place : place + 1] == [row]


def _is_retired(task: Task, valid_from: str) -> bool:
    """Whether all its annotations were made under guidelines whose labels no longer count."""
    times = [moment(note["updated_at"]) for note in task["annotations"]]
    return bool(times) and max(times) < valid_from


def _ask_people(project: StudioProject, task: Task, people: int, exactly: bool = False) -> None:
    """The queue offers a task until it has `overlap` annotations that are not skips.

    That field gives overlap for chosen rows, which the Community edition has no setting for.
    At 0 it closes a task, where deleting it would lose an annotation that someone is just
    submitting. It is otherwise seldom lowered: a copy of the workspace may have raised it.
    """
    notes = task["annotations"]
    counted = sum(not note["was_cancelled"] for note in notes)
    overlap = people and people + sum(map(is_rejected, notes))
    # The server goes on counting a skip as one, although it was answered afterwards.
    if counted < overlap and sum(said.decided for said in read_answers([task])) >= people:
        overlap = 0
    lower = (exactly or not overlap) and not task["is_labeled"]
    if task["overlap"] < overlap or (lower and task["overlap"] > overlap):
        project.studio.update_task(task["id"], overlap=overlap, is_labeled=counted >= overlap)
