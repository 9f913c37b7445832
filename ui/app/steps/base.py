"""What every group of steps needs of the screen."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from ...text import printable
from ..dialogs.base import Dialog
from ..syncing import Sync
from ..terms import for_app

if TYPE_CHECKING:
    from ..state import WorkspaceState

T = TypeVar("T")


class StepGroup:
    def __init__(self, sync: Sync) -> None:
        self.sync, self.session = sync, sync.session
        self.app, self.jobs, self.workspace = sync.app, self.session.jobs, self.session.workspace

    @property
    def state(self) -> "WorkspaceState":
        assert self.session.state, "steps are offered only once the workspace is open"
        return self.session.state

    def ask(self, dialog: Dialog[T], then: Callable[[T], object] = lambda _: None) -> None:
        """Open a dialog, and pass its answer on unless it was cancelled."""

        def closed(answer: T | None) -> None:
            if answer is not None:
                then(answer)

        self.app.clear_notifications()  # They would cover its buttons.
        self.app.push_screen(dialog, closed)

    def say(self, *sentences: str) -> None:
        text = printable(for_app("\n".join(sentences)))
        self.app.notify(text, timeout=4 + len(text) / 30, markup=False)
