"""The lines around every pane: the workspace, whether its figures are current, and a warning."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Static

from ...text import count
from ..session import Session
from ..syncing import Sync
from ..wording import dotted, key, line, plain, words

if TYPE_CHECKING:
    from ....workflow.stats.calibration.result import Calibration

_LONGEST_NAME = 20


class WeakBanner(Static):
    """Leads every tab while the best model agrees poorly with the labellers."""

    def show(self, result: "Calibration | None") -> None:
        best = result.models.get(result.recommended or "") if result else None
        self.display = best is not None and best.verdict == "weak"
        warning = words(plain("Weak:", "bold $error"), "the best model agrees poorly with people.")
        self.update(words(warning, "Press", key("e"), "to try a stronger one."), layout=False)


class StatusLine(HorizontalGroup):
    def __init__(self, session: Session, sync: Sync) -> None:
        super().__init__()
        self._session, self._sync = session, sync

    def compose(self) -> ComposeResult:
        yield Static(line(self._session.path.name), id="facts")
        yield Static(id="activity")

    def show(self) -> None:
        session, sync = self._session, self._sync
        if session.state is None:
            return
        status = session.state.status
        self.query_one("#facts", Static).update(
            dotted(
                line(session.path.name).truncate(_LONGEST_NAME, ellipsis=True),
                count(status.rows, "row"),
                count(status.labels, "label"),
                line(f"objective {status.objective}"),
            )
        )
        self.query_one("#activity", Static).update(
            dotted(
                plain("autopilot", "$success") if sync.budget else None,
                plain("not syncing", "$error") if sync.error else None,
                plain("calibrating…", "$warning") if session.stale else None,
            )
        )
