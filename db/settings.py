"""Small named values, and the counters that tell a cached result from a stale one."""

from typing import Any, Literal, NamedTuple

from sqlalchemy.dialects.sqlite import insert
from sqlmodel import select

from .store import Store
from .tables import SettingTable


class Revision(NamedTuple):
    """Each part grows whenever what it names changes."""

    rows: int = 0
    scores: int = 0
    labels: int = 0
    batches: int = 0


def get(store: Store, name: str, default: Any = None) -> Any:
    with store.session() as session:
        value = session.scalar(select(SettingTable.value).where(SettingTable.name == name))
    return default if value is None else value


def put(store: Store, name: str, value: Any) -> None:
    with store.session(writing=True) as session:
        session.exec(
            insert(SettingTable)
            .values(name=name, value=value)
            .on_conflict_do_update(index_elements=["name"], set_={"value": value})
        )


def revision(store: Store) -> Revision:
    return Revision(**get(store, "revision", {}))


def touch(store: Store, part: Literal["rows", "scores", "labels", "batches"]) -> None:
    with store.writing():
        counters = revision(store)._asdict()
        put(store, "revision", {**counters, part: counters[part] + 1})
