"""Reading rows. `db.importing` writes them."""

from collections.abc import Iterable, Iterator, Sequence

import orjson
from sqlmodel import col, func, or_, select

from .records import Row
from .store import Store
from .tables import FileTable, RowTable

_PAGE = 5000
_SELECT = "SELECT number, id, question, refs, response, group_name FROM rows"
_AMONG = "IN (SELECT value FROM json_each(?))"


def count(store: Store) -> int:
    with store.reading() as connection:
        last = connection.scalar(select(func.max(RowTable.number)))
    return 0 if last is None else last + 1


def stream(store: Store, numbers: Sequence[int] | None = None) -> Iterator[Row]:
    """The given rows in the given order, or all of them. No lock is held between pages."""
    numbers = range(count(store)) if numbers is None else numbers
    for start in range(0, len(numbers), _PAGE):
        page = [int(number) for number in numbers[start : start + _PAGE]]
        with store.reading() as connection:
            found = connection.exec_driver_sql(f"{_SELECT} WHERE number {_AMONG}", (_json(page),))
            rows = {
                number: Row(number, id_, question, tuple(orjson.loads(refs)), response, group)
                for number, id_, question, refs, response, group in found.all()
            }
        yield from (rows[number] for number in page)


def groups(store: Store) -> Iterator[str | None]:
    """Every row's group, in order, without its texts."""
    with store.reading() as connection:
        yield from connection.scalars(select(RowTable.group_name).order_by(col(RowTable.number)))


def numbers_of(store: Store, ids: Iterable[str]) -> dict[str, int]:
    """Row numbers by id. Unknown ids are left out."""
    with store.reading() as connection:
        query = f"SELECT id, number FROM rows WHERE id {_AMONG}"
        found = connection.exec_driver_sql(query, (_json(list(ids)),))
        return {row.id: row.number for row in found}


def search(store: Store, text: str) -> list[int]:
    """Rows that hold `text` in any field, whatever the case of its ASCII letters."""
    fields = (RowTable.id, RowTable.question, RowTable.refs, RowTable.response, RowTable.group_name)
    holds = [col(field).contains(text, autoescape=True) for field in fields]
    with store.reading() as connection:
        query = select(RowTable.number).where(or_(*holds))
        return list(connection.scalars(query.order_by(col(RowTable.number))))


def files(store: Store) -> list[tuple[str, range]]:
    """Each imported file's name, with the rows that it was the first to bring."""
    query = select(FileTable.name, FileTable.first_row, FileTable.row_count)
    with store.reading() as connection:
        found = connection.execute(query.order_by(col(FileTable.first_row)))
        return [(name, range(first, first + size)) for name, first, size in found]


def _json(values: list[int] | list[str]) -> str:
    return orjson.dumps(values).decode()
