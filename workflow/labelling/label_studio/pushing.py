"""Sending the waiting rows to Label Studio, each exactly once."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from ....db import batches, rows
from ....db.records import Row
from ....db.store import Store
from ....errors import InputError
from ...common.progress import Progress, silent
from .. import guidelines
from . import queue
from .address import OutageError
from .connection import connect
from .project import StudioProject, turn

# Larger imports lock a server on SQLite for long enough to fail the people who are labelling.
_CHUNK_TASKS, _CHUNK_CHARACTERS = 500, 5_000_000
_ARRIVAL_PAUSES = (0, 1, 2, 4)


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

    @property
    def sentence(self) -> str:
        if not self.sent + self.present:
            return "No row is waiting for a label. Draw more with `cutline sample`."
        parts = {
            "there already": self.present,
            "for two people": self.doubled,
            "answered elsewhere and taken out": self.closed,
        }
        notes = ", ".join(f"{number:,} {what}" for what, number in parts.items() if number)
        tasks = f"{self.sent:,} task{'s' * (self.sent != 1)}"
        return f"Sent {tasks} to Label Studio{f' ({notes})' if notes else ''}."

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def push(store: Store, overlap: float = 0.0, progress: Progress = silent) -> Pushed:
    """What to send is decided by what the server holds, so any failure is mended by a repeat."""
    check_overlap(overlap)
    if not batches.asked(store):
        raise InputError("No batch has been drawn. Run `cutline sample` first.")
    progress("Connecting to Label Studio", 0, None)
    with connect() as studio, turn(store):
        project = StudioProject(store, studio)
        created = project.prepare()
        link, waiting = project.link, set(batches.waiting(store))
        chosen = waiting & every_so_often(batches.asked(store), overlap)
        link.doubled, link.overlap = sorted({*link.doubled, *chosen}), overlap
        queue.save(store, link)

        was_closed = set(link.closed)
        project.survey()
        missing = waiting.intersection(project.rows.values()).difference(link.rows)
        if missing:
            _send(project, [row for row in batches.asked(store) if row in missing], progress)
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
    )


def check_overlap(share: float) -> None:
    if not 0 <= share <= 1:
        raise InputError(f"The overlap is a share from 0 to 1, such as 0.2, not {share:g}.")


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
        project.survey()
        if set(numbers) <= set(project.link.rows):
            return True
    return False


def _chunks(found: Iterable[Row]) -> Iterator[list[dict[str, str]]]:
    chunk, characters = [], 0
    for data in map(guidelines.task_data, found):
        chunk.append(data)
        characters += sum(map(len, data.values()))
        if len(chunk) == _CHUNK_TASKS or characters > _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
