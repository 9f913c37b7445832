"""A row in full with what people said about it, where a label can be settled."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Footer, Static

from ....db.records import Row, Vote
from ..background import WorkQueue
from ..session import Session
from ..widgets.texts import RowTexts
from ..wording import answer, dotted, line, muted, plain, words


class ReviewDialog(ModalScreen[None]):
    """Goes through `rows` in turn. It shows no score, so that none sways the ruling."""

    AUTO_FOCUS = "#response"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "settle(True)", "Settle as match"),
        Binding("x", "settle(False)", "Settle as mismatch"),
        Binding("s", "advance", "Skip"),
        Binding("escape", "dismiss", "Close"),
    ]

    def __init__(self, session: Session, rows: Sequence[Row]) -> None:
        super().__init__()
        self._session, self._rows = session, list(rows)
        self._votes: list[Vote] = []
        self._work = WorkQueue(self)

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog"):
            yield RowTexts()
            yield Static(id="votes")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A row that nobody was asked about cannot be labelled: how it was chosen is unknown."""
        if action == "advance":
            return len(self._rows) > 1
        return bool(self._votes) or action != "settle"

    def action_settle(self, match: bool) -> None:
        workspace, given = self._session.workspace, {self._rows[0].id: match}
        self._session.change(lambda: workspace.add_labels(given, source="app", final=True))
        self.action_advance()

    def action_advance(self) -> None:
        self._votes = []
        if len(self._rows) > 1:
            del self._rows[0]
            self._show()
        elif self.is_active:
            self.dismiss()

    def _show(self) -> None:
        row, analysis = self._rows[0], self._session.analysis
        frame = self.query_one("#dialog")
        frame.border_title = line(f"Row {row.id}")
        frame.border_subtitle = f"{len(self._rows) - 1} more" if len(self._rows) > 1 else ""
        self.query_one(RowTexts).show(row)

        def found(votes: list[Vote]) -> None:
            if row is self._rows[0]:
                self._votes = votes
                self.query_one("#votes", Static).update(said(votes))
                self.refresh_bindings()

        if analysis:
            self._work.run(lambda: analysis.browser.votes(row.number), found)


def said(votes: Sequence[Vote]) -> Content:
    """Who gave which answer."""
    return dotted(
        *(
            words(
                line(vote.who, "$muted"),
                answer(vote.answer),
                plain("(settled)", "$muted") if vote.final else None,
                line(f"“{vote.comment}”", "italic") if vote.comment else None,
            )
            for vote in votes
        )
    ) or muted("Nobody has labelled this row.")
