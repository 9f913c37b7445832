"""Reading rows. `db.importing` writes them.

Whole columns and pages are read with the driver's own cursor. A session takes over three times
as long (benchmarks/speed/importing_paths.py).
"""

from collections.abc import Iterable, Iterator, Sequence

import orjson
from sqlmodel import col, func, or_, select

from .records import Row
from .store import Store
from .tables import FileTable, RowTable

_FIRST_PAGE, _LARGEST_PAGE = 200, 5000
_PAGE_CHARACTERS = 4_000_000
_SELECT = "SELECT number, id, question, refs, response, group_name FROM rows"
_AMONG = "IN (SELECT value FROM json_each(?))"


def count(store: Store) -> int:
    with store.session() as session:
        last = session.scalar(select(func.max(RowTable.number)))
    return 0 if last is None else last + 1


def stream(store: Store, numbers: Sequence[int] | None = None) -> Iterator[Row]:
    """The given rows in the given order, or all of them. No lock is held between pages."""
    numbers = range(count(store)) if numbers is None else numbers
    start, size = 0, _FIRST_PAGE
    while page := [int(number) for number in numbers[start : start + size]]:
        with store.reading() as connection:
            query = f"{_SELECT} WHERE number {_AMONG}"
            found = connection.exec_driver_sql(query, (_json(page),)).cursor.fetchall()
        rows = {
            number: Row(number, id_, question, tuple(orjson.loads(refs)), response, group)
            for number, id_, question, refs, response, group in found
        }
        characters = 1 + sum(len(row[2]) + len(row[3]) + len(row[4]) for row in found)
        start, size = start + size, min(_LARGEST_PAGE, 1 + _PAGE_CHARACTERS * size // characters)
        del found
        yield from (rows[number] for number in page)


def groups(store: Store) -> Iterator[str | None]:
    """Every row's group, in order, without its texts."""
    with store.reading() as connection:
        found = connection.exec_driver_sql("SELECT group_name FROM rows ORDER BY number")
        yield from (group for (group,) in iter(found.cursor.fetchone, None))


def numbers_of(store: Store, ids: Iterable[str], group: str | None = None) -> dict[str, int]:
    """Row numbers by exact id, in one group or in any. Unknown ids are left out."""
    query, values = f"SELECT id, number FROM rows WHERE id {_AMONG}", [_json(list(ids))]
    if group is not None:
        query, values = f"{query} AND group_name = ?", [*values, group]
    with store.reading() as connection:
        return dict(connection.exec_driver_sql(query, tuple(values)).cursor.fetchall())


def has_group(store: Store, name: str) -> bool:
    with store.session() as session:
        query = select(RowTable.number).where(RowTable.group_name == name)
        return session.scalar(query.limit(1)) is not None


def any_id_ends_with(store: Store, ending: str) -> bool:
    with store.session() as session:
        query = select(RowTable.id).where(col(RowTable.id).endswith(ending, autoescape=True))
        return session.scalar(query.limit(1)) is not None


def search(store: Store, text: str) -> list[int]:
    """Rows that hold `text` in any field, whatever the case of its ASCII letters."""
    fields = (RowTable.id, RowTable.question, RowTable.refs, RowTable.response, RowTable.group_name)
    holds = [col(field).contains(text, autoescape=True) for field in fields]
    with store.session() as session:
        query = select(RowTable.number).where(or_(*holds))
        return list(session.exec(query.order_by(col(RowTable.number))))


def files(store: Store) -> list[tuple[str, range]]:
    """Each imported file's name, with the rows that it was the first to bring."""
    with store.session() as session:
        found = session.exec(select(FileTable).order_by(col(FileTable.first_row)))
        return [(f.name, range(f.first_row, f.first_row + f.row_count)) for f in found]


def runs(store: Store) -> list[str]:
    """The names of the runs, oldest first. Each is also the group of its rows."""
    with store.session() as session:
        found = session.exec(select(FileTable.run).order_by(col(FileTable.first_row)))
        return [name for name in dict.fromkeys(found) if name]


def id_in_run(run: str, id_: str) -> str:
    """The workspace's id for the row that a run's file calls `id_`."""
    return f"{run}/{id_}"


def bare_id(row: Row) -> str:
    """The id that the row had in its file, which other runs may share."""
    return row.id.removeprefix(id_in_run(row.group, "")) if row.group else row.id


def _json(values: list[int] | list[str]) -> str:
    return orjson.dumps(values).decode()
