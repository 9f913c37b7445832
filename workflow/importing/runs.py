"""Naming runs, including the rows that were imported before the first named run."""

from pathlib import PurePath

from ...db import importing, rows
from ...db.store import Store
from ...errors import InputError
from . import values
from .source import Source

_FALLBACK = "baseline"
_LONGEST = 100


def run_name(given: object) -> str:
    """The name as it is stored, which is how a group's would be."""
    name = values.names([given])[0] if isinstance(given, str) and given.isprintable() else ""
    if not name or "," in name or len(name) > _LONGEST:
        raise InputError(
            f"A run's name is a text of up to {_LONGEST} characters with no comma, not {given!r}."
        )
    return name


def adopt(store: Store, run: str, source: Source) -> list[str]:
    """If this very file was imported with no run, make those rows the run. Returns a note."""
    name = source.layout.origin.name
    earlier = [file for file in importing.outside_runs(store) if file.name == name][-1:]
    if not (earlier and _same_rows(store, earlier[0].rows, source)):
        return []
    importing.name_run(store, run, earlier)
    return [f"The rows of {name} were here already, and are now the run {run}."]


def name_earlier_rows(store: Store) -> list[str]:
    """Make a run of the files whose rows have no group, so that they can be compared.

    Their ids stay as they are. Returns a note on what was done, or on what the user can do.
    """
    earlier = importing.outside_runs(store)
    if ungrouped := [file for file in earlier if not file.grouped]:
        file = PurePath(ungrouped[0].name.removesuffix(".gz"))
        stems = [file.stem.replace(",", " ")] if file.suffix and len(ungrouped) == 1 else []
        taken = set(rows.groups(store))
        numbered = (f"{_FALLBACK}-{number}" for number in range(2, len(taken) + 3))
        names = values.names([*stems, _FALLBACK, *numbered])
        run = next(name for name in names if name and name not in taken)
        importing.name_run(store, run, ungrouped)
        return [f"The earlier rows had no run or group, and are now the run {run}."]
    if earlier and len(rows.runs(store)) == 1:
        return [
            "The earlier rows keep their groups. To make one run of them, "
            "import their file again with `run=`."
        ]
    return []


def _same_rows(store: Store, span: range, source: Source) -> bool:
    seen: set[int] = set()
    for chunk in source.identified(source.chunks()):
        known = rows.numbers_of(store, chunk.ids)
        if not all(known.get(id_, -1) in span for id_ in chunk.ids):
            return False
        numbers = [known[id_] for id_ in chunk.ids]
        stored = [row.response for row in rows.stream(store, numbers)]
        if any(values.differ([a], [b]) for a, b in zip(stored, chunk.responses, strict=True)):
            return False
        seen.update(numbers)
    return len(seen) == len(span)
