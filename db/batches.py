"""Batches, with the probability at which each row was drawn."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

from sqlmodel import col, insert, select

from . import settings
from .records import StoredBatch
from .store import Store, now
from .tables import BatchTable, DrawTable

_WAITING = """
WITH unanswered AS (
    SELECT * FROM draws JOIN rows ON number = draws.row
    WHERE asked AND number NOT IN (SELECT row FROM decisions)
)
SELECT number FROM unanswered WHERE (question, refs, response) NOT IN (
    SELECT question, refs, response FROM decisions CROSS JOIN rows ON number = decisions.row
    WHERE response IN (SELECT response FROM unanswered)
)
ORDER BY batch_id, position
"""


def add(
    store: Store,
    kind: Literal["drawn", "random"],
    rows: Sequence[int],
    probabilities: Sequence[float],
    *,
    horizon: int,
    asked: Collection[int] = (),
    seed: int | None = None,
    plan: Mapping[str, Any] | None = None,
) -> None:
    batch = {"kind": kind, "created_at": now(), "horizon": horizon, "seed": seed}
    with store.writing() as connection:
        new = insert(BatchTable).values(**batch, plan=dict(plan or {}))
        batch_id = connection.scalar(new.returning(col(BatchTable.id)))
        draws = [
            {"position": position, "row": row, "probability": chance, "asked": row in asked}
            for position, (row, chance) in enumerate(zip(rows, probabilities, strict=True))
        ]
        connection.execute(insert(DrawTable).values(batch_id=batch_id), draws)
        settings.touch(store, "batches")


def read(store: Store) -> list[StoredBatch]:
    """Every batch, oldest first."""
    columns = select(DrawTable.row, DrawTable.probability, DrawTable.asked)
    batches = []
    with store.reading() as connection:
        for b in connection.execute(select(BatchTable).order_by(col(BatchTable.id))).all():
            query = columns.where(DrawTable.batch_id == b.id).order_by(col(DrawTable.position))
            draws = connection.execute(query).all()
            rows, probabilities, _ = zip(*draws, strict=True)
            asked = tuple(draw.row for draw in draws if draw.asked)
            batches.append(
                StoredBatch(
                    b.id, b.kind, b.created_at, b.horizon, b.plan, rows, probabilities, asked
                )
            )
    return batches


def waiting(store: Store) -> list[int]:
    """Drawn rows whose texts nobody has answered on, in the order of asking."""
    with store.reading() as connection:
        return list(connection.exec_driver_sql(_WAITING).scalars())


def asked(store: Store) -> list[int]:
    """Every row that was ever drawn for a person to label, in the order of asking."""
    return [row for batch in read(store) for row in batch.asked]
