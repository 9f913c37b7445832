"""Reading any file as pages of records, with every failure explained in one way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...errors import InputError
from .json_files import read_json
from .limits import Meter
from .records import PlacedError, Recognises, Record, Table
from .streams import File, Stream, name_of, open_stream
from .tables import read_delimited

_PAGE_RECORDS = 2048
_PAGE_BYTES = 4 * 2**20
_TEXT_TYPES = ("text/", "application/octet-stream")


@dataclass(frozen=True)
class Origin:
    """The file that records come from."""

    name: str
    format: str
    encoding: str
    unit: str
    header: Sequence[str]
    meter: Meter

    def fault(self, place: int, cause: object) -> InputError:
        return InputError(f"{self.name}, {self.unit} {place}: {cause}.")


class Page(NamedTuple):
    origin: Origin
    places: list[int]
    records: list[Record]


def read_pages(path: File, recognises: Recognises) -> Iterator[Page]:
    """At least one page, and none that is empty."""
    name = name_of(path)
    try:
        with open_stream(path) as stream:
            table = _table(stream, recognises)
            about = table.format, stream.encoding, table.unit, table.header, stream.meter
            yield from _paged(Origin(name, *about), table)
    except InputError:
        raise
    except Exception as error:  # On damaged files the parsers raise errors of every kind.
        raise InputError(
            f"Cannot read {path if path != '-' else name}: {_cause(error)}."
        ) from error


def _table(stream: Stream, recognises: Recognises) -> Table:
    kind = stream.media_type
    if stream.head.startswith(b"PK\3\4") or "parquet" in kind:
        from .archives import read_parquet, read_zip

        return (read_parquet if "parquet" in kind else read_zip)(stream, recognises)
    if not kind.startswith(_TEXT_TYPES):
        raise ValueError(f"its type is {kind}; save it as CSV, JSON, JSON Lines, .xlsx or Parquet")
    is_json = stream.opening().lstrip().startswith(("{", "["))
    return (read_json if is_json else read_delimited)(stream, recognises)


def _paged(origin: Origin, table: Table) -> Iterator[Page]:
    meter, place = origin.meter, 0
    places: list[int] = []
    records: list[Any] = []
    full = meter.unpacked + _PAGE_BYTES
    try:
        for place, record in table.records:
            if type(record) is not dict:
                raise PlacedError(place, "it is not an object with named fields")
            places.append(place)
            records.append(record)
            meter.record_start = meter.unpacked
            if len(places) == _PAGE_RECORDS or meter.unpacked > full:
                yield Page(origin, places, records)
                places, records, full = [], [], meter.unpacked + _PAGE_BYTES
    except Exception as error:
        if places:  # What is wrong with the columns or an earlier row is said first.
            yield Page(origin, places, records)
        place = error.place if isinstance(error, PlacedError) else place + 1
        raise origin.fault(place, _cause(error)) from error
    if not place:
        raise InputError(f"{origin.name} has no rows.")
    if places:
        yield Page(origin, places, records)


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested past the limit of 200 levels"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    cause = " ".join(str(error).split())[:300].rstrip(".")
    return (
        cause
        if type(error) in (ValueError, PlacedError)
        else f"it is damaged or cut short ({cause})"
    )
