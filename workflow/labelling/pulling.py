"""Taking new, edited and deleted annotations from Label Studio into the history of labels."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from ...db import batches, labels, rows
from ...db.records import Vote
from ...db.store import Store
from ...errors import InputError, ServiceError
from . import people, queue
from .annotations import Said, Task, moment, read_answers
from .connection import Activity, RefusedError, connect
from .project import StudioProject, turn

_Heard = dict[tuple[int, str], Vote]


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


def pull(store: Store, *, if_changed: bool = False) -> Pulled:
    """With `if_changed`, as for a watcher, annotations are fetched only after some activity."""
    if not queue.load(store).mark:
        raise InputError("Nothing has been sent to Label Studio. Run `cutline push` first.")
    counts: Counter[str] = Counter()
    with connect() as studio, turn(store):
        project = StudioProject(store, studio)
        if not project.find():
            queue.save(store, replace(project.link, rows=[], size=0))
            raise ProjectGoneError(
                f"Label Studio at {studio.address.url} has no project for this workspace. "
                "The stored labels are kept, and `cutline push` makes a new project."
            )
        link = project.link
        activity = studio.activity(project.id)
        untidy = activity.tasks != link.size or project.answered_elsewhere() != link.closed
        if untidy or not if_changed or str(activity) != link.activity:
            link.activity = str(activity)
            counts = _fetch(project, None if untidy else _export(project, activity))
        queue.save(store, link)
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


def _export(project: StudioProject, activity: Activity) -> list[Task] | None:
    """The annotated tasks, if the quick export works and holds as much as it should."""
    with suppress(RefusedError):  # Only the Community edition has it.
        tasks = project.studio.annotated_tasks(project.id)
        if sum(len(task.get("annotations") or ()) for task in tasks) >= activity.annotations:
            return tasks
    return None


def _fetch(project: StudioProject, exported: list[Task] | None) -> Counter[str]:
    """Store the answers. An export alone never withdraws one: the full list must confirm that."""
    store, link = project.store, project.link
    standing = {(vote.row, vote.who): vote for vote in labels.standing(store)}
    heard = {place: vote for place, vote in standing.items() if vote.source == link.source}

    said, pushed = _answers(project, exported or []), set(link.rows)
    gone: list[Vote] = []
    if exported is None or any(row in pushed for row, _ in heard.keys() - said.keys()):
        tasks = project.survey()
        said = _answers(project, tasks)
        gone = _deleted(project, tasks, [heard[place] for place in heard.keys() - said.keys()])

    votes = [s.vote(row, who, link.source) for (row, who), s in said.items() if s.answer]
    link.unreadable = sorted({row for (row, _), s in said.items() if not s.answer})
    # An imported export names people by number. Their answers here take those answers' place.
    renamed = (
        standing.get((row, people.nameless(s.person)))
        for (row, who), s in said.items()
        if s.answer and who != people.nameless(s.person)
    )
    withdrawals = [Vote(v.row, "withdrawn", v.who, v.source) for v in (*gone, *renamed) if v]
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
