"""Bringing files' rows, scores and labels into a workspace."""

import csv
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ...db import importing, labels, rows, scores
from ...db.records import Model, Row, Vote
from ...db.store import Store
from ...errors import InputError
from ..answers import local_user
from ..progress import Progress
from .columns import Columns, recognise


@dataclass(frozen=True)
class Imported:
    rows: int
    new: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def import_files(
    store: Store,
    paths: Sequence[str | PathLike[str]],
    columns: Columns,
    max_rows: int | None,
    progress: Progress,
) -> Imported:
    """Import every file or, if any is at fault, none."""
    with store.writing():
        before = rows.count(store)
        read = sum(_import(store, Path(path), columns) for path in paths)
        return Imported(read, rows.count(store) - before)


def _records(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        if path.suffix == ".csv":
            return list(csv.DictReader(file))
        if path.suffix == ".jsonl":
            return [json.loads(line) for line in file if line.strip()]
        data = json.load(file)
    return data if isinstance(data, list) else [{"id": k, **v} for k, v in data.items()]


def _import(store: Store, path: Path, given: Columns) -> int:
    records = _records(path)
    c = recognise(given, list(records[0]))
    if not (c.reference and c.response):
        raise InputError(f"{path} has no references or no responses: {', '.join(records[0])}.")
    found = []
    for place, record in enumerate(records):
        refs = record[c.reference]
        row = Row(
            place,
            "",
            record.get(c.question or "") or "",
            (refs,) if isinstance(refs, str) else tuple(refs),
            record[c.response] or "",
            record.get(c.group or ""),
        )
        found.append(row._replace(id=str(record[c.id]) if c.id else f"{row.key}-{place}"))
    first, known = rows.count(store), rows.numbers_of(store, (row.id for row in found))
    if new := [row[1:] for row in found if row.id not in known]:
        importing.append(store, *zip(*new, strict=True))
        importing.record_file(store, path.name, range(first, first + len(new)))
    known = rows.numbers_of(store, (row.id for row in found))
    numbers = [known[row.id] for row in found]
    for name, column in {**c.scores, **c.distances}.items():
        values = [float("nan" if r.get(column) in (None, "") else r[column]) for r in records]
        scores.write(store, Model(name, {"kind": "imported"}, name in c.distances), numbers, values)
    if c.label:
        who, source = local_user(), f"file:{path.name}"
        votes = [
            Vote(n, "match" if r[c.label] in (1, "1", "true", "True") else "mismatch", who, source)
            for n, r in zip(numbers, records, strict=True)
            if r.get(c.label) not in (None, "")
        ]
        labels.add(store, votes, reread=True)
    return len(found)
