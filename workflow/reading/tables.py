"""CSV, TSV and Excel: rows of cells, somewhere under a header."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, Any, NamedTuple

from .limits import RECORD_BYTES, Meter
from .records import PlacedError, Recognises, Record, Table
from .streams import Stream

Cells = Sequence[Any]

_SEPARATORS = ",;\t|"
_SEARCHED_ROWS = 30


class _Header(NamedTuple):
    """A row that may be the header. The greatest is the likeliest."""

    recognised: int
    rows_as_wide: int
    height: int
    """Minus the row's number, so that the first of equals wins."""
    cells: list[str]


def read_delimited(stream: Stream, recognises: Recognises) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), RECORD_BYTES))
    opening = stream.opening()
    headers = {
        separator: _header(csv.reader(io.StringIO(opening), delimiter=separator), recognises)
        for separator in _SEPARATORS
    }
    separator = max(headers, key=lambda candidate: headers[candidate][:2])
    header = headers[separator]
    padded = all(cell.startswith(" ") for cell in header.cells[1:])
    rows = csv.reader(stream.text(), delimiter=separator, skipinitialspace=padded, strict=True)
    return _table("TSV" if separator == "\t" else "CSV", rows, header)


def read_excel(archive: IO[bytes], meter: Meter, recognises: Recognises) -> Table:
    """The sheet with the best header. openpyxl streams it, where faster readers load it whole."""
    import openpyxl

    sheets = openpyxl.load_workbook(archive, read_only=True, data_only=True).worksheets
    headers = {sheet: _header(_cells(sheet, meter), recognises) for sheet in sheets}
    sheet = max(headers, key=lambda one: (headers[one].recognised, one.sheet_state == "visible"))
    header = headers[sheet]
    padding = [""] * len(header.cells)
    rows = (row + padding[len(row) :] for row in _cells(sheet, meter))
    return _table(f"Excel, sheet {sheet.title}" if len(sheets) > 1 else "Excel", rows, header)


def _cells(sheet: Any, meter: Meter) -> Iterator[list[Any]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    for row in sheet.values:
        meter.add_unpacked(1 + len(row))
        yield [unescape(c) if isinstance(c, str) else "" if c is None else c for c in row]


def _header(rows: Iterable[Cells], recognises: Recognises) -> _Header:
    first: list[list[str]] = []
    with suppress(csv.Error):
        first.extend([str(cell) for cell in row] for row in islice(rows, _SEARCHED_ROWS))
    widths = [sum(bool(cell.strip()) for cell in row) for row in first]
    shared = Counter(width for width in widths if width > 1)
    found = [
        _Header(len(set(filter(recognises, row))), shared[width], -number, row)
        for number, (row, width) in enumerate(zip(first, widths, strict=True), 1)
        if width
    ]
    # Only the first row to name several columns counts, since later rows may hold any words.
    named = (header for header in found if header.recognised > 1)
    unnamed = (header._replace(recognised=0) for header in found)
    return next(named, None) or max(unnamed, default=_Header(0, 0, 0, []))


def _table(format: str, rows: Iterable[Cells], header: _Header) -> Table:
    names = [cell.strip() for cell in header.cells]
    while names and not names[-1]:
        names.pop()
    return Table(format, "row", _records(rows, names, -header.height), list(filter(None, names)))


def _records(rows: Iterable[Cells], names: list[str], after: int) -> Iterator[tuple[int, Record]]:
    number, width = 0, len(names)
    try:
        for number, row in enumerate(rows, 1):
            if number <= after or _blank(row) or row[:width] == names:
                continue
            if len(row) < width or (len(row) > width and not _blank(row[width:])):
                raise PlacedError(
                    number,
                    f"it has {len(row)} cells where the header has {width}; "
                    "put quotes around any text that holds the separator or a line break",
                )
            yield number, dict(zip(names, row, strict=False))
    except csv.Error as error:
        cause = f"its quotes do not pair up ({error}); quote such a text and double its own quotes"
        raise PlacedError(number + 1, cause) from error


def _blank(cells: Cells) -> bool:
    for cell in cells:  # noqa: SIM110 (This runs for every row, and `all` takes longer.)
        if str(cell).strip():
            return False
    return True
