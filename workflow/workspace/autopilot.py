"""Keeping labellers supplied with rows until more labels are no longer worth asking for."""

import time
from dataclasses import replace
from datetime import datetime
from statistics import median
from typing import Any

from ...db import batches, labels
from ...db.records import Vote
from ...db.store import Store
from ..common.arguments import whole_number
from ..labelling import guidelines
from ..labelling.autopilot import ENDINGS, Outcome, Step
from ..labelling.label_studio import hosting, queue, servers, tasks
from ..labelling.label_studio.address import OutageError, locate
from ..labelling.label_studio.project import turn
from ..labelling.label_studio.pulling import ProjectGoneError, Pulled, pull
from ..labelling.label_studio.pushing import checked_overlap, push
from .calibrating import Calibrating

# A batch drawn later rests on more labels, so the queue runs as low as is safe.
_RESERVE, _RESERVE_EACH = 8, 3

# How long a row that is open in someone's tab is waited for: a few times the slowest pace.
_PACES, _LEAST_SECONDS, _MOST_SECONDS = 4, 10.0, 120.0
_COLLEAGUE_SECONDS = 900.0


def step(workspace: Calibrating, budget: int | None, overlap: float | None, size: int) -> Step:
    """One step of `Workspace.autopilot_step`. All that it remembers is in the workspace."""
    store, link = workspace.store, queue.load(workspace.store)
    overlap = checked_overlap(link.overlap if overlap is None else overlap)
    size = whole_number("size", size, 1)
    try:
        if budget is not None:
            budget = whole_number("budget", budget, 1)
            if not servers.of(store):
                hosting.wake(store, sending=True)
            locate(servers.of(store))  # Draw nothing while there is nowhere to send it.
            with turn(store):
                return _steer(workspace, budget, overlap, size)
        if link.project is None:
            return Step("labelling", "Nothing has been sent to Label Studio.")
        pulled = pull(store, watching=True)
        return Step("labelling", pulled.sentence, pulled)
    except OutageError as error:
        return Step("offline", str(error))


def _steer(workspace: Calibrating, budget: int, overlap: float, size: int) -> Step:
    store = workspace.store
    try:
        pulled = pull(store, watching=True) if queue.load(store).project else None
    except ProjectGoneError:
        pulled = None
    link = queue.load(store)
    # Nobody may be coming to a row whose annotation was unreadable or rejected.
    queued = len(set(batches.waiting(store)) - {*link.unreadable, *link.rejected})
    low = queued <= max(_RESERVE, _RESERVE_EACH * len(_team(store)))

    # Looking once a batch, not after every label, gives a lucky run fewer chances to end it.
    look = low or link.paused_at
    result = workspace.calibrate().to_dict() if look else workspace.stored_result()
    if result and result["settled"]:
        return _end(store, "settled", result, pulled)
    left = budget - len(batches.asked(store))
    can_draw = low and left > 0 and workspace.pool().askable.any()
    drawn = len(workspace.sample(min(size, left))) if can_draw else 0
    if not queued + drawn and (link.paused_at or not _expects_second_opinions(store)):
        return _end(store, "exhausted" if left > 0 else "spent", result, pulled)

    behind = queue.unpushed(store) or link.wording != list(guidelines.read(store))
    pushed = push(store, overlap) if behind else None
    sentence = " ".join(done.sentence for done in (pulled, pushed) if done)
    return Step("labelling", sentence, pulled, pushed, drawn)


def _end(
    store: Store, outcome: Outcome, result: dict[str, Any] | None, pulled: Pulled | None
) -> Step:
    """Close the queue, and finish once the rows that were open in people's tabs have come in."""
    link, systems = queue.load(store), result and result.get("systems")
    sentence = ENDINGS[outcome]
    if result and systems and result["objective"].partition(":")[0] in ("rates", "compare"):
        sentence = f"{sentence} " * (outcome != "settled") + systems["sentence"]
    ending = Step(outcome, sentence, pulled)
    waiting = {*batches.waiting(store), *queue.second_opinions(store)}
    if not waiting.intersection(link.rows).difference(link.unreadable):
        return ending
    if not link.paused_at:
        tasks.pause(store)
    elif time.time() - link.paused_at >= _patience(_team(store)):
        return ending
    closing = "The queue is closed. Waiting for the rows that people have open."
    return replace(ending, outcome="closing", sentence=closing)


def _expects_second_opinions(store: Store) -> bool:
    """Whether second opinions are wanted, and people were at work lately enough to give them."""
    wanted, team = set(queue.second_opinions(store)), _team(store)
    if not (wanted and team):
        return False
    someone_can = any(wanted - {vote.row for vote in votes} for votes in team)
    last = max(datetime.fromisoformat(vote.at) for votes in team for vote in votes)
    return time.time() - last.timestamp() < (_COLLEAGUE_SECONDS if someone_can else _patience(team))


def _team(store: Store) -> list[list[Vote]]:
    """The answers of each person who labels in the project."""
    source, answers = queue.load(store).source, dict[str, list[Vote]]()
    for vote in labels.on_asked_rows(store):
        if vote.source == source:
            answers.setdefault(vote.who, []).append(vote)
    return list(answers.values())


def _patience(team: list[list[Vote]]) -> float:
    slowest = max((median(vote.seconds or 0 for vote in votes) for votes in team), default=0)
    return min(max(_PACES * slowest, _LEAST_SECONDS), _MOST_SECONDS)
