"""A workspace's project in Label Studio: finding it, and keeping its tasks in order."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from hashlib import sha256

from filelock import FileLock, Timeout

from ....db import batches, labels, rows
from ....db.store import Store
from ....errors import ServiceError
from .. import guidelines
from . import installation, queue
from .address import OutageError
from .annotations import Task, key_of
from .connection import Connection, Project, RefusedError, connect

_TURN_SECONDS = 600


@contextmanager
def turn(store: Store) -> Iterator[None]:
    """Let one command at a time work on the project, also from a copy of the workspace."""
    if not queue.load(store).mark:
        with store.writing():
            link = queue.load(store)
            queue.save(store, replace(link, mark=link.mark or uuid.uuid4().hex))
    name = sha256(queue.load(store).mark.encode()).hexdigest()[:32]
    lock_file = installation.folder().parent / "locks" / name
    try:
        with FileLock(lock_file, _TURN_SECONDS, is_singleton=True):
            yield
    except Timeout:
        raise OutageError("Another push or pull is taking long. Try again after it.") from None


class StudioProject:
    """The project during one `turn`. `link` follows what is learnt, and the caller saves it."""

    def __init__(self, store: Store, studio: Connection) -> None:
        self.store, self.studio = store, studio
        self.link = queue.load(store)

    @property
    def id(self) -> int:
        assert self.link.project is not None
        return self.link.project

    @cached_property
    def rows(self) -> dict[str, int]:
        """Row numbers by key. Task ids are of no use for this, since the server reuses them."""
        asked = rows.stream(self.store, batches.asked(self.store)[::-1])
        return {row.key: row.number for row in asked}

    def row_of(self, task: Task) -> int | None:
        return self.rows.get(key_of(task) or "")

    def find(self) -> Project | None:
        link = self.link
        known = self.studio.projects(link.project) if link.project else []
        found = [p for p in known if (p.id, p.created) == (link.project, link.created)]
        found = found or [p for p in self.studio.projects() if link.mark in p.description]
        if not found:
            return None
        self._adopt(found[0])
        return found[0]

    def prepare(self) -> bool:
        """Have a project that asks the current question, and say whether it had to be made."""
        if found := self.find():
            self._reword(found)
        else:
            self._create()
        return not found

    def _create(self) -> None:
        words = guidelines.read(self.store)
        project = self.studio.create_project(
            title=f"Cutline: {self.store.path.parent.name}/{self.store.path.stem}"[:50],
            description=f"Made by Cutline, which finds it by this mark: {self.link.mark}",
            label_config=words.config,
            expert_instruction=words.instructions,
        )
        self._adopt(project)
        self.link.wording = list(words)

    def _reword(self, project: Project) -> None:
        """Send new wording, or mend a page that gives no verdicts. Other edits to it stay."""
        words = guidelines.read(self.store)
        if self.link.wording == list(words) and guidelines.asks_for_verdict(project.config):
            return
        try:
            self.studio.update_project(
                self.id, label_config=words.config, expert_instruction=words.instructions
            )
        except RefusedError as error:
            if error.status != 400:
                raise
            raise ServiceError(
                f"The labelling page of project {self.id} was edited and then used, so Cutline "
                "cannot replace it. Delete the annotations made with the edited page, or run "
                "`cutline pull` and delete the project; then push again."
            ) from None
        self.link.wording = list(words)

    def answered_elsewhere(self) -> list[int]:
        """Rows that need no labeller here: answered in the app, by a file or through a twin."""
        with self.store.reading():
            waiting, votes = batches.waiting(self.store), labels.on_asked_rows(self.store)
        elsewhere = {v.row for v in votes if v.answer != "skipped" and v.source != self.link.source}
        wanted = {*waiting, *(vote.row for vote in votes)} - elsewhere
        return sorted(set(self.rows.values()) - wanted)

    def survey(self) -> list[Task]:
        """List the tasks, and put right what a failure or a label from elsewhere has left."""
        link, tasks = self.link, self.studio.tasks(self.id)
        link.size, link.closed = len(tasks), self.answered_elsewhere()
        copies: dict[int, list[Task]] = defaultdict(list)
        for task in tasks:
            if (row := self.row_of(task)) is not None:
                copies[row].append(task)
        wanted = dict.fromkeys(link.doubled, 2) | dict.fromkeys(link.closed, 0)
        for row, found in copies.items():
            kept, *spare = sorted(found, key=lambda task: not task["annotations"])
            self._ask_people(kept, wanted.get(row, 1))
            # An import that seemed to fail can land after it has been sent again.
            for task in spare:
                if not task["annotations"]:
                    self.studio.delete_task(task["id"])
                    link.size -= 1
        link.rows = sorted(copies)
        return tasks

    def _ask_people(self, task: Task, people: int) -> None:
        """The stream offers a task until `overlap` people have labelled it.

        That field of a task gives overlap for chosen rows, which the Community edition has no
        setting for. At 0 it retires a task, where deleting it would lose an annotation that
        someone is just submitting.
        """
        if task["overlap"] < people or not (people or task["is_labeled"]):
            done = sum(not note["was_cancelled"] for note in task["annotations"])
            self.studio.update_task(task["id"], overlap=people, is_labeled=done >= people)

    def _adopt(self, project: Project) -> None:
        link = self.link
        if (project.id, project.created) != (link.project, link.created):
            self.link = queue.Link(
                link.mark, project.id, project.created, doubled=link.doubled, overlap=link.overlap
            )
        self.link.stream = f"{self.studio.address.public_url}/projects/{project.id}/data?labeling=1"


def stream_link(store: Store) -> str:
    """Where people label this workspace's rows. The project is made if there is none."""
    with connect() as studio, turn(store):
        project = StudioProject(store, studio)
        project.prepare()
        queue.save(store, project.link)
    return project.link.stream
