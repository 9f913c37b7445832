"""Excel workbooks."""

from ..records import Table, Wanted
from ..streams import Stream
from . import grid


def read(stream: Stream, wanted: Wanted) -> Table | None:
    """The sheet with the best header, and among equals the first that is visible."""
    if not stream.zip or "xl/workbook.xml" not in stream.zip.namelist():
        return None
    from .workbook import Workbook

    book = Workbook(stream)
    headers = {
        sheet: grid.find_header(book.rows(sheet), wanted.recognises) for sheet in book.sheets
    }
    sheet = max(headers, key=lambda one: (headers[one].recognised, one.sheet_state == "visible"))
    header = headers[sheet]
    format = f"Excel, sheet {sheet.title}" if len(headers) > 1 else "Excel"
    return grid.table(format, book.rows(sheet, len(header.cells)), header, stream.meter)
