"""Labelling in the terminal, one key a row. No score is shown."""

import time
from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.widgets import Button, Static

from ....db.records import Answer, Row
from ...text import count
from ..background import WorkQueue
from ..dialogs.base import Notice
from ..state import WorkspaceState
from ..widgets.pane import Pane
from ..widgets.texts import RowTexts, TextBox
from ..wording import Words, answer, bar, dotted, key, lines, muted, paragraphs, plain, words

_ANSWERS = {
    "m": ("match", "Match"),
    "x": ("mismatch", "Mismatch"),
    "u": ("unsure", "Unsure"),
    "s": ("skipped", "Skip"),
}


class LabelHerePane(Pane):
    ABOUT = (
        "Label the waiting rows yourself. No score is shown, so that none sways you. Each answer "
        "is stored at once, and its row leaves the queue in Label Studio. Unsure and Skip are "
        "recorded, but are not labels."
    )
    FOCUS = "#response"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(name, f"answer('{given}')", title, show=False, tooltip=title)
            for name, (given, title) in _ANSWERS.items()
        ),
        Binding("z,backspace", "undo", "Undo", tooltip="Take back the last answer"),
        Binding("g", "guidelines", "Guidelines", tooltip="Read the guidelines"),
        Binding("n", "draw", "Next batch", tooltip="Draw the next batch"),
    ]

    def body(self) -> ComposeResult:
        self._work = WorkQueue(self)
        self._read_for: WorkspaceState | None = None
        self._queue: list[Row] = []
        self._given: list[tuple[Row, Answer]] = []
        self._in_view: tuple[Row, float] | None = None
        self._filled = False
        self._before_batch = 0
        yield Static(id="asked")
        with HorizontalGroup(id="answers"):
            for name, (given, title) in _ANSWERS.items():
                button = Button(words(key(name), title), id=given, compact=True)
                button.can_focus = False
                yield button
            yield Static(id="tally")
        yield RowTexts()
        yield TextBox("Guidelines", id="guidelines")

    def enter(self) -> None:
        self._in_view = None  # Time spent on other tabs is no part of the row's.
        super().enter()

    def show(self, state: WorkspaceState) -> Words | None:
        if not any(state.status.scored.values()):
            return self.why_empty(state)
        if self._read_for is not state:
            self._read_for = state
            self._work.run(self.session.workspace.waiting, self._refill)
        if not self._queue:
            return self._between_batches(state)
        row, done = self._queue[0], len(self._given) - self._before_batch
        if not self._in_view or self._in_view[0] != row:
            self._in_view = row, time.monotonic()
        self.query_one(RowTexts).show(row)
        self.query_one("#asked", Static).update(plain(state.wording.question, "bold"))
        self.query_one("#guidelines", TextBox).update(muted(state.wording.guidelines))
        self.query_one("#tally", Static).update(
            dotted(
                words(muted("last"), answer(self._given[-1][1])) if self._given else None,
                words(
                    bar(done / (max(done, 0) + len(self._queue)), 8), f"{len(self._queue):,} left"
                ),
            )
        )
        return None

    def _between_batches(self, state: WorkspaceState) -> Words:
        if not self._filled:
            return "Reading the queue…"
        result = None if self.session.stale else self.session.result
        settled = words("The verdicts are settled. Press", key("1"), "for the result.")
        return paragraphs(
            plain(
                f"Done: {count(len(self._given), 'answer')}."
                if self._given
                else "No row is waiting.",
                "bold",
            ),
            lines(
                settled if result and result.settled else None,
                words("Press", key("n"), f"to draw the next {self.sync.batch_size} rows."),
            ),
        )

    def _refill(self, waiting: list[Row]) -> None:
        """The row in view stays, so that a key never lands on one that the user has not read."""
        if not self._queue:
            self._before_batch = len(self._given)
        self._filled, kept = True, self._queue[:1]
        known = {row.number for row in (*kept, *(row for row, _ in self._given))}
        self._queue = [*kept, *(row for row in waiting if row.number not in known)]
        self.update()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "undo":
            return bool(self._given) or None
        if action == "answer":
            return bool(self._queue and not self.session.error)
        return self.session.state is not None

    def on_button_pressed(self, message: Button.Pressed) -> None:
        self.call_later(self.run_action, f"answer('{message.button.id}')")

    def action_answer(self, given: Answer) -> None:
        seconds = time.monotonic() - self._in_view[1] if self._in_view else None
        entry = self._queue.pop(0), given
        self._given.append(entry)

        def failed(reason: str) -> None:
            if entry in self._given:
                self._given.remove(entry)
                self._queue.insert(0, entry[0])
            self._not_stored(reason)

        self._store(*entry, seconds, failed)

    def action_undo(self) -> None:
        entry = self._given.pop()
        self._queue.insert(0, entry[0])

        def failed(reason: str) -> None:
            if entry[0] in self._queue:
                self._queue.remove(entry[0])
                self._given.append(entry)
            self._not_stored(reason)

        self._store(entry[0], "withdrawn", None, failed)

    def _store(
        self, row: Row, given: Answer, seconds: float | None, failed: Callable[[str], None]
    ) -> None:
        """The screen moves on at once. If the write fails, `failed` takes that back."""
        workspace = self.session.workspace
        self.session.change(
            lambda: workspace.add_labels({row.id: given}, source="app", seconds=seconds),
            otherwise=failed,
        )
        self.update()

    def _not_stored(self, reason: str) -> None:
        """A dialog, since keys pressed from now on would land on another row."""
        self.update()
        if self.screen.is_active:
            self.app.push_screen(Notice("Your answer was not stored", reason).add_class("-failure"))

    def action_draw(self) -> None:
        if self._queue:
            self.notify("Finish this batch first. The next one learns from its labels.")
        else:
            self.run_step("studio.draw")

    def action_guidelines(self) -> None:
        if self.session.state:
            question, guidelines = self.session.state.wording
            self.app.push_screen(
                Notice("Guidelines", paragraphs(plain(question, "bold"), guidelines))
            )


PANE = LabelHerePane
