"""JSON Lines, and JSON documents in the shapes that people save."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import jiter
import json_stream

from .records import PlacedError, Recognises, Record, Table, dig
from .streams import Stream

_WRAPPERS = ("results.results", "samples", "testCases", "examples", "data", "rows", "results")


def read_json(stream: Stream, recognises: Recognises) -> Table:
    if not stream.encoding.startswith("utf"):
        stream.encoding = "utf-8"  # JSON allows nothing else, so other bytes are damage.
    opening, text = stream.opening().lstrip(), stream.text()
    first, _, rest = opening.partition("\n")
    if first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip()[:1] not in ",}":
        return Table("JSON Lines", "line", _lines(text))
    documents = json_stream.load_many(text)
    records = _items(documents, ()) if first[0] == "[" else _object(opening, documents, recognises)
    return Table("JSON", "record", enumerate(records, 1))


def _lines(text: IO[str]) -> Iterator[tuple[int, Any]]:
    parse = jiter.from_json
    for number, line in enumerate(text, 1):
        try:
            yield number, parse(line.encode())
        except ValueError as error:
            if line.strip():
                raise PlacedError(number, _explain(error).replace("line 1 ", "")) from error


def _object(opening: str, documents: Iterable[Any], recognises: Recognises) -> Iterator[Any]:
    """Judge from its opening where an object keeps its records."""
    try:
        start = jiter.from_json(opening.encode(), partial_mode=True)
    except ValueError as error:
        raise ValueError(_explain(error)) from error
    kinds = {type(value) for value in start.values()}
    named = sum(map(recognises, start)) > 1
    whole = map(json_stream.to_standard_types, documents)
    if named and kinds in ({list}, {dict}):
        return (record for document in whole for record in _transposed(document))
    if not named:
        if wrapper := next((w for w in (*_WRAPPERS, *start) if _is_list(dig(start, w))), None):
            return _items(documents, [wrapper] if wrapper in start else wrapper.split("."))
        if kinds == {dict} or kinds <= {bool, int}:
            return _keyed(documents)
    return whole


def _is_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _items(documents: Iterable[Any], path: Sequence[str]) -> Iterator[Any]:
    for document in documents:
        for key in path:
            document = document[key]
        yield from map(json_stream.to_standard_types, document)


def _keyed(documents: Iterable[Any]) -> Iterator[Record]:
    for document in documents:
        for key, value in document.items():
            record = json_stream.to_standard_types(value)
            yield {"id": key, **(record if isinstance(record, dict) else {"label": record})}


def _transposed(document: Record) -> Iterator[Record]:
    """Records from whole columns, as `datasets` and pandas write them."""
    columns = {
        name: dict(enumerate(values)) if isinstance(values, list) else values
        for name, values in document.items()
    }
    for place in dict.fromkeys(place for values in columns.values() for place in values):
        yield {name: values[place] for name, values in columns.items() if place in values}


def _explain(error: ValueError) -> str:
    if isinstance(error, UnicodeError):
        return "it is not valid UTF-8; save the file as UTF-8"
    if "recursion limit" in str(error):
        return "it is nested past the limit of 200 levels"
    return f"it is not valid JSON ({error})"
