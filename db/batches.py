"""Batches, with the probability at which each row was drawn."""

from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from typing import Any, cast

from sqlmodel import col, insert, select

from . import settings
from .records import BatchKind, StoredBatch
from .store import Store, now
from .tables import BatchTable, DrawTable

# SQLite's CROSS JOIN fixes the order of a join, so that only labelled rows' texts are read.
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
    kind: BatchKind,
    rows: Sequence[int],
    probabilities: Sequence[float],
    *,
    horizon: int,
    asked: Collection[int] = (),
    seed: int | None = None,
    plan: Mapping[str, Any] | None = None,
) -> None:
    with store.session(writing=True) as session:
        batch = BatchTable(
            kind=kind, created_at=now(), horizon=horizon, seed=seed, plan=dict(plan or {})
        )
        session.add(batch)
        session.flush()
        draws = [
            {"position": position, "row": row, "probability": chance, "asked": row in asked}
            for position, (row, chance) in enumerate(zip(rows, probabilities, strict=True))
        ]
        session.exec(insert(DrawTable).values(batch_id=batch.id), params=draws)
        settings.touch(store, "batches")


def read(store: Store) -> list[StoredBatch]:
    """Every batch, oldest first."""
    columns = select(DrawTable.row, DrawTable.probability, DrawTable.asked)
    batches = []
    with store.session() as session:
        for b in session.exec(select(BatchTable).order_by(col(BatchTable.id))).all():
            query = columns.where(DrawTable.batch_id == b.id).order_by(col(DrawTable.position))
            rows, probabilities, flags = zip(*session.exec(query), strict=True)
            number, kind, asked = cast(int, b.id), cast(BatchKind, b.kind), compress(rows, flags)
            batches.append(
                StoredBatch(
                    number, kind, b.created_at, b.horizon, b.plan, rows, probabilities, (*asked,)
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
