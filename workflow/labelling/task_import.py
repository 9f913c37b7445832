"""Labels from a file that Label Studio exported, from Cutline's project or anyone else's.

An export's `id` is the task's number, which says nothing about the row. Tasks are matched to rows
by Cutline's key, by another column of ids that the user names, or by their texts.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np

from ...db import guidelines, labels, rows
from ...db.batches import asked
from ...db.records import Answer, Row
from ...db.store import Store
from ...errors import InputError
from ..common.user import local_user
from ..importing import values
from ..importing.columns import Columns
from ..importing.corrections import Recorded
from ..importing.layout import name_of
from ..importing.pages import Page
from ..importing.records import Field, PlacedError, Record, objects
from ..importing.row_ids import RowFinder
from ..importing.score_values import ScoreReader
from ..importing.source import Source
from .label_files import LabelsRead, check_response, label_column
from .label_studio.annotations import KEY, Said, moment, read_answers
from .label_studio.people import exported_votes

_KEYS = (KEY, f"data.{KEY}")
_SIGNS = ([KEY], ["annotations"], ["annotation_id", "lead_time"], ["annotation_id", "annotator"])
_VERDICT = "verdict"


class _Task(NamedTuple):
    place: int
    question: str
    references: tuple[str, ...]
    response: str


def is_task_export(source: Source) -> bool:
    return any(all(map(source.layout.spelt, names)) for names in _SIGNS)


def read_tasks(store: Store, source: Source, given: Columns, finder: RowFinder) -> LabelsRead:
    layout, name = source.layout, source.layout.origin.name
    own_key = next(filter(None, map(layout.spelt, _KEYS)), None)
    named = layout.fields["id"] if given.id and layout.fields["id"] != layout.spelt("id") else None
    if not (own_key or named or "response" in layout.fields):
        what = "tasks with no responses to match them by, and Cutline did not make them"
        fix = "Its `id` is the task's number; name another column of row ids with `id=COLUMN`."
        raise layout.lacks(what, fix)
    key = own_key or named or layout.spelt("id") or layout.fields["response"]
    answers, tasks = _read(source, key, given.label, own=bool(own_key))
    if own_key:
        known = _rows_by_key(store, {said.key for said in answers})
    elif named:
        known = _rows_by_id(source, finder, tasks)
    else:
        known = _rows_by_texts(store, source, finder.run, tasks)
    if answers and not known:
        fix = " Leave out `id=` to match them by their texts." if named and not own_key else ""
        raise InputError(f"No task in {name} is a row of this workspace.{fix}")
    here = [said for said in answers if said.key in known]
    readable = [said for said in here if said.answer]
    if not readable:
        raise InputError(f"{name} has no annotation with a verdict.")
    votes = exported_votes(store, here, known, f"file:{name}")
    since = guidelines.oldest_valid(store).created_at
    return LabelsRead(
        {"id": name_of(own_key or named) or "(matched by the texts)"},
        [known[said.key] for said in readable],
        [cast(Answer, said.answer) for said in readable],
        Recorded(labels.add(store, votes, reread=True)),
        retired=sum("" < said.at < since for said in readable),
        unknown=len(answers) - len(here),
        unreadable=len(here) - len(readable),
    )


def _read(
    source: Source, key: str | Field, label: str | None, own: bool
) -> tuple[list[Said], dict[str, _Task]]:
    """Each person's standing answer on each task, and the answered tasks by key."""
    layout, field = source.layout, source.layout.fields.get
    whole = "annotations" in layout.names
    nested: list[Record] = []
    flat: list[Said] = []
    tasks: dict[str, _Task] = {}
    for page in source.pages:
        keys = source.read(page, key, values.names)
        if whole:
            nested += [
                {"place": place, "data": {KEY: found}, "annotations": task.get("annotations")}
                for place, found, task in zip(page.places, keys, page.records, strict=True)
            ]
        else:
            flat += _flat_answers(source, page, keys)
        if not own:
            texts = (
                source.read(page, field("question"), values.texts),
                source.read(page, field("reference"), source.references),
                source.read(page, field("response"), values.texts),
            )
            tasks.update(zip(keys, map(_Task, page.places, *texts), strict=True))
    if whole and (not own or label):
        _rename_verdicts(source, nested, label)
    flat.sort(key=lambda said: (said.answer is not None, said.at))  # The latest verdict stands.
    answers = read_answers(nested) if whole else [*{(s.key, s.person): s for s in flat}.values()]
    answered = {said.key for said in answers}
    return answers, {key: task for key, task in tasks.items() if key in answered}


