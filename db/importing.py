"""Writing rows in bulk."""

from collections.abc import Sequence
from itertools import chain, count, islice

import orjson
from sqlmodel import insert

from . import settings
from .records import Row
from .store import Store, now
from .tables import FileTable

_ROWS_AT_ONCE = 128
"""SQLite takes many rows to a statement in two thirds of the time of one to each."""
_ROW = "(?, ?, ?, ?, ?, nullif(?, ''))"  # The driver is slow to bind None.
_AMEND = "UPDATE rows SET question = ?, group_name = ? WHERE number = ?"


def append(
    store: Store,
    first: int,
    ids: Sequence[str],
    questions: Sequence[str],
    references: Sequence[Sequence[str]],
    responses: Sequence[str],
    groups: Sequence[str | None],
) -> None:
    """Add rows whose ids are new. `record_file` must follow in the same transaction."""
    refs = map(bytes.decode, map(orjson.dumps, references))
    values = zip(count(first), ids, questions, refs, responses, [name or "" for name in groups])
    with store.writing() as connection:
        while part := list(islice(values, _ROWS_AT_ONCE)):
            statement = f"INSERT INTO rows VALUES {', '.join([_ROW] * len(part))}"
            connection.exec_driver_sql(statement, tuple(chain.from_iterable(part)))


def record_file(store: Store, name: str, first: int, size: int) -> None:
    file = {"first_row": first, "row_count": size, "name": name, "imported_at": now()}
    with store.writing() as connection:
        connection.execute(insert(FileTable).values(file))
        settings.touch(store, "rows")


def amend(store: Store, changed: Sequence[Row]) -> None:
    """Set the rows' questions and groups."""
    with store.writing() as connection:
        connection.exec_driver_sql(_AMEND, [(r.question, r.group, r.number) for r in changed])
        settings.touch(store, "rows")
