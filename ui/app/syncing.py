"""Keeping in step with Label Studio while the app is open."""

from typing import TYPE_CHECKING

from textual.widget import Widget

from ..text import printable
from .background import Lane
from .session import Session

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
        self.trouble: str | None = None
        """Why the last try failed, if it did."""
        self._lane = Lane(self)
        self._started = False

    @property
    def overlap(self) -> float:
        """The share of rows that goes to two people: the user's choice, or the last push's."""
        if self.chosen_overlap is not None:
            return self.chosen_overlap
        return self.session.standing.overlap if self.session.standing else 0.0

    def start(self) -> None:
        from ...workflow.labelling.autopilot import INTERVAL

        if not self._started:
            self._started = True
            self.set_interval(INTERVAL, self._tick)
            self._tick()

    def steer(self, budget: int | None) -> None:
        """Turn the autopilot on, or with None off."""
        self.budget = budget
        self.post_message(Session.Changed())
        self.sync()

    def sync(self) -> None:
        from ...workflow.labelling.autopilot import step

        self._lane.run(
            lambda: step(self.session.workspace, self.budget, self.overlap, self.batch_size),
            self._stepped,
            self._troubled,
        )

    def _tick(self) -> None:
        standing = self.session.standing
        if standing is None or self._lane.busy:
            return
        if self.budget or standing.syncable:
            self.sync()
        else:
            self._troubled(None)

    def _stepped(self, step: "Step") -> None:
        if step.finished and self.budget:
            self.notify(
                printable(step.sentence), title="Autopilot stopped", timeout=30, markup=False
            )
            self.steer(None)
        self._troubled(step.sentence if step.outcome == "offline" else None)
        self.session.reload()

    def _troubled(self, trouble: str | None) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            self.post_message(Session.Changed())
