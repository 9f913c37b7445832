"""Reading people's answers out of tasks, as Label Studio exports them in JSON."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ....db.records import Answer, Vote

KEY = "cutline_key"
CHOICES: tuple[Answer, ...] = ("match", "mismatch", "unsure")

Task = Mapping[str, Any]


class Said(NamedTuple):
    """One person's standing answer on the texts that `key` stands for."""

    key: str
    person: str
    """An email address where the export has one, and otherwise the account's number."""
    answer: Answer | None
    """None where their annotation holds no verdict that Cutline knows."""
    at: str
    seconds: float | None = None
    comment: str = ""

    def vote(self, row: int, who: str, source: str) -> Vote:
        assert self.answer is not None
        return Vote(row, self.answer, who, source, self.at, self.seconds, self.comment)


def key_of(task: Task) -> str | None:
    """None for a task that Cutline did not make."""
    data = task.get("data")
    key = data.get(KEY) if isinstance(data, dict) else None
    return key if isinstance(key, str) else None


def read_answers(tasks: Iterable[Task]) -> list[Said]:
    """One answer for each key and person, oldest first.

    The server lets a person annotate a task many times. Their latest verdict stands, and
    outranks any skip or unreadable annotation of theirs. Drafts are no answers.
    """
    found = [
        _read(key, annotation)
        for task in tasks
        if (key := key_of(task))
        for annotation in _records(task.get("annotations"))
    ]
    found.sort(key=lambda said: (said.answer in CHOICES, said.at))
    standing = {(said.key, said.person): said for said in found}
    return sorted(standing.values(), key=lambda said: said.at)


def moment(text: object) -> str:
    """A time from the server in a form that sorts as text, or blank if it is not a time."""
    try:
        return datetime.fromisoformat(str(text)).astimezone(UTC).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        return ""


def _read(key: str, annotation: Mapping[str, Any]) -> Said:
    person, seconds = annotation.get("completed_by"), annotation.get("lead_time")
    if isinstance(person, dict):
        person = person.get("email") or person.get("id")
    answer: Answer | None = "skipped"
    if not annotation.get("was_cancelled"):
        chosen = _values(annotation, "verdict", "choices")
        answer = next((choice for choice in CHOICES if chosen == [choice]), None)
    return Said(
        key,
        str(person or 0),
        answer,
        moment(annotation.get("updated_at") or annotation.get("created_at")),
        float(seconds) if isinstance(seconds, int | float) else None,
        "\n".join(map(str, _values(annotation, "comment", "text"))),
    )


def _values(annotation: Mapping[str, Any], tag: str, field: str) -> list[Any]:
    values: list[Any] = []
    for entry in _records(annotation.get("result")):
        if entry.get("from_name") == tag and isinstance(entry.get("value"), dict):
            value = entry["value"].get(field, [])
            values += value if isinstance(value, list) else [value]
    return values


def _records(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
