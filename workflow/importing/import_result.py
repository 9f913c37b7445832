"""What an import did, as figures and as sentences."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from .columns import ROLES, Columns
from .ready_scores import Rescored

MADE_IDS = "(made from the texts)"


@dataclass(frozen=True)
class ImportedFile:
    name: str
    format: str
    encoding: str | None
    columns: Columns
    run: str | None
    rows: int
    new: int
    labels: int
    blank_responses: int
    read_as_lists: int
    no_reference: int
    """Rows that were left out, and are not among `rows`."""
    first_without_reference: str | None
    missing_scores: dict[str, int]
    replaced_scores: dict[str, int]
    errors: int
    """Rows that were left out because the system gave an error instead of a response."""
    remarks: list[str]

    def summary(self) -> Iterator[str]:
        labels = f", {self.labels:,} labelled" if self.columns.label else ""
        yield f"{self.name} ({self.format}): {_count(self.rows, 'row')}, {self.new:,} new{labels}."
        taken = {role: getattr(self.columns, role) for role in (*ROLES, "label")}
        taken["id"] = taken["id"] or MADE_IDS
        taken["run"] = self.run
        taken |= {f"score {model}": name for model, name in self.columns.scores.items()}
        taken |= {f"distance {model}": name for model, name in self.columns.distances.items()}
        width = max(map(len, taken))
        yield from (f"  {role:{width}}  {name}" for role, name in taken.items() if name)

    def notes(self) -> Iterator[str]:
        if self.encoding and not self.encoding.startswith("utf"):
            yield f"read as {self.encoding}, by a guess; if any letters look wrong, use UTF-8."
        if self.read_as_lists:
            cells = _count(self.read_as_lists, "cell")
            yield f"""took {cells} of the form ["a", "b"] to list several references."""
        if self.no_reference:
            left_out = _count(self.no_reference, "row")
            yield f"left out {left_out} with no reference, first at {self.first_without_reference}."
        yield from self.remarks
        if self.blank_responses:
            yield f"kept {_count(self.blank_responses, 'blank response')}."
        for model, missing in self.missing_scores.items():
            if missing:
                yield f"the {model} score is missing or not finite in {_count(missing, 'row')}."
            if replaced := self.replaced_scores[model]:
                yield f"replaced {_count(replaced, f'earlier {model} score')}."


@dataclass(frozen=True)
class Imported:
    files: list[ImportedFile]
    workspace_rows: int
    sampled_from: int | None
    """How many rows the files hold, where `max_rows` kept fewer."""
    steering: int
    """Labels that do not count toward figures."""
    rescored: list[Rescored]
    run_notes: list[str]

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    @property
    def new(self) -> int:
        return sum(file.new for file in self.files)

    @property
    def labels(self) -> int:
        return sum(file.labels for file in self.files)

    @property
    def missing_scores(self) -> dict[str, int]:
        total: Counter[str] = Counter()
        for file in self.files:
            total.update(file.missing_scores)
        return dict(total)

    @property
    def notes(self) -> list[str]:
        notes = [f"{file.name}: {note}" for file in self.files for note in file.notes()]
        if self.sampled_from:
            notes.append(f"Kept a uniform sample of {self.rows:,} of {self.sampled_from:,} rows.")
        for each in self.rescored:
            if each.dropped:
                notes.append(
                    f"The {each.model} scores have changed, so the earlier ones of "
                    f"{_count(each.dropped, 'other row')} were dropped, to keep to one scale."
                )
            if each.unpinned:
                notes.append(f"The pin on {each.model} went with the scores that it was set on.")
        return notes + self.run_notes + _standing(self.labels, self.steering)

    def summary(self) -> list[str]:
        return [*(line for file in self.files for line in file.summary()), *self.notes]

    def to_dict(self) -> dict[str, Any]:
        derived = ("rows", "new", "labels", "missing_scores", "notes")
        return {**{name: getattr(self, name) for name in derived}, **asdict(self)}


@dataclass(frozen=True)
class LabelsImported:
    name: str
    format: str
    columns: dict[str, str]
    labels: int
    """Rows that the file calls a match or a mismatch."""
    changed: int
    """Answers that the workspace had not heard."""
    undecided: int
    """Answers that are unsure or skips."""
    unknown: int
    """Annotations on tasks that are no row of this workspace."""
    unreadable: int
    random: bool
    steering: int
    corrected: int
    """Rows whose earlier label the file overruled."""
    outdated: int
    """Rows that were relabelled after the file was exported or last read, and stay so."""
    retired: int
    """Answers that were given under guidelines whose labels no longer count."""
    remarks: list[str]

    @property
    def notes(self) -> list[str]:
        notes = {
            f"Not counting {_count(self.retired, 'answer')} from retired guidelines.": self.retired,
            f"Corrected {_count(self.corrected, 'earlier label')}.": self.corrected,
            f"Kept {_count(self.outdated, 'label')} changed since this file.": self.outdated,
            f"Recorded {_count(self.undecided, 'answer')} as unsure or skipped.": self.undecided,
            f"Left out {_count(self.unknown, 'answer')} on rows that are not here.": self.unknown,
            f"Left out {_count(self.unreadable, 'annotation')} with no verdict.": self.unreadable,
            "The rows count as a uniform sample of the workspace.": self.random,
        }
        told = [note for note, applies in notes.items() if applies]
        standing = [] if self.retired else _standing(self.labels, self.steering)
        return [f"{self.name}: {note}" for note in self.remarks] + told + standing

    def summary(self) -> list[str]:
        found = f"labels for {_count(self.labels, 'row')}, {_count(self.changed, 'new answer')}"
        taken = (f"  {role:9}  {name}" for role, name in self.columns.items())
        return [f"{self.name} ({self.format}): {found}.", *taken, *self.notes]

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "notes": self.notes}


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _standing(labels: int, steering: int) -> list[str]:
    if not steering:
        return ["The labels count toward figures."] if labels else []
    return [
        f"{_count(steering, 'label')} will only steer the next batch and not count toward figures, "
        "since their rows were not drawn by Cutline and are not a whole file. If they are a "
        "uniform random sample, say so with `import_labels(FILE, random=True)`."
    ]
