"""CSV and TSV."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..limits import RECORD_BYTES
from ..records import PlacedError, Table, Wanted
from ..streams import Stream
from . import grid

_SEPARATORS = ",;\t|"


def read(stream: Stream, wanted: Wanted) -> Table | None:
    """The separator is the one that gives the best header."""
    if not stream.encoding:
        return None
    csv.field_size_limit(max(csv.field_size_limit(), RECORD_BYTES))
    headers = {
        s: grid.find_header(_first_rows(stream.opening, s), wanted.recognises) for s in _SEPARATORS
    }
    separator = max(headers, key=lambda candidate: headers[candidate].merit)
    header = headers[separator]
    if separator == "|" and header.cells[0] == header.cells[-1] == "":
        raise ValueError("it is a Markdown table; save it as CSV")
    padded = all(cell.startswith(" ") for cell in header.cells[1:])
    rows = csv.reader(stream.text(), delimiter=separator, skipinitialspace=padded, strict=True)
    return grid.table("TSV" if separator == "\t" else "CSV", _explained(rows), header, stream.meter)


def _first_rows(opening: str, separator: str) -> Iterator[list[str]]:
    with suppress(csv.Error):
        yield from csv.reader(io.StringIO(opening), delimiter=separator)


def _explained(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    number = 1
    try:
        for row in rows:
            yield row
            number += 1
    except csv.Error as error:
        raise PlacedError(
            number,
            f"its quotes do not pair up ({error}); unless the file was cut short, put quotes "
            "around the text and double its own",
        ) from error
    except ValueError as error:
        raise PlacedError(number, error) from error
