"""Dialogs of a labelling effort."""

from typing import ClassVar
from urllib.parse import urlsplit

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, OptionList, Static, TextArea

from ....errors import InputError
from ....workflow.labelling.guidelines import OldLabels, Wording
from ....workflow.labelling.label_studio.server import Login
from ...text import count, printable
from ..wording import dotted, hint, lines, link, muted, paragraphs, words
from .base import Dialog, field, number, whole_number


class LinkDialog(Dialog[None]):
    """The password stays hidden until it is asked for, since screens get shared."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "browse"),
        Binding("c", "copy"),
        Binding("p", "reveal"),
    ]

    def __init__(self, title: str, sentence: str, address: str, login: Login | None = None) -> None:
        super().__init__(title, "Close", None)
        self._sentence, self._address, self._login = sentence, address, login
        self._revealed = False

    def fields(self) -> ComposeResult:
        yield Static(self._text(), id="link")

    def _text(self) -> Content:
        keys = [("o", "open in a browser"), ("c", "copy the link")]
        login = None
        if self._login:
            password = self._login.password if self._revealed else "•" * 12
            login = lines(
                words(muted("Email   "), self._login.email), words(muted("Password"), password)
            )
            keys.append(("p", "show and copy the password"))
        hints = dotted(*(hint(name, does) for name, does in keys))
        return paragraphs(self._sentence, link(self._address), login, hints)

    def action_browse(self) -> None:
        if urlsplit(self._address).scheme in ("http", "https"):
            self.app.open_url(self._address)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(printable(self._address))
        self.notify("Copied the link.")

    def action_reveal(self) -> None:
        if self._login:
            self._revealed = not self._revealed
            self.query_one("#link", Static).update(self._text())
            if self._revealed:
                self.app.copy_to_clipboard(self._login.password)


class BatchesDialog(Dialog[tuple[int, float]]):
    def __init__(self, size: int, overlap: float) -> None:
        super().__init__("Batches", "Save")
        self._rows, self._overlap = size, overlap

    def fields(self) -> ComposeResult:
        yield Static(
            "Small batches learn the most from each label. Rows that go to two people show how "
            "far labellers agree.",
            classes="explanation",
        )
        yield field("Rows in a batch", Input(str(self._rows), compact=True))
        yield field("% to two people", Input(f"{100 * self._overlap:g}", compact=True))

    def answer(self) -> tuple[int, float]:
        size, overlap = (entry.value for entry in self.query(Input))
        return whole_number(size, 1), number(overlap.rstrip("% "), 0, 100) / 100


class WordingDialog(Dialog[Wording]):
    def __init__(self, wording: Wording) -> None:
        super().__init__("What labellers read", "Save")
        self._wording = wording

    def fields(self) -> ComposeResult:
        yield Static("Leave a text blank to get its default back.", classes="explanation")
        yield field("Question", Input(printable(self._wording.question), compact=True))
        yield field(
            "Guidelines",
            TextArea(
                printable(self._wording.guidelines), compact=True, highlight_cursor_line=False
            ),
        )

    def answer(self) -> Wording:
        return Wording(self.query_one(Input).value, self.query_one(TextArea).text)


class OldLabelsDialog(Dialog[OldLabels]):
    """No answer is highlighted at first, so that a hurried Enter decides nothing."""

    _ANSWERS: ClassVar[dict[OldLabels, str]] = {
        "keep": "Keep them: the new words only say the same more clearly",
        "retire": "Retire them: people might now answer otherwise, so ask again",
    }

    def __init__(self, answered: int) -> None:
        super().__init__("Do the old labels still hold?", "Save")
        self._answered = answered

    def fields(self) -> ComposeResult:
        yield Static(
            f"The answers on {count(self._answered, 'row')} were given under the old wording. "
            "Retired labels stay in the history, but count toward no figure. ↑ ↓ choose.",
            classes="explanation",
        )
        answers = OptionList(*self._ANSWERS.values(), compact=True)
        answers.highlighted = None
        yield answers

    @on(OptionList.OptionSelected)
    def _selected(self) -> None:
        self.action_accept()

    def answer(self) -> OldLabels:
        if (place := self.query_one(OptionList).highlighted) is None:
            raise InputError("Say whether to keep or retire them.")
        return list(self._ANSWERS)[place]
