"""What CSV and Excel share: rows of cells, somewhere under a header."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ..limits import Meter
from ..records import PlacedError, Recognises, Record, Table, in_runs

Cells = Sequence[Any]

_SEARCHED_ROWS = 30


class Header(NamedTuple):
    """A row that may be the header."""

    number: int
    cells: list[str]
    width: int
    recognised: int
    """How many of its names are those of useful columns. One alone counts as none."""
    rows_as_wide: int
    """How many rows have the table's usual width, or 0 if this one is narrower."""

    @property
    def merit(self) -> tuple[int, int]:
        return self.recognised, self.rows_as_wide


def find_header(rows: Iterable[Cells], recognises: Recognises) -> Header:
    """The first row to name several useful columns, or else the first that spans the table.

    A header may leave its first cell blank, and the rows under it any of theirs.
    """
    first = [list(map(str, row)) for row in islice(rows, _SEARCHED_ROWS)]
    filled = [[place for place, cell in enumerate(row, 1) if cell.strip()] for row in first]
    spans = Counter(places[-1] for places in filled if len(places) > 1)
    usual_span = max(spans, key=lambda span: (spans[span], span), default=1)
    best = Header(0, [], 0, 0, -1)
    for number, (row, places) in enumerate(zip(first, filled, strict=True), 1):
        named, width = len(set(filter(recognises, row))), len(places)
        spanning = width > usual_span / 2 and places[-1] >= usual_span
        header = Header(number, row, width, named if named > 1 else 0, spans[usual_span] * spanning)
        if best.recognised:  # A title may use such words too, but it is narrower than the table.
            better = named > best.recognised and width > best.width
        else:
            better = width > 0 and header.merit > best.merit
        if better:
            best = header
    return best


def table(format: str, rows: Iterable[Cells], header: Header, meter: Meter) -> Table:
    names = [cell.strip() for cell in header.cells]
    while names and not names[-1]:
        names.pop()
    records = _records(islice(enumerate(rows, 1), header.number, None), names)
    return Table(format, "row", in_runs(records, meter), list(filter(None, names)))


def _records(rows: Iterable[tuple[int, Cells]], names: list[str]) -> Iterator[tuple[int, Record]]:
    width = len(names)
    for number, row in rows:
        if _blank(row) or row[:width] == names:  # Joined files repeat their header.
            continue
        if len(row) != width and (len(row) < width or not _blank(row[width:])):
            raise PlacedError(
                number,
                f"it has {len(row)} cells where the header has {width}; name every column, and "
                "put quotes around any text that holds the separator or a line break",
            )
        yield number, dict(zip(names, row, strict=False))


def _blank(cells: Cells) -> bool:
    for cell in cells:  # noqa: SIM110 (This runs for every row, and `all` takes longer.)
        if str(cell).strip():
            return False
    return True
