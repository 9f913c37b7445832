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
from . import people, queue, tasks
from .annotations import Said, Task, moment, read_answers, verdict_of
from .connection import Activity, annotated, changed_after, drafted
from .failures import RefusedError
from .project import StudioProject, opened

# A change can reach the server's database after another that bears a later time.
_LOOK_BACK = timedelta(minutes=1)

_MOST_NAMED = 5
_NOTHING_SENT = "Nothing has been sent to Label Studio. Run `push()` first."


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
    """Rows that wait for an answer, or for a second opinion."""
    second_opinions: int = 0
    rejected: tuple[str, ...] = ()
    """The ids of rows with an annotation that a reviewer has rejected."""
    drafts: tuple[str, ...] = ()
    """The ids of rows on which someone has chosen an answer and not sent it."""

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
        seconds = f" ({self.second_opinions:,} for a second opinion)" * bool(self.second_opinions)
        left_out = {
            "Annotations with no known verdict do not count until they are edited": self.unreadable,
            "Rejected annotations do not count": self.rejected,
            "Unsent drafts do not count until their authors press Update or Submit": self.drafts,
        }
        return (
            f"Pulled {self.new:,} new label{'s' * (self.new != 1)}{notes}. "
            f"Rows: {self.labels:,} labelled, {self.waiting:,} waiting{seconds}."
            + "".join(f" {what}: {_some(ids)}." for what, ids in left_out.items() if ids)
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def pull(store: Store, *, watching: bool = False) -> Pulled:
    """A watcher, which asks every few seconds, fetches only the tasks that have changed."""
    if not queue.load(store).mark:
        raise InputError(_NOTHING_SENT)
    with opened(store) as project:
        if not project.find():
            if project.link.project is None:
                raise InputError(_NOTHING_SENT)
            queue.save(store, replace(project.link, rows=[], size=0))
            raise ProjectGoneError(
                f"Label Studio at {project.studio.address.url} has no project for this workspace. "
                "The stored labels are kept, and `push()` makes a new project."
            )
        link, activity = project.link, project.studio.activity(project.id)
        listing = _quickest_listing(project, activity, watching)
        drafts = _drafted_rows(project, watching)
        link.annotations, link.latest = activity.annotations, activity.latest
        counts = _store(project, listing)

    def ids(numbers: list[int]) -> tuple[str, ...]:
        return tuple(row.id for row in rows.stream(store, numbers))

    with store.reading():
        seconds = len(queue.second_opinions(store))
        return Pulled(
            new=counts["new"],
            changed=counts["changed"],
            withdrawn=counts["withdrawn"],
            passed=counts["passed"],
            unreadable=ids(link.unreadable),
            labels=sum(labels.tally(store)[:2]),
            waiting=len(batches.waiting(store)) + seconds,
            second_opinions=seconds,
            rejected=ids(link.rejected),
            drafts=ids(drafts),
        )


def _quickest_listing(project: StudioProject, activity: Activity, watching: bool) -> _Listing:
    link, studio = project.link, project.studio
    if activity.tasks != link.size or tasks.demand(project) != (link.closed, link.helped):
        return _survey(project)
    if watching and link.latest:
        if (activity.annotations, activity.latest) == (link.annotations, link.latest):
            return _Listing([], set())
        since = datetime.fromisoformat(link.latest) - _LOOK_BACK
        found = studio.tasks(project.id, changed_after(since))
        covered = {row for row in map(project.row_of, found) if row is not None}
    else:
        found, covered = studio.tasks(project.id, annotated()), set(link.rows)
        if sum(len(task["annotations"]) for task in found) < activity.annotations:
            return _survey(project)
    tasks.adjust(project, [task for task in found if task["annotations"]])
    return _Listing(found, covered)


def _survey(project: StudioProject) -> _Listing:
    return _Listing(tasks.survey(project), set(project.rows.values()), whole=True)


def _drafted_rows(project: StudioProject, watching: bool) -> list[int]:
    """Rows with a choice that its author has not sent, and that would change something.

    A watcher leaves out rows with no annotation: their drafts are of people who are at work.
    """
    found = set()
    with suppress(RefusedError):  # The token's role may not read other people's drafts.
        for task in project.studio.tasks(project.id, drafted()):
            row, sent = project.row_of(task), {n["id"]: verdict_of(n) for n in task["annotations"]}
            if row is None or (watching and not sent):
                continue
            for draft in project.studio.drafts(task["id"]):
                earlier, current = draft.get("annotation"), moment(draft.get("updated_at"))
                unsent = verdict_of(draft) not in (None, sent.get(earlier))
                if unsent and (earlier or not watching) and current >= project.link.valid_from:
                    found.add(row)
    return sorted(found)


def _store(project: StudioProject, listing: _Listing) -> Counter[str]:
    """Store the answers, all or none. Only the whole list of tasks can withdraw one."""
    store, link = project.store, project.link
    standing = {(vote.row, vote.who): vote for vote in labels.on_asked_rows(store)}
    said = _answers(project, listing.tasks, standing)
    link.overwritten = sorted(
        {*link.overwritten, *(row for (row, _), s in said.items() if s.editor)}
    )
    # An annotation shows only the last of the answers that were given in it.
    hidden = {row for row, _ in said}.intersection(link.overwritten)
    ours = {place: vote for place, vote in standing.items() if vote.source == link.source}
    missing = [
        vote
        for place, vote in ours.items()
        if vote.row in listing.rows and vote.row not in hidden and place not in said
    ]
    if missing and not listing.whole:
        return _store(project, _survey(project))
    rejected = [place for place, s in said.items() if s.rejected]
    gone = _deleted(project, listing.tasks, missing) if missing else []
    gone += [ours[place] for place in rejected if place in ours]

    votes = [s.vote(row, who, link.source) for (row, who), s in said.items() if s.answer]
    unreadable = {row for (row, _), s in said.items() if not (s.answer or s.rejected)}
    link.unreadable = sorted(set(link.unreadable) - listing.rows | unreadable)
    link.rejected = sorted(set(link.rejected) - listing.rows | {row for row, _ in rejected})
    # An imported export names people by number. Their answers here take those answers' place.
    renamed = (
        standing.get((row, people.nameless(s.person)))
        for (row, who), s in said.items()
        if (s.answer or s.rejected) and who != people.nameless(s.person)
    )
    withdrawals = [Vote(v.row, "withdrawn", v.who, v.source) for v in (*gone, *renamed) if v]
    if votes or withdrawals or link != queue.load(store):  # An idle watcher takes no write lock.
        with store.writing():
            labels.add(store, votes + withdrawals, reread=True)
            queue.save(store, link)
    return Counter(_kind(vote, standing) for vote in votes) + Counter(withdrawn=len(gone))


def _answers(
    project: StudioProject, listed: list[Task], heard: people.Heard
) -> dict[tuple[int, str], Said]:
    """What each person says on each row. Tasks that this workspace did not ask for are ignored."""
    link = project.link
    answers = [s for s in read_answers(listed) if s.key in project.rows and s.at >= link.valid_from]
    accounts = {account for said in answers for account in (said.person, said.editor)}
    if any(account.isdigit() and account not in link.people for account in accounts):
        with suppress(RefusedError):  # The token's role may not list accounts.
            link.people = project.studio.people() | link.people
    answers = [people.credited(s, project.rows[s.key], link.people, heard) for s in answers]
    return {(project.rows[s.key], people.name(s.person, link.people)): s for s in answers}


def _deleted(project: StudioProject, listed: list[Task], missing: list[Vote]) -> list[Vote]:
    """A vote is withdrawn only if the very task that it was given on is still there."""
    made = {project.row_of(task): moment(task["created_at"]) for task in reversed(listed)}
    return [vote for vote in missing if vote.row in made and made[vote.row] <= vote.at]


def _kind(vote: Vote, standing: people.Heard) -> str:
    before = standing.get((vote.row, vote.who))
    if before and (before.answer, before.final) == (vote.answer, vote.final):
        return "same"
    if before and before.answer in ("match", "mismatch"):
        return "changed"
    return "new" if vote.answer in ("match", "mismatch") else "passed"


def _some(ids: tuple[str, ...]) -> str:
    more = f" and {len(ids) - _MOST_NAMED:,} more" * (len(ids) > _MOST_NAMED)
    return f"row{'s' * (len(ids) > 1)} {', '.join(ids[:_MOST_NAMED])}{more}"
