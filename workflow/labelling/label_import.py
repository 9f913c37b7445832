"""Labels from a table, or from a file that Label Studio exported."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np

from ...db import labels, rows
from ...db.batches import asked
from ...db.importing import add_answers
from ...db.records import Answer
from ...db.store import Store
from ...errors import InputError
from ..common.user import local_user
from ..importing import values
from ..importing.columns import Columns, usual
from ..importing.import_result import MADE_IDS, LabelsImported
from ..importing.label_eligibility import declare_random, steering
from ..importing.layout import name_of
from ..importing.pages import Page
from ..importing.records import Field
from ..importing.source import Source
from ..importing.streams import File
from .label_studio.annotations import KEY, Said, moment, read_answers
from .label_studio.people import exported_votes

_DECIDED = ("match", "mismatch")
_KEYS = (KEY, f"data.{KEY}")
_SIGNS_OF_EXPORT = ([KEY], ["annotations"], ["annotation_id", "lead_time"])


class _Read(NamedTuple):
    columns: dict[str, str]
    answered: list[int]
    """A row for each answer."""
    answers: list[Answer]
    changed: int
    unknown: int = 0
    unreadable: int = 0


def import_labels(
    store: Store, path: File, id: str | None, label: str | None, random: bool
) -> LabelsImported:
    """Import every label or, if any is at fault, none."""
    source = Source(path, Columns(id=id, label=label))
    layout = source.layout
    exported = any(all(map(layout.spelt, names)) for names in _SIGNS_OF_EXPORT)
    with store.writing():
        if not rows.count(store):
            raise InputError("The workspace has no rows. Start with `cutline import FILE`.")
        read = _export(store, source, id) if exported else _table(store, source)
        decided = np.array([answer in _DECIDED for answer in read.answers])
        labelled = np.unique(np.array(read.answered)[decided])
        return LabelsImported(
            name=layout.origin.name,
            format=f"Label Studio, {layout.origin.format}" if exported else layout.origin.format,
            columns=read.columns,
            labels=len(labelled),
            changed=read.changed,
            undecided=int(np.sum(~decided)),
            unknown=read.unknown,
            unreadable=read.unreadable,
            random=random and declare_random(store, list(dict.fromkeys(read.answered))),
            steering=steering(store, labelled),
        )


def _table(store: Store, source: Source) -> _Read:
    layout, origin = source.layout, source.layout.origin
    label = _label_column(source)
    if "id" not in layout.fields and layout.missing():
        raise layout.lacks("no id column", "Name it with --id COLUMN.")
    annotator = next(iter(usual("annotator", layout.names)), None)
    user = local_user()
    said: defaultdict[str, dict[int, Answer]] = defaultdict(dict)
    for page in source.pages:
        people = source.read(page, annotator, values.names)
        answers = source.read(page, label, values.labels)
        for position, row in _answered_rows(store, source, page, answers):
            answer = cast(Answer, answers[position])
            if said[people[position] or user].setdefault(row, answer) != answer:
                cause = "its id has another label earlier in the file"
                fix = "keep one, or add a column named annotator"
                raise origin.fault(page.places[position], f"{cause}; {fix}")
    if not said:
        raise layout.lacks(f"no labels in {name_of(label)}", "Name their column with --label.")
    columns = {
        "id": layout.columns.id or MADE_IDS,
        "label": name_of(label),
        "annotator": annotator,
    }
    return _Read(
        {role: name for role, name in columns.items() if name},
        [row for own in said.values() for row in own],
        [answer for own in said.values() for answer in own.values()],
        sum(
            add_answers(store, own.items(), who, f"file:{origin.name}") for who, own in said.items()
        ),
    )


def _answered_rows(
    store: Store, source: Source, page: Page, answers: list[Answer | None]
) -> Iterator[tuple[int, int]]:
    """Each answer's position in the page, and its row's number. Any texts must be that row's."""
    layout = source.layout
    if layout.missing():
        ids, responses = source.read(page, layout.fields["id"], values.names, required=True), None
    else:
        chunk = next(source.identified([source.chunk(page)]))
        ids, responses = chunk.ids, chunk.responses
    known = rows.numbers_of(store, ids)
    if len(known) < len(ids):  # pandas writes 7 as 7.0 in a column that has a blank.
        ids = [id_ if id_ in known else id_.removesuffix(".0") for id_ in ids]
        known = rows.numbers_of(store, ids)
    stored = {r.id: r.response for r in rows.stream(store, [*known.values()])} if responses else {}
    for position, id_ in enumerate(ids):
        if not answers[position]:
            continue
        place = page.places[position]
        if id_ not in known:
            cause = f"no row has the id {values.quoted(id_)}; import its row, or check --id"
            raise page.origin.fault(place, cause)
        if responses and values.differ([responses[position]], [stored[id_]]):
            cause = f"id {values.quoted(id_)} has a different response in the workspace"
            fix = "if the labels are for these rows all the same, remove the file's texts"
            raise page.origin.fault(place, f"{cause} ({values.quoted(stored[id_])}); {fix}")
        yield position, known[id_]


