"""Turning the answers that a program or the app gives into votes."""

from collections.abc import Mapping
from typing import Any, get_args

from ...db import rows
from ...db.records import Answer, Vote
from ...db.store import Store
from ...errors import InputError
from ..common.user import local_user

Given = bool | Answer

_ANSWERS: dict[Any, Answer] = {
    True: "match",
    False: "mismatch",
    **{answer: answer for answer in get_args(Answer)},
}


def votes(
    store: Store,
    given: Mapping[Any, Given],
    who: str | None,
    source: str,
    seconds: float | None,
    final: bool,
) -> list[Vote]:
    numbers = rows.numbers_of(store, map(str, given))
    who = who or local_user()
    found = []
    for id_, answer in given.items():
        if str(id_) not in numbers:
            raise InputError(f"No row has the id {id_!r}, so no label was stored.")
        if answer not in _ANSWERS:
            raise InputError(
                f"{answer!r}, for row {id_}, is not an answer, so no label was stored. "
                "Use True, False, 'unsure' or 'skipped'."
            )
        number = numbers[str(id_)]
        found.append(Vote(number, _ANSWERS[answer], who, source, seconds=seconds, final=final))
    return found
