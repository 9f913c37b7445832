"""The record of every calibration, by which an exported threshold can be traced."""

from typing import Any

from sqlmodel import insert, select

from .store import Store, now
from .tables import CalibrationTable


def find(store: Store, inputs: str) -> dict[str, Any] | None:
    """The result that was reached from exactly these inputs, if there is one."""
    query = select(CalibrationTable.result).where(CalibrationTable.inputs == inputs)
    with store.reading() as connection:
        found = connection.scalar(query.limit(1))
    return None if found is None else dict(found)


def record(store: Store, inputs: str, result: dict[str, Any]) -> None:
    with store.writing() as connection:
        if find(store, inputs) is None:
            new = insert(CalibrationTable).values(created_at=now(), inputs=inputs, result=result)
            connection.execute(new)
