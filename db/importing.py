"""Writing rows in bulk."""

from collections.abc import Sequence
from itertools import count

import orjson
from sqlmodel import insert

from . import rows, settings
from .store import Store, now
from .tables import FileTable

_INSERT = "INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?)"
_REGROUP = "UPDATE rows SET group_name = ? WHERE number = ?"


def append(
    store: Store,
    ids: Sequence[str],
    questions: Sequence[str],
    references: Sequence[Sequence[str]],
    responses: Sequence[str],
    groups: Sequence[str | None],
) -> None:
    """Add rows whose ids are new, numbered on from the last."""
    with store.writing() as connection:
        refs = map(bytes.decode, map(orjson.dumps, references))
        values = zip(count(rows.count(store)), ids, questions, refs, responses, groups)
        connection.exec_driver_sql(_INSERT, list(values))
        settings.touch(store, "rows")


def regroup(store: Store, groups: dict[int, str]) -> None:
    """Set the groups of the numbered rows."""
    with store.writing() as connection:
        connection.exec_driver_sql(_REGROUP, [(group, row) for row, group in groups.items()])
        settings.touch(store, "rows")


def record_file(store: Store, name: str, brought: range) -> None:
    file = {"first_row": brought.start, "row_count": len(brought), "name": name}
    with store.writing() as connection:
        connection.execute(insert(FileTable).values(**file, imported_at=now()))
