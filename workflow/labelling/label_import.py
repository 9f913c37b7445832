"""Labels from a file: a plain table, or Cutline's own export of labels."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import cast

import numpy as np

from ...db import labels, rows
from ...db.importing import add_answers
from ...db.records import Answer
from ...db.store import Store
from ...errors import InputError
from ..common.user import local_user
from ..importing import values
from ..importing.columns import Columns, usual
from ..importing.corrections import Exported, Recorded, record_labels
from ..importing.import_result import MADE_IDS, LabelsImported
from ..importing.label_eligibility import declare_random, steering
from ..importing.layout import name_of
from ..importing.pages import Page
from ..importing.records import plain
from ..importing.row_ids import RowFinder
from ..importing.source import Source
from ..importing.streams import File
from ..importing.tools import CUTLINE
from .label_files import LabelsRead, check_response, label_column
from .task_import import is_task_export, read_tasks

_DECIDED = ("match", "mismatch")


def import_labels(
    store: Store, path: File, columns: Columns, run: str | None, random: bool
) -> LabelsImported:
    """Import every label or, if any is at fault, none."""
    source = Source(path, columns)
    origin, tasks = source.layout.origin, is_task_export(source)
    with store.writing():
        if not rows.count(store):
            raise InputError("The workspace has no rows. Start with `import_file(FILE)`.")
        finder = RowFinder.of_known_run(store, run)
        read = (
            read_tasks(store, source, columns, finder) if tasks else _table(store, source, finder)
        )
        source.labels.finish()
        finder.finish()
        if random and finder.within_runs:
            raise InputError(
                "`random=True` declares a uniform sample of the whole workspace, so it needs the "
                "full ids, as in RUN/ID, of rows that were sampled from every run."
            )
        decided = np.array([answer in _DECIDED for answer in read.answers])
        labelled = np.unique(np.array(read.answered)[decided])
        return LabelsImported(
            name=origin.name,
            format=f"Label Studio, {origin.format}" if tasks else origin.format,
            columns=read.columns,
            labels=len(labelled),
            undecided=int(np.sum(~decided)),
            retired=read.retired,
            unknown=read.unknown,
            unreadable=read.unreadable,
            random=random and declare_random(store, list(dict.fromkeys(read.answered))),
            steering=steering(store, labelled),
            remarks=source.notes(),
            **read.recorded._asdict(),
        )


def _table(store: Store, source: Source, finder: RowFinder) -> LabelsRead:
    layout, origin = source.layout, source.layout.origin
    label = label_column(source)
    if "id" not in layout.fields and layout.missing():
        raise layout.lacks("no id column", "Name it with `id=COLUMN`.")
    annotator = next(iter(usual("annotator", layout.names)), None)
    # An export of labels has a line for each row, on which `who` lists all its voters.
    own = layout.tool.name == CUTLINE or (annotator == "who" and bool(layout.spelt("weight")))
    annotator = None if own else annotator
    said: defaultdict[str, dict[int, Answer]] = defaultdict(dict)
    exported: dict[int, Exported] = {}
    for page in source.pages:
        people = source.read(page, annotator, values.names)
        answers = source.read(page, label, source.labels)
        details = _details(source, page) if own else []
        for position, row in _answered_rows(store, source, finder, page, answers):
            answer = cast(Answer, answers[position])
            if said[people[position]].setdefault(row, answer) != answer:
                cause = "its id has another label earlier in the file"
                fix = "keep one, or add a column named annotator"
                raise origin.fault(page.places[position], f"{cause}; {fix}")
            if own:
                exported[row] = details[position]
    if not said:
        raise layout.lacks(f"no labels in {name_of(label)}", "Name their column with `label=`.")
    recorded = _record(store, said, f"file:{origin.name}", exported, by_person=bool(annotator))
    columns = {"id": layout.columns.id or MADE_IDS, "label": name_of(label), "annotator": annotator}
    return LabelsRead(
        {role: column for role, column in columns.items() if column},
        [row for answers in said.values() for row in answers],
        [answer for answers in said.values() for answer in answers.values()],
        recorded,
    )


def _record(
    store: Store,
    said: Mapping[str, dict[int, Answer]],
    source: str,
    exported: Mapping[int, Exported],
    by_person: bool,
) -> Recorded:
    """A named person's answer is a vote. Any other is the row's label, and may be a correction."""
    parts = []
    for who, answers in said.items():
        if by_person and not _lists_voters(store, who):
            parts.append(Recorded(add_answers(store, answers.items(), who or local_user(), source)))
        else:
            parts.append(record_labels(store, answers, source, exported))
    return Recorded(*map(sum, zip(*parts, strict=True)))


def _lists_voters(store: Store, who: str) -> bool:
    """Whether a name such as "alice, bob" comes from an export, and is no person's."""
    return ", " in who and set(who.split(", ")) <= labels.voters(store)


def _details(source: Source, page: Page) -> list[Exported]:
    layout = source.layout
    fields = [layout.find(name) if layout.spelt(name) else None for name in Exported._fields]
    return list(map(Exported, *(source.read(page, field, values.texts) for field in fields)))


def _answered_rows(
    store: Store, source: Source, finder: RowFinder, page: Page, answers: list[Answer | None]
) -> Iterator[tuple[int, int]]:
    """Each answer's position in the page, and its row's number. Any response must be that row's."""
    layout = source.layout
    if layout.missing():
        ids = source.read(page, layout.fields["id"], values.names, required=True)
    else:
        ids = next(source.identified([source.chunk(page)])).ids
    field = layout.fields.get("response")
    if layout.missing() and plain(name_of(field)) == "answer":  # Alone, it may be the reference.
        field = None
    responses = source.read(page, field, values.texts) if field else None
    groups = source.read(page, layout.spelt("run") or layout.fields.get("group"), values.groups)
    candidates = finder.candidates(ids)
    single = [numbers[0] for numbers in candidates if numbers] if responses else []
    stored = {row.number: row for row in rows.stream(store, single)}
    for position, (id_, numbers) in enumerate(zip(ids, candidates, strict=True)):
        if not answers[position]:
            continue
        place, response = page.places[position], responses[position] if responses else None
        if not numbers:
            cause = f"no row has the id {values.quoted(id_)}; import its row, or check `id=`"
            raise page.origin.fault(place, cause)
        if len(numbers) > 1:
            chosen = finder.twins(id_, finder.choose(numbers, response, groups[position]))
            stored |= {row.number: row for row in chosen}
            numbers = [row.number for row in chosen]
        if response is not None:
            check_response(page.origin, place, stored[numbers[0]], response)
        yield from ((position, number) for number in numbers)
