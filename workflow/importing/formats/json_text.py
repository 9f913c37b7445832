"""JSON Lines, and JSON documents in the shapes that people save."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import IO, Any

import jiter

from ..limits import TOO_DEEP, Meter, check_nesting
from ..records import RUN_BYTES, PlacedError, Recognises, Record, Run, Table, Wanted, dig, in_runs
from ..streams import Stream
from .json_cursor import JsonCursor

_Shape = Callable[[JsonCursor], Iterable[Any]]
"""Reads the records out of the next document."""

_parse = partial(jiter.from_json, cache_mode="keys")
_JSON = re.compile(r"\s*(\{|\[\s*+(?![A-Za-z]))")  # A table's title may be "[Draft]".
_AFTER_COMMENT = re.compile(r"\s*+(?:(?:```|//|/\*|#).*+\n\s*+)++\[?\s*+\{")


def read(stream: Stream, wanted: Wanted) -> Table | None:
    if _AFTER_COMMENT.match(stream.opening):
        raise ValueError("it opens with a comment or a code fence, which JSON does not allow")
    if not _JSON.match(stream.opening):
        return None
    opening, text = stream.opening.lstrip(), stream.text()
    first, _, rest = opening.partition("\n")
    if first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip()[:1] not in ",}":
        return Table("JSON Lines", "line", _lines(text, stream.meter))
    shape = (
        JsonCursor.items if first[0] == "[" else _shape(opening, wanted.recognises, stream.meter)
    )
    records = _documents(JsonCursor(text), shape)
    return Table("JSON", "record", in_runs(enumerate(records, 1), stream.meter))


def _lines(text: IO[str], meter: Meter) -> Iterator[Run]:
    """jiter parses a run of lines quickly. The json module takes over a run that it refuses."""
    start = 1
    while lines := text.readlines(RUN_BYTES):
        places = range(start, start + len(lines))
        try:
            runs: Iterable[Run] = [Run(places, list(map(_parse, map(str.encode, lines))))]
        except ValueError:
            filled = (pair for pair in zip(places, lines, strict=True) if not pair[1].isspace())
            runs = in_runs(((place, _line(place, line)) for place, line in filled), meter)
        else:
            meter.end_record()
        yield from runs
        start = places.stop


def _line(place: int, line: str) -> Any:
    try:
        return check_nesting(json.loads(line.rstrip(), strict=False))
    except json.JSONDecodeError as error:
        cause = f"{error.msg.lower().removesuffix(' at')} at column {error.colno}"
        raise PlacedError(place, f"it is not valid JSON ({cause})") from error


def _documents(cursor: JsonCursor, shape: _Shape) -> Iterator[Any]:
    while cursor.peek():
        yield from shape(cursor)


def _shape(opening: str, recognises: Recognises, meter: Meter) -> _Shape:
    """Judge from its opening where an object keeps its records."""
    try:
        start = jiter.from_json(opening.encode(), partial_mode=True)
    except ValueError as error:
        deep = "recursion limit" in str(error)
        raise ValueError(TOO_DEEP if deep else f"it is not valid JSON ({error})") from error
    named = sum(map(recognises, start))
    lists = {
        path: sum(map(recognises, found[0]))
        for path in (("results", "results"), *zip(start))
        if isinstance(found := dig(start, ".".join(path)), list) and found
        if isinstance(found[0], dict)
    }
    if lists and (named < 2 or max(lists.values()) > named):
        return partial(_inside, path=max(lists, key=lists.__getitem__), meter=meter)
    kinds = {type(value) for value in start.values()}
    if named > 1 and kinds in ({list}, {dict}):
        return _transposed
    return _single if named or list in kinds else _keyed


def _single(cursor: JsonCursor) -> list[Record]:
    return [cursor.value()]


def _inside(cursor: JsonCursor, path: Sequence[str], meter: Meter) -> Iterator[Any]:
    """The list at the end of a path of keys."""
    if not path:
        yield from cursor.items()
        return
    for key in cursor.names():
        if key == path[0]:
            yield from _inside(cursor, path[1:], meter)
        else:
            _skip(cursor, meter)


def _skip(cursor: JsonCursor, meter: Meter) -> None:
    """Pass over a value piece by piece, since a log's other parts can be as large as its rows."""
    if cursor.peek() == "{":
        for _ in cursor.names():
            _skip(cursor, meter)
    else:
        for _ in cursor.items() if cursor.peek() == "[" else _single(cursor):
            meter.end_record()


def _keyed(cursor: JsonCursor) -> Iterator[Record]:
    """Records by id, or labels by id."""
    for key in cursor.names():
        record = cursor.value()
        yield {"id": key, **(record if isinstance(record, dict) else {"label": record})}


def _transposed(cursor: JsonCursor) -> Iterator[Record]:
    """Records from whole columns, as `datasets` and pandas write them."""
    columns = {
        name: dict(enumerate(values)) if isinstance(values, list) else values
        for name, values in cursor.value().items()
    }
    for place in dict.fromkeys(place for values in columns.values() for place in values):
        yield {name: values[place] for name, values in columns.items() if place in values}
