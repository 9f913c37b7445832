"""Finding the rows in a JSON document, wherever and in whichever shape it keeps them.

The document's opening is searched for the place with the most recognised column names. The
document is then read piece by piece, so that only whole columns have to fit in memory.
"""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from ..limits import Meter
from ..records import Recognises, Record, Wanted, paths
from .json_cursor import JsonCursor

Path = tuple[str | None, ...]
"""Keys from the top of the document. None stands for every item of a list."""

_DEPTH = 6
_FEW_KEYS = 30
_SPLIT = {"columns", "index", "data"}
_ENOUGH = 2
"""One usual name proves little: almost anything has an `id`."""


class _Place(NamedTuple):
    path: Path
    shape: Callable[[JsonCursor], Iterable[Any]]
    merit: int


class Document:
    def __init__(self, opening: Any, wanted: Wanted, meter: Meter) -> None:
        """`opening` is the start of the document, parsed as far as it goes."""
        self._recognises, self._meter, self._chosen = wanted.recognises, meter, bool(wanted.sheet)
        self.unread: list[str] = []
        """Other lists that look as much like rows. They are found while the rows are read."""
        places = list(_places(opening, (), wanted.recognises))
        self._small = isinstance(opening, dict) and len(opening) < _FEW_KEYS
        if wanted.sheet:
            # A list that starts after the opening has not been seen, and is taken on trust.
            unseen = _Place(tuple(wanted.sheet.split(".")), JsonCursor.items, 0)
            self._place = next((p for p in places if _dotted(p.path) == wanted.sheet), unseen)
        else:
            self._place = _best(places)

    @property
    def where(self) -> str:
        return _dotted(self._place.path)

    def records(self, cursor: JsonCursor) -> Iterator[Any]:
        """The rows of each document in turn, since a file may hold several."""
        if self._small and not self._place.path and self._place.merit < _ENOUGH:
            whole = cursor.value()  # Its rows may start after the opening.
            self._place = _best(list(_places(whole, (), self._recognises)))
            yield from self._inside(JsonCursor(io.StringIO(json.dumps(whole))), ())
        while cursor.peek():
            yield from self._inside(cursor, ())

    def _inside(self, cursor: JsonCursor, reached: Path) -> Iterator[Any]:
        path = self._place.path
        if reached == path:
            yield from self._place.shape(cursor)
            return
        step = path[len(reached)]
        for key in cursor.elements() if step is None else cursor.names():
            if key == step:
                yield from self._inside(cursor, (*reached, key))
            else:
                self._skip(cursor, (*reached, key))

    def _skip(self, cursor: JsonCursor, path: Path) -> None:
        """Pass over a value piece by piece, since a log's other parts can be huge."""
        if cursor.peek() == "{":
            for key in cursor.names():
                self._skip(cursor, (*path, key))
            return
        for place, item in enumerate(cursor.items() if cursor.peek() == "[" else _single(cursor)):
            self._meter.end_record()
            if place == 0 and isinstance(item, dict) and not self._chosen:
                rival = _merit(item, self._recognises) >= max(self._place.merit, _ENOUGH)
                if rival and _dotted(path) not in self.unread:
                    self.unread.append(_dotted(path))


def _dotted(path: Path) -> str:
    return ".".join(filter(None, path))


def _merit(record: Record, recognises: Recognises) -> int:
    return sum(map(recognises, record))


def _best(places: Sequence[_Place]) -> _Place:
    """The outermost place, unless one inside it has more of the usual names."""
    top, *inner = places
    if top.shape is JsonCursor.items and top.merit >= _ENOUGH:
        return top
    best = max(inner, key=lambda place: (place.merit, -len(place.path)), default=top)
    if best.merit > max(top.merit, _ENOUGH - 1):
        return best
    if top.shape in (_single, _keyed) and top.merit < _ENOUGH:  # Its columns must be named.
        lists = [p for p in inner if p.shape is JsonCursor.items and None not in p.path]
        near = [p for p in lists if len(p.path) == 1 or top.shape is _single or not top.merit]
        return max(near, key=lambda place: (place.merit, -len(place.path)), default=top)
    return top


def _places(value: Any, path: Path, recognises: Recognises) -> Iterator[_Place]:
    """The ways to read this value as rows, and then those of the values inside it."""
    if isinstance(value, list):
        first = value[0] if value else None
        header = isinstance(first, list) and all(isinstance(name, str) for name in first)
        if header and (named := sum(map(recognises, value[0]))) >= _ENOUGH:
            yield _Place(path, _under_header, named)
        elif isinstance(first, list) and not path:
            raise ValueError(
                "its rows are lists with no column names; save records, as with orient='records'"
            )
        elif isinstance(first, dict):
            # At the top, names inside the records count too, as a Label Studio task's do.
            inner = [] if path else [name.rpartition(".")[2] for name in paths([first])]
            yield _Place(
                path, JsonCursor.items, _merit(dict.fromkeys([*first, *inner]), recognises)
            )
        elif not path:
            yield _Place(path, JsonCursor.items, 0)
        children = [(None, first)] if isinstance(first, dict) else []
    elif isinstance(value, dict):
        place = _object(value, path, recognises)
        # Deeper down, one object is more likely a setting than a row.
        if not path or (place.shape is not _single and path[-1] is not None):
            yield place
        children = list(value.items())
    else:
        return
    for key, child in children if len(path) < _DEPTH else ():
        yield from _places(child, (*path, key), recognises)


def _object(value: Record, path: Path, recognises: Recognises) -> _Place:
    names, rows = value.get("columns"), value.get("data", [])
    split = isinstance(rows, list) and all(isinstance(row, list) for row in rows)
    if split and isinstance(names, list) and value.keys() <= _SPLIT:
        names = list(map(str, names))
        return _Place(path, partial(_split, names=names), sum(map(recognises, names)))
    named, kinds = _merit(value, recognises), set(map(type, value.values()))
    if named >= _ENOUGH and kinds in ({list}, {dict}):
        cells = chain.from_iterable(v.values() if type(v) is dict else v for v in value.values())
        inner = max((_merit(c, recognises) for c in cells if isinstance(c, dict)), default=0)
        if inner <= named:
            return _Place(path, _transposed, named)
    scores = any(type(each) is float and not each.is_integer() for each in value.values())
    if named or list in kinds or (scores and dict not in kinds):
        return _Place(path, _single, named)
    records = [each for each in value.values() if isinstance(each, dict)]
    alike = len(records) == len(value) and records
    if alike and len(value) == 1 and set(map(type, records[0].values())) == {list}:
        alike = False  # It holds whole columns, and is no record.
    return _Place(path, _keyed, _merit(records[0], recognises) if alike else 0)


def _single(cursor: JsonCursor) -> list[Record]:
    return [cursor.value()]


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


def _split(cursor: JsonCursor, names: list[str]) -> Iterator[Record]:
    """pandas' `orient="split"`: the columns' names, and then a list for each row."""
    for key in cursor.names():
        if key == "data":
            yield from _named(cursor.items(), names)
        else:
            cursor.value()


def _under_header(cursor: JsonCursor) -> Iterator[Record]:
    """A list for each row, of which the first names the columns."""
    rows = cursor.items()
    yield from _named(rows, next(rows))


def _named(rows: Iterable[Any], names: list[str]) -> Iterator[Record]:
    for row in rows:
        if not isinstance(row, list) or len(row) != len(names):
            raise ValueError(f"it is not a list of {len(names)} values, one for each column")
        yield dict(zip(names, row, strict=True))
