"""What every tab's pane has in common."""

from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Static

from ..wording import Words, key, plain, words

if TYPE_CHECKING:
    from ..main_screen import MainScreen
    from ..state import Standing

W = TypeVar("W", bound=Widget)

_FADED = 0.45


def titled(widget: W, title: str) -> W:
    """Put a widget in a box with a title."""
    widget.border_title = title
    return widget.add_class("box")


class Pane(Vertical):
    """Shows `body`, or in its place a hint on why there is nothing to show yet.

    Widgets of the class `finding` fade while the result that they show is out of date.
    """

    ABOUT: ClassVar[str]
    """The pane's part of the help."""
    FOCUS: ClassVar[str]
    """Selects the widget that takes the keys."""

    def __init__(self, main: "MainScreen") -> None:
        super().__init__()
        self.main, self.session = main, main.session

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def show(self, standing: "Standing") -> Words | None:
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
        if session.problem:
            hint = plain(session.problem, "$error")
        else:
            hint = self.show(session.standing) if session.standing else "Opening the workspace…"
        self._hint.update(plain(hint or ""), layout=False)
        for finding in self.query(".finding"):
            finding.styles.opacity = _FADED if session.findings and session.stale else 1.0
        if (self._hint.display, self._body.display) != (bool(hint), not hint):
            self._hint.display, self._body.display = bool(hint), not hint
            self._take_focus()
        self.main.refresh_footer()

    def lacking(self, standing: "Standing") -> Words | None:
        """Why there is no calibration to show, if there is none."""
        findings = self.session.findings
        if not standing.status.rows:
            return words("There are no rows yet. Press", key("i"), "to import a file.")
        if not any(standing.status.scored.values()):
            return words("No row has a score yet. Press", key("e"), "to pick models.")
        if findings and findings.problem:
            return plain(findings.problem, "$error")
        return None if self.session.result else "Calibrating…"

    def _take_focus(self) -> None:
        target = self._hint if self._hint.display else self.query_one(self.FOCUS)
        self.screen.set_focus(target, scroll_visible=False)
