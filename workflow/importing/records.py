"""What every format is read into, and how a column is found in it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import jiter

from .limits import Meter

Record = dict[str, Any]
Recognises = Callable[[str], bool]
"""Whether a name is that of a column worth reading. It tells a header from a title."""

ABSENT: Any = object()
"""Stands for a key that a record lacks, which is not the same as a null."""

RUN_BYTES = 2**19
_RUN_RECORDS = 2048
_DEPTH = 6


class Run(NamedTuple):
    """Consecutive records, at least one, and their places in the file."""

    places: Sequence[int]
    records: list[Any]


class Table(NamedTuple):
    format: str
    unit: str
    """What places in the file are counted in: lines, rows or records."""
    runs: Iterator[Run]
    header: Sequence[str] = ()
    """Empty where each record has keys of its own."""
    unread: Sequence[str] = ()
    """The file's other sheets or lists that hold rows. It may grow as the file is read."""


class Wanted(NamedTuple):
    """What a format's reader needs in order to find the rows in a file."""

    recognises: Recognises
    sheet: str | None = None


@dataclass(frozen=True, slots=True)
class Formatted:
    """A spreadsheet's cell that shows something other than its value, as 50% for 0.5."""

    shown: str
    value: Any

    def __str__(self) -> str:
        return self.shown

    def __float__(self) -> float:
        return float(self.value)


class PlacedError(ValueError):
    """A fault at a known place in a file, or in a list of values."""

    def __init__(self, place: int, cause: object) -> None:
        super().__init__(str(cause))
        self.place = place


class Field(NamedTuple):
    """A column that is worked out from a record."""

    name: str
    read: Callable[[Record], Any]


def in_runs(records: Iterable[tuple[int, Any]], meter: Meter) -> Iterator[Run]:
    """Gather records, each given after its place, into runs of a bounded size."""
    places: list[int] = []
    run: list[Any] = []
    full = meter.unpacked + RUN_BYTES
    try:
        for place, record in records:
            places.append(place)
            run.append(record)
            meter.end_record()
            if len(run) == _RUN_RECORDS or meter.unpacked > full:
                yield Run(places, run)
                places, run, full = [], [], meter.unpacked + RUN_BYTES
    except Exception:
        if run:  # What is wrong with the columns or an earlier row is said first.
            yield Run(places, run)
        raise
    if run:
        yield Run(places, run)


def column(records: Sequence[Record], field: str | Field) -> list[Any]:
    if isinstance(field, Field):
        return list(map(field.read, records))
    try:
        return list(map(itemgetter(field), records))
    except KeyError:
        return [dig(record, field) for record in records]


def dig(value: Any, path: str) -> Any:
    """Follow a path such as `output.choices.0.text`, also into a cell that holds JSON."""
    steps = re.sub(r"\[(-?\d+)]", r".\1", path).split(".")
    if isinstance(value, dict) and path in value:
        return value[path]
    while steps and value is not None:
        value, step = unpacked(value), steps.pop(0)
        if isinstance(value, dict):
            while steps and step not in value:  # A key may have dots of its own.
                step += "." + steps.pop(0)
            value = value.get(step, ABSENT)
        elif isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", step):
            value = value[int(step)] if -len(value) <= int(step) < len(value) else None
        else:
            return None if value == "" else ABSENT
    return value


def objects(value: Any) -> list[Record]:
    """The objects in a list, and none if the value is no list."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def unpacked(value: Any) -> Any:
    """The object or list that a cell holds as JSON, or else the value as it is."""
    try:
        holds_json = isinstance(value, str) and value.startswith(("{", "["))
        return jiter.from_json(value.encode()) if holds_json else value
    except ValueError:
        return value


def paths(records: Iterable[Record]) -> list[str]:
    """The records' columns, with those inside objects as dotted paths."""

    def inside(record: Record, prefix: str, depth: int) -> Iterator[str]:
        for key, value in record.items():
            if isinstance(value, dict) and value and depth < _DEPTH:
                yield from inside(value, f"{prefix}{key}.", depth + 1)
            else:
                yield f"{prefix}{key}"

    found = dict.fromkeys(path for record in records for path in inside(record, "", 1))
    parents = {path.rpartition(".")[0] for path in found}
    return [path for path in found if path not in parents]


def plain(name: str) -> str:
    """A name without its case, spaces or underscores: `Ground Truth` equals `ground_truth`."""
    return re.sub(r"[^\w.]|_", "", unicodedata.normalize("NFKC", name).casefold())
