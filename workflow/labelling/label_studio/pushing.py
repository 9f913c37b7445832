"""Sending the waiting rows to Label Studio, each exactly once."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from ....db import batches, rows
from ....db.records import Row
from ....db.store import Store
from ....errors import InputError
from ...common.arguments import number
from ...common.progress import Progress, silent
from . import queue
from .address import OutageError
from .hosting import wake
from .page import task_data
from .project import StudioProject, opened
from .tasks import survey

# Larger imports lock a server on SQLite for long enough to fail the people who are labelling.
_CHUNK_TASKS, _CHUNK_CHARACTERS = 500, 5_000_000
_ARRIVAL_PAUSES = (0, 1, 2, 4)
_UNPUBLISHED = (
    "The project is not published: in the Enterprise edition, annotators see it only once a "
    "manager presses Publish on its dashboard."
)


@dataclass(frozen=True)
class Pushed:
    sent: int
    present: int
    """Waiting rows that had a task already."""
    doubled: int
    """Waiting rows that go to two people."""
    closed: int
    """Tasks that left the stream, because their rows were answered elsewhere."""
    project: int
    created: bool
    stream: str
    second_opinions: int = 0
    """Rows that have one answer, and wait for another person's."""
    published: bool = True

    @property
    def sentence(self) -> str:
        if not self.sent + self.present + self.second_opinions:
            return "No row is waiting for a label. Draw more with `sample()`."
        parts = {
            "there already": self.present,
            "for two people": self.doubled,
            "waiting for a second opinion": self.second_opinions,
            "answered elsewhere and taken out": self.closed,
        }
        notes = ", ".join(f"{count:,} {what}" for what, count in parts.items() if count)
        tasks = f"{self.sent:,} task{'s' * (self.sent != 1)}"
        sent = f"Sent {tasks} to Label Studio{f' ({notes})' if notes else ''}."
        return sent if self.published else f"{sent} {_UNPUBLISHED}"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def push(store: Store, overlap: float = 0.0, progress: Progress = silent) -> Pushed:
    """What to send is decided by what the server holds, so any failure is mended by a repeat."""
    overlap, asked = checked_overlap(overlap), batches.asked(store)
    if not asked:
        raise InputError("No batch has been drawn. Run `sample()` first.")
    wake(store, progress, sending=True)
    progress("Connecting to Label Studio", 0, None)
    with opened(store) as project:
        created = project.prepare()
        link, waiting = project.link, set(batches.waiting(store))
        chosen = every_so_often(asked, overlap).intersection(waiting or asked)
        link.doubled, link.overlap = sorted({*link.doubled, *chosen}), overlap
        link.paused_at = 0.0
        queue.save(store, link)

        was_closed, seconds = set(link.closed), queue.second_opinions(store)
        survey(project)
        missing = waiting.union(seconds).intersection(project.rows.values()).difference(link.rows)
        if missing:
            _send(project, [row for row in asked if row in missing], progress)
        link.latest = ""  # A copy of the workspace may have had these rows labelled long ago.
        queue.save(store, link)
    return Pushed(
        sent=len(missing),
        present=len(waiting - missing),
        doubled=len(waiting.intersection(link.doubled)),
        closed=len(set(link.closed).intersection(link.rows) - was_closed),
        project=project.id,
        created=created,
        stream=link.stream,
        second_opinions=len(seconds),
        published=project.published,
    )


def checked_overlap(share: object) -> float:
    with suppress(InputError):
        if 0 <= (found := number("overlap", share)) <= 1:
            return found
    raise InputError(f"The overlap is a share from 0 to 1, such as 0.2, not {share!r:.60}.")


def every_so_often(asked: list[int], share: float) -> set[int]:
    """Evenly spaced rows. Batches are shuffled, so they are a fair sample, the same every time."""
    return {row for i, row in enumerate(asked) if int((i + 1) * share + 0.5) > int(i * share + 0.5)}


def _send(project: StudioProject, numbers: list[int], progress: Progress) -> None:
    done = 0
    for chunk in _chunks(rows.stream(project.store, numbers)):
        progress("Sending tasks", done, len(numbers))
        done += len(chunk)
        try:
            project.studio.add_tasks(project.id, chunk)
        except OutageError:
            # A gateway may give up on an import that the server goes on to finish.
            if not _arrived(project, numbers[:done]):
                raise
    if not _arrived(project, numbers):
        raise OutageError("Label Studio has not finished importing the tasks. Push again later.")
    progress("Sending tasks", done, done)


def _arrived(project: StudioProject, numbers: list[int]) -> bool:
    for pause in _ARRIVAL_PAUSES:
        time.sleep(pause)
        survey(project)
        if set(numbers) <= set(project.link.rows):
            return True
    return False


def _chunks(found: Iterable[Row]) -> Iterator[list[dict[str, str]]]:
    chunk, characters = [], 0
    for data in map(task_data, found):
        chunk.append(data)
        characters += sum(map(len, data.values()))
        if len(chunk) == _CHUNK_TASKS or characters > _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
