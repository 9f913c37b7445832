"""The record of every calibration, by which an exported threshold can be traced."""

from collections.abc import Iterator
from typing import Any

from sqlmodel import col, select

from .store import Store, now
from .tables import CalibrationTable

_PAGE = 50


def find(store: Store, inputs: str) -> dict[str, Any] | None:
    """The result that was reached from exactly these inputs, if there is one."""
    with store.session() as session:
        found = session.exec(select(CalibrationTable).where(CalibrationTable.inputs == inputs))
        return first.result if (first := found.first()) else None


def record(store: Store, inputs: str, result: dict[str, Any]) -> None:
    with store.session(writing=True) as session:
        if find(store, inputs) is None:
            session.add(CalibrationTable(created_at=now(), inputs=inputs, result=result))


def stream(store: Store) -> Iterator[CalibrationTable]:
    """Every calibration, oldest first. No lock is held between pages."""
    number, last = col(CalibrationTable.id), 0
    while True:
        with store.session() as session:
            query = select(CalibrationTable).where(number > last).order_by(number).limit(_PAGE)
            page = session.exec(query).all()
        yield from page
        if len(page) < _PAGE:
            return
        last = page[-1].id or 0
