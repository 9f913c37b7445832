"""Excel workbooks. openpyxl streams a sheet, where faster readers load it whole."""

import warnings
from array import array
from collections.abc import Iterator
from typing import IO, Any

from ..limits import Meter
from ..records import Recognises, Table
from ..streams import Stream
from . import grid

_XML = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"


def read(stream: Stream, recognises: Recognises) -> Table | None:
    """The sheet with the best header, and among equals the first that is visible."""
    if not stream.zip or "xl/workbook.xml" not in stream.zip.namelist():
        return None
    sheets, meter = _sheets(stream), stream.meter
    headers = {sheet: grid.find_header(_rows(sheet, meter), recognises) for sheet in sheets}
    sheet = max(sheets, key=lambda one: (headers[one].recognised, one.sheet_state == "visible"))
    header = headers[sheet]
    padding = [""] * len(header.cells)
    rows = (row + padding[len(row) :] for row in _rows(sheet, meter))
    format = f"Excel, sheet {sheet.title}" if len(sheets) > 1 else "Excel"
    return grid.table(format, rows, header, meter)


def _sheets(stream: Stream) -> list[Any]:
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS

    class Reader(ExcelReader):  # type: ignore[misc]
        def read_strings(self) -> None:
            if part := self.package.find(SHARED_STRINGS):
                with self.archive.open(part.PartName[1:]) as xml:
                    self.shared_strings = _SharedStrings(xml, stream.temporary_file())

    reader = Reader(stream.seekable, read_only=True, data_only=True, keep_links=False)
    with warnings.catch_warnings(action="ignore"):  # About styles and other things not read.
        reader.read()
    return list(reader.wb.worksheets)


def _rows(sheet: Any, meter: Meter) -> Iterator[list[Any]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    for row in sheet.values:
        cells = [unescape(c) if isinstance(c, str) else "" if c is None else c for c in row]
        meter.add_unpacked(1 + len(cells) + sum(len(c) for c in cells if isinstance(c, str)))
        yield cells


class _SharedStrings:
    """A workbook's table of texts, kept on disk, since it holds every text of every sheet."""

    def __init__(self, xml: IO[bytes], file: IO[bytes]) -> None:
        from openpyxl.xml.functions import iterparse

        self._file, self._ends = file, array("q", [0])
        events = iterparse(xml, ("start", "end"))
        _, root = next(events)
        for event, item in events:
            if event == "end" and item.tag == f"{_XML}si":
                runs = (item, *item.findall(f"{_XML}r"))
                text = "".join(run.findtext(f"{_XML}t", "") for run in runs)
                self._ends.append(self._ends[-1] + file.write(text.encode()))
                root.clear()

    def __getitem__(self, index: int) -> str:
        self._file.seek(self._ends[index])
        return self._file.read(self._ends[index + 1] - self._ends[index]).decode()
