"""The frame that every dialog shares, and the two simplest dialogs."""

import math
from collections.abc import Callable, Iterable
from typing import ClassVar, Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Select, Static

from ....errors import InputError
from ..background import Failed, explain
from ..wording import Words, line, plain

T = TypeVar("T")


class Dialog(ModalScreen[T | None], Generic[T]):
    """Subclasses give `fields` and `answer`. An `InputError` from `answer` is shown in place."""

    AUTO_FOCUS = "Input, Select, OptionList, RadioSet, TextArea, #accept"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", "Cancel"),
        Binding("ctrl+s", "accept", "Accept", priority=True),
        Binding("up", "scroll_fields(-1)"),
        Binding("down", "scroll_fields(1)"),
        Binding("pageup", "scroll_fields(-10)"),
        Binding("pagedown", "scroll_fields(10)"),
    ]

    def __init__(self, title: str, accept: str, cancel: str | None = "Cancel") -> None:
        super().__init__()
        self._heading, self._accept, self._cancel = title, accept, cancel

    def fields(self) -> ComposeResult:
        raise NotImplementedError

    def answer(self) -> T | None:
        return None

    def compose(self) -> ComposeResult:
        with VerticalScroll(id="dialog", can_focus=False) as frame:
            frame.border_title = line(self._heading)
            frame.border_subtitle = "^s accept · esc cancel" if self._cancel else "esc close"
            with VerticalGroup(id="fields"):
                yield from self.fields()
            with VerticalGroup(id="ending"):
                yield Static(id="error")
                with HorizontalGroup(id="buttons"):
                    yield Button(self._accept, "primary", id="accept", compact=True)
                    if self._cancel:
                        yield Button(self._cancel, id="cancel", compact=True)

    def show_error(self, reason: str = "") -> None:
        error = self.query_one("#error", Static)
        error.update(plain(reason))
        error.display = bool(reason)

    def action_scroll_fields(self, lines: int) -> None:
        self.query_one("#dialog").scroll_relative(y=lines)

    def on_failed(self, message: Failed) -> None:
        message.stop()
        self.show_error(message.reason)

    @on(Input.Submitted)
    @on(Button.Pressed, "#accept")
    def action_accept(self) -> None:
        try:
            answer = self.answer()
        except InputError as error:
            self.show_error(explain(error))
        else:
            self.close(answer)

    @on(Button.Pressed, "#cancel")
    def _cancelled(self) -> None:
        self.close(None)

    def close(self, answer: T | None) -> None:
        if self.is_active:  # A second press can arrive after the first has closed the dialog.
            self.dismiss(answer)


class Notice(Dialog[bool]):
    """Something to read, or with `cancel` to agree to."""

    def __init__(
        self, title: str, text: Words, accept: str = "Close", cancel: str | None = None
    ) -> None:
        super().__init__(title, accept, cancel)
        self._text = text

    def fields(self) -> ComposeResult:
        yield Static(plain(self._text))

    def answer(self) -> bool:
        return True


class Prompt(Dialog[T]):
    """Asks for one value. `parse` raises `InputError` at a text that will not do."""

    def __init__(
        self, title: str, text: Words, value: str, parse: Callable[[str], T], accept: str = "OK"
    ) -> None:
        super().__init__(title, accept)
        self._text, self._value, self._parse = text, value, parse

    def fields(self) -> ComposeResult:
        yield Static(plain(self._text), classes="explanation")
        yield Input(self._value, compact=True)

    def answer(self) -> T:
        return self._parse(self.query_one(Input).value.strip())


def field(title: str, *widgets: Widget) -> HorizontalGroup:
    return HorizontalGroup(Label(line(title)), *widgets, classes="field")


def number(text: str, low: float = -math.inf, high: float = math.inf) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{text!r} is not a number.")
    if not low <= value <= high:
        raise InputError(f"Give a number from {low:,.0f} to {high:,.0f}.")
    return value


def whole_number(text: str, low: int) -> int:
    digits = text.strip().replace(",", "")
    if not (digits.isdecimal() and len(digits) < 10 and int(digits) >= low):
        raise InputError(f"Give a whole number, {low:,} or more.")
    return int(digits)


def choice(options: Iterable[tuple[str, T]], value: T, id: str) -> Select[T]:
    """A drop-down of (title, value) pairs, whose titles may be anyone's text."""
    titled = [(line(title), option) for title, option in options]
    return Select(titled, value=value, allow_blank=False, compact=True, id=id)
