"""Other ways in: a frame beside a file, and raw SQL beside a session. Times are CPU seconds.

Run it with `python -m benchmarks.speed importing_paths`.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import orjson
import pandas as pd
import polars as pl
from sqlmodel import col, insert, select

from cutline import Workspace
from cutline.db import importing, rows
from cutline.db.records import Row
from cutline.db.tables import RowTable

from .figure import Figure
from .importing import SIZES, write_rows

_SCORES = {name: name for name in "abc"}
_SQL_ROWS = 100_000


def measure(scratch: Path) -> Iterator[Figure]:
    size = SIZES[-1]
    data = write_rows(scratch / "rows.jsonl", size)
    polars = pl.read_ndjson(data)
    frames: dict[str, pd.DataFrame | pl.DataFrame] = {
        "pandas": polars.to_pandas(),
        "Polars": polars,
    }
    with Workspace(scratch / "file.db") as source:
        file = _cpu(source.import_file, data, scores=_SCORES)
    for name, frame in frames.items():
        with Workspace(scratch / f"{name}.db") as workspace:
            ours = _cpu(workspace.import_rows, frame, scores=_SCORES)
        workspace.path.unlink()
        yield Figure(f"`import_rows`, {name}, {size:,} rows", ours, "s", "JSON Lines", file)
    yield from _bulk_paths(list(source.rows(range(_SQL_ROWS))), scratch)


def _bulk_paths(some: list[Row], scratch: Path) -> Iterator[Figure]:
    raw, other = Workspace(scratch / "raw.db").store, Workspace(scratch / "session.db").store

    def write() -> None:
        values = [
            {"number": number, "id": id_, "question": question, "response": response}
            | {"refs": orjson.dumps(references).decode()}
            for number, id_, question, references, response, _ in some
        ]
        with other.session(writing=True) as session:
            session.exec(insert(RowTable), params=values)

    def read() -> list[Row]:
        with other.session() as session:
            found = session.exec(select(RowTable).order_by(col(RowTable.number)))
            return [
                Row(r.number, r.id, r.question, tuple(orjson.loads(r.refs)), r.response)
                for r in found
            ]

    ours = _cpu(importing.append, raw, 0, *list(zip(*some, strict=True))[1:])
    yield Figure(f"writing {len(some):,} rows", ours, "s", "a session", _cpu(write))
    ours = _cpu(lambda: list(rows.stream(raw)))
    yield Figure(f"reading {len(some):,} rows", ours, "s", "a session", _cpu(read))


def _cpu(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start
