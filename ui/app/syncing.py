"""Keeping in step with Label Studio while the app is open."""

from typing import TYPE_CHECKING

from textual.widget import Widget

from ..text import printable
from .background import WorkQueue
from .session import Session
from .terms import for_app

if TYPE_CHECKING:
    from ...workflow.labelling.autopilot import Step


class Sync(Widget):
    """Pulls labels every few seconds. Given a budget it is the autopilot, and sends batches."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.display = False
        self.session = session
        self.budget: int | None = None
        self.chosen_overlap: float | None = None
        self.batch_size = 25
        self.error: str | None = None
        """Why the last try failed, if it did."""
        self._work = WorkQueue(self)
        self._started = False
        self._drafts: tuple[str, ...] = ()

    @property
    def overlap(self) -> float:
        """The share of rows that goes to two people: the user's choice, or the last push's."""
        if self.chosen_overlap is not None:
            return self.chosen_overlap
        return self.session.state.team.overlap if self.session.state else 0.0

    def start(self) -> None:
        from ...workflow.labelling.autopilot import INTERVAL

        if not self._started:
            self._started = True
            self.set_interval(INTERVAL, self._tick)
            self._tick()

    def set_budget(self, budget: int | None) -> None:
        """Turn the autopilot on, or with None off."""
        self.budget = budget
        self.post_message(Session.Changed())
        self.sync()

    def sync(self) -> None:
        workspace = self.session.workspace
        self._work.run(
            lambda: workspace.autopilot_step(
                self.budget, overlap=self.overlap, size=self.batch_size
            ),
            self._stepped,
            self._set_error,
        )

    def _tick(self) -> None:
        state = self.session.state
        if state is None or self._work.busy:
            return
        if self.budget or state.syncable:
            self.sync()
        else:
            self._set_error(None)

    def _stepped(self, step: "Step") -> None:
        if step.finished and self.budget:
            self._say(step.sentence, "Autopilot stopped")
            self.set_budget(None)
        if step.pulled and step.pulled.drafts != self._drafts:
            self._drafts = step.pulled.drafts
            if self._drafts:
                self._say(step.pulled.sentence, "Answers not sent")
        self._set_error(for_app(step.sentence) if step.outcome == "offline" else None)
        self.session.reload()

    def _say(self, sentence: str, title: str) -> None:
        self.notify(printable(for_app(sentence)), title=title, timeout=30, markup=False)

    def _set_error(self, error: str | None) -> None:
        if error != self.error:
            self.error = error
            self.post_message(Session.Changed())
