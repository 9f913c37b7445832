"""openpyxl's parsers, arranged to read a sheet of any length in little memory.

Its own read-only mode holds every text and every row's height, which for a million rows is
over a gigabyte. Faster readers load the whole sheet.
"""

import warnings
from array import array
from collections.abc import Iterator
from typing import IO, Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from ..streams import Stream

_STRING, _RUN, _TEXT = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "r", "t"))


class Workbook(ExcelReader):  # type: ignore[misc]
    def __init__(self, stream: Stream) -> None:
        super().__init__(stream.seekable, read_only=True, keep_links=False)
        self._stream = stream
        with warnings.catch_warnings(action="ignore"):  # About styles and other things not read.
            self.read()
        self.sheets: list[Any] = self.wb.worksheets

    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as xml:
                self.shared_strings = _SharedStrings(xml, self._stream.temporary_file())

    def rows(self, sheet: Any, width: int = 0) -> Iterator[list[Any]]:
        """Every row from the first, blank ones too, padded to `width`."""
        meter, last = self._stream.meter, 0
        dates = self.wb.epoch, self.wb._date_formats, self.wb._timedelta_formats
        with sheet._get_source() as xml:
            for number, cells in _SheetParser(xml, self.shared_strings, True, *dates).parse():
                for _ in range(last + 1, number):
                    meter.add_unpacked(16)
                    yield []
                values = {cell["column"]: cell["value"] for cell in cells}
                row = [values.get(c, "") for c in range(1, max([width, *values]) + 1)]
                meter.add_unpacked(len(row) + sum(len(v) for v in row if type(v) is str))
                yield row
                last = number


class _SheetParser(WorkSheetParser):  # type: ignore[misc]
    def parse_row(self, row: Any) -> Any:
        self.row_dimensions.clear()
        return super().parse_row(row)

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        if isinstance(cell["value"], str):
            cell["value"] = unescape(cell["value"])
        elif cell["value"] is None:
            # A formula that never had a result is a text such as `=1+1`, as pandas saves one.
            formula = cell["data_type"] == "n" and element.findtext(FORMULA_TAG)
            cell["value"] = f"={formula}" if formula else ""
        return cell

    def parse_extensions(self, element: Any) -> None:
        """Drop-down lists and the like are not read, and openpyxl would warn of each."""


class _SharedStrings:
    """The table that holds every text of every sheet, kept on disk."""

    def __init__(self, xml: IO[bytes], file: IO[bytes]) -> None:
        self._file, self._ends = file, array("q", [0])
        events = iterparse(xml, ("start", "end"))
        _, root = next(events)
        for event, item in events:
            if event == "end" and item.tag == _STRING:
                text = "".join(run.findtext(_TEXT, "") for run in (item, *item.findall(_RUN)))
                self._ends.append(self._ends[-1] + file.write(text.encode()))
                root.clear()

    def __getitem__(self, index: int) -> str:
        self._file.seek(self._ends[index])
        return self._file.read(self._ends[index + 1] - self._ends[index]).decode()
