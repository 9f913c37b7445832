"""A workspace's project in Label Studio: finding it, and giving it the current page."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from hashlib import sha256

from filelock import FileLock, Timeout

from ....db import batches, rows
from ....db.store import Store
from ....errors import ServiceError
from .. import guidelines
from . import installation, queue, servers
from .address import OutageError
from .annotations import Task, key_of
from .connection import Connection, Project, connect
from .failures import RefusedError
from .page import Page, asks_for_verdict

_TURN_SECONDS = 600


@contextmanager
def turn(store: Store) -> Iterator[None]:
    """Let one command at a time work on the project, also from a copy of the workspace."""
    name = sha256(queue.mark(store).encode()).hexdigest()[:32]
    lock_file = installation.folder().parent / "locks" / name
    try:
        with FileLock(lock_file, _TURN_SECONDS, is_singleton=True):
            yield
    except Timeout:
        raise OutageError("Another push or pull is taking long. Try again after it.") from None


@contextmanager
def opened(store: Store) -> Iterator["StudioProject"]:
    """The workspace's project for one turn, on its own server or the user's."""
    with connect(servers.of(store)) as studio, turn(store):
        yield StudioProject(store, studio)


class StudioProject:
    """The project during one `turn`. `link` follows what is learnt, and the caller saves it."""

    def __init__(self, store: Store, studio: Connection) -> None:
        self.store, self.studio = store, studio
        self.link = queue.load(store)
        self.published = True
        """In the Enterprise edition, annotators see only published projects."""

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
        """Have a project that shows the current page, and say whether it had to be made."""
        found = self.find()
        page = Page(*guidelines.read(self.store), has_plugin=self.studio.has_plugin)
        project = found or self._create(page)
        self.published = project.published
        if not (self.published or self.link.page):  # Whoever unpublishes it later means to.
            self._publish()
        if found:
            self._update_page(found, page)
        self.link.wording, self.link.page = [page.question, page.guidelines], page.fingerprint
        return not found

    def _create(self, page: Page) -> Project:
        project = self.studio.create_project(
            title=f"Cutline: {self.store.path.parent.name}/{self.store.path.stem}"[:50],
            description=f"Made by Cutline, which finds it by this mark: {self.link.mark}",
            label_config=page.config,
            expert_instruction=page.instructions,
        )
        self._adopt(project)
        return project

    def _publish(self) -> None:
        with suppress(RefusedError):  # The token's role may not allow it.
            self.studio.update_project(self.id, is_published=True)
            self.published = all(project.published for project in self.studio.projects(self.id))

    def _update_page(self, project: Project, page: Page) -> None:
        """Send a page that has changed, or mend one that gives no verdicts. Other edits stay."""
        usable = asks_for_verdict(project.config)
        if usable and self.link.page == page.fingerprint:
            return
        try:
            self.studio.update_project(
                self.id, label_config=page.config, expert_instruction=page.instructions
            )
        except RefusedError as error:
            if error.status != 400:
                raise
            if not (usable and self.link.wording == [page.question, page.guidelines]):
                raise ServiceError(
                    f"The labelling page of project {self.id} was edited and then used, so Cutline "
                    "cannot replace it. Delete the annotations made with the edited page, or run "
                    "`pull()` and delete the project; then push again."
                ) from None

    def _adopt(self, project: Project) -> None:
        link = self.link
        if (project.id, project.created) != (link.project, link.created):
            kept = {name: getattr(link, name) for name in ("doubled", "overlap", "valid_from")}
            self.link = queue.Link(link.mark, project.id, project.created, **kept)
        # On a stock server only the table's "Label All Tasks" button keeps people off each
        # other's rows. A link straight into the queue ignores locks, and obeys table filters.
        table = f"{self.studio.address.public_url}/projects/{project.id}/data"
        self.link.stream = f"{table}?labeling=1" if self.studio.has_plugin else table


def stream_link(store: Store) -> str:
    """Where people label this workspace's rows. The project is made if there is none."""
    with opened(store) as project:
        project.prepare()
        queue.save(store, project.link)
    return project.link.stream


def directions(stream: str) -> str:
    """A sentence that tells a labeller where to go."""
    button = "" if stream.endswith("labeling=1") else ' with the button "Label All Tasks"'
    return f"Label{button} at {stream}"
