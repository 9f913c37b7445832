"""Searching and filtering the rows, with their full texts side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, cast

import numpy as np
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Select, Static

from ....workflow.dataset.browsing import Browser, Entry, Filter
from ....workflow.scorers.answer import final_answer
from ....workflow.stats.blend import BLEND
from ....workflow.stats.pool import Ints
from ...text import NO_FIGURE, count, cut
from ..background import WorkQueue
from ..dialogs.base import Notice, choice
from ..dialogs.review import ReviewDialog, said
from ..state import WorkspaceState
from ..widgets.pane import Pane
from ..widgets.table import Column, Table
from ..widgets.texts import RowTexts
from ..wording import Words, dotted, label, line, lines, muted, plain, sentence, short_name, words
from .blending import reasons

_PAGE = 50
_LONGEST_NAME = 24
_FILTERS: dict[Filter, str] = {
    "all": "All rows",
    "wrongly_passed": "Wrongly passed",
    "wrongly_failed": "Wrongly failed",
    "near_cut": "Near the cut",
    "disputed": "Disputed",
    "labelled": "Labelled",
}


class _Query(NamedTuple):
    which: Filter
    model: str | None
    threshold: float | None
    text: str


class _Page(Table):
    @dataclass
    class Left(Message):
        """The cursor was moved past the last row (1) or the first (-1)."""

        direction: int

    def action_cursor_down(self) -> None:
        if self.cursor_row == self.row_count - 1:
            self.post_message(self.Left(1))
        super().action_cursor_down()

    def action_cursor_up(self) -> None:
        if self.cursor_row == 0:
            self.post_message(self.Left(-1))
        super().action_cursor_up()


class RowsPane(Pane):
    ABOUT = (
        "A tick marks a score that passes. Search looks in ids, texts and groups. "
        "Wrongly passed and wrongly failed are labelled "
        "rows on the wrong side of the cut, worst first. The cut is the chosen model's, as you "
        "left it under Calibration."
    )
    FOCUS = "Table"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "Search", tooltip="Search"),
        Binding("escape", "leave_search", show=False, tooltip="Clear the search"),
        Binding("f", "next_filter", "Filter", tooltip="The next filter"),
        Binding("v", "next_model", "Model", tooltip="The next model"),
        Binding("w", "why", "Why", tooltip="Why the blend scores this row so"),
        Binding("left_square_bracket", "turn(-1)", show=False, tooltip="The page before"),
        Binding("right_square_bracket", "turn(1)", show=False, tooltip="The next page"),
        Binding("enter", "open", show=False, tooltip="Read in full, or correct the label"),
    ]

    def body(self) -> ComposeResult:
        self._finding, self._paging, self._voting = (
            WorkQueue(self),
            WorkQueue(self),
            WorkQueue(self),
        )
        self._explaining = WorkQueue(self)
        self._asked: tuple[Browser, _Query] | None = None
        self._found: Ints = np.arange(0)
        self._first = 0
        self._entries: list[Entry] = []
        with HorizontalGroup(id="query"):
            yield Input(placeholder="/ Search", compact=True)
            yield choice([(title, name) for name, title in _FILTERS.items()], "all", "filter")
        yield _Page().add_class("box", "result")
        yield RowTexts()
        yield Static(id="details")

    def show(self, state: WorkspaceState) -> Words | None:
        if not state.status.rows:
            return self.why_empty(state)
        self._find()
        return None if self.session.analysis else "Reading the rows…"

    def on_resize(self) -> None:
        self.call_after_refresh(self._fill)

    @on(Input.Changed)
    @on(Select.Changed)
    def _find(self) -> None:
        if self.session.analysis is None:
            return
        browser, before = self.session.analysis.browser, self._asked
        which, text = self.query_one(Select).value, self.query_one(Input).value.strip()
        query = _Query(cast(Filter, which), self.session.model, self.session.cut, text)
        if before == (browser, query):
            return
        self._asked = browser, query
        # When only the labels are new, the reader keeps their place.
        same = before is not None and (before[1].which, before[1].text) == (which, text)

        def found(numbers: Ints) -> None:
            self._found = numbers
            self._load(
                self._first if same and self._first < len(numbers) else 0, None if same else 0
            )

        self._finding.run(lambda: browser.find(*query), found)

    def _load(self, first: int, cursor: int | None) -> None:
        assert self._asked
        browser, page = self._asked[0], self._found[first : first + _PAGE]

        def loaded(entries: list[Entry]) -> None:
            self._first, self._entries = first, entries
            self._fill(cursor)

        self._paging.run(lambda: browser.entries(page), loaded)

    def _fill(self, cursor: int | None = None) -> None:
        table, model, total = self.query_one(Table), self.session.model, len(self._found)
        wide = self.screen.has_class("-wide")
        columns = [Column("Id", limit=12), Column("Score", True), Column("Label")]
        columns += [Column("Group", limit=16), Column("Question", share=2)] * wide
        columns += [Column("Reference", share=2), Column("Response", share=3)]
        table.fill(
            columns,
            [
                (
                    entry.row.id,
                    self._score(entry, model),
                    label(entry.label),
                    *(entry.row.group or "", entry.row.question) * wide,
                    " | ".join(entry.row.references),
                    final_answer(entry.row.response),
                )
                for entry in self._entries
            ],
            cursor,
        )
        result, threshold = self.session.result, self.session.cut
        table.border_title = line(model or "Rows")
        if result and model and threshold is not None:
            passing = f"passes {cut(result.models[model].operator, threshold)}"
            moved = plain("moved", "$accent") if model in self.session.moved_cuts else None
            table.border_title = dotted(words(line(model), passing), moved)
        span = f"{self._first + 1:,}–{self._first + len(self._entries):,} of " * (total > _PAGE)
        table.border_subtitle = span + count(total, "row")
        self._show_entry()

    def _score(self, entry: Entry, model: str | None) -> Content:
        """A score, and whether it passes its model's cut."""
        browser = self._asked[0] if self._asked else None
        if not (browser and model and model in entry.scores.keys() & browser.scores):
            return muted(NO_FIGURE)
        score, threshold = entry.scores[model], self.session.cut_of(model)
        if threshold is None:
            return plain(f"{score:.3f}")
        passes = browser.passes(model, threshold, entry.row.number)
        return plain(f"{score:.3f} ✓", "$success") if passes else plain(f"{score:.3f} ✗", "$error")

    @property
    def _entry(self) -> Entry | None:
        return next(iter(self._entries[self.query_one(Table).cursor_row :]), None)

    @on(Table.RowHighlighted)
    def _show_entry(self) -> None:
        entry, details = self._entry, self.query_one("#details", Static)
        self.query_one(RowTexts).show(entry.row if entry else None)
        if entry is None or self._asked is None:
            details.update(muted("No row fits." if self._asked else ""))
            return
        browser = self._asked[0]
        ranked = self.session.result.ranking() if self.session.result else list(entry.scores)
        names = {name: line(short_name(name, ranked), "$muted") for name in ranked}
        scores = dotted(
            *(
                words(shown.truncate(_LONGEST_NAME, ellipsis=True), self._score(entry, name))
                for name, shown in names.items()
            )
        )
        blended = self.check_action("why", ())
        tall = self.screen.has_class("-tall")
        workspace, explained = self.session.workspace, BLEND in entry.scores and tall and blended

        def read() -> Content:
            why = workspace.explain(entry.row.id).sentence if explained else None
            return lines(said(browser.votes(entry.row.number)), scores, sentence(why, "$muted"))

        self._voting.run(read, details.update)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "why" or bool(self.session.analysis and self.session.analysis.influences)

    def action_why(self) -> None:
        if entry := self._entry:
            title = f"Why the blend scores {entry.row.id} so"
            self._explaining.run(
                lambda: self.session.workspace.explain(entry.row.id),
                lambda found: self.app.push_screen(Notice(title, reasons(found))),
            )

    @on(Table.RowSelected)
    def action_open(self) -> None:
        if self._entry:
            self.app.push_screen(ReviewDialog(self.session, [self._entry.row]))

    def action_search(self) -> None:
        self.query_one(Input).focus()

    @on(Input.Submitted)
    def _searched(self) -> None:
        self.query_one(Table).focus()

    def action_leave_search(self) -> None:
        self.query_one(Input).clear()
        self._searched()

    def action_next_filter(self) -> None:
        select = self.query_one(Select)
        select.value = _after(list(_FILTERS), select.value)

    def action_next_model(self) -> None:
        if result := self.session.result:
            self.session.chosen_model = _after(result.ranking(), self.session.model)
            self._find()

    @on(_Page.Left)
    def _left_page(self, message: _Page.Left) -> None:
        self.action_turn(message.direction, 0 if message.direction > 0 else _PAGE - 1)

    def action_turn(self, pages: int, cursor: int = 0) -> None:
        first = self._first + pages * _PAGE
        if 0 <= first < len(self._found):
            self._load(first, cursor)


def _after(options: Sequence[str], current: object) -> str:
    return options[(options.index(current) + 1) % len(options)]


PANE = RowsPane
