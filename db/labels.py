"""The history of answers, and the label that each row's answers come to.

A file can bring a million labels, so adding and deciding them are raw SQL that works on sets.
"""

import json
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlmodel import col, func, select

from . import guidelines, settings
from .records import Vote
from .store import Store, now
from .tables import DecisionTable, LabelTable

_COLUMNS = ", ".join(Vote._fields)

# Labels of format 0001 name no guidelines, and count for as long as those of the first version.
_COUNTS = """
coalesce({0}.guidelines_id, 1) >= (
    SELECT coalesce(max(id), 1) FROM guidelines WHERE NOT keeps_labels
)"""

_ADD = f"""
INSERT INTO labels ({_COLUMNS}, guidelines_id)
SELECT ?1, ?2, ?3, ?4, coalesce(nullif(?5, ''), ?9), ?6, ?7, ?8, ?11
WHERE NOT coalesce((
    SELECT answer = ?2 AND comment = ?7 AND final = ?8 FROM labels
    WHERE row = ?1 AND who = ?3 AND (source = ?4 OR NOT ?10)
        AND (coalesce(guidelines_id, 1) >= ?12) = (?11 >= ?12)
    ORDER BY id DESC LIMIT 1
), ?2 = 'withdrawn')
"""

_STANDING = f"""
answer != 'withdrawn' AND {_COUNTS.format("labels")} AND NOT EXISTS (
    SELECT 1 FROM labels AS later
    WHERE later.row = labels.row AND later.who = labels.who AND later.id > labels.id
        AND {_COUNTS.format("later")}
)
"""

_TOUCHED = "row IN (SELECT row FROM labels WHERE id > ?)"

_DECIDE = f"""
INSERT INTO decisions (row, matches, mismatches, label)
SELECT row, matches, mismatches, CASE
    WHEN ruling THEN (SELECT answer = 'match' FROM labels WHERE id = ruling)
    WHEN matches != mismatches THEN matches > mismatches
END
FROM (
    SELECT row, sum(answer = 'match') AS matches, sum(answer = 'mismatch') AS mismatches,
        max(CASE WHEN final AND answer IN ('match', 'mismatch') THEN id END) AS ruling
    FROM labels WHERE {_TOUCHED} AND {_STANDING} GROUP BY row
)
"""


class Decisions(NamedTuple):
    """One entry for each row that has a standing answer, by row number."""

    rows: NDArray[np.int64]
    matches: NDArray[np.int64]
    mismatches: NDArray[np.int64]
    labels: NDArray[np.int64]
    """1 for match, 0 for mismatch, and -1 for a tie or where nobody was sure."""


def add(store: Store, votes: Iterable[Vote], *, reread: bool = False) -> int:
    """Append the votes that change something, and return how many did.

    With `reread`, the votes come from a file or a server that repeats itself. Each is then
    compared with what that source last said, so that it does not undo a later correction.

    Each vote is filed under the guidelines in force at its time. One that arrives after those
    have been retired goes into the history, and does not count.
    """
    with store.writing() as connection:
        last = connection.scalar(select(func.coalesce(func.max(LabelTable.id), 0)))
        starts = [version.created_at for version in guidelines.versions(store)]
        time, valid = now("microseconds"), guidelines.oldest_valid(store).id
        values = [
            (*vote, time, reread, bisect_right(starts, vote.at) if vote.at else len(starts), valid)
            for vote in votes
        ]
        added = connection.exec_driver_sql(_ADD, values).rowcount if values else 0
        if added:
            connection.exec_driver_sql(f"DELETE FROM decisions WHERE {_TOUCHED}", (last,))
            connection.exec_driver_sql(_DECIDE, (last,))
            settings.touch(store, "labels")
    return added


def standing(store: Store, row: int | None = None) -> list[Vote]:
    """Each person's latest answer on one row or on every row, unless withdrawn. Oldest first."""
    return _standing(store, "true") if row is None else _standing(store, "row = ?", row)


def between(store: Store, first: int, last: int) -> list[tuple[Vote, int | None]]:
    """The standing answers on a range of rows, ends included, each with its guidelines' id."""
    where = f"row BETWEEN ? AND ? AND {_STANDING}"
    query = f"SELECT {_COLUMNS}, guidelines_id FROM labels WHERE {where} ORDER BY id"
    with store.reading() as connection:
        found = connection.exec_driver_sql(query, (first, last))
        return [(Vote._make(vote), version) for *vote, version in found]


def rulings(store: Store) -> list[Vote]:
    """The standing answers that are final."""
    return _standing(store, "final")


def voters(store: Store) -> set[str]:
    """Everyone who has ever answered."""
    with store.session() as session:
        return set(session.exec(select(LabelTable.who).distinct()))


def history(store: Store, rows: Sequence[int]) -> dict[int, list[Vote]]:
    """All the answers on these rows, oldest first, since labels were last retired."""
    where = f"row IN (SELECT value FROM json_each(?)) AND {_COUNTS.format('labels')}"
    query = f"SELECT {_COLUMNS} FROM labels WHERE {where} ORDER BY id"
    found: dict[int, list[Vote]] = {row: [] for row in rows}
    with store.reading() as connection:
        for vote in map(Vote._make, connection.exec_driver_sql(query, (json.dumps(rows),))):
            found[vote.row].append(vote)
    return found


def on_asked_rows(store: Store) -> list[Vote]:
    """The standing answers on drawn rows, which are few however many labels were imported."""
    return _standing(store, "row IN (SELECT row FROM draws WHERE asked)")


def _standing(store: Store, where: str, *values: int) -> list[Vote]:
    query = f"SELECT {_COLUMNS} FROM labels WHERE {where} AND {_STANDING} ORDER BY id"
    with store.reading() as connection:
        return [Vote._make(found) for found in connection.exec_driver_sql(query, values)]


def decisions(store: Store) -> Decisions:
    query = "SELECT row, matches, mismatches, coalesce(label, -1) FROM decisions ORDER BY row"
    with store.reading() as connection:
        found = iter(connection.exec_driver_sql(query).cursor.fetchone, None)
        return Decisions(*np.fromiter(chain.from_iterable(found), np.int64).reshape(-1, 4).T)


def tally(store: Store) -> tuple[int, int, int]:
    """How many rows are labelled match, labelled mismatch, and tied."""
    label = col(DecisionTable.label)
    tied = label.is_(None) & (col(DecisionTable.matches) > 0)
    count = func.count().filter
    query = select(count(label.is_(True)), count(label.is_(False)), count(tied))
    with store.session() as session:
        matches, mismatches, ties = session.exec(query).one()
    return matches, mismatches, ties
