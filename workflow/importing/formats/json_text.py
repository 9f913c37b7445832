"""JSON Lines, and JSON documents in the shapes that people save."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, Any

import jiter

from ..limits import TOO_DEEP, Meter, check_nesting
from ..records import RUN_BYTES, PlacedError, Run, Table, Wanted, in_runs
from ..streams import Stream
from .json_cursor import JsonCursor
from .json_shapes import Document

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
    document = Document(_parsed_opening(opening), wanted, stream.meter)
    runs = in_runs(enumerate(document.records(JsonCursor(text)), 1), stream.meter)
    format = f"JSON, under {document.where}" if wanted.sheet and document.where else "JSON"
    return Table(format, "record", runs, unread=document.unread)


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


def _parsed_opening(opening: str) -> Any:
    """As much of the first document as the opening holds."""
    try:
        return jiter.from_json(opening.encode(), partial_mode=True)
    except ValueError as error:
        if opening.startswith("["):  # Reading its items will say which one is at fault.
            return []
        deep = "recursion limit" in str(error)
        raise ValueError(TOO_DEEP if deep else f"it is not valid JSON ({error})") from error
