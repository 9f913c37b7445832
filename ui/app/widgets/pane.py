"""What every tab's pane has in common."""

from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from ..background import explain
from ..syncing import Sync
from ..wording import Words, key, plain, words

if TYPE_CHECKING:
    from ..state import WorkspaceState

W = TypeVar("W", bound=Widget)

_FADED = 0.45


def titled(widget: W, title: str) -> W:
    """Put a widget in a box with a title."""
    widget.border_title = title
    return widget.add_class("box")


class Pane(Vertical):
    """Shows `body`, or in its place a hint on why there is nothing to show yet.

    Widgets of the class `result` fade while the result that they show is out of date.
    """

    ABOUT: ClassVar[str]
    """The pane's part of the help."""
    FOCUS: ClassVar[str]
    """Selects the widget that takes the keys."""

    class Updated(Message):
        """The pane has been redrawn, so other keys may work now."""

    def __init__(self, sync: Sync) -> None:
        super().__init__()
        self.sync, self.session = sync, sync.session

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def show(self, state: "WorkspaceState") -> Words | None:
        """Bring the body up to date, or return the hint to show instead."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        self._hint = Static(classes="hint")
        self._hint.can_focus = True
        yield self._hint
        with Vertical(classes="body") as self._body:
            yield from self.body()

    def on_resize(self) -> None:
        self.call_after_refresh(self.update)

    def enter(self) -> None:
        self.display = True
        self.update()
        self._take_focus()

    def update(self) -> None:
        if not self.display:
            return
        session = self.session
        hint: Words | None
        if session.error:
            hint = plain(session.error, "$error")
        else:
            hint = self.show(session.state) if session.state else "Opening the workspace…"
        self._hint.update(plain(hint or ""), layout=False)
        for widget in self.query(".result"):
            widget.styles.opacity = _FADED if session.analysis and session.stale else 1.0
        if (self._hint.display, self._body.display) != (bool(hint), not hint):
            self._hint.display, self._body.display = bool(hint), not hint
            self._take_focus()
        self.post_message(self.Updated())

    def run_step(self, step: str) -> None:
        self.call_later(self.run_action, f"screen.step('{step}')")

    def why_empty(self, state: "WorkspaceState") -> Words | None:
        """Why there is no calibration to show, if there is none."""
        analysis = self.session.analysis
        if not state.status.rows:
            return words("There are no rows yet. Press", key("i"), "to import a file.")
        if not any(state.status.scored.values()):
            return words("No row has a score yet. Press", key("e"), "to pick models.")
        if analysis and analysis.error:
            return plain(explain(analysis.error), "$error")
        return None if self.session.result else "Calibrating…"

    def _take_focus(self) -> None:
        target = self._hint if self._hint.display else self.query_one(self.FOCUS)
        self.screen.set_focus(target, scroll_visible=False)
