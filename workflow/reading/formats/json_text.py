"""JSON Lines, and JSON documents in the shapes that people save."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import jiter
import json_stream

from ..limits import TOO_DEEP, Meter
from ..records import RUN_BYTES, PlacedError, Recognises, Record, Run, Table, dig, in_runs
from ..streams import Stream

_WRAPPERS = ("results.results", "samples", "testCases", "examples", "data", "rows", "results")
_JSON = re.compile(r"\s*(\{|\[\s*+(?![A-Za-z]))")  # A table's title may be "[Draft]".


def read(stream: Stream, recognises: Recognises) -> Table | None:
    if not _JSON.match(stream.opening):
        return None
    opening, text = stream.opening.lstrip(), stream.text()
    first, _, rest = opening.partition("\n")
    if first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip()[:1] not in ",}":
        return Table("JSON Lines", "line", _lines(text, stream.meter))
    documents = json_stream.load_many(text)
    records = _items(documents, ()) if first[0] == "[" else _object(opening, documents, recognises)
    return Table("JSON", "record", in_runs(enumerate(records, 1), stream.meter))


def _lines(text: IO[str], meter: Meter) -> Iterator[Run]:
    """Parse a run of lines at a time, and go line by line only where some are blank or bad."""
    start = 1
    while lines := text.readlines(RUN_BYTES):
        places = range(start, start + len(lines))
        try:
            runs: Iterable[Run] = [Run(places, list(map(jiter.from_json, map(str.encode, lines))))]
        except ValueError:
            filled = (pair for pair in zip(places, lines, strict=True) if not pair[1].isspace())
            runs = in_runs(((place, _line(place, line)) for place, line in filled), meter)
        else:
            meter.end_record()
        yield from runs
        start = places.stop


def _line(place: int, line: str) -> Any:
    try:
        return jiter.from_json(line.rstrip().encode())
    except ValueError as error:
        raise PlacedError(place, _explain(error).replace("line 1 ", "")) from error


def _object(opening: str, documents: Iterable[Any], recognises: Recognises) -> Iterator[Any]:
    """Judge from its opening where an object keeps its records."""
    try:
        start = jiter.from_json(opening.encode(), partial_mode=True)
    except ValueError as error:
        raise ValueError(_explain(error)) from error
    whole = map(json_stream.to_standard_types, documents)
    kinds = {type(value) for value in start.values()}
    if sum(map(recognises, start)) > 1:
        return _transposed(whole) if kinds in ({list}, {dict}) else whole
    for wrapper in (*_WRAPPERS, *start):
        found = dig(start, wrapper)
        if isinstance(found, list) and found and isinstance(found[0], dict):
            return _items(documents, [wrapper] if wrapper in start else wrapper.split("."))
    return whole if list in kinds or any(map(recognises, start)) else _keyed(documents)


def _items(documents: Iterable[Any], path: Sequence[str]) -> Iterator[Any]:
    for document in documents:
        for key in path:
            document = document[key]
        yield from map(json_stream.to_standard_types, document)


def _keyed(documents: Iterable[Any]) -> Iterator[Record]:
    """Records by id, or labels by id."""
    for document in documents:
        for key, value in document.items():
            record = json_stream.to_standard_types(value)
            yield {"id": key, **(record if isinstance(record, dict) else {"label": record})}


def _transposed(documents: Iterable[Record]) -> Iterator[Record]:
    """Records from whole columns, as `datasets` and pandas write them."""
    for document in documents:
        columns = {
            name: dict(enumerate(values)) if isinstance(values, list) else values
            for name, values in document.items()
        }
        for place in dict.fromkeys(place for values in columns.values() for place in values):
            yield {name: values[place] for name, values in columns.items() if place in values}


def _explain(error: ValueError) -> str:
    if isinstance(error, UnicodeError):
        return "it is not valid in the file's encoding; save the file as UTF-8"
    return TOO_DEEP if "recursion limit" in str(error) else f"it is not valid JSON ({error})"
