"""Each system's true pass rate, a comparison of two, and how the results moved."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from ....workflow.stats.objective import Objective
from ....workflow.stats.rates.result import Rates, SystemComparison
from ....workflow.workspace.history import History
from ...changes import Change, changes, evident_pair
from ..background import WorkQueue
from ..dialogs.base import Notice
from ..state import WorkspaceState
from ..widgets.pane import Pane, titled
from ..widgets.table import Table
from ..wording import Words, dotted, hint, key, line, lines, plain, sentence, words
from . import system_tables as tables

_MOST_CHANGES = 100
_ONE_SYSTEM = words(
    "To compare two systems, press", key("i"), "and import the other's responses as a named run."
)


class SystemsPane(Pane):
    ABOUT = (
        "The share of each run's or group's answers that people would call right: the dot, with "
        "its interval. The diamond is what the grader alone would say, which can favour one "
        "system. Below is B against A, question by question, with the rows that got worse or "
        "better: by their labels, or as predicted with the chance shown."
    )
    FOCUS = "#rates"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "choose(0)", "Set A", tooltip="Make this system the baseline, A"),
        Binding("b", "choose(1)", "Set B", tooltip="Compare this system, as B"),
        Binding("l", "aim", "Label this", tooltip="Spend labels on this question"),
        Binding("v", "next_view", "History", tooltip="The history, or the comparison"),
    ]

    def body(self) -> ComposeResult:
        self._estimating, self._comparing = WorkQueue(self), WorkQueue(self)
        self._estimated_for: object = None
        self._rates: Rates | None = None
        self._error: str | None = None
        self._chosen_pair: tuple[str, str] | None = None
        self._evident_pair: tuple[str, str] | None = None
        self._changes: list[Change] = []
        yield titled(Table(id="rates", classes="result"), "True pass rates")
        with Vertical(id="comparison", classes="box result"):
            yield VerticalScroll(Static(id="sentence"))
            yield Table(id="changes")
        yield titled(Table(id="history", classes="result"), "History, newest first")

    @property
    def _pair(self) -> tuple[str, str] | None:
        return self._chosen_pair or self._evident_pair

    def show(self, state: WorkspaceState) -> Words | None:
        if self.session.result is None:
            return self.why_empty(state)
        if not self.session.stale and self._estimated_for is not self.session.analysis:
            self._estimated_for = self.session.analysis
            self._estimating.run(self._estimate, lambda found: self._have(*found), self._failed)
        self._show_rates()
        if self._error:
            return plain(self._error, "$error")
        return None if self._rates else "Estimating…"

    def _estimate(self) -> tuple[Rates, History, tuple[str, str] | None]:
        workspace = self.session.workspace
        rates = workspace.rates()
        return rates, workspace.history(), evident_pair(workspace, list(rates.groups))

    def _have(self, rates: Rates, history: History, pair: tuple[str, str] | None) -> None:
        self._rates, self._evident_pair, self._error = rates, pair, None
        wide = self.screen.has_class("-wide")
        self.query_one("#history", Table).fill(*tables.history(history, wide))
        self.update()
        self._compare()

    def _failed(self, reason: str) -> None:
        self._error = reason
        self.update()

    def _show_rates(self) -> None:
        if self._rates:
            table = self.query_one("#rates", Table)
            table.fill(*tables.rates(self._rates, self._pair, self.screen.size.width))
            grader = line(f"◇ {self._rates.grader} alone") if self._rates.grader else None
            table.border_subtitle = dotted(
                f"● with its {self._rates.confidence:.0%} interval", grader
            )

    def _compare(self) -> None:
        pair, workspace, rates = self._pair, self.session.workspace, self._rates
        assert rates
        if pair is None:
            how = words("Mark two systems with", key("a"), "and", key("b"), "to compare them.")
            notes = (sentence(note, "$warning") for note in rates.notes)
            text = lines(sentence(rates.sentence), *notes, how if rates.groups else _ONE_SYSTEM)
            self._show_comparison("All rows", text, [])
            return

        def compare() -> tuple[SystemComparison, list[Change]]:
            comparison = workspace.compare(*pair)
            return comparison, changes(workspace, comparison, _MOST_CHANGES)

        def show(comparison: SystemComparison, changed: list[Change]) -> None:
            notes = (sentence(note, "$warning") for note in comparison.notes)
            text = lines(sentence(comparison.sentence), *notes)
            self._show_comparison(tables.headline(comparison), text, changed)

        self._comparing.run(
            compare,
            lambda found: show(*found),
            lambda reason: self._show_comparison("B against A", plain(reason, "$error"), []),
        )

    def _show_comparison(self, title: Words, text: Words, changed: list[Change]) -> None:
        box, table = self.query_one("#comparison"), self.query_one("#changes", Table)
        self._changes, table.display = changed, bool(changed)
        box.set_class(bool(changed), "-changes")
        box.border_title = plain(title)
        keys = dotted(hint("tab", "to the rows"), hint("enter", "to read one"))
        box.border_subtitle = keys if changed else ""
        self.query_one("#sentence", Static).update(plain(text))
        table.fill(*tables.changed_rows(changed))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "next_view":
            return self._rates is not None and not self.screen.has_class("-tall")
        return self._rates is not None and (action != "choose" or len(self._rates.groups) > 1)

    def action_choose(self, side: int) -> None:
        """The system that held this side takes the other one, if that would be left empty."""
        assert self._rates
        names = list(self._rates.groups)
        if (row := self.query_one("#rates", Table).cursor_row) < len(names):
            before = self._pair or names
            other = next(name for name in (before[1 - side], *before) if name != names[row])
            self._chosen_pair = (other, names[row]) if side else (names[row], other)
            self.remove_class("-history")
            self._show_rates()
            self._compare()

    def action_aim(self) -> None:
        spec = Objective(question="compare" if self._pair else "rates", compared=self._pair).spec
        question = (
            f"Change the objective to {spec}? The next batches then go to this question, and "
            "thresholds are chosen by macro F1. All labels so far still count."
        )
        session = self.session

        def change(agreed: bool | None) -> None:
            if agreed:
                session.change(lambda: session.workspace.adjust_objective(spec=spec))

        self.app.push_screen(Notice("Spend labels on this", question, "Change", "Cancel"), change)

    def action_next_view(self) -> None:
        self.toggle_class("-history")
        self.query_one("#history" if self.has_class("-history") else self.FOCUS).focus()

    @on(Table.RowSelected, "#changes")
    def _read_change(self, message: Table.RowSelected) -> None:
        change = self._changes[message.cursor_row]
        self.app.push_screen(Notice(f"Row {change.b.id}", tables.both_answers(change)))


PANE = SystemsPane
