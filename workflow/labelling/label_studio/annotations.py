"""Reading people's answers out of tasks, as Label Studio exports them in JSON."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from ....db.records import Answer, Vote

KEY = "cutline_key"
CHOICES: tuple[Answer, ...] = ("match", "mismatch", "unsure")

Task = Mapping[str, Any]

# A new annotation's two times are taken one after the other, so they differ slightly.
_SAME_SAVE = timedelta(milliseconds=20)


class Said(NamedTuple):
    """One person's standing answer on the texts that `key` stands for."""

    key: str
    person: str
    """An email address where the export has one, and otherwise the account's number."""
    answer: Answer | None
    """None where their annotation was rejected, or holds no verdict that Cutline knows."""
    at: str
    seconds: float | None = None
    comment: str = ""
    final: bool = False
    """Marked as ground truth, or corrected by a reviewer."""
    rejected: bool = False
    reviewed: bool = False
    editor: str = ""
    """Whoever saved the annotation last, if that was not its author."""

    @property
    def decided(self) -> bool:
        return self.answer in CHOICES

    def vote(self, row: int, who: str, source: str) -> Vote:
        assert self.answer is not None
        return Vote(row, self.answer, who, source, self.at, self.seconds, self.comment, self.final)


def key_of(task: Task) -> str | None:
    """None for a task that Cutline did not make."""
    data = task.get("data")
    key = data.get(KEY) if isinstance(data, dict) else None
    return key if isinstance(key, str) else None


def read_answers(tasks: Iterable[Task]) -> list[Said]:
    """One answer for each key and person, oldest first.

    The server lets a person annotate a task many times. Their latest verdict stands, and
    outranks any skip, rejected or unreadable annotation of theirs. Drafts are no answers.
    """
    found = [
        _read(key, annotation)
        for task in tasks
        if (key := key_of(task))
        for annotation in _records(task.get("annotations"))
    ]
    found.sort(key=lambda said: (said.final, said.decided, said.at))
    standing = {(said.key, said.person): said for said in found}
    return sorted(standing.values(), key=lambda said: said.at)


def moment(text: object) -> str:
    """A time from the server in a form that sorts as text, or blank if it is not a time."""
    try:
        return datetime.fromisoformat(str(text)).astimezone(UTC).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        return ""


def is_rejected(annotation: Mapping[str, Any]) -> bool:
    return annotation.get("last_action") == "rejected"


def verdict_of(annotation: Mapping[str, Any]) -> Answer | None:
    """The choice that an annotation or a draft holds, if Cutline knows it."""
    chosen = _values(annotation, "verdict", "choices")
    return next((choice for choice in CHOICES if chosen == [choice]), None)


def _read(key: str, annotation: Mapping[str, Any]) -> Said:
    created, updated = (moment(annotation.get(name)) for name in ("created_at", "updated_at"))
    edited = bool(created and updated) and (
        datetime.fromisoformat(updated) - datetime.fromisoformat(created) > _SAME_SAVE
    )
    answer, rejected = verdict_of(annotation), is_rejected(annotation)
    # A skip keeps any choice made before it. One that is answered later stays marked as a skip.
    if annotation.get("was_cancelled") and not (edited and answer):
        answer = "skipped"
    author, editor = annotation.get("completed_by"), annotation.get("updated_by")
    by_another = edited and editor and _account(editor, "id") != _account(author, "id")
    action, truth = annotation.get("last_action"), annotation.get("ground_truth") is True
    rules = (truth or action == "fixed_and_accepted") and answer in ("match", "mismatch")
    seconds = annotation.get("lead_time")
    return Said(
        key,
        _account(author, "email"),
        None if rejected else answer,
        updated or created,
        float(seconds) if isinstance(seconds, int | float) else None,
        "\n".join(map(str, _values(annotation, "comment", "text"))),
        final=rules and not rejected,
        rejected=rejected,
        reviewed=truth or action == "accepted",
        editor=_account(editor, "email") if by_another and not rejected else "",
    )


def _account(person: object, field: str) -> str:
    """Some exports give an account as an object, and others as its number."""
    if isinstance(person, dict):
        person = person.get(field) or person.get("id")
    return str(person or 0)


def _values(annotation: Mapping[str, Any], tag: str, field: str) -> list[Any]:
    values: list[Any] = []
    for entry in _records(annotation.get("result")):
        if entry.get("from_name") == tag and isinstance(entry.get("value"), dict):
            value = entry["value"].get(field, [])
            values += value if isinstance(value, list) else [value]
    return values


def _records(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
