"""Matching the rows of a new run with those of an old one."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple


class GradedRow(NamedTuple):
    id: str
    question: str
    references: tuple[str, ...]
    response: str
    group: str | None
    decision: str
    score: float


Pair = tuple[GradedRow, GradedRow]
"""An old row and a new one."""

_Key = Callable[[GradedRow], Hashable]


def pair_rows(old: Sequence[GradedRow], new: Sequence[GradedRow]) -> list[Pair]:
    """Pair rows by question, in the new run's order. Ids only choose among rows that ask alike.

    An id alone pairs rows only where a file has no texts, since ids are often just row numbers.
    """
    asked = all(any(row.question for row in rows) for rows in (old, new))
    referenced = all(any(row.references for row in rows) for rows in (old, new))

    def question(row: GradedRow) -> str:
        return " ".join(row.question.split()) if asked else ""

    def task(row: GradedRow) -> Hashable:
        return question(row), frozenset(row.references if referenced else ())

    # From the surest to the loosest. A row whose key is None waits for the next.
    keys: list[_Key] = [
        lambda row: (task(row), row.group, row.id),
        lambda row: (task(row), row.id),
    ]
    if asked or referenced:
        keys += [lambda row: (task(row), row.group), task]
    if asked:  # A reference may have been edited.
        keys += [lambda row: (question(row), row.id), lambda row: question(row) or None]
    partners: dict[int, int] = {}
    for key in keys:
        taken = set(partners.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for place, row in enumerate(old):
            if place not in taken and (found := key(row)) is not None:
                waiting[found].append(place)
        for place, row in enumerate(new):
            if place not in partners and (candidates := waiting.get(key(row))):
                partners[place] = candidates.popleft()
    return [(old[partners[place]], new[place]) for place in sorted(partners)]
