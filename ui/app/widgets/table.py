"""A table that fits its width, and never reads a cell as markup."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import DataTable

from ..themes import resolve
from ..wording import Words, line

_NARROWEST = 8


class Column(NamedTuple):
    title: str
    figure: bool = False
    """Figures align to the right."""
    share: int = 0
    """Columns with a share divide the room that the others leave."""
    limit: int = 40


TableData = tuple[list[Column], list[Sequence[Words]]]
"""The arguments of `Table.fill`."""


class Table(DataTable[Text]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
        Binding("home", "scroll_top", show=False),
        Binding("end", "scroll_bottom", show=False),
    ]

    def __init__(
        self, *, id: str | None = None, classes: str | None = None, header: bool = True
    ) -> None:
        super().__init__(
            id=id,
            classes=classes,
            cursor_type="row",
            show_header=header,
            cursor_foreground_priority="renderable",
        )
        self._layout: Sequence[Column] = ()
        self._cells: list[list[Content]] = []
        self._fitted = 0

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._fit())

    def on_resize(self) -> None:
        if self.size.width != self._fitted:
            self._fit()

    def fill(
        self, columns: Sequence[Column], rows: Sequence[Sequence[Words]], cursor: int | None = None
    ) -> None:
        """Replace the contents. The cursor stays where it is unless `cursor` is given."""
        cells = [[line(c) if isinstance(c, str) else c for c in row] for row in rows]
        if (columns, _looks(cells)) != (self._layout, _looks(self._cells)):
            self._layout, self._cells = columns, cells
            self._fit(cursor)
        elif cursor is not None:
            with self.prevent(DataTable.RowHighlighted):
                self.move_cursor(row=cursor)

    def _fit(self, cursor: int | None = None) -> None:
        self._fitted = self.size.width
        row, top = (self.cursor_row, self.scroll_y) if cursor is None else (cursor, 0)
        widths = self._widths()
        with self.prevent(DataTable.RowHighlighted):
            self.clear(columns=True)
            for column, width in zip(self._layout, widths, strict=True):
                self.add_column(self._text(line(column.title), column), width=width)
            for cells in self._cells:
                self.add_row(*map(self._text, cells, self._layout))
            self.scroll_y = self.scroll_target_y = top
            self.move_cursor(row=row)

    def _widths(self) -> list[int]:
        natural = [
            max(cell.cell_length for cell in (line(column.title), *(r[i] for r in self._cells)))
            for i, column in enumerate(self._layout)
        ]
        widths = [
            0 if c.share else min(w, c.limit) for c, w in zip(self._layout, natural, strict=True)
        ]
        scrollbar = self.styles.scrollbar_size_vertical
        room = self.size.width - scrollbar - sum(widths) - 2 * self.cell_padding * len(widths)
        flexible = {i: column.share for i, column in enumerate(self._layout) if column.share}
        shares = sum(flexible.values())
        # A column that needs less than its share leaves the rest to the wider ones.
        for i in sorted(flexible, key=lambda i: natural[i] / flexible[i]):
            widths[i] = min(natural[i], max(room * flexible[i] // shares, _NARROWEST))
            room, shares = room - widths[i], shares - flexible[i]
        # What is left over spaces out the columns after the last of those.
        rest = range(max(flexible, default=0), len(widths))
        for turn, i in enumerate(rest):
            widths[i] += (max(room, 0) + turn) // len(rest)
        return widths

    def _text(self, content: Content, column: Column) -> Text:
        text = Text(content.plain, no_wrap=True, overflow="ellipsis", end="")
        text.justify = "right" if column.figure else "left"
        for start, end, style in content.spans:
            text.stylize(resolve(str(style), self.app.theme_variables), start, end)
        return text


def _looks(rows: list[list[Content]]) -> list[object]:
    """Contents are equal whatever their styles, which is not enough to skip a redraw."""
    return [[(cell.plain, cell.spans) for cell in row] for row in rows]
