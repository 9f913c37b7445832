"""Taking new, edited and deleted annotations from Label Studio into the history of labels."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ....db import batches, labels, rows
from ....db.records import Vote
from ....db.store import Store
from ....errors import InputError, ServiceError
from . import people, queue
from .annotations import Said, Task, moment, read_answers
from .connection import Activity, RefusedError, annotated, changed_after, connect
from .project import StudioProject, turn

# A change can reach the server's database after another that bears a later time.
_LOOK_BACK = timedelta(minutes=1)

_Heard = dict[tuple[int, str], Vote]


class _Listing(NamedTuple):
    tasks: list[Task]
    rows: set[int]
    """The rows whose annotations should all be among `tasks`."""
    whole: bool = False
    """Whether it is every task of the project, counted against the server's total."""


class ProjectGoneError(ServiceError):
    """The server has no project for this workspace."""


@dataclass(frozen=True)
class Pulled:
    new: int
    changed: int
    withdrawn: int
    passed: int
    """New skips and answers of `unsure`, which are recorded but are no labels."""
    unreadable: tuple[str, ...]
    """The ids of rows with an annotation that holds no known verdict."""
    labels: int
    """Labelled rows in the workspace, whatever their origin."""
    waiting: int

    @property
    def news(self) -> int:
        return self.new + self.changed + self.withdrawn + self.passed

    @property
    def sentence(self) -> str:
        parts = {
            "changed": self.changed,
            "deleted": self.withdrawn,
            "unsure or skipped": self.passed,
        }
        notes = "".join(f", {number:,} {what}" for what, number in parts.items() if number)
        text = (
            f"Pulled {self.new:,} new label{'s' * (self.new != 1)}{notes}. "
            f"Rows: {self.labels:,} labelled, {self.waiting:,} waiting."
        )
        if self.unreadable:
            ids = ", ".join(self.unreadable[:5]) + ", …" * (len(self.unreadable) > 5)
            text += f" Annotations with no known verdict were left out; edit those on rows {ids}."
        return text

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def pull(store: Store, *, watching: bool = False) -> Pulled:
    """A watcher, which asks every few seconds, fetches only the tasks that have changed."""
    if not queue.load(store).mark:
        raise InputError("Nothing has been sent to Label Studio. Run `cutline push` first.")
    with connect() as studio, turn(store):
        project = StudioProject(store, studio)
        if not project.find():
            queue.save(store, replace(project.link, rows=[], size=0))
            raise ProjectGoneError(
                f"Label Studio at {studio.address.url} has no project for this workspace. "
                "The stored labels are kept, and `cutline push` makes a new project."
            )
        link, activity = project.link, studio.activity(project.id)
        listing = _quickest_listing(project, activity, watching)
        link.annotations, link.latest = activity.annotations, activity.latest
        counts = _store(project, listing)
    with store.reading():
        return Pulled(
            new=counts["new"],
            changed=counts["changed"],
            withdrawn=counts["withdrawn"],
            passed=counts["passed"],
            unreadable=tuple(row.id for row in rows.stream(store, link.unreadable)),
            labels=sum(labels.tally(store)[:2]),
            waiting=len(batches.waiting(store)),
        )


def _quickest_listing(project: StudioProject, activity: Activity, watching: bool) -> _Listing:
    link, studio = project.link, project.studio
    if activity.tasks != link.size or project.answered_elsewhere() != link.closed:
        return _survey(project)
    if watching and link.latest:
        if (activity.annotations, activity.latest) == (link.annotations, link.latest):
            return _Listing([], set())
        since = datetime.fromisoformat(link.latest) - _LOOK_BACK
        tasks = studio.tasks(project.id, changed_after(since))
        return _Listing(tasks, {row for row in map(project.row_of, tasks) if row is not None})
    tasks = studio.tasks(project.id, annotated())
    if sum(len(task["annotations"]) for task in tasks) < activity.annotations:
        return _survey(project)
    return _Listing(tasks, set(link.rows))


def _survey(project: StudioProject) -> _Listing:
    return _Listing(project.survey(), set(project.rows.values()), whole=True)


def _store(project: StudioProject, listing: _Listing) -> Counter[str]:
    """Store the answers, all or none. Only the whole list of tasks can withdraw one."""
    store, link = project.store, project.link
    standing = {(vote.row, vote.who): vote for vote in labels.on_asked_rows(store)}
    said = _answers(project, listing.tasks)
    missing = [
        vote
        for place, vote in standing.items()
        if vote.source == link.source and vote.row in listing.rows and place not in said
    ]
    if missing and not listing.whole:
        return _store(project, _survey(project))
    gone = _deleted(project, listing.tasks, missing) if missing else []

    votes = [s.vote(row, who, link.source) for (row, who), s in said.items() if s.answer]
    unreadable = {row for (row, _), s in said.items() if not s.answer}
    link.unreadable = sorted(set(link.unreadable) - listing.rows | unreadable)
    # An imported export names people by number. Their answers here take those answers' place.
    renamed = (
        standing.get((row, people.nameless(s.person)))
        for (row, who), s in said.items()
        if s.answer and who != people.nameless(s.person)
    )
    withdrawals = [Vote(v.row, "withdrawn", v.who, v.source) for v in (*gone, *renamed) if v]
    if votes or withdrawals or link != queue.load(store):  # An idle watcher takes no write lock.
        with store.writing():
            labels.add(store, votes + withdrawals, reread=True)
            queue.save(store, link)
    return Counter(_kind(vote, standing) for vote in votes) + Counter(withdrawn=len(gone))


def _answers(project: StudioProject, tasks: list[Task]) -> dict[tuple[int, str], Said]:
    """What each person says on each row. Tasks that this workspace did not ask for are ignored."""
    link = project.link
    answers = [said for said in read_answers(tasks) if said.key in project.rows]
    if any(said.person.isdigit() and said.person not in link.people for said in answers):
        with suppress(RefusedError):  # The token's role may not list accounts.
            link.people = project.studio.people() | link.people
    return {(project.rows[s.key], people.name(s.person, link.people)): s for s in answers}


def _deleted(project: StudioProject, tasks: list[Task], missing: list[Vote]) -> list[Vote]:
    """A vote is withdrawn only if the very task that it was given on is still there."""
    made = {project.row_of(task): moment(task["created_at"]) for task in reversed(tasks)}
    return [vote for vote in missing if vote.row in made and made[vote.row] <= vote.at]


def _kind(vote: Vote, standing: _Heard) -> str:
    before = standing.get((vote.row, vote.who))
    if before and before.answer == vote.answer:
        return "same"
    if before and before.answer in ("match", "mismatch"):
        return "changed"
    return "new" if vote.answer in ("match", "mismatch") else "passed"