def _label_column(source: Source) -> str | Field:
    layout = source.layout
    if layout.label:
        return layout.label
    found = usual("label", layout.names)
    if len(found) != 1:
        raise layout.lacks("no one column that is plainly its labels", "Give --label COLUMN.")
    return found[0]


def _export(store: Store, source: Source, id_: str | None) -> _Read:
    """An export's own `id` is the task's, which says nothing about the row."""
    layout = source.layout
    own_key = next(filter(None, map(layout.spelt, _KEYS)), None)
    key = own_key or (layout.fields["id"] if id_ else None)
    if not key:
        what = f"tasks without a {KEY}, so Cutline did not make them"
        raise layout.lacks(what, "Name the column that holds the rows' ids with --id COLUMN.")
    whole_tasks = "annotations" in layout.names
    answers = list((_task_answers if whole_tasks else _flat_answers)(source, key))
    keys = {said.key for said in answers}
    known = _rows_by_key(store, keys) if own_key else rows.numbers_of(store, keys)
    if keys and not known:
        raise InputError(f"No task in {layout.origin.name} is a row of this workspace.")
    here = [said for said in answers if said.key in known]
    readable = [said for said in here if said.answer]
    if not readable:
        raise InputError(f"{layout.origin.name} has no annotation with a verdict.")
    votes = exported_votes(store, here, known, f"file:{layout.origin.name}")
    return _Read(
        {"id": name_of(key)},
        [known[said.key] for said in readable],
        [cast(Answer, said.answer) for said in readable],
        labels.add(store, votes, reread=True),
        unknown=len(answers) - len(here),
        unreadable=len(here) - len(readable),
    )


def _task_answers(source: Source, key: str | Field) -> list[Said]:
    tasks = (
        {"data": {KEY: found}, "annotations": task.get("annotations")}
        for page in source.pages
        for found, task in zip(source.read(page, key, values.names), page.records, strict=True)
    )
    return read_answers(tasks)


def _flat_answers(source: Source, key: str | Field) -> list[Said]:
    """CSV and JSON_MIN have a record for each annotation. A person's latest verdict stands."""
    label, spelt, user = _label_column(source), source.layout.spelt, local_user()

    def annotations() -> Iterator[Said]:
        for page in source.pages:
            seconds = source.read(page, spelt("lead_time"), values.scores)
            yield from map(
                Said,
                source.read(page, key, values.names),
                [who or user for who in source.read(page, spelt("annotator"), values.names)],
                source.read(page, label, values.labels),
                map(moment, source.read(page, spelt("updated_at"), values.texts)),
                [None if np.isnan(time) else time for time in seconds.tolist()],
                source.read(page, spelt("comment"), values.texts),
            )

    oldest_first = sorted(annotations(), key=lambda said: (said.answer is not None, said.at))
    return list({(said.key, said.person): said for said in oldest_first}.values())


def _rows_by_key(store: Store, keys: set[str]) -> dict[str, int]:
    """Among rows with the same texts, the one that was asked about, or else the first."""
    found: dict[str, int] = {}
    for numbers in (asked(store), None):
        for row in rows.stream(store, numbers):
            if len(found) == len(keys):
                return found
            if (key := row.key) in keys:
                found.setdefault(key, row.number)
    return found
