"""Reading any file as pages of records, with every failure explained in one way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import InputError
from .formats import read_table
from .frames import Frame
from .limits import TOO_DEEP, Meter
from .records import PlacedError, Record, Run, Wanted
from .streams import File, file_name, open_stream


@dataclass(frozen=True)
class Origin:
    """The file that records come from."""

    name: str
    format: str
    encoding: str | None
    unit: str
    header: Sequence[str]
    meter: Meter
    unread: Sequence[str] = ()
    """The file's other sheets or lists that hold rows."""

    def fault(self, place: int, cause: object) -> InputError:
        return InputError(f"{self.name}, {self.unit} {place}: {cause}.")


class Page(NamedTuple):
    origin: Origin
    places: Sequence[int]
    records: list[Record]


def read_pages(path: File | Frame, wanted: Wanted) -> Iterator[Page]:
    """At least one page, and none that is empty."""
    if isinstance(path, Frame):
        table = path.table()
        origin = Origin(path.name, table.format, None, table.unit, table.header, Meter())
        yield from _pages(origin, table.runs)
        return
    name = file_name(path)
    try:
        with open_stream(path) as stream:
            table = read_table(stream, wanted)
            about = table.format, stream.encoding, table.unit, table.header, stream.meter
            yield from _pages(Origin(name, *about, table.unread), table.runs)
    except InputError:
        raise
    except Exception as error:  # On damaged files the parsers raise errors of every kind.
        raise InputError(
            f"Cannot read {name if path == '-' else path}: {_cause(error)}."
        ) from error


def _pages(origin: Origin, runs: Iterator[Run]) -> Iterator[Page]:
    last = 0
    try:
        for places, records in runs:
            if set(map(type, records)) != {dict}:
                odd = next(i for i, record in enumerate(records) if type(record) is not dict)
                raise PlacedError(places[odd], "it is not an object with named fields")
            yield Page(origin, places, records)
            last = places[-1]
    except Exception as error:
        place = error.place if isinstance(error, PlacedError) else last + 1
        raise origin.fault(place, _cause(error)) from error
    if not last:
        raise InputError(f"{origin.name} has no rows.")


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    cause = " ".join(str(error).split())[:300].rstrip(".")
    explained = type(error) in (ValueError, PlacedError)
    return cause if explained else f"it is damaged or cut short ({cause or type(error).__name__})"
