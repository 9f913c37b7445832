"""What the open pane shows, and every key."""

from collections.abc import Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.widgets import Static

from ..commands import COMMANDS, TABS
from ..widgets.pane import Pane
from ..wording import key, lines, plain, words
from .base import Dialog

_EVERYWHERE = [
    (f"1–{len(TABS)}", "Go to a tab"),
    *((command.key, command.title) for command in COMMANDS.values() if command.key),
    ("tab", "Focus the next box"),
    ("^p", "Search every command"),
    ("^t", "Light or dark theme"),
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
            (self.app.get_key_display(binding).replace("shift+", "⇧"), binding.tooltip)
            for binding in Binding.make_bindings(self._pane.BINDINGS)
            if binding.tooltip and (binding.key, binding.tooltip) not in _EVERYWHERE
        ]
        yield Static(self._pane.ABOUT, classes="explanation")
        yield HorizontalGroup(_keys("Here", here), _keys("Everywhere", _EVERYWHERE))


def _keys(title: str, keys: Iterable[tuple[str, str]]) -> Static:
    listed = (words(key(f"{name:<3}"), does) for name, does in keys)
    return Static(lines(plain(title, "bold"), *listed), id=title.lower())
