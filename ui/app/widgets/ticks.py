"""Tick boxes that can be read without colour. Textual's own show an X in either state."""

from rich.segment import Segment
from textual.content import Content
from textual.strip import Strip
from textual.widgets import Checkbox, SelectionList

from ..wording import Words, plain, words

_BOXES = {True: "[x]", False: "[ ]"}


class TickBox(Checkbox):
    def __init__(self, label: Words, *, id: str | None = None) -> None:
        super().__init__(plain(label), id=id, compact=True)

    def render(self) -> Content:
        label = self.label.stylize_before(self.get_visual_style("toggle--label"))
        return words(plain(_BOXES[self.value], "$success" if self.value else "$muted"), label)


class TickList(SelectionList[str]):
    def render_line(self, y: int) -> Strip:
        line, index = super().render_line(y), self.scroll_offset.y + y
        if index >= self.option_count:
            return line
        box = _BOXES[self.get_option_at_index(index).value in self.selected]
        _, mark, _, *rest = line
        return Strip([Segment(box, mark.style), *rest])