def _flat_answers(source: Source, page: Page, keys: list[str]) -> Iterator[Said]:
    """CSV and JSON_MIN have a record for each annotation."""
    spelt, user = source.layout.spelt, local_user()
    seconds = source.read(page, spelt("lead_time"), ScoreReader())
    return map(
        Said,
        keys,
        [who or user for who in source.read(page, spelt("annotator"), values.names)],
        source.read(page, label_column(source), source.labels),
        map(moment, source.read(page, spelt("updated_at"), values.texts)),
        [None if np.isnan(time) else time for time in seconds.tolist()],
        source.read(page, spelt("comment"), values.texts),
    )


def _rename_verdicts(source: Source, tasks: list[Record], label: str | None) -> None:
    """Put another project's control and choices into the words of Cutline's own page."""
    results = [
        (task["place"], result)
        for task in tasks
        for annotation in objects(task["annotations"])
        for result in objects(annotation.get("result"))
        if isinstance(result.get("value"), dict) and {"choices", "rating"} & result["value"].keys()
    ]
    controls = sorted({values.text(result.get("from_name")) for _, result in results})
    label = label or (controls[0] if len(controls) == 1 else _VERDICT)
    if controls and label not in controls:
        raise InputError(
            f"{source.layout.origin.name} has no control named {label}. "
            f"Choose among {', '.join(controls[:20])} with `label=`."
        )
    for place, result in results:
        if result.get("from_name") != label:
            result["from_name"] = None
            continue
        chosen = result["value"].get("choices", result["value"].get("rating"))
        try:
            answers = source.labels(chosen if isinstance(chosen, list) else [chosen])
        except PlacedError as error:
            raise source.layout.origin.fault(place, f"{label} {error}") from error
        result.update(from_name=_VERDICT, value={"choices": answers})


def _asked_first(store: Store) -> Iterator[Row]:
    first = dict.fromkeys(asked(store))
    yield from rows.stream(store, list(first))
    yield from (row for row in rows.stream(store) if row.number not in first)


def _rows_by_key(store: Store, keys: set[str]) -> dict[str, int]:
    """Among rows with the same texts, the one that was asked about, or else the first."""
    found: dict[str, int] = {}
    for row in _asked_first(store):
        if len(found) == len(keys):
            break
        if (key := row.key) in keys:
            found.setdefault(key, row.number)
    return found


def _rows_by_id(source: Source, finder: RowFinder, tasks: dict[str, _Task]) -> dict[str, int]:
    found, has_texts = {}, "response" in source.layout.fields
    for (id_, task), numbers in zip(tasks.items(), finder.candidates([*tasks]), strict=True):
        if numbers:
            row = finder.twins(id_, finder.choose(numbers, task.response if has_texts else None))[0]
            if has_texts:
                check_response(source.layout.origin, task.place, row, task.response)
            found[id_] = row.number
    return found


def _rows_by_texts(
    store: Store, source: Source, run: str | None, tasks: dict[str, _Task]
) -> dict[str, int]:
    """Tasks with the same texts take the rows with those texts in turn."""
    by_response: dict[str, list[Row]] = {values.essence(t.response): [] for t in tasks.values()}
    for row in _asked_first(store):
        if run in (None, row.group) and (essence := values.essence(row.response)) in by_response:
            by_response[essence].append(row)
    alike = defaultdict(list)
    for key, task in tasks.items():
        alike[task._replace(place=0)].append(key)
    found = {}
    for task, keys in alike.items():
        fitting = [row for row in by_response[values.essence(task.response)] if _fits(task, row)]
        if any(not _fits(_Task(0, *fitting[0][2:5]), row) for row in fitting):
            cause = f"its texts fit the rows {fitting[0].id} and {fitting[-1].id}, which differ"
            fix = "name a column of row ids, other than the task's own `id`, with `id=`"
            raise source.layout.origin.fault(tasks[keys[0]].place, f"{cause}; {fix}")
        for turn, key in enumerate(keys if fitting else []):
            found[key] = fitting[min(turn, len(fitting) - 1)].number
    return found


def _fits(task: _Task, row: Row) -> bool:
    """Whether the question and the references agree, as far as both have them."""
    if task.question and row.question and values.differ([task.question], [row.question]):
        return False
    return not (task.references and values.differ(task.references, row.references))
