"""What every group of steps needs of the screen."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from ...text import printable
from ..dialogs.base import Dialog

if TYPE_CHECKING:
    from ..main_screen import MainScreen
    from ..state import Standing

T = TypeVar("T")


class StepGroup:
    def __init__(self, main: "MainScreen") -> None:
        self.main, self.session, self.jobs = main, main.session, main.jobs
        self.workspace = main.session.workspace

    @property
    def standing(self) -> "Standing":
        assert self.session.standing, "steps are offered only once the workspace is open"
        return self.session.standing

    def ask(self, dialog: Dialog[T], then: Callable[[T], object] = lambda _: None) -> None:
        """Open a dialog, and pass its answer on unless it was cancelled."""

        def closed(answer: T | None) -> None:
            if answer is not None:
                then(answer)

        self.main.app.clear_notifications()  # They would cover its buttons.
        self.main.app.push_screen(dialog, closed)

    def say(self, *sentences: str) -> None:
        text = printable("\n".join(sentences))
        self.main.notify(text, timeout=4 + len(text) / 30, markup=False)
