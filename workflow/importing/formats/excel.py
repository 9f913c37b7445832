"""Excel workbooks, through openpyxl's read-only mode."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from ..records import Formatted, Table, Wanted
from ..streams import Stream
from . import grid
from .number_formats import shown

_ROWS_AT_ONCE = 16


def read(stream: Stream, wanted: Wanted) -> Table | None:
    """The sheet that is asked for, or else the first visible one with the best header."""
    if not stream.zip or "xl/workbook.xml" not in stream.zip.namelist():
        return None
    book = _Workbook(stream)
    headers = {
        title: grid.find_header(book.rows(title), wanted.recognises) for title in book.visible
    }
    if wanted.sheet and wanted.sheet not in headers:
        raise ValueError(f"it has no sheet {wanted.sheet!r}; its sheets are {', '.join(headers)}")
    title = wanted.sheet or max(headers, key=lambda t: (headers[t].recognised, book.visible[t]))
    header = headers[title]
    others = [
        t for t, h in headers.items() if t != title and (h.recognised or h.cells == header.cells)
    ]
    format = f"Excel, sheet {title}" if len(headers) > 1 else "Excel"
    table = grid.table(format, book.rows(title, len(header.cells)), header, stream.meter)
    return table._replace(unread=[] if wanted.sheet else [f"sheet {t}" for t in others])


class _Workbook:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._load = cache(self._open)
        sheets = self._load(results=True).worksheets
        self.visible = {sheet.title: sheet.sheet_state == "visible" for sheet in sheets}
        """Every sheet's title, and whether the sheet is shown."""

    def rows(self, title: str, width: int = 0) -> Iterator[list[Any]]:
        """Every row from the first, blank ones too, padded to `width`."""
        from openpyxl.cell.read_only import EMPTY_CELL
        from openpyxl.utils.escape import unescape

        formulas = enumerate(self._cells(title, results=False))
        for number, cells in enumerate(self._cells(title, results=True)):
            row = [_value(cell, unescape) for cell in cells]
            # pandas saves a text such as `=1+1` as a formula with no result. Seeing it takes a
            # second pass over the sheet, which starts only if there is such a cell.
            empty = [
                place
                for place, cell in enumerate(cells)
                if cell.value is None and cell is not EMPTY_CELL and cell.data_type == "n"
            ]
            if empty:
                written = next(found for place, found in formulas if place == number)
                for place in empty:
                    row[place] = text if isinstance(text := written[place].value, str) else ""
            size = 16 + len(row) + sum(len(value) for value in row if type(value) is str)
            self._stream.meter.add_unpacked(size)
            yield row + [""] * (width - len(row))

    def _open(self, results: bool) -> Any:
        from openpyxl import load_workbook

        file = self._stream.seekable
        with warnings.catch_warnings(action="ignore"):  # About styles and other things not read.
            return load_workbook(file, read_only=True, data_only=results, keep_links=False)

    def _cells(self, title: str, results: bool) -> Iterator[Any]:
        sheet = self._load(results=results)[title]
        sheet.reset_dimensions()  # Some programs record a wrong size.
        rows = sheet.iter_rows()
        while True:
            with warnings.catch_warnings(action="ignore"):  # About drop-down lists and the like.
                some = list(islice(rows, _ROWS_AT_ONCE))
            if not some:
                return
            yield from some


def _value(cell: Any, unescape: Callable[[str], str]) -> Any:
    value = cell.value
    if value is None or isinstance(value, str):
        return unescape(value or "")
    text = shown(value, cell.number_format or "General")
    return value if text in (None, str(value)) else Formatted(str(text), value)
