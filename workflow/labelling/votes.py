"""Turning the answers that a program or the app gives into votes."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, get_args

from ...db.records import Answer, Vote
from ...db.store import Store
from ...errors import InputError
from ..importing import values
from ..importing.frames import plain_value
from ..importing.records import PlacedError
from ..importing.row_ids import RowFinder

Given = bool | Answer

_ANSWERS: dict[Any, Answer] = {
    True: "match",
    False: "mismatch",
    **{answer: answer for answer in get_args(Answer)},
}


def votes(store: Store, given: Mapping[Any, Given], run: str | None, like: Vote) -> list[Vote]:
    """A copy of `like` for each answer, with its row. `given` may also be a pandas Series."""
    if not hasattr(given, "items") or hasattr(given, "columns"):
        raise InputError(
            "Labels come as a dict of answers by row id, or a Series indexed by id, "
            f"not as {type(given).__name__}."
        )
    answers = _by_id(given.items(), gaps=not isinstance(given, Mapping))
    finder, found = RowFinder.of_known_run(store, run), []
    for (id_, answer), numbers in zip(answers.items(), finder.candidates([*answers]), strict=True):
        if not numbers:
            where = f" in the run {run}" if run else ""
            raise InputError(f"No row{where} has the id {id_!r}, so no label was stored.")
        if len(numbers) > 1:
            rows = finder.choose(numbers)
            rows = rows[:1] if rows[0].id == id_ else finder.twins(id_, rows)
            numbers = [row.number for row in rows]
        found += [like._replace(row=number, answer=answer) for number in numbers]
    return found


def _by_id(pairs: Iterable[tuple[Any, Any]], gaps: bool) -> dict[str, Answer]:
    """With `gaps`, a missing value is no answer, as it is in a frame's column."""
    keys, given = [], []
    for key, value in pairs:
        answer = plain_value(value)
        if gaps and (answer is None or (isinstance(answer, float) and math.isnan(answer))):
            continue
        if not isinstance(answer, str | int | float) or answer not in _ANSWERS:
            raise InputError(
                f"{answer!r}, for row {key}, is not an answer, so no label was stored. "
                "Use True, False, 'unsure' or 'skipped'."
            )
        keys.append(plain_value(key))
        given.append(_ANSWERS[answer])
    if odd := [key for key in keys if not isinstance(key, str | int | float)]:
        raise InputError(f"Labels go by row id, such as `row.id`, not by {values.quoted(odd[0])}.")
    try:
        ids = values.names(keys)
    except PlacedError as error:
        raise InputError(f"No row has the id {keys[error.place]!r:.60}.") from error
    answers: dict[str, Answer] = {}
    for id_, answer in zip(ids, given, strict=True):
        if answers.setdefault(id_, answer) != answer:
            raise InputError(f"The id {id_!r} has two different answers, so no label was stored.")
    return answers
