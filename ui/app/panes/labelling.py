"""The labelling effort: batches, people, their agreement, and labels worth a second look."""

from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from ....workflow.labelling.agreement import Agreement, Comment, Doubt
from ....workflow.scorers.answer import final_answer
from ...text import NO_FIGURE, count
from ..background import WorkQueue
from ..commands import COMMANDS
from ..dialogs.base import Notice
from ..dialogs.review import ReviewDialog
from ..state import WorkspaceState
from ..widgets.pane import Pane, titled
from ..widgets.table import Column, Table
from ..widgets.texts import RowTexts
from ..wording import (
    Words,
    answer,
    bar,
    dotted,
    duration,
    hint,
    line,
    lines,
    link,
    muted,
    paragraphs,
    plain,
    sentence,
    words,
)

_MOST_DOUBTS, _MOST_COMMENTS = 50, 200
_NO_OVERLAP = muted("No row has two people's labels yet. Press b to send some to two people.")
_LABELS = {True: answer("match"), False: answer("mismatch"), None: plain("tie", "bold $warning")}
_SERVER = {
    "running": plain("● running", "$success"),
    "starting": plain("● starting", "$warning"),
    "stopped": muted("○ not running"),
    "own": plain("● your own server", "$success"),
}


class LabellingPane(Pane):
    ABOUT = (
        "People label in Label Studio, and their labels arrive here by themselves. Autopilot "
        "keeps their queue full until the verdicts are settled or your budget is spent. Where "
        "people disagree the majority decides, and a tie is no label until you settle it."
    )
    FOCUS = "#doubts"
    BINDINGS: ClassVar[list[BindingType]] = [
        COMMANDS["studio.send"].binding("Send", "s"),
        COMMANDS["studio.autopilot"].binding("Autopilot", "a"),
        COMMANDS["studio.show_link"].binding("Link", "l"),
        COMMANDS["studio.invite"].binding("Invite", "v"),
        COMMANDS["studio.edit_wording"].binding("Guidelines", "g"),
        COMMANDS["studio.set_batches"].binding(key="b"),
        COMMANDS["studio.pull"].binding(key="f"),
        Binding("c", "comments", show=False, tooltip="Read labellers' comments"),
        Binding("enter", "review", show=False, tooltip="Settle a doubtful label"),
    ]

    def body(self) -> ComposeResult:
        self._work = WorkQueue(self)
        self._doubts: list[Doubt] = []
        self._comments: Sequence[Comment] = ()
        self._reviewed: object = None
        yield titled(Static(id="server"), "Label Studio")
        with Horizontal(id="effort"):
            for name in "batches", "people":
                table = titled(Table(id=name), name.capitalize())
                table.show_cursor = False
                yield table
        with titled(Vertical(id="review", classes="result"), "Agreement and second looks"):
            yield Static(id="agreement")
            yield Table(id="doubts")
        yield RowTexts()

    def show(self, state: WorkspaceState) -> Words | None:
        if not any(state.status.scored.values()):
            return self.why_empty(state)
        team, width = state.team, 24 if self.screen.has_class("-wide") else 8
        self.query_one("#server", Static).update(self._server(state))
        self.query_one("#batches", Table).fill(
            [Column("#"), Column("Pushed", True), Column("Done", True), Column("")],
            [
                (
                    str(number),
                    f"{b.pushed:,}",
                    f"{b.done:,}/{b.size:,}",
                    bar(b.done / b.size, width, "$success"),
                )
                for number, b in reversed(list(enumerate(team.batches, 1)))
            ],
        )
        self.query_one("#people", Table).fill(
            [
                Column("Who", share=1),
                Column("Labels", True),
                Column("Skips", True),
                Column("Pace", True),
            ],
            [
                (
                    p.who,
                    f"{p.labels:,}",
                    f"{p.passed:,}",
                    duration(p.seconds) if p.seconds else NO_FIGURE,
                )
                for p in team.people
            ],
        )
        if not self.session.stale and self._reviewed is not self.session.analysis:
            self._reviewed, workspace = self.session.analysis, self.session.workspace
            self._work.run(
                lambda: (workspace.agreement(), workspace.second_looks(_MOST_DOUBTS)),
                lambda found: self._show_doubts(*found),
            )
        return None

    def _server(self, state: WorkspaceState) -> Content:
        team, sync = state.team, self.sync
        asked = sum(batch.size for batch in team.batches)
        autopilot = (
            plain(f"on, {asked:,} of {sync.budget:,} rows", "$success") if sync.budget else "off"
        )
        return lines(
            dotted(
                _SERVER[state.studio],
                link(team.stream) if team.stream else hint("s", "sends the first batch"),
            ),
            dotted(
                f"{count(team.waiting, 'row')} waiting",
                f"{team.second_opinions:,} for a second opinion" if team.second_opinions else None,
                f"{team.unpushed:,} not pushed" if team.unpushed else None,
                f"about {duration(team.seconds_left)} left" if team.seconds_left else None,
            ),
            dotted(
                words(hint("a", "autopilot"), autopilot),
                words(hint("b", "batches of"), str(sync.batch_size)),
                words(f"{sync.overlap:.0%}", muted("go to two people")),
            ),
            plain(sync.error, "$error") if sync.error else None,
        )

    def _show_doubts(self, agreed: Agreement, doubts: list[Doubt]) -> None:
        self._doubts = doubts
        self._comments = agreed.comments
        summary = sentence(agreed.sentence, "$warning" if agreed.limiting else "")
        self.query_one("#agreement", Static).update(summary if agreed.rows else _NO_OVERLAP)
        self.set_class(bool(doubts), "-doubts")
        table = self.query_one("#doubts", Table)
        table.show_header = bool(doubts)
        table.fill(
            [Column("Label"), Column("Why", share=3), Column("Response", share=2)],
            [
                (_LABELS[doubt.label], doubt.reason, final_answer(doubt.row.response))
                for doubt in doubts
            ],
        )
        subtitle = hint("enter", "to settle") if doubts else "no label is in doubt"
        comments = hint("c", count(len(self._comments), "comment")) if self._comments else None
        self.query_one("#review").border_subtitle = dotted(comments, subtitle)
        self._show_texts()

    @on(Table.RowHighlighted, "#doubts")
    def _show_texts(self) -> None:
        rest = self._doubts[self.query_one("#doubts", Table).cursor_row :]
        self.query_one(RowTexts).show(rest[0].row if rest else None)

    @on(Table.RowSelected, "#doubts")
    def action_review(self) -> None:
        if rest := self._doubts[self.query_one("#doubts", Table).cursor_row :]:
            self.app.push_screen(ReviewDialog(self.session, [doubt.row for doubt in rest]))

    def action_comments(self) -> None:
        comments = (
            lines(
                dotted(line(c.row, "bold"), words(line(c.who, "$muted"), answer(c.answer))), c.text
            )
            for c in self._comments[:_MOST_COMMENTS]
        )
        listed = paragraphs(*comments) or "Nobody has left a comment."
        self.app.push_screen(Notice("Labellers' comments, newest first", listed))


PANE = LabellingPane
