"""How far the labelling has come, and who is doing it. Nothing here uses the network."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from statistics import median
from typing import Any

from ...db import batches, labels
from ...db.records import Vote
from ...db.store import Store
from .label_studio import queue

_RECENT_ANSWERS = 30
_AT_WORK = timedelta(minutes=15)


@dataclass(frozen=True)
class BatchProgress:
    id: int
    created_at: str
    size: int
    pushed: int
    done: int


@dataclass(frozen=True)
class Person:
    who: str
    labels: int
    passed: int
    """Skips and answers of `unsure`."""
    seconds: float | None
    """The median time of their recent answers."""
    last_at: str


@dataclass(frozen=True)
class TeamProgress:
    batches: tuple[BatchProgress, ...]
    people: tuple[Person, ...]
    """Those who answered on drawn rows, the busiest first."""
    waiting: int
    """Rows that nobody has answered on."""
    unpushed: int
    seconds_left: float | None
    """For the waiting rows, if those who were last at work all keep their pace."""
    stream: str | None
    """The link for labellers, once there is a project."""
    overlap: float
    """The share of rows that the last push gave to two people."""
    second_opinions: int
    """Rows that have one answer, and wait for another person's."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def progress(store: Store) -> TeamProgress:
    with store.reading():
        link, votes, stored = queue.load(store), labels.on_asked_rows(store), batches.read(store)
        waiting, unpushed = set(batches.waiting(store)), len(queue.unpushed(store))
        seconds = len(queue.second_opinions(store))
    answers: dict[str, list[Vote]] = defaultdict(list)
    for vote in votes:
        answers[vote.who].append(vote)
    people = sorted(map(_person, answers.values()), key=lambda person: -person.labels)
    work = len(waiting) + (len(waiting.intersection(link.doubled)) + seconds) * (len(people) > 1)
    return TeamProgress(
        batches=tuple(
            BatchProgress(
                batch.id,
                batch.created_at,
                size=len(batch.asked),
                pushed=len(set(batch.asked).intersection(link.rows)),
                done=len(set(batch.asked) - waiting),
            )
            for batch in stored
            if batch.asked
        ),
        people=tuple(people),
        waiting=len(waiting),
        unpushed=unpushed,
        seconds_left=_seconds_left(work, people),
        stream=link.stream or None,
        overlap=link.overlap,
        second_opinions=seconds,
    )


def _person(votes: list[Vote]) -> Person:
    answers = Counter(vote.answer for vote in votes)
    labelled = answers["match"] + answers["mismatch"]
    times = [vote.seconds for vote in votes if vote.seconds][-_RECENT_ANSWERS:]
    pace = median(times) if times else None
    return Person(votes[0].who, labelled, len(votes) - labelled, pace, max(v.at for v in votes))


def _seconds_left(work: int, people: list[Person]) -> float | None:
    paces = [(datetime.fromisoformat(p.last_at), p.seconds) for p in people if p.seconds]
    if not paces:
        return None
    latest = max(at for at, _ in paces)
    return work / sum(1 / seconds for at, seconds in paces if latest - at <= _AT_WORK)
