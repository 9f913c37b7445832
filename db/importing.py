"""Writing rows, and the labels that come with them, in bulk.

The bulk writes are raw SQL, since a session takes about four times as long
(benchmarks/speed/importing_paths.py).
"""

from collections.abc import Iterable, Sequence
from itertools import chain, count, islice
from typing import NamedTuple

import orjson
from sqlmodel import col, exists, select, update

from . import labels, settings
from .records import Answer, Row, Vote
from .store import Store, now
from .tables import FileTable, RowTable

_ROWS_AT_ONCE = 128
"""SQLite takes many rows to a statement in two thirds of the time of one to each."""
_ROW = "(?, ?, ?, ?, ?, nullif(?, ''))"  # The driver is slow to bind None.
_AMEND = "UPDATE rows SET question = ?, group_name = ? WHERE number = ?"

_ANSWERS_AT_ONCE = 2**14
_ANSWERED = "SELECT DISTINCT row FROM labels WHERE row IN (SELECT value FROM json_each(?))"
_FIRST_ANSWERS = """
INSERT INTO labels (row, answer, who, source, at, comment, final, guidelines_id)
SELECT key, value, ?, ?, ?, '', false, (SELECT max(id) FROM guidelines) FROM json_each(?)
"""
_LONE_DECISIONS = """
INSERT INTO decisions (row, matches, mismatches, label)
SELECT key, value = 'match', value = 'mismatch',
    CASE value WHEN 'match' THEN true WHEN 'mismatch' THEN false END
FROM json_each(?)
"""


def append(
    store: Store,
    first: int,
    ids: Sequence[str],
    questions: Sequence[str],
    references: Sequence[Sequence[str]],
    responses: Sequence[str],
    groups: Sequence[str | None],
) -> bool:
    """Add the rows or, if any id is taken, none. `record_file` must follow in the transaction."""
    refs = map(bytes.decode, map(orjson.dumps, references))
    values = zip(count(first), ids, questions, refs, responses, [name or "" for name in groups])
    with store.writing() as connection:
        while part := list(islice(values, _ROWS_AT_ONCE)):
            statement = f"INSERT OR IGNORE INTO rows VALUES {', '.join([_ROW] * len(part))}"
            added = connection.exec_driver_sql(statement, tuple(chain.from_iterable(part)))
            if added.rowcount < len(part):
                connection.exec_driver_sql("DELETE FROM rows WHERE number >= ?", (first,))
                return False
    return True


def record_file(store: Store, name: str, first: int, size: int, run: str | None = None) -> None:
    with store.session(writing=True) as session:
        session.add(
            FileTable(first_row=first, row_count=size, name=name, imported_at=now(), run=run)
        )
        settings.touch(store, "rows")


class LooseFile(NamedTuple):
    """An imported file that belongs to no run."""

    name: str
    rows: range
    grouped: bool
    """Whether any of its rows has a group."""


def outside_runs(store: Store) -> list[LooseFile]:
    first, size = col(FileTable.first_row), col(FileTable.row_count)
    inside = col(RowTable.number).between(first, first + size - 1)
    grouped = exists().where(inside, col(RowTable.group_name).is_not(None))
    query = select(FileTable.name, first, size, grouped).where(col(FileTable.run).is_(None))
    with store.session() as session:
        found = session.exec(query.order_by(first))
        return [LooseFile(name, range(a, a + n), has) for name, a, n, has in found]


def name_run(store: Store, run: str, files: Iterable[LooseFile]) -> None:
    """Make these files' rows a run, and so one group. Their ids stay."""
    with store.session(writing=True) as session:
        for file in files:
            inside = col(RowTable.number).between(file.rows[0], file.rows[-1])
            session.exec(update(RowTable).where(inside).values(group_name=run))
            session.get_one(FileTable, file.rows[0]).run = run
        settings.touch(store, "rows")


def amend(store: Store, changed: Sequence[Row]) -> None:
    """Set the rows' questions and groups."""
    with store.writing() as connection:
        connection.exec_driver_sql(_AMEND, [(r.question, r.group, r.number) for r in changed])
        settings.touch(store, "rows")


def add_answers(store: Store, answers: Iterable[tuple[int, Answer]], who: str, source: str) -> int:
    """`labels.add` for one person's answers in a file, with a short cut for rows that have none."""
    left, changed = iter(answers), 0
    with store.writing() as connection:
        # Agreeing with one's own final answer must not demote it to a vote.
        rulings = {(v.row, v.answer) for v in labels.rulings(store) if v.who == who}
        while first := dict(islice(left, _ANSWERS_AT_ONCE)):
            known = connection.exec_driver_sql(_ANSWERED, (orjson.dumps(list(first)).decode(),))
            later = [Vote(row, first.pop(row), who, source) for row in known.scalars().all()]
            later = [vote for vote in later if (vote.row, vote.answer) not in rulings]
            if first:
                packed = orjson.dumps(first, option=orjson.OPT_NON_STR_KEYS).decode()
                connection.exec_driver_sql(
                    _FIRST_ANSWERS, (who, source, now("microseconds"), packed)
                )
                connection.exec_driver_sql(_LONE_DECISIONS, (packed,))
                settings.touch(store, "labels")
            changed += len(first) + labels.add(store, later, reread=True)
    return changed
