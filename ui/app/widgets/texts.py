"""A row's question above its references and its response, without a reasoning model's working."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from ....workflow.scorers.answer import final_answer
from ..wording import Words, lines, muted, plain

if TYPE_CHECKING:
    from ....db.records import Row


class TextBox(VerticalScroll):
    """A text of any length in a titled box."""

    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        self._body = Static()
        super().__init__(self._body, id=id, classes="box")
        self.border_title = title

    def update(self, text: Words) -> None:
        content = plain(text)
        if not content.is_same(plain(self._body.content)):  # type: ignore[arg-type]
            self._body.update(content)
            self.scroll_home(animate=False)


class RowTexts(Vertical):
    def compose(self) -> ComposeResult:
        yield TextBox("Question", id="question")
        with Horizontal():
            yield TextBox("Reference", id="reference")
            yield TextBox("Response", id="response")

    def show(self, row: "Row | None") -> None:
        question, reference, response = self.query(TextBox)
        self.visible = row is not None
        if row is None:
            return
        question.display = bool(row.question.strip())
        question.update(row.question)
        several = len(row.references) > 1
        reference.border_title = "References" if several else "Reference"
        reference.update(
            lines(*(f"• {text}" if several else text for text in row.references))
            or muted("(blank)")
        )
        answer = final_answer(row.response)
        response.border_subtitle = "reasoning left out" if answer != row.response else ""
        response.update(answer if answer.strip() else muted("(blank)"))
