"""A canvas with axes, and marks that move over it without a redraw."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual_hires_canvas import Canvas
from textual_plot import NumericAxisFormatter

from ....workflow.stats.pool import Floats
from ..themes import resolve

Span = tuple[float, float]
Cell = tuple[int, int]

_MARGIN = 6


class Chart(Canvas):
    """Subclasses set `x_span` and `y_span`, paint in `draw`, and say in `marks` what moves."""

    ALLOW_SELECT = False

    x_span: Span = (0.0, 1.0)
    y_span: Span = (0.0, 1.0)

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(0, 0, id=id)
        self._marks: Mapping[Cell, tuple[str, str]] = {}
        self._drawn: dict[int, Strip] = {}

    def draw(self) -> None:
        raise NotImplementedError

    def marks(self) -> Mapping[Cell, tuple[str, str]]:
        """A character and a style for each marked cell."""
        raise NotImplementedError

    @property
    def area(self) -> Region:
        """The cells inside the axes."""
        return Region(_MARGIN, 0, self.size.width - _MARGIN - 1, self.size.height - 2)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        self._drawn, self._marks = {}, {}
        with self.batch_refresh():
            self.reset(self.size)
            if min(self.area.size) > 1:
                self.draw()
                self.move_marks()

    def move_marks(self) -> None:
        before, self._marks = self._marks, self.marks() if min(self.area.size) > 1 else {}
        changed = {cell for cell, _ in before.items() ^ self._marks.items()}
        if changed:
            self.refresh(Region.from_union([Region(x, y, 1, 1) for x, y in changed]))

    def render_line(self, y: int) -> Strip:
        if y not in self._drawn:
            self._drawn[y] = super().render_line(y).apply_style(self.rich_style)
        # After a resize the screen is painted before the marks have been placed anew.
        width = self._drawn[y].cell_length
        marked = sorted(x for x, row in self._marks if row == y and x < width)
        if not marked:
            return self._drawn[y]
        edges = [edge for x in marked for edge in (x, x + 1)]
        pieces = list(self._drawn[y].divide([*edges, width]))
        for place, x in enumerate(marked):
            character, style = self._marks[x, y]
            ink = self.rich_style + Style.parse(self.ink(style))
            pieces[2 * place + 1] = Strip([Segment(character, ink)], 1)
        return Strip.join(pieces)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn = {}

    def ink(self, style: str) -> str:
        return resolve(style, self.app.theme_variables)

    def place(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """Where values lie on the canvas, in fractions of cells. Those outside go to the edge."""
        left, top, right, bottom = self.area.corners
        return (
            np.interp(np.asarray(x, float), self.x_span, (left, right - 0.01)),
            np.interp(np.asarray(y, float), self.y_span, (bottom - 0.01, top)),
        )

    def cell(self, x: float, y: float) -> Cell:
        column, row = self.place(x, y)
        return int(column), int(row)

    def value(self, cell: Cell) -> tuple[float, float]:
        """The values at the middle of a cell."""
        left, top, right, bottom = self.area.corners
        return (
            float(np.interp(cell[0] + 0.5, (left, right), self.x_span)),
            float(np.interp(cell[1] + 0.5, (top, bottom), self.y_span[::-1])),
        )

    def put(self, cell: Cell, text: str, style: str) -> None:
        for offset, character in enumerate(text):
            self.set_pixel(cell[0] + offset, cell[1], character, self.ink(style))

    def trace(self, x: Floats, y: Floats, style: str) -> None:
        """A line through the points, of which only those that can be told apart are drawn."""
        points = np.column_stack(self.place(x, y))
        dots = np.floor(points * (2, 4))
        points = points[np.append(True, np.diff(dots, axis=0).any(axis=1))]
        steps = np.hstack([points, np.vstack([points[1:], points[-1:]])])
        self.draw_hires_lines(steps.tolist(), style=self.ink(style))

    def axes(
        self,
        x_ticks: Iterable[tuple[float, str]] | None = None,
        y_ticks: Iterable[tuple[float, str]] | None = None,
    ) -> None:
        """Ticks are values with their labels. By default they fall on round numbers."""
        left, _, right, bottom = self.area.corners
        self.draw_line(left - 1, 0, left - 1, bottom, "│", self.ink("$rule"))
        self.put((left - 1, bottom), "└" + "─" * (right - left), "$rule")
        for x, text in _ticks(self.x_span, self.area.width // 6) if x_ticks is None else x_ticks:
            column, _ = self.cell(x, 0)
            self.put((column, bottom), "┬", "$rule")
            start = min(column - len(text) // 2, self.size.width - len(text))
            self.put((start, bottom + 1), text, "$muted")
        for y, text in _ticks(self.y_span, self.area.height // 3) if y_ticks is None else y_ticks:
            _, row = self.cell(0, y)
            self.put((left - 1, row), "┤", "$rule")
            self.put((0, row), text[: left - 1].rjust(left - 1), "$muted")


def _ticks(span: Span, most: int) -> list[tuple[float, str]]:
    ticks = zip(*NumericAxisFormatter().get_ticks_and_labels(*span, max(most, 2)), strict=True)
    slack = 1e-9 * (span[1] - span[0])
    return [(at, text) for at, text in ticks if span[0] - slack <= at <= span[1] + slack]
