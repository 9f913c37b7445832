"""What the open pane shows, and every key."""

from collections.abc import Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from ..commands import COMMANDS
from ..widgets.pane import Pane
from ..wording import key, lines, paragraphs, plain, words
from .base import Dialog

_EVERYWHERE = [
    ("1–6", "Go to a tab"),
    *((command.key, command.title) for command in COMMANDS.values() if command.key),
    ("tab", "Move to the next part of the screen"),
    ("^p", "Search every command"),
    ("^t", "Light or dark"),
    ("^x", "Stop the running job"),
    ("q", "Quit"),
]


class HelpDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "dismiss")]

    def __init__(self, title: str, pane: Pane) -> None:
        super().__init__(title, "Close", None)
        self._pane = pane

    def fields(self) -> ComposeResult:
        here = [
            (self.app.get_key_display(binding), binding.tooltip)
            for binding in self._pane.BINDINGS
            if isinstance(binding, Binding) and binding.tooltip
        ]
        yield Static(
            paragraphs(self._pane.ABOUT, _keys("Here", here), _keys("Everywhere", _EVERYWHERE))
        )


def _keys(title: str, keys: Iterable[tuple[str, str]]) -> Content:
    return lines(plain(title, "bold"), *(words(key(f"{name:>8} "), does) for name, does in keys))
